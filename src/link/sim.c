// Device code for `sim`: the GPU's kernels compiled for the host, with a call to the runtime before
// every access that could leave the device's memory. The runtime supplies the SIMT functions.
#include "link/device.h"

#include "gangway/abi.h"
#include "link/location.h"

#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

typedef struct {
  LLVMModuleRef module;
  LLVMTypeRef pointer, i64, check_type;
  Map places; // from an interned "file:line" to its string in the module
} Instrumenter;

const char *sim_entry_name(const Kernel *kernel) {
  return format("%s.sim_entry", kernel->symbol);
}

const char *sim_slot_name(const DeviceGlobal *global) {
  return format("%s.sim", global->slot);
}

static LLVMValueRef place_of(Instrumenter *instrumenter, LLVMValueRef instruction) {
  Frames frames = {0};
  add_frames(&frames, instruction);
  Loc loc = frames.items[first_user_frame(frames)].loc;
  if (!loc.file)
    return LLVMConstNull(instrumenter->pointer);
  const char *place = intern(format("%s:%u", loc.file, loc.line));
  if (!map_get(&instrumenter->places, place))
    map_put(&instrumenter->places, place, add_string(instrumenter->module, place));
  return map_get(&instrumenter->places, place);
}

// Every global that is left is a constant or a slot.
static void check_bytes(Instrumenter *instrumenter, LLVMValueRef instruction, const char *check,
                        unsigned operand, LLVMValueRef bytes) {
  LLVMValueRef address = LLVMGetOperand(instruction, operand);
  if (LLVMIsAAllocaInst(base_address(address)) || LLVMIsAGlobalVariable(base_address(address)))
    return;
  LLVMBuilderRef builder = llvm_builder_before(instruction);
  LLVMValueRef arguments[] = {address, LLVMBuildZExt(builder, bytes, instrumenter->i64, ""),
                              place_of(instrumenter, instruction)};
  build_call_to(builder, declare_function(instrumenter->module, check, instrumenter->check_type),
                arguments);
}

static void check_value(Instrumenter *instrumenter, LLVMValueRef instruction, const char *check,
                        unsigned operand, LLVMValueRef value) {
  unsigned long long bytes =
      LLVMStoreSizeOfType(LLVMGetModuleDataLayout(instrumenter->module), LLVMTypeOf(value));
  check_bytes(instrumenter, instruction, LLVMIsAtomic(instruction) ? "__gw_sim_atomic" : check,
              operand, LLVMConstInt(instrumenter->i64, bytes, false));
}

static void instrument(Instrumenter *instrumenter, LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction)) {
    check_value(instrumenter, instruction, "__gw_sim_load", 0, instruction);
  } else if (LLVMIsAStoreInst(instruction)) {
    check_value(instrumenter, instruction, "__gw_sim_store", 1, LLVMGetOperand(instruction, 0));
  } else if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) {
    check_value(instrumenter, instruction, "__gw_sim_atomic", 0, LLVMGetOperand(instruction, 1));
  } else if (LLVMIsAMemIntrinsic(instruction)) {
    if (!LLVMIsAMemSetInst(instruction))
      check_bytes(instrumenter, instruction, "__gw_sim_load", 1, LLVMGetOperand(instruction, 2));
    check_bytes(instrumenter, instruction, "__gw_sim_store", 0, LLVMGetOperand(instruction, 2));
  }
}

static void instrument_module(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  Instrumenter instrumenter = {.module = module,
                               .pointer = LLVMPointerTypeInContext(context, 0),
                               .i64 = LLVMInt64TypeInContext(context)};
  LLVMTypeRef parameters[] = {instrumenter.pointer, instrumenter.i64, instrumenter.pointer};
  instrumenter.check_type =
      LLVMFunctionType(LLVMVoidTypeInContext(context), parameters, COUNT_OF(parameters), false);
  LlvmValues instructions = all_instructions(module);
  VEC_FOR_EACH (instruction, instructions) {
    // The checks are calls, which undo what the optimiser inferred about their callers.
    if (LLVMIsACallInst(instruction) && direct_callee(instruction) &&
        !LLVMIsDeclaration(direct_callee(instruction)))
      LLVMRemoveCallSiteEnumAttribute(instruction, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                      attribute_kind("memory"));
    instrument(&instrumenter, instruction);
  }
}

