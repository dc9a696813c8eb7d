// Flang maps no named constant into a target region, but goes on using the array that it declared
// outside, and then refuses its own IR. The region gets a declaration of its own.
#include "frontend/fortran/flang/isolation.h"

#include "frontend/fortran/fir/fir.h"

static bool is_constant(const Value *value) {
  const Op *op = value->op;
  if (is_op(op, "hlfir.declare") ? !fir_declares(op, "parameter")
                                 : !op || !(op_has_trait(op, PURE) || fir_is_addressing(op)))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!is_constant(use.value))
      return false;
  return true;
}

static void repeat(Builder *b, Value *value, Map *copies) {
  if (map_get(copies, value))
    return;
  VEC_FOR_EACH (use, value->op->operands)
    repeat(b, use.value, copies);
  build_clone(b, value->op, copies);
}

bool isolate_target_regions(Op *module) {
  Ops targets = ops_with_code(module, OP_OMP_TARGET);
  bool has_changed = false;
  VEC_FOR_EACH (target, targets) {
    Values outside = op_live_ins(target);
    Builder b = builder_at_start(op_body(target, 0), target->loc);
    Map copies = {0};
    VEC_FOR_EACH (value, outside) {
      if (!is_constant(value))
        return false;
      repeat(&b, value, &copies);
      value_replace_inside(value, mapped(&copies, value), target);
      has_changed = true;
    }
  }
  return has_changed;
}
