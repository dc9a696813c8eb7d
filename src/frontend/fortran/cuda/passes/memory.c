#include "frontend/fortran/cuda/passes/memory.h"

#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/places.h"

static GwMemory memory_named(const char *name) {
  return has_word("device constant", name) ? GW_DEVICE_MEMORY
         : equals(name, "managed")         ? GW_MANAGED_MEMORY
         : equals(name, "pinned")          ? GW_PINNED_MEMORY
                                           : GW_HOST_MEMORY;
}

static bool keeps_data(const Op *op) {
  if (is_op(op, "fir.load"))
    return fir_type_of(op_result(op, 0))->kind == FIR_BOX;
  return is_op(op, "hlfir.declare hlfir.designate hlfir.parent_comp hlfir.copy_in fir.convert "
                   "fir.volatile_cast fir.embox fir.rebox fir.rebox_assumed_rank fir.box_addr "
                   "fir.emboxchar fir.unboxchar fir.coordinate_of fir.array_coor");
}

// The allocatable components of a managed variable are managed too.
GwMemory memory_of(const Value *value) {
  const Op *op = value->op;
  if (!keeps_data(op))
    return GW_HOST_MEMORY;
  const FirType *box = is_op(op, "hlfir.designate") ? fir_referenced_box(fir_type_of(value)) : NULL;
  const char *name = op_text_attr(op, CUDA_MEMORY);
  if (name && (box || is_op(op, "hlfir.declare")))
    return memory_named(name);
  GwMemory memory = memory_of(op_operand(op, 0));
  return !box || (box->is_allocatable && memory == GW_MANAGED_MEMORY) ? memory : GW_HOST_MEMORY;
}

bool is_on_device(const Value *value) {
  const FirType *type = fir_type_of(value);
  bool is_string = type->kind == FIR_OTHER && type->llvm && is_llvm_struct(type->llvm);
  return (type->kind == FIR_BOX || is_string ||
          (type->kind == FIR_REFERENCE && !fir_referenced_box(type))) &&
         memory_of(value) == GW_DEVICE_MEMORY;
}

const Value *storage_of(const Value *value) {
  return keeps_data(value->op) ? storage_of(op_operand(value->op, 0)) : value;
}

const char *name_for_messages(const Value *value) {
  return place_name(place_of(value));
}

// ---- Host code

bool is_device_construct(const Op *op) {
  return acc_is_compute(op) || op->code == OP_OMP_TARGET;
}

static void add_host_ops(Ops *ops, const Op *parent) {
  VEC_FOR_EACH (region, parent->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block) {
        vec_push(ops, op);
        if (!is_device_construct(op))
          add_host_ops(ops, op);
      }
}

Ops host_ops(const Op *module) {
  Ops device_code = all_device_code(module), ops = {0};
  Map is_device_code = {0};
  VEC_FOR_EACH (scope, device_code)
    set_add(&is_device_code, scope);
  FOR_EACH_OP (function, op_body(module, 0))
    if (function->code == OP_FUNC_FUNC && !set_has(&is_device_code, function))
      add_host_ops(&ops, function);
  return ops;
}

// ---- Building

Value *variable_bytes(Builder *b, const Op *declare) {
  const Value *variable = op_result(declare, 1), *shape = hlfir_shape(declare);
  const Type *element = fir_element(fir_type_of(variable))->llvm;
  if (!element) {
    diag_error(declare->loc, "'%s' is %s, so its length must be a constant",
               name_for_messages(variable), op_text_attr(declare, CUDA_MEMORY));
    return NULL;
  }
  Value *bytes = llvm_i64(b, llvm_size_of(element));
  int step = made_by(shape, "fir.shape_shift") ? 2 : 1;
  for (int i = step - 1; shape && i < shape->op->operands.count; i += step)
    bytes = llvm_mul(b, bytes, fir_convert(b, op_operand(shape->op, i), I64));
  return bytes;
}

Value *call_cuda_runtime(Builder *b, const char *name, const Type *result, Values arguments) {
  Values passed = {0};
  VEC_FOR_EACH (argument, arguments) {
    FirKind kind = fir_type_of(argument)->kind;
    if (kind == FIR_REFERENCE || is_llvm_ptr(argument->type))
      argument = fir_convert(b, argument, fir_wrap("ref", I8));
    else if (kind == FIR_BOX)
      argument = fir_convert(b, argument, type_opaque("!fir.box<none>"));
    vec_push(&passed, argument);
  }
  return fir_call(b, name, result, passed);
}

void tell_place(Builder *b) {
  if (b->loc.file)
    call_cuda_runtime(b, "__gw_cuda_at", NULL,
                      VALUES(fir_string(b, b->loc.file), llvm_i32(b, b->loc.line)));
}