// The runtime switches threads inside its calls, which breaks these promises.
static void forget_inferences(LLVMValueRef function) {
  static const char *const promises[] = {"memory", "nosync", "nofree", "speculatable"};
  for (int i = 0; i < COUNT_OF(promises); i++)
    remove_attribute(function, promises[i]);
  for (unsigned i = 1; i <= LLVMCountParams(function); i++)
    LLVMRemoveEnumAttributeAtIndex(function, i, attribute_kind("noalias"));
}

// void entry(void **params), with the parameters as for cuLaunchKernel.
static void add_entry(LLVMModuleRef module, const Kernel *kernel) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  LLVMValueRef function = LLVMGetNamedFunction(module, kernel->symbol);
  LLVMValueRef entry =
      LLVMAddFunction(module, sim_entry_name(kernel),
                      LLVMFunctionType(LLVMVoidTypeInContext(context), &pointer, 1, false));
  LLVMBuilderRef builder = llvm_builder_at_entry(entry);
  LlvmValues arguments = {0};
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMValueRef index = LLVMConstInt(LLVMInt32TypeInContext(context), i, false);
    LLVMValueRef item = LLVMBuildGEP2(builder, pointer, LLVMGetParam(entry, 0), &index, 1, "");
    LLVMValueRef argument = LLVMBuildLoad2(builder, pointer, item, "");
    if (!LLVMGetEnumAttributeAtIndex(function, i + 1, attribute_kind("byval"))) {
      argument = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(function, i)), argument, "");
      LLVMSetAlignment(argument, 1);
    }
    vec_push(&arguments, argument);
  }
  build_call_to(builder, function, arguments.items);
  LLVMBuildRetVoid(builder);
  make_internal(function);
}

// Routines that cross files link as ordinary functions, under a name of their own.
static void give_sim_name(LLVMValueRef function, const Map *provided) {
  const char *name = llvm_name(function);
  if (LLVMIsDeclaration(function) && (equals(name, "malloc") || equals(name, "free")))
    llvm_rename(function, format("__gw_sim_%s", name));
  else if (is_imported(function) && !set_has(provided, name))
    llvm_rename(function, format("%s.routine_for_sim", name));
  else if (!LLVMIsDeclaration(function) && !is_kernel(function))
    llvm_rename(function, format(is_exported(function) ? "%s.routine_for_sim" : "%s.sim", name));
}

// Memory from malloc() is the device's, so the optimiser must not turn the call into calloc().
static void avoid_library_calls(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMIsDeclaration(function))
      set_string_attribute(function, "no-builtins", "");
  }
}

bool build_for_sim(LLVMModuleRef module, DeviceCode *code, LLVMModuleRef host) {
  avoid_library_calls(module);
  if (!specialise_for_device(module, GW_TYPE_SIM))
    return false;
  avoid_library_calls(module);
  route_globals(module, code, false);
  // The host's own optimisation follows, so a light one here is enough.
  Map provided = nvidia_functions(LLVMGetModuleContext(module));
  if (!run_llvm_passes(module, "default<O1>", NULL))
    return false;
  if (!code->ptx && !check_device_module(module, &provided))
    return false;
  instrument_module(module);
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMIsDeclaration(function))
      forget_inferences(function);
    give_sim_name(function, &provided);
  }
  VEC_FOR_EACH (kernel, code->kernels)
    add_entry(module, kernel);
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    if (LLVMIsDeclaration(variable) && !LLVMGetFirstUse(variable))
      LLVMDeleteGlobal(variable);
  }
  return !LLVMLinkModules2(host, module);
}
