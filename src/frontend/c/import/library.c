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

static void ask_for_device(LLVMModuleRef module) {
  LlvmValues calls = calls_of(LLVMGetNamedFunction(module, LIBRARY_PREFIX "is_device_code"));
  VEC_FOR_EACH (call, calls) {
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
  ask_for_device(module);
  find_users_places(import, module);
  print_remarks(module);
}
