// The func dialect: functions and calls.
#include "dialect/builtin/directives.h"
#include "dialect/func/signature.h"
#include "ir/print.h"
#include "ir/verify.h"

static void parse_func(Parser *p, Op *op) {
  if (next_is(p, "private") || next_is(p, "public") || next_is(p, "nested"))
    op_set_attr(op, FIELD_sym_visibility, attr_string(parse_keyword(p)));
  op_set_attr(op, FIELD_sym_name, attr_string(parse_symbol_name(p)));
  Signature signature = parse_function_signature(p, op);
  op_set_attr(op, FIELD_function_type,
              attr_type(type_function(signature.inputs, signature.results)));
  parse_attr_dict_with_keyword(p, op);
  parse_function_body(p, op, signature);
}

static void print_func(Printer *p, const Op *op) {
  const char *visibility = op_text_attr(op, FIELD_sym_visibility);
  if (visibility)
    print_format(p, " %s", visibility);
  print_text(p, " ");
  print_symbol_name(p, op_text_attr(op, FIELD_sym_name));
  print_function_signature(p, op, signature_of(op_type_attr(op, FIELD_function_type)), false);
  print_attr_dict_with_keyword(p, op, "sym_name sym_visibility function_type arg_attrs res_attrs");
  print_function_body(p, op);
}

static bool verify_func(const Op *op) {
  const char *visibility = op_text_attr(op, FIELD_sym_visibility);
  if (!op_body(op, 0) && (!visibility || equals(visibility, "public")))
    return op_error(op, "symbol declaration cannot have public visibility");
  return verify_signature(op, signature_of(op_type_attr(op, FIELD_function_type)));
}

static bool verify_return(const Op *op) {
  const Op *function = op_parent(op);
  const char *name = op_text_attr(function, FIELD_sym_name);
  Types results = function_results(op_type_attr(function, FIELD_function_type));
  if (op->operands.count != results.count)
    return op_error(op, "has %d operands, but enclosing function (@%s) returns %d",
                    op->operands.count, name, results.count);
  for (int i = 0; i < results.count; i++)
    if (op_operand(op, i)->type != results.items[i])
      return plain_error(op,
                         "type of return operand %d ('%s') doesn't match function result type "
                         "('%s') in function @%s",
                         i, type_to_text(op_operand(op, i)->type), type_to_text(results.items[i]),
                         name);
  return true;
}

static const Type *type_of_function(const Op *user, const char *attr) {
  const Op *function = symbol_resolve(user, op_attr(user, attr));
  return function && function->code == OP_FUNC_FUNC ? op_type_attr(function, FIELD_function_type)
                                                    : NULL;
}

static bool verify_call(const Op *op) {
  const Type *type = type_of_function(op, "callee");
  if (!type)
    return op_error(op, "'%s' does not reference a valid function", op_text_attr(op, FIELD_callee));
  Signature signature = signature_of(type);
  if (signature.inputs.count != op->operands.count)
    return op_error(op, "incorrect number of operands for callee");
  for (int i = 0; i < op->operands.count; i++)
    if (op_operand(op, i)->type != signature.inputs.items[i])
      return op_error(op,
                      "operand type mismatch: expected operand type '%s', but provided '%s' for "
                      "operand number %d",
                      type_to_text(signature.inputs.items[i]),
                      type_to_text(op_operand(op, i)->type), i);
  if (signature.results.count != op->results.count)
    return op_error(op, "incorrect number of results for callee");
  for (int i = 0; i < op->results.count; i++)
    if (op_result(op, i)->type != signature.results.items[i])
      return op_error(op, "result type mismatch at index %d", i);
  return true;
}

static void infer_indirect_call(Parser *p, Op *op) {
  const Type *type = op_operand(op, 0)->type;
  if (type->kind != TYPE_FUNCTION)
    parse_error(p, "invalid kind of type specified");
  check_types(p, op_group(op, FIELD_callee_operands), function_inputs(type));
  add_signature(p, op, NO_VALUES, NO_TYPES, function_results(type));
}

static bool verify_indirect_call(const Op *op) {
  Signature signature = signature_of(op_operand(op, 0)->type);
  if (!same_types(op_group(op, FIELD_callee_operands), signature.inputs))
    return op_error(op, "failed to verify that callee input types match argument types");
  return same_types(op->results, signature.results) ||
         op_error(op, "failed to verify that callee result types match result types");
}

static bool verify_constant(const Op *op) {
  const Type *type = type_of_function(op, "value");
  if (!type)
    return op_error(op, "reference to undefined function '%s'", op_text_attr(op, FIELD_value));
  return type == op_result(op, 0)->type ||
         op_error(op, "reference to function with mismatched type");
}

static const char *function_value_name(const Op *op) {
  (void)op;
  return "f";
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/func/ops.def"
    {0},
};

const Dialect func_dialect = {.name = "func", .ops = ops, .is_complete = true};
