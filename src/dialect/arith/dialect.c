// The arith dialect's enumerations, syntax and verifiers.
#include "dialect/arith/arith.h"
#include "dialect/builtin/constraints.h"
#include "dialect/builtin/directives.h"
#include "ir/print.h"
#include "ir/verify.h"

const EnumDef arith_fastmath = {"#arith.fastmath<", ">", .separator = ",",
                                ENUM_CASES({"none", 0}, {"reassoc", 1}, {"nnan", 2}, {"ninf", 4},
                                           {"nsz", 8}, {"arcp", 16}, {"contract", 32}, {"afn", 64},
                                           {"fast", 127})};
const EnumDef arith_int_predicates = {.integer_width = 64,
                                      ENUM_CASES({"eq", 0}, {"ne", 1}, {"slt", 2}, {"sle", 3},
                                                 {"sgt", 4}, {"sge", 5}, {"ult", 6}, {"ule", 7},
                                                 {"ugt", 8}, {"uge", 9})};
static const EnumDef float_predicates = {
    .integer_width = 64, ENUM_CASES({"false", 0}, FLOAT_PREDICATE_CASES, {"true", 15})};
static const EnumDef overflow_flags = {"#arith.overflow<", ">", .separator = ", ",
                                       ENUM_CASES({"none", 0}, {"nsw", 1}, {"nuw", 2})};
static const EnumDef rounding_modes = {.integer_width = 32,
                                       ENUM_CASES({"to_nearest_even", 0}, {"downward", 1},
                                                  {"upward", 2}, {"toward_zero", 3},
                                                  {"to_nearest_away", 4})};

Value *arith_constant(Builder *b, const Attr *value) {
  Op *op = build(b, OP_ARITH_CONSTANT, NO_VALUES, TYPES(value->type));
  op_set_attr(op, FIELD_value, value);
  return op_result(op, 0);
}

static bool is_typed(const Attr *attr) {
  return attr->type && attr->kind != ATTR_TYPE && attr->kind != ATTR_DENSE_ARRAY;
}

static void infer_constant(Parser *p, Op *op) {
  const Attr *value = op_attr(op, FIELD_value);
  if (!is_typed(value))
    parse_error(p, "invalid kind of attribute specified");
  op_add_result(op, value->type);
}

static const char *constant_name(const Op *op) {
  static char name[48];
  const Attr *value = op_attr(op, FIELD_value);
  if (!value || value->kind != ATTR_INTEGER || value->text)
    return "cst";
  if (value->type->width == 1)
    return value->integer ? "true" : "false";
  if (value->type->kind == TYPE_INDEX)
    (void)snprintf(name, sizeof name, "c%lld", (long long)value->integer);
  else
    (void)snprintf(name, sizeof name, "c%lld_i%d", (long long)value->integer,
                   (int)value->type->width);
  return name;
}

static bool verify_constant(const Op *op) {
  const Type *type = op_result(op, 0)->type;
  if (op_attr(op, FIELD_value)->type != type)
    return op_error(op, "failed to verify that all of {value, result} have same type");
  return type->kind != TYPE_INTEGER || type->flags == SIGNLESS ||
         op_error(op, "integer return type must be signless");
}

static void infer_sum(Parser *p, Op *op) {
  (void)p;
  const Type *carry = op_result(op, 0)->type;
  op_result(op, 0)->type = op_operand(op, 0)->type;
  op_add_result(op, carry);
}

// The condition's type is written only when it is not i1.
static void parse_select_types(Parser *p, Slot *const *slots) {
  const Type *first = parse_type(p);
  bool has_both = accept_token(p, ",");
  vec_push(&slots[0]->types, has_both ? first : I1);
  vec_push(&slots[1]->types, has_both ? parse_type(p) : first);
}

static void print_select_types(Printer *p, Slot *const *slots) {
  if (slots[0]->types.items[0] != I1) {
    print_types(p, slots[0]->types);
    print_text(p, ", ");
  }
  print_types(p, slots[1]->types);
}

static bool are_compatible(OpCode code, const Type *from, const Type *to) {
  bool is_numeric = (from->kind == TYPE_INTEGER || from->kind == TYPE_FLOAT) &&
                    (to->kind == TYPE_INTEGER || to->kind == TYPE_FLOAT);
  switch (code) {
  case OP_ARITH_EXTSI:
  case OP_ARITH_EXTUI:
  case OP_ARITH_EXTF:
    return from->width < to->width;
  case OP_ARITH_TRUNCI:
  case OP_ARITH_TRUNCF:
    return from->width > to->width;
  case OP_ARITH_INDEX_CAST:
  case OP_ARITH_INDEX_CASTUI:
    return (from->kind == TYPE_INDEX && to->kind == TYPE_INTEGER) ||
           (from->kind == TYPE_INTEGER && to->kind == TYPE_INDEX);
  case OP_ARITH_BITCAST:
    return is_numeric && from->width == to->width;
  default:
    return true;
  }
}

static bool verify_cast(const Op *op) {
  const Type *from = op_operand(op, 0)->type;
  const Type *to = op_result(op, 0)->type;
  if (from->kind == to->kind && (from->kind == TYPE_OPAQUE || from->kind == TYPE_MEMREF))
    return true;
  return (with_scalar_type(from, scalar_type_of(to)) == to &&
          are_compatible(op->code, scalar_type_of(from), scalar_type_of(to))) ||
         op_error(op, "operand type '%s' and result type '%s' are cast incompatible",
                  type_to_text(from), type_to_text(to));
}

static const OpDef ops[] = {
#define OP OP_ROW
#include "dialect/arith/ops.def"
    {0},
};

static const AttrConstraint attr_constraints[] = {
    FASTMATH_CONSTRAINT,
    {"Overflow", "Integer overflow arith flags", .enumeration = &overflow_flags},
    {"IntPredicate", "allowed 64-bit signless integer cases: 0 to 9",
     .enumeration = &arith_int_predicates},
    {"FloatPredicate", "allowed 64-bit signless integer cases: 0 to 15",
     .enumeration = &float_predicates},
    {"Rounding", "Floating point rounding mode", .enumeration = &rounding_modes},
    {"Typed", "TypedAttr instance", .accepts = is_typed},
    {0},
};

static const Directive directives[] = {{"SelectTypes", parse_select_types, print_select_types},
                                       {0}};

const Dialect arith_dialect = {.name = "arith",
                               .ops = ops,
                               .attr_constraints = attr_constraints,
                               .directives = directives,
                               .is_complete = true};
