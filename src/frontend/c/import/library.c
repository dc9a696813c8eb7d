// What the headers that Gangway gives C++ ask of the compiler.
#include "frontend/c/import/import.h"

#include "gangway/abi.h"
#include "llvm/data.h"
#include "llvm/location.h"

#include <string.h>

typedef VEC(Loc) Locs;

// Flags can change the folders above.
bool is_stdpar_file(const char *name) {
  return name && strstr(name, STDPAR_FOLDER "/");
}

static Loc place_of(LLVMValueRef instruction) {
  Frames frames = {0};
  add_frames(&frames, instruction);
  return frames.items[0].loc;
}

// The calls in other files by which control comes to the library's function.
static void find_entries(LLVMValueRef function, Locs *entries, Map *seen) {
  LlvmValues calls = set_add(seen, function) ? calls_of(function) : (LlvmValues){0};
  VEC_FOR_EACH (call, calls) {
    Loc loc = place_of(call);
    if (!loc.file || is_stdpar_file(loc.file))
      find_entries(function_holding(call), entries, seen);
    else if (set_add(seen, intern(format("%s:%u", loc.file, loc.line))))
      vec_push(entries, loc);
  }
}

static Locs entries_to(LLVMValueRef function) {
  Locs entries = {0};
  find_entries(function, &entries, &(Map){0});
  return entries;
}

static void print_remarks(LLVMModuleRef module) {
  LlvmValues calls = calls_of(LLVMGetNamedFunction(module, LIBRARY_PREFIX "remark"));
  VEC_FOR_EACH (call, calls) {
    size_t length;
    const char *text = LLVMGetAsString(LLVMGetInitializer(LLVMGetOperand(call, 0)), &length);
    Locs entries = entries_to(function_holding(call));
    VEC_FOR_EACH (entry, entries)
      diag_remark(entry, "%s", text);
    LLVMInstructionEraseFromParent(call);
  }
}

// A construct that serves one line of the user's counts as standing there.
static void find_users_places(Import *import, LLVMModuleRef module) {
  LlvmValues markers = calls_of(LLVMGetNamedFunction(module, MARK_DIRECTIVE));
  VEC_FOR_EACH (marker, markers) {
    LLVMValueRef function = function_holding(marker);
    if (!is_stdpar_file(marked_directive(import, marker)->loc.file) ||
        set_has(&import->bodies, llvm_name(function)))
      continue;
    Locs entries = entries_to(function);
    if (entries.count == 1)
      map_put(&import->users_places, llvm_name(function), entries.items);
  }
}

static LLVMValueRef getter_of(LLVMValueRef use) {
  LLVMModuleRef module = LLVMGetGlobalParent(function_holding(use));
  LLVMValueRef variable = LLVMGetOperand(use, 0);
  LLVMValueRef getter = declare_function(module, format("%s.address", llvm_name(variable)),
                                         function_type_for(LLVMTypeOf(use), (LlvmValues){0}));
  if (!LLVMIsDeclaration(getter))
    return getter;
  make_internal(getter);
  add_attribute(getter, "noinline");
  add_attribute(getter, "nounwind");
  set_string_attribute(getter, INLINE_LATE, "0");
  LLVMBuilderRef builder = llvm_builder_at_entry(getter);
  LLVMBuildRet(builder, build_call_to(builder, direct_callee(use), &variable));
  return getter;
}

// A function that asks where it runs keeps its thread-local variables for the host's branch.
// Inlined into a construct, they would be copied to the device and back.
static void hide_thread_locals(LLVMValueRef function) {
  LlvmValues instructions = instructions_of(function);
  VEC_FOR_EACH (use, instructions) {
    if (!direct_callee(use) ||
        !starts_with(llvm_name(direct_callee(use)), "llvm.threadlocal.address"))
      continue;
    LLVMValueRef getter = getter_of(use);
    replace_instruction(use, build_call_to(llvm_builder_before(use), getter, NULL));
  }
}

static void ask_for_device(const Import *import, LLVMModuleRef module) {
  Map seen = {0};
  LlvmValues calls = calls_of(LLVMGetNamedFunction(module, LIBRARY_PREFIX "is_device_code"));
  VEC_FOR_EACH (call, calls) {
    if (!set_has(&import->bodies, llvm_name(function_holding(call))) &&
        set_add(&seen, function_holding(call)))
      hide_thread_locals(function_holding(call));
    LLVMValueRef question =
        build_call_named(llvm_builder_before(call), "acc_on_device", LLVMTypeOf(call),
                         LLVM_VALUES(const_i32(module, GW_TYPE_NOT_HOST)));
    replace_instruction(call, question);
  }
}

void serve_library(Import *import, LLVMModuleRef module, Annotations annotations) {
  VEC_FOR_EACH (annotation, annotations)
    if (equals(annotation.text, MARK_INLINE_LATE))
      set_string_attribute(annotation.symbol, INLINE_LATE,
                           format("%lld", LLVMConstIntGetSExtValue(
                                              LLVMGetAggregateElement(annotation.arguments, 0))));
  ask_for_device(import, module);
  find_users_places(import, module);
  print_remarks(module);
}
