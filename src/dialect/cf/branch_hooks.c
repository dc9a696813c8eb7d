// The two switches differ only in where their default target stands.
#include "dialect/cf/branch_hooks.h"

#include "dialect/branch.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "ir/verify.h"

Values parse_target(Parser *p, Op *op) {
  vec_push(&op->successors, parse_successor(p));
  if (!accept_token(p, "("))
    return NO_VALUES;
  Values values = parse_operands(p);
  if (values.count) {
    parse_token(p, ":");
    check_types(p, values, parse_types(p));
  }
  parse_token(p, ")");
  return values;
}

static void print_block_and_values(Printer *p, const Block *block, Values values) {
  print_successor(p, block);
  if (!values.count)
    return;
  print_text(p, "(");
  print_values(p, values);
  print_text(p, " : ");
  print_types(p, value_types(values));
  print_text(p, ")");
}

void print_target(Printer *p, const Op *op, int successor) {
  print_block_and_values(p, op->successors.items[successor], successor_operands(op, successor));
}

// `value: ^block(...)`, separated by commas.
static void parse_cases(Parser *p, Op *op, const Type *type) {
  Text labels = {0};
  VEC(int32_t) sizes = {0};
  Values operands = {0};
  while (!next_is(p, "]")) {
    if (sizes.count || op->code == OP_CF_SWITCH)
      parse_token(p, ",");
    const Attr *label = attr_int(type, parse_integer(p));
    text_format(&labels, sizes.count ? ", %lld" : "%lld", (long long)label->integer);
    parse_token(p, ":");
    Values passed = parse_target(p, op);
    vec_push(&sizes, passed.count);
    VEC_FOR_EACH (value, passed)
      vec_push(&operands, value);
  }
  op_set_group(op, FIELD_caseOperands, operands);
  op_set_attr(op, FIELD_case_operand_segments, attr_i32_array(sizes.items, sizes.count));
  if (sizes.count)
    op_set_attr(op, FIELD_case_values,
                attr_from_text(format(sizes.count > 1 ? "dense<[%s]> : vector<%dx%s>"
                                                      : "dense<%s> : vector<%dx%s>",
                                      text_string(&labels), sizes.count, type_to_text(type))));
}

void parse_switch(Parser *p, Op *op) {
  bool is_cf = op->code == OP_CF_SWITCH;
  Value *selector = parse_typed_operand(p);
  if (selector->type->kind != TYPE_INTEGER)
    parse_error(p, "expected an integer to switch on");
  op_set_group(op, is_cf ? FIELD_flag : FIELD_value, VALUES(selector));
  parse_token(p, ",");
  if (is_cf) {
    parse_token(p, "[");
    parse_token(p, "default");
    parse_token(p, ":");
  }
  op_set_group(op, FIELD_defaultOperands, parse_target(p, op));
  if (!is_cf)
    parse_token(p, "[");
  parse_cases(p, op, selector->type);
  parse_token(p, "]");
  parse_attr_dict(p, op);
}

void print_switch(Printer *p, const Op *op) {
  bool is_cf = op->code == OP_CF_SWITCH;
  print_text(p, " ");
  print_typed_value(p, op_operand(op, 0));
  print_text(p, is_cf ? ", [" : ", ");
  if (is_cf) {
    print_newline(p);
    print_text(p, "  default: ");
  }
  print_target(p, op, 0);
  print_text(p, is_cf ? "" : " [");
  Attrs labels = dense_integers(op_attr(op, FIELD_case_values));
  for (int i = 0; i < labels.count; i++) {
    print_text(p, i || is_cf ? "," : "");
    print_newline(p);
    print_format(p, "  %lld: ", (long long)labels.items[i]->integer);
    print_target(p, op, i + 1);
  }
  print_newline(p);
  print_text(p, "]");
  print_attr_dict(p, op, "case_values case_operand_segments");
}

bool verify_branch(const Op *op) {
  for (int i = 0; i < op->successors.count; i++) {
    OperandSpan span = successor_span(op, i);
    Values args = op->successors.items[i]->args;
    if (span.count != args.count)
      return plain_error(op, "branch has %d operands for successor #%d, but target block has %d",
                         span.count, i, args.count);
    for (int j = 0; j < span.count; j++)
      if (op_operand(op, span.start + j)->type != args.items[j]->type)
        return plain_error(op, "type mismatch for bb argument #%d of successor #%d", j, i);
  }
  return true;
}

bool verify_shared_operands(const Op *op, const char *group, const char *sizes_name, int count) {
  const Attr *sizes = op_attr(op, sizes_name);
  int64_t total = 0;
  for (int i = 0; sizes && i < sizes->elements.count; i++)
    total += sizes->elements.items[i]->integer < 0 ? INT32_MAX : sizes->elements.items[i]->integer;
  if (!sizes || sizes->elements.count != count || total != op_group_span(op, group).count)
    return op_error(op, "'%s' does not divide the operands among the successors", sizes_name);
  return verify_branch(op);
}

bool verify_switch(const Op *op) {
  int cases = op->successors.count - 1;
  const Attr *values = op_attr(op, FIELD_case_values);
  const Type *type = values ? values->type : NULL;
  if (values && (!type || type->dims.count != 1 || type->types.items[0] != op_operand(op, 0)->type))
    return op_error(op, "expects case value type to match condition value type");
  int labels = dense_integers(values).count;
  if (labels != cases)
    return op_error(op, "number of case values (%d) should match number of case destinations (%d)",
                    labels, cases);
  return verify_shared_operands(op, "caseOperands", "case_operand_segments", cases);
}
