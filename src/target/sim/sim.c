// Device code for `sim`: the GPU's kernels compiled for the host, with a call to the runtime before
// every access that could leave the device's memory. The runtime supplies the SIMT functions.
#include "target/device.h"

#include "llvm/data.h"
#include "llvm/location.h"

#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

typedef struct {
  LLVMModuleRef module;
  LLVMTypeRef pointer, i64, check_type;
  Map places; // from an interned "file:line" to its string in the module
} Instrumenter;

static const char *entry_name(const Kernel *kernel) {
  return format("%s.sim_entry", kernel->symbol);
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

// A thread may be waiting in a loop for what another will store.
static bool may_spin(LLVMValueRef instruction) {
  if (LLVMIsALoadInst(instruction))
    return LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction);
  return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
         LLVMIsAFenceInst(instruction);
}

static void add_poll(LLVMValueRef instruction) {
  build_call_named(llvm_builder_before(instruction), "__gw_sim_poll", NULL, (LlvmValues){0});
}

static bool orders_accesses(LLVMValueRef instruction) {
  if (!LLVMIsAtomic(instruction))
    return false;
  return (LLVMIsAAtomicCmpXchgInst(instruction)
              ? LLVMGetCmpXchgSuccessOrdering(instruction)
              : LLVMGetOrdering(instruction)) > LLVMAtomicOrderingMonotonic;
}

static bool stops_program(LLVMValueRef instruction) {
  LLVMValueRef callee = direct_callee(instruction);
  return callee && has_word("abort __assert_fail", llvm_name(callee));
}

static void instrument(Instrumenter *instrumenter, LLVMValueRef instruction) {
  // A GPU delivers what a kernel printed before it stopped.
  if (stops_program(instruction))
    build_call_named(llvm_builder_before(instruction), "fflush",
                     LLVMInt32TypeInContext(LLVMGetValueContext(instruction)),
                     LLVM_VALUES(LLVMConstNull(instrumenter->pointer)));
  // The check for races learns of it.
  if (orders_accesses(instruction))
    build_call_named(llvm_builder_before(LLVMGetNextInstruction(instruction)), "__gw_fence", NULL,
                     (LlvmValues){0});
  if (may_spin(instruction))
    add_poll(instruction);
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
      LLVMAddFunction(module, entry_name(kernel),
                      LLVMFunctionType(LLVMVoidTypeInContext(context), &pointer, 1, false));
  LLVMBuilderRef builder = llvm_builder_at_entry(entry);
  LlvmValues arguments = {0};
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    LLVMValueRef index = LLVMConstInt(LLVMInt32TypeInContext(context), i, false);
    LLVMValueRef item = LLVMBuildGEP2(builder, pointer, LLVMGetParam(entry, 0), &index, 1, "");
    LLVMValueRef argument = LLVMBuildLoad2(builder, LLVMTypeOf(LLVMGetParam(function, i)),
                                           LLVMBuildLoad2(builder, pointer, item, ""), "");
    LLVMSetAlignment(argument, 1);
    vec_push(&arguments, argument);
  }
  build_call_to(builder, function, arguments.items);
  LLVMBuildRetVoid(builder);
  make_internal(function);
}

// Routines that cross files link as ordinary functions, under a name of their own.
static void give_sim_name(LLVMValueRef function, const Map *supplied) {
  const char *name = llvm_name(function);
  if (LLVMIsDeclaration(function) && (equals(name, "malloc") || equals(name, "free")))
    llvm_rename(function, format("__gw_sim_%s", name));
  else if (is_exported(function) || (is_imported(function) && !set_has(supplied, name)))
    llvm_rename(function, routine_symbol(&sim_target, name));
  else if (!LLVMIsDeclaration(function) && !is_kernel(function))
    llvm_rename(function, format("%s.sim", name));
  remove_string_attribute(function, ROUTINE_MARK);
}

// Memory from malloc() is the device's, so the optimiser must not turn the call into calloc().
static void avoid_library_calls(LLVMModuleRef module) {
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMIsDeclaration(function))
      set_string_attribute(function, "no-builtins", "");
  }
}

static LLVMValueRef ask_for_variable(LLVMBuilderRef builder, LLVMValueRef variable, void *name) {
  LLVMModuleRef module = LLVMGetGlobalParent(variable);
  uint64_t bytes =
      LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(variable));
  return build_call_named(builder, "__gw_sim_block_variable", LLVMTypeOf(variable),
                          LLVM_VALUES(name, const_i64(module, bytes)));
}

// The runtime keeps them beside the block's other shared memory, where it checks their accesses.
static void route_block_variables(LLVMModuleRef module) {
  Map names = {0};
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables)
    if (is_block_variable(variable))
      map_put(&names, variable, add_string(module, llvm_name(variable)));
  route_variables(module, &names, ask_for_variable);
}

// The runtime then looks at the stack too.
static void poll_in_recursion(LLVMModuleRef module) {
  Map callees = {0};
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions)
    if (!LLVMIsDeclaration(function) && is_recursive(function, &callees))
      add_poll(gather_fixed_allocas(function));
}

static bool prepare(TargetCode *code, LLVMModuleRef host) {
  LLVMModuleRef module = code->module;
  avoid_library_calls(module);
  if (!specialise_for_target(code) || !link_device_library(module, sim_target.library))
    return false;
  avoid_library_calls(module);
  // The host's own optimisation follows, so a light one here is enough.
  if (!run_llvm_passes(module, "default<O1>", NULL) || !check_device_module(code))
    return false;
  spill_large_arrays(code);
  if (!link_device_library(module, sim_target.library))
    return false;
  poll_in_recursion(module);
  route_block_variables(module);
  instrument_module(module);
  Map supplied = supplied_functions(code);
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (!LLVMIsDeclaration(function))
      forget_inferences(function);
    give_sim_name(function, &supplied);
  }
  VEC_FOR_EACH (kernel, code->file->kernels)
    add_entry(module, kernel);
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    if (LLVMIsDeclaration(variable) && !LLVMGetFirstUse(variable))
      LLVMDeleteGlobal(variable);
  }
  code->module = NULL;
  if (LLVMLinkModules2(host, module))
    return false;
  resolve_host_addresses(host);
  return true;
}

static LLVMValueRef hidden_symbol(LLVMModuleRef host, const char *name) {
  LLVMValueRef symbol = find_symbol(host, name);
  if (symbol)
    make_internal(symbol);
  return symbol;
}

static LLVMValueRef describe_kernel(const Kernel *kernel, LLVMModuleRef host) {
  return hidden_symbol(host, entry_name(kernel));
}

static LLVMValueRef describe_global(const DeviceGlobal *global, LLVMModuleRef host) {
  return hidden_symbol(host, global->slot);
}

static LLVMValueRef describe_image(const TargetCode *code, LLVMModuleRef host) {
  return hidden_symbol(host, function_table_name(code->file));
}

const Target sim_target = {.form = "gpu",
                           .link_name = "sim",
                           .devices = GW_FOR_SIM,
                           .code_kind = GW_CODE_SIM,
                           .device_type = GW_TYPE_SIM,
                           .max_frame_bytes = 512 << 10,
                           .arena_bytes = 64 << 10,
                           .library = "sim",
                           .prepare = prepare,
                           .describe_kernel = describe_kernel,
                           .describe_global = describe_global,
                           .describe_image = describe_image};
