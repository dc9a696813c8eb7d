// A scalar that a `parallel` construct only accumulates into is firstprivate, so the result is
// thrown away. NVIDIA's compilers take it for a reduction, and programs written for them count on
// that.
#include "passes/acc/implicit_data.h"

#include "analysis/effects.h"

// The store to `variable` that is all that comes of the value, or NULL.
static const Op *only_outcome(const Value *value, const Value *variable) {
  enum { MAX_STEPS = 8 };
  for (int step = 0; step < MAX_STEPS && value_has_one_use(value); step++) {
    const Op *user = value->uses->user;
    if (user->code == OP_LLVM_STORE)
      return op_operand(user, 1) == variable ? user : NULL;
    if (!is_pure(user) || user->results.count != 1)
      return NULL;
    value = op_result(user, 0);
  }
  return NULL;
}

static bool only_accumulates(const Value *variable, const Op *construct) {
  int updates = 0, stores = 0;
  FOR_EACH_USE (use, variable) {
    const Op *user = use->user;
    if (!op_is_inside(user, construct))
      continue;
    if (user->code == OP_LLVM_STORE)
      stores++;
    else if (user->code == OP_LLVM_LOAD && op_enclosing(user, OP_ACC_LOOP) &&
             only_outcome(op_result(user, 0), variable))
      updates++;
    else
      return false;
  }
  return updates > 0 && updates == stores;
}

void warn_of_lost_reductions(const Op *construct) {
  Values copies = op_has_group(construct, "firstprivateOperands")
                      ? op_group(construct, "firstprivateOperands")
                      : NO_VALUES;
  VEC_FOR_EACH (copy, copies) {
    const char *name = copy->op ? op_text_attr(copy->op, "name") : NULL;
    if (name && acc_is_implicit(copy->op) && only_accumulates(copy, construct))
      diag_warning(construct->loc,
                   "'%s' is firstprivate, so what the loop accumulates in it is lost; add a "
                   "reduction clause",
                   name);
  }
}
