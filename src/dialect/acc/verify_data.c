// Checks the data entry and exit ops, and recipes. The messages are upstream's.
#include "dialect/acc/hooks.h"
#include "dialect/pointer_like.h"
#include "ir/print.h"

bool acc_verify_bounds(const Op *op) {
  return op_value(op, FIELD_extent) || op_value(op, FIELD_upperbound) ||
         plain_error(op, "expected extent or upperbound.");
}

#define FROM(clause) (1U << ACC_DATA_##clause)
enum { ANY_COPY = ACC_MODIFIER_ALWAYS | ACC_MODIFIER_CAPTURE };

typedef struct {
  OpCode code;
  const char *noun;
  unsigned origins; // the other clauses that the op may be a part of
  int modifiers;
  OpCode recipe;
} DataRule;

static const DataRule rules[] = {
    {OP_ACC_COPYIN, "copyin", .origins = FROM(COPYIN_READONLY) | FROM(COPY) | FROM(REDUCTION),
     .modifiers = ANY_COPY | ACC_MODIFIER_READONLY},
    {OP_ACC_CREATE, "create", .origins = FROM(CREATE_ZERO) | FROM(COPYOUT) | FROM(COPYOUT_ZERO),
     .modifiers = ANY_COPY | ACC_MODIFIER_ZERO},
    {OP_ACC_COPYOUT, "copyout", .origins = FROM(COPYOUT_ZERO) | FROM(COPY) | FROM(REDUCTION),
     .modifiers = ANY_COPY | ACC_MODIFIER_ZERO},
    {OP_ACC_DELETE, "delete",
     .origins = FROM(CREATE) | FROM(CREATE_ZERO) | FROM(COPYIN) | FROM(COPYIN_READONLY) |
                FROM(PRESENT) | FROM(NO_CREATE) | FROM(DECLARE_DEVICE_RESIDENT) |
                FROM(DECLARE_LINK),
     .modifiers = ANY_COPY | ACC_MODIFIER_ZERO | ACC_MODIFIER_READONLY},
    {OP_ACC_DETACH, "detach", .origins = FROM(ATTACH)},
    {OP_ACC_UPDATE_HOST, "host", .origins = FROM(UPDATE_SELF)},
    {OP_ACC_UPDATE_DEVICE, "device", .origins = FROM(UPDATE_DEVICE)},
    {OP_ACC_USE_DEVICE, "use_device", .origins = FROM(USE_DEVICE)},
    {OP_ACC_CACHE, "cache", .origins = FROM(CACHE_READONLY), .modifiers = ACC_MODIFIER_READONLY},
    {OP_ACC_PRIVATE, "private", .recipe = OP_ACC_PRIVATE_RECIPE},
    {OP_ACC_FIRSTPRIVATE, "firstprivate", .recipe = OP_ACC_FIRSTPRIVATE_RECIPE},
    {OP_ACC_REDUCTION, "reduction", .recipe = OP_ACC_REDUCTION_RECIPE},
    {OP_ACC_FIRSTPRIVATE_MAP, .noun = "firstprivate"},
    {OP_ACC_DEVICEPTR, .noun = "deviceptr"},
    {OP_ACC_PRESENT, .noun = "present"},
    {OP_ACC_NOCREATE, .noun = "no_create"},
    {OP_ACC_ATTACH, .noun = "attach"},
    {OP_ACC_DECLARE_DEVICE_RESIDENT, .noun = "device_resident"},
    {OP_ACC_DECLARE_LINK, .noun = "link"},
};

// An !llvm.ptr may well point to another, and a type that we do not know may describe itself.
bool acc_has_own_var_type(const Op *op) {
  const Type *type = op_value(op, FIELD_var)->type;
  return type == op_type_attr(op, FIELD_varType) && type->kind == TYPE_MEMREF;
}

static bool verify_clause(const Op *op, const DataRule *rule) {
  AccDataClause clause = acc_data_clause(op);
  if (clause == acc_default_clause(op->code) || rule->origins & 1U << clause ||
      (op->code == OP_ACC_COPYIN && acc_is_implicit(op)))
    return true;
  return plain_error(
      op, "data clause associated with %s operation must match its intent%s", rule->noun,
      rule->origins ? " or specify original clause this operation was decomposed from" : "");
}

