// The automatic arrays of host procedures. Flang puts them on the stack, which a large one
// overflows. Those go to the heap.
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"

enum { MAX_BYTES_ON_STACK = 64 << 10, MAX_FIXED_BYTES_ON_STACK = 1 << 20, ALIGNMENT = 16 };

static Value *bytes_of(Builder *b, const Op *alloca) {
  const FirType *type = fir_type(op_type_attr(alloca, FIELD_in_type));
  Value *bytes = llvm_i64(b, llvm_size_of(type->target->llvm));
  VEC_FOR_EACH (extent, type->extents)
    if (extent != DYNAMIC_SIZE)
      bytes = llvm_mul(b, bytes, llvm_i64(b, extent));
  VEC_FOR_EACH (use, alloca->operands)
    bytes = llvm_mul(b, bytes, fir_convert(b, use.value, I64));
  return bytes;
}

// Under OpenMP, a local array of fixed size is on the stack too.
static bool is_automatic_array(const Op *op) {
  const FirType *type = is_op(op, "fir.alloca") ? fir_type(op_type_attr(op, FIELD_in_type)) : NULL;
  return type && type->kind == FIR_ARRAY && type->target->llvm &&
         (op->operands.count ||
          (type->llvm && llvm_size_of(type->llvm) > MAX_FIXED_BYTES_ON_STACK));
}

static void place(Op *alloca, Ops returns) {
  const Type *reference = fir_wrap("llvm_ptr", I8);
  Builder b = builder_before(alloca);
  Value *bytes = bytes_of(&b, alloca), *variable = fir_temporary(&b, reference);
  Value *is_large = llvm_icmp(&b, SGT, bytes, llvm_i64(&b, MAX_BYTES_ON_STACK));
  Value *stack = llvm_alloca(&b, I8, llvm_select(&b, is_large, llvm_i64(&b, 0), bytes));
  op_set_attr(stack->op, FIELD_alignment, attr_int(I64, ALIGNMENT));
  fir_store(&b, fir_convert(&b, stack, reference), variable);
  Builder large = fir_when(&b, is_large);
  fir_store(&large, fir_call(&large, "__gw_fortran_allocate", reference, VALUES(bytes)), variable);
  Value *address = fir_load(&b, variable);
  op_replace(alloca, VALUES(fir_convert(&b, address, op_result(alloca, 0)->type)));
  VEC_FOR_EACH (end, returns) {
    b = builder_before(end);
    large = fir_when(&b, is_large);
    fir_call(&large, "__gw_fortran_free", NULL, VALUES(address));
  }
}

void pass_fortran_place_automatic_arrays(Op *module, const PassOptions *options) {
  (void)options;
  Ops device_code = all_device_code(module);
  Map is_device_code = {0};
  VEC_FOR_EACH (scope, device_code)
    set_add(&is_device_code, scope);
  FOR_EACH_OP (function, op_body(module, 0)) {
    if (function->code != OP_FUNC_FUNC || !op_body(function, 0) ||
        set_has(&is_device_code, function))
      continue;
    Ops returns = ops_with_code(function, OP_FUNC_RETURN);
    FOR_EACH_OP (op, op_body(function, 0))
      if (is_automatic_array(op))
        place(op, returns);
  }
}
