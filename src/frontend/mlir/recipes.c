// The later passes understand Gangway's own recipes, so the module's are exchanged for those. That
// is right for a private recipe that only allocates, and for a reduction that does what its
// operator says.
#include "frontend/mlir/lower.h"

#include "dialect/acc/recipes.h"
#include "passes/acc/rewrite.h"

static bool holds(const Op *recipe, OpCode code) {
  return ops_with_code(recipe, code).count > 0;
}

static ReductionKind kind_of(const Op *recipe) {
  switch (enum_value(&acc_operators, op_attr(recipe, FIELD_reductionOperator), ACC_OPERATOR_NONE)) {
  case ACC_OPERATOR_ADD:
    return REDUCE_ADD;
  case ACC_OPERATOR_MUL:
    return REDUCE_MUL;
  case ACC_OPERATOR_MAX:
  case ACC_OPERATOR_MAXNUMF:
    return holds(recipe, OP_ARITH_MAXUI) ? REDUCE_UNSIGNED_MAX : REDUCE_MAX;
  case ACC_OPERATOR_MIN:
  case ACC_OPERATOR_MINNUMF:
    return holds(recipe, OP_ARITH_MINUI) ? REDUCE_UNSIGNED_MIN : REDUCE_MIN;
  case ACC_OPERATOR_IAND:
    return REDUCE_AND;
  case ACC_OPERATOR_IOR:
    return REDUCE_OR;
  case ACC_OPERATOR_XOR:
    return REDUCE_XOR;
  case ACC_OPERATOR_LAND:
    return REDUCE_LOGICAL_AND;
  case ACC_OPERATOR_LOR:
    return REDUCE_LOGICAL_OR;
  case ACC_OPERATOR_EQV:
    return REDUCE_EQV;
  case ACC_OPERATOR_NEQV:
    return REDUCE_NEQV;
  default:
    return REDUCE_NONE;
  }
}

static bool only_allocates(const Op *recipe) {
  FOR_EACH_OP (op, op_body(recipe, 0))
    if (op->code != OP_MEMREF_ALLOCA && op->code != OP_MEMREF_ALLOC && op->code != OP_LLVM_ALLOCA &&
        op->code != OP_ACC_YIELD && !op_has_trait(op, PURE))
      return false;
  return true;
}

static Op *add_like(Op *construct, const Op *clause) {
  AccData data = acc_read_data(clause);
  const Op *recipe = symbol_lookup(module_of(construct), data.recipe);
  ClauseVariable variable = {data.var, data.var_type, data.bounds, data.name};
  if (clause->code == OP_ACC_REDUCTION && recipe && kind_of(recipe) != REDUCE_NONE)
    return acc_add_reduction(construct, variable, kind_of(recipe));
  if (clause->code == OP_ACC_REDUCTION)
    diag_error(clause->loc, "this reduction's operator cannot be compiled");
  else if (recipe && !only_allocates(recipe))
    diag_error(clause->loc,
               "a recipe whose init region does more than allocate cannot be compiled");
  return clause->code == OP_ACC_FIRSTPRIVATE ? acc_add_firstprivate(construct, variable)
                                             : acc_add_private(construct, variable);
}

static bool has_private_clauses(const Op *op) {
  return acc_is_op(op) && private_clauses(op).count;
}

void exchange_recipes(Op *module) {
  Ops recipes = ops_where(module, acc_is_recipe),
      constructs = ops_where(module, has_private_clauses);
  VEC_FOR_EACH (construct, constructs) {
    Ops clauses = private_clauses(construct);
    clear_private_clauses(construct);
    VEC_FOR_EACH (clause, clauses) {
      Value *result = op_result(add_like(construct, clause), 0);
      value_replace_inside(op_result(clause, 0), result, construct);
      if (clause->block && !op_result(clause, 0)->uses)
        op_erase(clause);
    }
  }
  VEC_FOR_EACH (recipe, recipes)
    if (!is_llvm_recipe(recipe))
      op_erase(recipe);
}