static bool verify_modifiers(const Op *op, const DataRule *rule) {
  int invalid = acc_modifiers_of(op) & ~rule->modifiers;
  if (invalid && !rule->modifiers)
    return plain_error(op, "no data clause modifiers are allowed");
  return !invalid ||
         plain_error(op, "invalid data clause modifiers: %s", enum_name(&acc_modifiers, invalid));
}

// A mappable type can make its own private copies, but knows no reduction operator.
static bool verify_recipe_use(const Op *op, const DataRule *rule) {
  if (!rule->recipe || (is_mappable(acc_var(op)->type) && op->code != OP_ACC_REDUCTION))
    return true;
  const Attr *symbol = op_attr(op, FIELD_recipe);
  if (!symbol)
    return op_error(op, "recipe expected for %s", rule->noun);
  const Op *recipe = symbol_resolve(op, symbol);
  return (recipe && recipe->code == rule->recipe) ||
         op_error(op, "expected symbol reference %s to point to a %s declaration",
                  attr_to_text(symbol), rule->noun);
}

bool acc_verify_data_op(const Op *op) {
  const DataRule *rule = rules;
  while (rule < rules + COUNT_OF(rules) && rule->code != op->code)
    rule++;
  if (rule == rules + COUNT_OF(rules))
    return true;
  if (!verify_clause(op, rule))
    return false;
  const Value *var = acc_var(op);
  if (var && acc_has_own_var_type(op))
    return plain_error(op, "varType must capture the element type of var");
  bool keeps_type = !rule->recipe && op->code != OP_ACC_FIRSTPRIVATE_MAP;
  if (var && keeps_type && var->type != acc_device_var(op)->type)
    return plain_error(op, "input and output types must match");
  return verify_modifiers(op, rule) && verify_recipe_use(op, rule);
}

static bool takes_recipe_type(const Op *recipe, const Block *block, int count) {
  for (int i = 0; i < count; i++)
    if (i >= block->args.count || block_arg(block, i)->type != op_type_attr(recipe, FIELD_type))
      return false;
  return true;
}

static bool verify_unary_region(const Op *op, const Block *body, const char *name) {
  if (!body)
    return op_error(op, "expects non-empty %s region", name);
  return takes_recipe_type(op, body, 1) ||
         op_error(op, "expects %s region first argument of the %s type", name,
                  op->code == OP_ACC_REDUCTION_RECIPE ? "reduction" : "privatization");
}

static bool verify_copy(const Op *op, const Block *body) {
  if (!body)
    return op_error(op, "expects non-empty copy region");
  return (body->args.count >= 2 && takes_recipe_type(op, body, 1)) ||
         op_error(op, "expects copy region with two arguments of the privatization type");
}

static bool verify_combiner(const Op *op, const Block *body) {
  if (!body)
    return op_error(op, "expects non-empty combiner region");
  if (!takes_recipe_type(op, body, 2))
    return op_error(op,
                    "expects combiner region with the first two arguments of the reduction type");
  for (; body; body = body->next) {
    const Op *yield = body->last;
    if (yield && yield->code == OP_ACC_YIELD &&
        (yield->operands.count != 1 || op_operand(yield, 0)->type != op_type_attr(op, FIELD_type)))
      return op_error(op, "expects combiner region to yield a value of the reduction type");
  }
  return true;
}

bool acc_verify_recipe(const Op *op) {
  if (!verify_unary_region(op, op_body(op, 0), "init"))
    return false;
  if (op->code == OP_ACC_REDUCTION_RECIPE)
    return verify_combiner(op, op_body(op, 1));
  if (op->code == OP_ACC_FIRSTPRIVATE_RECIPE && !verify_copy(op, op_body(op, 1)))
    return false;
  const Block *destroy = op_body(op, op->regions.count - 1);
  return !destroy || verify_unary_region(op, destroy, "destroy");
}
