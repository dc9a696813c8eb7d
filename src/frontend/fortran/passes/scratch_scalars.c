// Scalars that a `kernels` construct uses as scratch. The standard copies them in and out, at the
// cost of two transfers and of keeping the last iteration's value. If the procedure sets such a
// variable before each read, nobody can tell, so the construct gets a private one.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"

static bool always_sets(const Op *op, const Value *variable);

static bool sets_before(const Block *block, const Op *end, const Value *variable) {
  for (const Op *op = end ? end->prev : block ? block->last : NULL; op; op = op->prev) {
    if (always_sets(op, variable))
      return true;
    if (op->regions.count && !acc_enclosing_compute(op))
      return false; // a construct in it may set the variable again
  }
  return false;
}

static bool always_sets(const Op *op, const Value *variable) {
  if (is_op(op, "fir.if"))
    return acc_enclosing_compute(op) && sets_before(op_body(op, 0), NULL, variable) &&
           sets_before(op_body(op, 1), NULL, variable);
  return is_op(op, "fir.store") && op_operand(op, 1) == variable;
}

// Whether the value that a load reads was stored in the same construct, or just before on the host.
static bool is_covered(const Op *load, const Value *variable) {
  if (!acc_enclosing_compute(load))
    return sets_before(load->block, load, variable);
  for (const Op *op = load; !acc_is_compute(op); op = op_parent(op)) {
    const Block *entry = op->block->region->first;
    if (sets_before(op->block, op, variable) ||
        (op->block != entry && sets_before(entry, NULL, variable)))
      return true;
  }
  return false;
}

static bool is_scratch(const Value *variable) {
  const Op *declare = made_by(variable, "fir.declare");
  if (!declare || !made_by(op_operand(declare, 0), "fir.alloca") ||
      !value_has_one_use(op_operand(declare, 0)) || !fir_is_number(fir_type_of(variable)->target))
    return false;
  FOR_EACH_USE (use, variable) {
    const Op *user = use->user;
    if (is_op(user, "fir.load") ? !is_covered(user, variable)
                                : user->code != OP_ACC_PRIVATE && !always_sets(user, variable))
      return false;
  }
  return true;
}

void pass_fortran_privatize_scratch_scalars(Op *module, const PassOptions *options) {
  (void)options;
  Map judged = {0}, scratch = {0};
  Ops constructs = ops_with_code(module, OP_ACC_KERNELS);
  VEC_FOR_EACH (construct, constructs) {
    Values outside = op_live_ins(construct);
    VEC_FOR_EACH (variable, outside) {
      if (set_add(&judged, variable) && is_scratch(variable))
        set_add(&scratch, variable);
      if (!set_has(&scratch, variable))
        continue;
      Builder b = builder_at_start(op_body(construct, 0), construct->loc);
      const char *name = source_name(op_text_attr(variable->op, FIELD_uniq_name));
      value_replace_inside(variable, fir_local(&b, fir_unwrap(variable->type), name), construct);
    }
  }
}
