// Copies out of the host's module what the kernels and the exported routines reach, and takes from
// it everything that ties it to the host: constructors, sections, aliases and exceptions.
#include "target/device.h"

#include "llvm/libm.h"
#include "llvm/toolchain.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>

void mark_routines(LLVMModuleRef module, Strings routines, const char *form) {
  VEC_FOR_EACH (name, routines) {
    LLVMValueRef function = LLVMGetNamedFunction(module, form ? format("%s.%s", name, form) : name);
    if (function)
      set_string_attribute(function, ROUTINE_MARK, "");
  }
}

bool is_kernel(LLVMValueRef function) {
  return string_attribute(function, KERNEL_MARK) != NULL;
}

bool is_exported(LLVMValueRef function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  return !LLVMIsDeclaration(function) && string_attribute(function, ROUTINE_MARK) &&
         (linkage == LLVMExternalLinkage || linkage == LLVMWeakODRLinkage ||
          linkage == LLVMWeakAnyLinkage);
}

bool is_imported(LLVMValueRef function) {
  return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
         string_attribute(function, ROUTINE_MARK) && !find_math_function(llvm_name(function));
}

static void resolve_aliases(LLVMModuleRef module) {
  for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
       alias = LLVMGetNextGlobalAlias(alias)) {
    LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
    make_internal(alias);
  }
  for (LLVMValueRef resolved = LLVMGetFirstGlobalIFunc(module); resolved;
       resolved = LLVMGetNextGlobalIFunc(resolved))
    make_internal(resolved);
}

// Constants are duplicated. Any other variable stays the host's, so here it is only declared, and
// the optimiser assumes nothing of its value.
static void detach_variable(LLVMValueRef variable) {
  if (LLVMGetLinkage(variable) == LLVMAppendingLinkage) {
    LLVMDeleteGlobal(variable);
    return;
  }
  if (is_block_variable(variable))
    return;
  LLVMSetSection(variable, "");
  LLVMSetComdat(variable, NULL);
  if (LLVMIsGlobalConstant(variable) && !LLVMIsDeclaration(variable)) {
    make_internal(variable);
  } else {
    LLVMSetInitializer(variable, NULL);
    LLVMSetLinkage(variable, LLVMExternalLinkage);
  }
}

// Sanitizers and profilers watch only the host's code.
static void drop_calls(LLVMValueRef function) {
  LlvmValues calls = calls_of(function);
  VEC_FOR_EACH (call, calls) {
    if (LLVMIsACallInst(call))
      LLVMInstructionEraseFromParent(call);
  }
}

static void inline_late(LLVMValueRef function) {
  const char *blocks = string_attribute(function, INLINE_LATE);
  remove_attribute(function, "noinline");
  LlvmValues kernels = equals(blocks, "0") ? (LlvmValues){0} : kernels_reaching(function);
  VEC_FOR_EACH (kernel, kernels)
    set_string_attribute(kernel, MIN_BLOCKS_MARK, blocks);
}

static void detach_function(LLVMValueRef function) {
  if (starts_with(llvm_name(function), "__ubsan_handle_") ||
      starts_with(llvm_name(function), "llvm.instrprof."))
    drop_calls(function);
  if (LLVMIsDeclaration(function))
    return;
  // glibc's headers define putchar() through stdout.
  if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage &&
      equals(llvm_name(function), "putchar")) {
    drop_body(function);
    return;
  }
  if (string_attribute(function, INLINE_LATE))
    inline_late(function);
  LLVMSetSection(function, "");
  LLVMSetComdat(function, NULL);
  if (is_exported(function))
    LLVMSetLinkage(function, LLVMWeakODRLinkage);
  else if (is_kernel(function))
    LLVMSetLinkage(function, LLVMExternalLinkage);
  else
    make_internal(function);
}

static void drop_exception_handling(LLVMModuleRef module) {
  run_llvm_passes(module, "globaldce,function(lower-invoke,simplifycfg)", NULL);
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (LLVMHasPersonalityFn(function))
      LLVMSetPersonalityFn(function, NULL);
    if (!LLVMIsDeclaration(function))
      add_attribute(function, "nounwind");
  }
}

LLVMModuleRef detached_copy(LLVMModuleRef host) {
  LLVMModuleRef module = LLVMCloneModule(host);
  LLVMSetModuleInlineAsm2(module, "", 0);
  resolve_aliases(module);
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    detach_variable(variable);
  return module;
}

LLVMModuleRef extract_device_module(LLVMModuleRef host) {
  LLVMModuleRef module = detached_copy(host);
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    detach_function(function);
  keep_callables(module, host);
  drop_exception_handling(module);
  stop_at_throws(module);
  replace_host_instructions(module);
  return module;
}

