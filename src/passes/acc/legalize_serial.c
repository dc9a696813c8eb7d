// acc-legalize-serial. `serial` is `parallel` with one gang of one worker of one lane.
#include "passes/acc/arithmetic.h"
#include "passes/acc/rewrite.h"

static void legalize(Op *serial, Value *one) {
  static const char *const groups[] = {"asyncOperands",
                                       "waitOperands",
                                       "ifCond",
                                       "selfCond",
                                       "reductionOperands",
                                       "privateOperands",
                                       "firstprivateOperands",
                                       "dataClauseOperands"};
  Builder b = builder_before(serial);
  Op *parallel = build(&b, OP_ACC_PARALLEL, NO_VALUES, NO_TYPES);
  VEC_FOR_EACH (attr, serial->attrs)
    if (!equals(attr.name, "operandSegmentSizes"))
      op_set_attr(parallel, attr.name, attr.value);
  for (int i = 0; i < COUNT_OF(groups); i++)
    op_set_group(parallel, groups[i], op_group(serial, groups[i]));
  acc_add_clause(parallel, ACC_CLAUSE_NUM_GANGS, ACC_DEVICE_NONE, VALUES(one));
  acc_add_clause(parallel, ACC_CLAUSE_NUM_WORKERS, ACC_DEVICE_NONE, VALUES(one));
  acc_add_clause(parallel, ACC_CLAUSE_VECTOR_LENGTH, ACC_DEVICE_NONE, VALUES(one));
  region_move_blocks(op_region(serial, 0), op_region(parallel, 0), NULL);
  op_erase(serial);
}

void pass_acc_legalize_serial(Op *root, const PassOptions *options) {
  (void)options;
  Map ones = {0}; // by function
  Ops serials = ops_with_code(root, OP_ACC_SERIAL);
  VEC_FOR_EACH (serial, serials) {
    const Op *function = enclosing_function(serial);
    Value *one = function ? map_get(&ones, function) : NULL;
    Builder b =
        function ? builder_at_start(op_body(function, 0), serial->loc) : builder_before(serial);
    one = one ? one : arith_int(&b, I32, 1);
    if (function)
      map_put(&ones, function, one);
    legalize(serial, one);
  }
}
