// Device code reaches a host variable through a pointer, its slot, which the runtime fills from the
// present table. Each function loads the slots that it needs on entry.
#include "link/device.h"

#include "link/location.h"

#include <llvm-c/Target.h>

enum { GLOBAL_ADDRESS_SPACE = 1 };

typedef struct {
  Map slots;              // from a variable to its slot
  Map built;              // from a constant to what stands for it in the current function
  LLVMBuilderRef builder; // at the function's entry
  bool for_gpu;
} Router;

static void collect_kernels(LLVMValueRef value, Map *seen, LlvmValues *kernels) {
  if (LLVMIsAInstruction(value))
    value = function_holding(value);
  if (!set_add(seen, value))
    return;
  if (LLVMIsAFunction(value) && is_kernel(value))
    vec_push(kernels, value);
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
    collect_kernels(LLVMGetUser(use), seen, kernels);
}

LlvmValues kernels_reaching(LLVMValueRef value) {
  LlvmValues kernels = {0};
  Map seen = {0};
  collect_kernels(value, &seen, &kernels);
  return kernels;
}

static bool is_only_read(LLVMValueRef address) {
  LlvmValues users = users_of(address);
  VEC_FOR_EACH (user, users) {
    bool copied_from = LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != address;
    bool offset = base_address(user) != user;
    if (!LLVMIsALoadInst(user) && !copied_from && !(offset && is_only_read(user)))
      return false;
  }
  return true;
}

static DeviceGlobal *describe(LLVMValueRef variable, DeviceCode *code) {
  DeviceGlobal *global = map_get(&code->global_named, llvm_name(variable));
  if (global)
    return global;
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(variable));
  global = NEW(DeviceGlobal);
  global->index = code->globals.count;
  global->symbol = llvm_name(variable);
  global->source_name = variable_source_name(variable);
  global->slot = format("__gw_slot_%s_%d", code->id, global->index);
  global->bytes = LLVMTypeIsSized(type) ? LLVMABISizeOfType(layout, type) : 0;
  vec_push(&code->globals, global);
  map_put(&code->global_named, global->symbol, global);
  return global;
}

static void note_use(LLVMValueRef variable, DeviceGlobal *global, const DeviceCode *code) {
  global->written |= !LLVMIsGlobalConstant(variable) && !is_only_read(variable);
  LlvmValues functions = kernels_reaching(variable);
  VEC_FOR_EACH (function, functions) {
    Kernel *kernel = map_get(&code->kernel_named, llvm_name(function));
    bool listed = false;
    VEC_FOR_EACH (other, kernel->globals)
      listed |= other == global;
    if (!listed)
      vec_push(&kernel->globals, global);
  }
}

// On sim the host's module defines the slot.
static LLVMValueRef add_slot(LLVMModuleRef module, const DeviceGlobal *global, bool for_gpu) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  if (!for_gpu)
    return LLVMAddGlobal(module, LLVMPointerTypeInContext(context, 0), sim_slot_name(global));
  LLVMTypeRef type = LLVMPointerTypeInContext(context, GLOBAL_ADDRESS_SPACE);
  LLVMValueRef slot = LLVMAddGlobalInAddressSpace(module, type, global->slot, GLOBAL_ADDRESS_SPACE);
  LLVMSetInitializer(slot, LLVMConstNull(type));
  LLVMSetExternallyInitialized(slot, true);
  return slot;
}

