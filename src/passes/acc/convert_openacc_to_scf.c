// convert-openacc-to-scf. The `if` of enter data, exit data and update becomes an scf.if. In LLVM
// code the directive's data ops go under it too, since those are what moves the data.
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/rewrite.h"

static bool is_conditional(const Op *op) {
  return (op->code == OP_ACC_ENTER_DATA || op->code == OP_ACC_EXIT_DATA ||
          op->code == OP_ACC_UPDATE) &&
         op_value(op, FIELD_ifCond);
}

static void lower(Op *directive) {
  Value *condition = op_value(directive, FIELD_ifCond);
  op_set_group(directive, FIELD_ifCond, NO_VALUES);
  if (match_int(condition, NULL) && !is_int(condition, 0))
    return;
  Ops ops = {0};
  if (is_llvm_code(directive))
    ops = directive_with_clauses(directive);
  else
    vec_push(&ops, directive);
  if (is_int(condition, 0)) {
    while (ops.count)
      op_erase(vec_pop(&ops));
    return;
  }
  Builder b = builder_before(directive);
  Op *branch = scf_if(&b, condition, NO_TYPES);
  move_directive(ops, builder_in(branch, 0));
  block_erase(op_body(branch, 1));
}

void pass_convert_openacc_to_scf(Op *root, const PassOptions *options) {
  (void)options;
  Ops directives = ops_where(root, is_conditional);
  VEC_FOR_EACH (directive, directives)
    lower(directive);
}
