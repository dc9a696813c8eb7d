// Copies out of the host's module what the kernels and the exported routines reach, and takes from
// it everything that ties it to the host: constructors, sections, aliases and exceptions.
#include "link/device.h"

#include "gangway/abi.h"
#include "llvm/libm.h"

#include <llvm-c/Comdat.h>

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

LLVMModuleRef extract_device_module(LLVMModuleRef host) {
  LLVMModuleRef module = LLVMCloneModule(host);
  LLVMSetModuleInlineAsm2(module, "", 0);
  resolve_aliases(module);
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    detach_variable(variable);
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    detach_function(function);
  drop_exception_handling(module);
  return module;
}

static void fold_device_type(LLVMModuleRef module, int device_type) {
  LlvmValues calls = calls_of(LLVMGetNamedFunction(module, "__gw_device_type"));
  VEC_FOR_EACH (call, calls)
    replace_instruction(call, LLVMConstInt(LLVMTypeOf(call), (unsigned)device_type, false));
}

static void place_shared_variables(LLVMModuleRef module, unsigned space) {
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    if (!LLVMGetSection(variable) || !equals(LLVMGetSection(variable), GW_SHARED_SECTION))
      continue;
    const char *name = llvm_name(variable);
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    LLVMValueRef placed = LLVMAddGlobalInAddressSpace(module, type, "", space);
    LLVMSetInitializer(placed, LLVMGetUndef(type));
    LLVMSetAlignment(placed, LLVMGetAlignment(variable));
    LLVMSetLinkage(placed, LLVMLinkOnceODRLinkage);
    LLVMReplaceAllUsesWith(variable, LLVMConstPointerCast(placed, LLVMTypeOf(variable)));
    LLVMDeleteGlobal(variable);
    llvm_rename(placed, name);
  }
}

bool specialise_for_device(LLVMModuleRef module, int device_type) {
  const char *library = installed_path("lib/gangway/common.bc");
  if (!link_library(module, open_bitcode(LLVMGetModuleContext(module), library)))
    return false;
  fold_device_type(module, device_type);
  place_shared_variables(module, device_type == GW_TYPE_NVIDIA ? 3 : 0);
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions)
    make_math_call_pure(instruction);
  return run_llvm_passes(module,
                         "always-inline,function(sroa,early-cse,simplifycfg,"
                         "instcombine<no-verify-fixpoint>,simplifycfg),globaldce",
                         NULL);
}