static LLVMValueRef load_slot(const Router *router, LLVMValueRef variable, LLVMValueRef slot) {
  LLVMValueRef address = LLVMBuildLoad2(router->builder, LLVMGlobalGetValueType(slot), slot, "");
  if (!router->for_gpu)
    return address;
  LLVMContextRef context = LLVMGetValueContext(slot);
  static const char invariant[] = "invariant.load";
  LLVMSetMetadata(address, LLVMGetMDKindIDInContext(context, invariant, sizeof invariant - 1),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
  return LLVMBuildAddrSpaceCast(router->builder, address, LLVMTypeOf(variable), "");
}

// The instructions that compute `constant` from other operands.
static LLVMValueRef rebuild(LLVMBuilderRef builder, LLVMValueRef constant, LlvmValues operands) {
  LLVMTypeRef type = LLVMTypeOf(constant);
  if (!LLVMIsAConstantExpr(constant)) {
    LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(type));
    LLVMValueRef whole = LLVMGetPoison(type);
    for (unsigned i = 0; i < (unsigned)operands.count; i++) {
      whole = LLVMIsAConstantVector(constant)
                  ? LLVMBuildInsertElement(builder, whole, operands.items[i],
                                           LLVMConstInt(i32, i, false), "")
                  : LLVMBuildInsertValue(builder, whole, operands.items[i], i, "");
    }
    return whole;
  }
  LLVMOpcode opcode = LLVMGetConstOpcode(constant);
  if (opcode == LLVMGetElementPtr)
    return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands.items[0],
                         operands.items + 1, (unsigned)operands.count - 1, "");
  if (operands.count == 1)
    return LLVMBuildCast(builder, opcode, operands.items[0], type, "");
  return LLVMBuildBinOp(builder, opcode, operands.items[0], operands.items[1], "");
}

// What stands for `value` in the current function: itself, unless it mentions a routed variable.
static LLVMValueRef route(Router *router, LLVMValueRef value) {
  LLVMValueRef slot = map_get(&router->slots, value);
  if (!slot && !LLVMIsAConstantExpr(value) && !LLVMIsAConstantStruct(value) &&
      !LLVMIsAConstantArray(value) && !LLVMIsAConstantVector(value))
    return value;
  LLVMValueRef result = map_get(&router->built, value);
  if (result)
    return result;
  LlvmValues operands = {0};
  bool changed = false;
  for (unsigned i = 0; !slot && i < (unsigned)LLVMGetNumOperands(value); i++) {
    vec_push(&operands, route(router, LLVMGetOperand(value, i)));
    changed |= vec_last(&operands) != LLVMGetOperand(value, i);
  }
  if (slot)
    result = load_slot(router, value, slot);
  else
    result = changed ? rebuild(router->builder, value, operands) : value;
  map_put(&router->built, value, result);
  return result;
}

static void route_function(Router *router, LLVMValueRef function) {
  LlvmValues instructions = instructions_of(function);
  router->built = (Map){0};
  router->builder = llvm_builder_at_entry(function);
  VEC_FOR_EACH (instruction, instructions) {
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
      LLVMValueRef operand = LLVMGetOperand(instruction, i);
      LLVMValueRef routed = route(router, operand);
      if (routed != operand)
        LLVMSetOperand(instruction, i, routed);
    }
  }
}

// A virtual table points at its class's type information, which no device code can use.
static bool is_type_information(LLVMValueRef variable) {
  const char *name = llvm_name(variable);
  return starts_with(name, "_ZTI") || starts_with(name, "_ZTVN10__cxxabiv");
}

void route_globals(LLVMModuleRef module, DeviceCode *code, bool for_gpu) {
  Router router = {.for_gpu = for_gpu};
  LlvmValues variables = variables_of(module);
  VEC_FOR_EACH (variable, variables) {
    if (!LLVMIsDeclaration(variable) || LLVMIsThreadLocal(variable) || !LLVMGetFirstUse(variable))
      continue;
    if (is_type_information(variable)) {
      LLVMReplaceAllUsesWith(variable, LLVMConstNull(LLVMTypeOf(variable)));
      continue;
    }
    DeviceGlobal *global = describe(variable, code);
    note_use(variable, global, code);
    map_put(&router.slots, variable, add_slot(module, global, for_gpu));
  }
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (router.slots.count && !LLVMIsDeclaration(function))
      route_function(&router, function);
  }
}
