// MAXVAL and MINVAL of a real expression in device code. Flang reads the first element apart from
// the others, and so puts the expression in a temporary. A loop that reads each element once needs
// none.
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"

#include <float.h>
#include <math.h>

// Builds the loops of the first `rank` dimensions, the last outermost.
static Value *search(Builder *b, const Op *intrinsic, Values extents, Values indices, int rank,
                     Value *best) {
  if (rank == 0) {
    Op *element = fir_build(b, "hlfir.apply", VALUES(op_operand(intrinsic, 0)), best->type)->op;
    VEC_FOR_EACH (index, indices)
      op_add_operand(element, index);
    fir_set_segments(element, (int32_t[]){1, indices.count, 0}, 3);
    return llvm_intrinsic(
        b, is_op(intrinsic, "hlfir.maxval") ? "llvm.intr.maxnum" : "llvm.intr.minnum",
        VALUES(best, op_result(element, 0)));
  }
  Value *one = fir_index(b, 1);
  Op *loop =
      fir_build(b, "fir.do_loop", VALUES(one, extents.items[rank - 1], one, best), best->type)->op;
  fir_set_segments(loop, (int32_t[]){1, 1, 1, 0, 1}, 5);
  Builder body = builder_at_end(region_add_block(op_add_region(loop)), b->loc);
  indices.items[rank - 1] = block_add_arg(body.block, type_index());
  best =
      search(&body, intrinsic, extents, indices, rank - 1, block_add_arg(body.block, best->type));
  build_named(&body, "fir.result", VALUES(best), NO_TYPES);
  return op_result(loop, 0);
}

static void inline_extreme(Op *intrinsic) {
  const Op *expression = made_by(op_operand(intrinsic, 0), "hlfir.elemental");
  const Op *shape = expression ? made_by(op_operand(expression, 0), "fir.shape") : NULL;
  const Type *type = op_result(intrinsic, 0)->type;
  if (!shape || intrinsic->operands.count != 1 || (type != F32 && type != F64))
    return;
  Builder b = builder_before(intrinsic);
  Values extents = op_operands(shape);
  Value *is_empty = llvm_int(&b, I1, 0);
  VEC_FOR_EACH (extent, extents)
    is_empty =
        llvm_or(&b, is_empty, llvm_icmp(&b, SLE, fir_convert(&b, extent, I64), llvm_i64(&b, 0)));
  double huge = type == F32 ? FLT_MAX : DBL_MAX;
  Value *of_nothing = llvm_float(&b, type, is_op(intrinsic, "hlfir.maxval") ? -huge : huge);
  // A NaN gives way to any number.
  Value *start = llvm_select(&b, is_empty, of_nothing, llvm_float(&b, type, NAN));
  op_replace(intrinsic,
             VALUES(search(&b, intrinsic, extents, op_operands(shape), extents.count, start)));
}

void pass_fortran_inline_extremes(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops intrinsics = ops_named(scope, "hlfir.maxval hlfir.minval");
    VEC_FOR_EACH (intrinsic, intrinsics)
      inline_extreme(intrinsic);
  }
}
