// gw-pass-by-value. A firstprivate scalar is read on the host and stored into a fresh variable in
// the region, so that it travels as a kernel argument. A pointer whose section is in one of the
// construct's clauses starts as that clause's result.
#include "dialect/llvm/build.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

// The address under which a clause's variable is known on the host.
static Value *host_address(const Op *clause) {
  Value *address = acc_var(clause);
  return acc_is_data_entry(address->op) ? host_address(address->op) : address;
}

// A private copy comes first, then a section, then a member such as `p->array[0:n]`.
static Value *section_of(Builder *b, Ops clauses, const Value *variable) {
  Op *best = NULL;
  int64_t best_offset = 0;
  int best_rank = 0;
  VEC_FOR_EACH (clause, clauses) {
    int64_t offset;
    Value *pointer = loaded_from(constant_root(host_address(clause), &offset));
    if (!pointer || clause->code == OP_ACC_ATTACH || !is_same_expression(pointer, variable))
      continue;
    int rank = offset ? 1 : op_attr(clause, FIELD_recipe) ? 3 : 2;
    if (rank > best_rank) {
      best = clause;
      best_offset = offset;
      best_rank = rank;
    }
  }
  return best ? llvm_offset(b, op_result(best, 0), -best_offset) : NULL;
}

static void describe(Value *value, const char *name, bool is_restrict) {
  if (name && !acc_is_data_entry(value->op))
    op_set_attr(value->op, GW_NAME, attr_string(name));
  if (is_restrict)
    op_set_attr(value->op, GW_RESTRICT, attr_unit());
}

static void pass_scalar(Op *construct, Op *clause, Ops clauses) {
  AccData data = acc_read_data(clause);
  Variable variable = variable_at(data.var);
  bool is_restrict = variable.definition && op_attr(variable.definition, GW_RESTRICT);
  Builder outside = builder_before(construct);
  Builder inside = builder_at_start(op_body(construct, 0), construct->loc);
  Value *value = is_llvm_ptr(data.var_type) ? section_of(&inside, clauses, data.var) : NULL;
  if (!value)
    value = llvm_load(&outside, data.var_type, data.var);
  Value *copy = llvm_alloca(&inside, data.var_type, NULL);
  llvm_store(&inside, value, copy);
  describe(value, data.name, is_restrict && is_llvm_ptr(data.var_type));
  describe(copy, data.name ? data.name : "firstprivate", is_restrict);
  value_replace(op_result(clause, 0), copy);
}

static void pass_scalars(Op *construct) {
  Values operands = op_group(construct, FIELD_firstprivateOperands), kept = {0};
  Ops clauses = all_clauses(construct), scalars = {0};
  VEC_FOR_EACH (operand, operands) {
    AccData data = acc_read_data(operand->op);
    if (is_llvm_ptr(data.var->type) && !data.bounds.count && is_scalar_type(data.var_type))
      vec_push(&scalars, operand->op);
    else
      vec_push(&kept, operand);
  }
  op_set_group(construct, FIELD_firstprivateOperands, kept);
  VEC_FOR_EACH (clause, scalars)
    if (op_result(clause, 0)->uses)
      pass_scalar(construct, clause, clauses);
  VEC_FOR_EACH (clause, scalars)
    op_erase(clause);
}

void pass_gw_pass_by_value(Op *root, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_where(root, acc_is_compute);
  VEC_FOR_EACH (construct, constructs)
    if (is_llvm_code(construct))
      pass_scalars(construct);
}
