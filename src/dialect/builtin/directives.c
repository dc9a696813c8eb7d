// The shared pieces of syntax, and the helpers for hooks.
#include "dialect/builtin/directives.h"

#include "dialect/builtin/constraints.h"
#include "ir/verify.h"

static void parse_results(Parser *p, Slot *const *slots) {
  slots[0]->types = parse_result_types(p);
}

static void print_results(Printer *p, Slot *const *slots) {
  print_result_types(p, slots[0]->types);
}

static void print_listed(Printer *p, Slot *const *slots) {
  print_text(p, "(");
  print_types(p, slots[0]->types);
  print_text(p, ")");
}

const Directive builtin_directives[] = {
    {"ResultTypes", parse_results, print_results},
    {"ListedTypes", parse_results, print_listed},
    {0},
};

Values parse_operand_tuple(Parser *p, const Type *type) {
  parse_token(p, "(");
  Values values = parse_operands(p);
  parse_token(p, ")");
  for (int i = 0; type && i < values.count; i++)
    check_type(p, values.items[i], type);
  return values;
}

void print_value_tuple(Printer *p, Values values) {
  print_text(p, "(");
  print_values(p, values);
  print_text(p, ")");
}

void parse_assignments(Parser *p, Arguments *arguments, Values *values) {
  parse_token(p, "(");
  if (!next_is(p, ")"))
    do {
      vec_push(arguments, parse_argument(p));
      parse_token(p, "=");
      vec_push(values, parse_operand(p));
    } while (accept_token(p, ","));
  parse_token(p, ")");
}

void print_assignments(Printer *p, const Block *block, int first_argument, Values values) {
  print_text(p, "(");
  for (int i = 0; i < values.count; i++) {
    print_text(p, i ? ", " : "");
    print_value(p, block_arg(block, first_argument + i));
    print_text(p, " = ");
    print_value(p, values.items[i]);
  }
  print_text(p, ")");
}

void add_signature(Parser *p, Op *op, Values operands, Types inputs, Types results) {
  check_types(p, operands, inputs);
  op_splice_operands(op, op->operands.count, 0, operands);
  VEC_FOR_EACH (type, results)
    op_add_result(op, type);
}

const Attr *constant_of(const Value *value) {
  const Op *op = value->op;
  bool is_constant = op && (op->code == OP_ARITH_CONSTANT || op->code == OP_LLVM_CONSTANT);
  const Attr *attr = is_constant ? op_attr(op, FIELD_value) : NULL;
  return attr && attr->type == value->type ? attr : NULL;
}

bool integer_of(const Value *value, int64_t *integer) {
  const Attr *attr = constant_of(value);
  if (!attr || attr->kind != ATTR_INTEGER || attr->type->width > 64 || attr->type->width == 0)
    return false;
  *integer = attr->integer;
  return true;
}

bool same_types(Values values, Types types) {
  bool is_same = values.count == types.count;
  for (int i = 0; is_same && i < values.count; i++)
    is_same = values.items[i]->type == types.items[i];
  return is_same;
}

void infer_comparison(Parser *p, Op *op) {
  (void)p;
  op_add_result(op, with_scalar_type(op_operand(op, 0)->type, I1));
}

bool verify_comparison(const Op *op) {
  const Type *type = op_operand(op, 0)->type;
  return op_result(op, 0)->type == with_scalar_type(type, I1) || type->kind == TYPE_OPAQUE ||
         op_error(
             op,
             "failed to verify that result type has i1 element type and same shape as operands");
}

void infer_select(Parser *p, Op *op) {
  check_type(p, op_operand(op, 1), op_result(op, 0)->type);
  check_type(p, op_operand(op, 2), op_result(op, 0)->type);
}

bool verify_select(const Op *op) {
  const Type *type = op_result(op, 0)->type;
  return (op_operand(op, 1)->type == type && op_operand(op, 2)->type == type) ||
         op_error(op,
                  "failed to verify that all of {true_value, false_value, result} have same type");
}

void infer_as_first_operand(Parser *p, Op *op) {
  (void)p;
  op_add_result(op, op_operand(op, 0)->type);
}
