// Each branch has an operand group for each of its first successors, and may have one more that the
// remaining successors share, divided by an attribute.
#include "dialect/branch.h"

typedef struct {
  int single_count;
  const char *singles[2];
  const char *shared, *shared_sizes;
} Layout;

static const Layout *layout_of(const Op *op) {
  static const Layout jump = {1, {"destOperands"}, NULL, NULL};
  static const Layout fork = {2, {"trueDestOperands", "falseDestOperands"}, NULL, NULL};
  static const Layout invoke = {2, {"normalDestOperands", "unwindDestOperands"}, NULL, NULL};
  static const Layout cases = {1, {"defaultOperands"}, "caseOperands", "case_operand_segments"};
  static const Layout indirect = {0, {NULL}, "succOperands", "indbr_operand_segments"};
  switch (op->code) {
  case OP_CF_BR:
  case OP_LLVM_BR:
    return &jump;
  case OP_CF_COND_BR:
  case OP_LLVM_COND_BR:
    return &fork;
  case OP_CF_SWITCH:
  case OP_LLVM_SWITCH:
    return &cases;
  case OP_LLVM_INVOKE:
    return &invoke;
  case OP_LLVM_INDIRECTBR:
    return &indirect;
  default:
    return NULL;
  }
}

bool is_branch(const Op *op) {
  return layout_of(op) != NULL;
}

OperandSpan successor_span(const Op *branch, int successor) {
  const Layout *layout = layout_of(branch);
  if (successor < layout->single_count)
    return op_group_span(branch, layout->singles[successor]);
  OperandSpan span = op_group_span(branch, layout->shared);
  if (span.count == 0)
    return span;
  Attrs sizes = op_attr(branch, layout->shared_sizes)->elements;
  for (int i = 0; i < successor - layout->single_count; i++)
    span.start += (int)sizes.items[i]->integer;
  span.count = (int)sizes.items[successor - layout->single_count]->integer;
  return span;
}

Values successor_operands(const Op *branch, int successor) {
  OperandSpan span = successor_span(branch, successor);
  Values values = {0};
  for (int i = 0; i < span.count; i++)
    vec_push(&values, op_operand(branch, span.start + i));
  return values;
}

void set_successor_operands(Op *branch, int successor, Values values) {
  const Layout *layout = layout_of(branch);
  if (successor < layout->single_count) {
    op_set_group(branch, layout->singles[successor], values);
    return;
  }
  int count = branch->successors.count - layout->single_count;
  int32_t *sizes = NEW_ARRAY(int32_t, count);
  Values all = {0};
  for (int i = 0; i < count; i++) {
    int index = layout->single_count + i;
    Values passed = index == successor ? values : successor_operands(branch, index);
    sizes[i] = passed.count;
    VEC_FOR_EACH (value, passed)
      vec_push(&all, value);
  }
  op_set_group(branch, layout->shared, all);
  op_set_attr(branch, layout->shared_sizes, attr_i32_array(sizes, count));
}

void add_successor_operand(Op *branch, int successor, Value *value) {
  Values values = successor_operands(branch, successor);
  vec_push(&values, value);
  set_successor_operands(branch, successor, values);
}

Op *build_br(Builder *b, OpCode code, Block *target, Values args) {
  Op *op = build(b, code, args, NO_TYPES);
  vec_push(&op->successors, target);
  return op;
}

Op *build_cond_br(Builder *b, OpCode code, Value *condition, Block *if_true, Values true_args,
                  Block *if_false, Values false_args) {
  Op *op = build(b, code, NO_VALUES, NO_TYPES);
  op_set_group(op, FIELD_condition, VALUES(condition));
  op_set_group(op, FIELD_trueDestOperands, true_args);
  op_set_group(op, FIELD_falseDestOperands, false_args);
  vec_push(&op->successors, if_true);
  vec_push(&op->successors, if_false);
  return op;
}
