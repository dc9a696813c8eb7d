// Device code reaches a host variable through a pointer, its slot, which the runtime fills from the
// present table. Each function loads the slots that it needs on entry.
#include "target/device.h"

#include "llvm/location.h"

#include <llvm-c/Target.h>

typedef struct {
  const Map *details;
  AddressBuilder *build_address;
  Map built;              // from a constant to what stands for it in the current function
  LLVMBuilderRef builder; // at the function's entry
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

static DeviceGlobal *describe(LLVMValueRef variable, DeviceFile *file) {
  DeviceGlobal *global = map_get(&file->global_named, llvm_name(variable));
  if (global)
    return global;
  LLVMTypeRef type = LLVMGlobalGetValueType(variable);
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(variable));
  global = NEW(DeviceGlobal);
  global->index = file->globals.count;
  global->symbol = llvm_name(variable);
  global->source_name = variable_source_name(variable);
  global->slot = format("__gw_slot_%s_%d", file->id, global->index);
  global->bytes = LLVMTypeIsSized(type) ? LLVMABISizeOfType(layout, type) : 0;
  vec_push(&file->globals, global);
  map_put(&file->global_named, global->symbol, global);
  return global;
}

static void note_use(LLVMValueRef variable, DeviceGlobal *global, const DeviceFile *file) {
  global->written |= !LLVMIsGlobalConstant(variable) && !is_only_read(variable);
  LlvmValues functions = kernels_reaching(variable);
  VEC_FOR_EACH (function, functions) {
    Kernel *kernel = map_get(&file->kernel_named, llvm_name(function));
    bool listed = false;
    VEC_FOR_EACH (other, kernel->globals)
      listed |= other == global;
    if (!listed)
      vec_push(&kernel->globals, global);
  }
}

static LLVMValueRef add_slot(LLVMModuleRef module, const DeviceGlobal *global, unsigned space) {
  LLVMTypeRef type = LLVMPointerTypeInContext(LLVMGetModuleContext(module), space);
  LLVMValueRef slot = LLVMAddGlobalInAddressSpace(module, type, global->slot, space);
  LLVMSetInitializer(slot, LLVMConstNull(type));
  LLVMSetExternallyInitialized(slot, true);
  return slot;
}

LLVMValueRef load_slot(LLVMBuilderRef builder, LLVMValueRef variable, void *slot) {
  LLVMValueRef address = LLVMBuildLoad2(builder, LLVMGlobalGetValueType(slot), slot, "");
  mark_invariant(address);
  return LLVMBuildPointerCast(builder, address, LLVMTypeOf(variable), "");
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
  void *detail = map_get(router->details, value);
  if (!detail && !LLVMIsAConstantExpr(value) && !LLVMIsAConstantStruct(value) &&
      !LLVMIsAConstantArray(value) && !LLVMIsAConstantVector(value))
    return value;
  LLVMValueRef result = map_get(&router->built, value);
  if (result)
    return result;
  LlvmValues operands = {0};
  bool changed = false;
  for (unsigned i = 0; !detail && i < (unsigned)LLVMGetNumOperands(value); i++) {
    vec_push(&operands, route(router, LLVMGetOperand(value, i)));
    changed |= vec_last(&operands) != LLVMGetOperand(value, i);
  }
  if (detail)
    result = router->build_address(router->builder, value, detail);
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

void route_variables(LLVMModuleRef module, const Map *details, AddressBuilder *build_address) {
  Router router = {.details = details, .build_address = build_address};
  LlvmValues functions = functions_of(module);
  VEC_FOR_EACH (function, functions) {
    if (details->count && !LLVMIsDeclaration(function))
      route_function(&router, function);
  }
}

void route_globals(TargetCode *code) {
  Map slots = {0};
  LlvmValues variables = variables_of(code->module);
  VEC_FOR_EACH (variable, variables) {
    if (!LLVMIsDeclaration(variable) || LLVMIsThreadLocal(variable) || !LLVMGetFirstUse(variable) ||
        is_host_address(variable))
      continue;
    DeviceGlobal *global = describe(variable, code->file);
    note_use(variable, global, code->file);
    map_put(&slots, variable, add_slot(code->module, global, code->target->global_space));
  }
  route_variables(code->module, &slots, load_slot);
}