static void fold_question(LLVMModuleRef module, const char *question, int answer) {
  LlvmValues calls = calls_of(LLVMGetNamedFunction(module, question));
  VEC_FOR_EACH (call, calls)
    replace_instruction(call, LLVMConstInt(LLVMTypeOf(call), (unsigned)answer, false));
}

bool is_block_variable(LLVMValueRef variable) {
  return LLVMGetSection(variable) && equals(LLVMGetSection(variable), GW_SHARED_SECTION);
}

static void move_to_space(LLVMValueRef variable, unsigned space) {
  const char *name = llvm_name(variable);
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  LLVMValueRef moved = LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(variable), type, "", space);
  LLVMSetInitializer(moved, LLVMGetUndef(type));
  LLVMSetAlignment(moved, LLVMGetAlignment(variable));
  LLVMSetLinkage(moved, LLVMLinkOnceODRLinkage);
  LLVMReplaceAllUsesWith(variable, LLVMConstPointerCast(moved, LLVMTypeOf(variable)));
  LLVMDeleteGlobal(variable);
  llvm_rename(moved, name);
}

// Each call of the C++ headers' function stands for a variable of its own.
static void add_block_memory(const TargetCode *code) {
  enum { ALIGNMENT = 16 };
  LLVMModuleRef module = code->module;
  LlvmValues calls = calls_of(LLVMGetNamedFunction(module, "__gw_lib_block_memory"));
  VEC_FOR_EACH (call, calls) {
    LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)),
                                      LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)));
    LLVMValueRef variable =
        LLVMAddGlobal(module, type, format("__gw_block_%s_%d", code->file->id, call_index));
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetAlignment(variable, ALIGNMENT);
    LLVMSetSection(variable, GW_SHARED_SECTION);
    make_internal(variable);
    replace_instruction(call, variable);
  }
}

static void place_block_variables(LLVMModuleRef module, unsigned space) {
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    if (space && is_block_variable(variable))
      move_to_space(variable, space);
}

LLVMModuleRef open_device_library(LLVMContextRef context, const char *name) {
  return open_bitcode(context, installed_path(format("lib/gangway/%s.bc", name)));
}

bool link_device_library(LLVMModuleRef module, const char *name) {
  return link_library(module, open_device_library(LLVMGetModuleContext(module), name));
}

// OpenMP's routines ask where their thread is, in whatever kernel they find themselves. Returns
// whether it added calls of the library.
static bool tell_default_places(const TargetCode *code) {
  Map settled = {0};
  LlvmValues tells = calls_of(LLVMGetNamedFunction(code->module, "__gw_omp_tell"));
  VEC_FOR_EACH (tell, tells)
    set_add(&settled, function_holding(tell));
  LLVMValueRef ask = LLVMGetNamedFunction(code->module, "__gw_omp_ask");
  LlvmValues kernels = ask ? kernels_reaching(ask) : (LlvmValues){0};
  VEC_FOR_EACH (kernel, code->file->kernels)
    if (kernel->calls_out)
      vec_push(&kernels, LLVMGetNamedFunction(code->module, kernel->symbol));
  LlvmValues callers = functions_calling_pointers(code->module);
  VEC_FOR_EACH (caller, callers)
    if (is_kernel(caller))
      vec_push(&kernels, caller);
  VEC_FOR_EACH (kernel, kernels)
    if (set_add(&settled, kernel))
      build_call_named(llvm_builder_before(gather_fixed_allocas(kernel)), "__gw_tell_default_place",
                       NULL, (LlvmValues){0});
  return LLVMGetNamedFunction(code->module, "__gw_tell_default_place");
}

bool specialise_for_target(TargetCode *code) {
  const Target *target = code->target;
  LLVMModuleRef module = code->module;
  if (!link_device_library(module, "common") ||
      (tell_default_places(code) && !link_device_library(module, "common")))
    return false;
  fold_question(module, "__gw_device_type", target->device_type);
  if (target->warp_width)
    fold_question(module, "__gw_warp_size", target->warp_width);
  add_block_memory(code);
  place_block_variables(module, target->shared_space);
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions)
    make_math_call_pure(instruction);
  if (!run_llvm_passes(module,
                       "always-inline,function(sroa,early-cse,simplifycfg,"
                       "instcombine<no-verify-fixpoint>,simplifycfg),globaldce",
                       NULL))
    return false;
  fold_extended_constants(module);
  if (!route_pointer_calls(code))
    return false;
  route_globals(code);
  return true;
}

LLVMModuleRef link_parts(JoinedParts parts) {
  LLVMModuleRef joined = parts.items[0].module;
  for (int i = 1; i < parts.count; i++)
    if (LLVMLinkModules2(joined, parts.items[i].module))
      return NULL;
  return joined;
}
