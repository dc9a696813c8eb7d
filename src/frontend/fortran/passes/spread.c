// SPREAD in device code, as an elemental expression. Flang calls its runtime, which allocates the
// result, and then wraps that:
//
//   call Spread(result, source, dim, copies); ...; as_expr(declare(box_addr(load result)))
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"

static Op *wrapper_of(const Op *call) {
  for (Op *op = call->next; op && !is_op(op, "fir.call"); op = op->next)
    if (is_op(op, "hlfir.as_expr") && made_by(op_operand(op, 0), "hlfir.declare"))
      return op;
  return NULL;
}

static Op *user_named(const Value *value, const char *name) {
  FOR_EACH_USE (use, value)
    if (is_op(use->user, name))
      return use->user;
  return NULL;
}

// A source that is an expression lives in a temporary, which must now last as long as the result.
static bool extend_life(Value *source, const Op *wrapper) {
  while (source->op && fir_is_addressing(source->op) && source->op->operands.count)
    source = op_operand(source->op, 0);
  const Op *temporary = made_by(source, "hlfir.associate");
  Op *end = temporary ? user_named(op_result(temporary, 2), "hlfir.end_associate") : NULL;
  Op *destroy = user_named(op_result(wrapper, 0), "hlfir.destroy");
  if (!end)
    return true;
  if (!destroy || destroy->block != end->block)
    return false;
  if (op_comes_before(end, destroy))
    op_move_after(end, destroy);
  return true;
}

static Op *build_spread(Builder *b, Value *source, int64_t dim, Value *copies, const Type *type) {
  int rank = fir_rank(fir_type_of(source));
  Values extents = {0}, indices = {0};
  copies = fir_convert(b, llvm_max(b, fir_convert(b, copies, I64), llvm_i64(b, 0)), type_index());
  for (int k = 0; k <= rank; k++)
    vec_push(&extents, k == dim ? copies : op_result(fir_box_dims(b, source, k - (k > dim)), 1));
  Value *shape =
      fir_build(b, "fir.shape", extents, type_opaque(format("!fir.shape<%d>", rank + 1)));
  Op *elemental = fir_build(b, "hlfir.elemental", VALUES(shape), type)->op;
  fir_set_segments(elemental, (int32_t[]){1, 0, 0}, 3);
  op_set_attr(elemental, FIELD_unordered, attr_unit());
  Builder inside = builder_at_end(region_add_block(op_add_region(elemental)), b->loc);
  for (int k = 0; k <= rank; k++) {
    Value *index = block_add_arg(inside.block, type_index());
    if (k != dim)
      vec_push(&indices, index);
  }
  const Type *reference = fir_wrap("ref", fir_element_type(source->type));
  Value *address = rank ? hlfir_element(&inside, source, indices)
                        : fir_build(&inside, "fir.box_addr", VALUES(source), reference);
  build_named(&inside, "hlfir.yield_element", VALUES(fir_load(&inside, address)), NO_TYPES);
  return elemental;
}

static void inline_spread(Op *call) {
  Value *source = without_converts(op_operand(call, 1));
  Op *wrapper = wrapper_of(call);
  int64_t dim;
  if (!wrapper || !match_int(without_converts(op_operand(call, 2)), &dim) ||
      !fir_is_number(fir_element(fir_type_of(source))) ||
      !value_has_one_use(op_operand(wrapper, 0)) || !extend_life(source, wrapper))
    return;
  Builder b = builder_before(call);
  Op *declare = op_operand(wrapper, 0)->op;
  Op *elemental =
      build_spread(&b, source, dim - 1, op_operand(call, 3), op_result(wrapper, 0)->type);
  op_replace(wrapper, elemental->results);
  // Expressions around it have taken their shape from the runtime's result.
  const Op *shape = op_operand(elemental, 0)->op, *old_shape = op_operand(declare, 1)->op;
  for (int k = 0; k < shape->operands.count; k++) {
    value_replace(op_operand(old_shape, 2 * k), fir_index(&b, 1));
    value_replace(op_operand(old_shape, 2 * k + 1), op_operand(shape, k));
  }
  op_erase(user_named(without_converts(op_operand(call, 0)), "fir.store"));
  op_erase(declare);
  op_erase(call);
}

void pass_fortran_inline_spreads(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops calls = ops_named(scope, "fir.call");
    VEC_FOR_EACH (call, calls)
      if (equals(fir_callee(call), "_FortranASpread"))
        inline_spread(call);
  }
}
