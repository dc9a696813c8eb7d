// The operands and attributes of the `allocate` clause and directive.
#include "frontend/openmp/leaves.h"

#include "dialect/llvm/build.h"

static Value *argument_value(const LeafOp *leaf, const Clause *clause, const char *keyword) {
  const Argument *argument = omp_argument(clause, keyword);
  return argument ? leaf->site->language->value(leaf->site, argument->slot) : NULL;
}

static const Attr *alignment_of(const LeafOp *leaf, const Clause *clause) {
  const Value *value = argument_value(leaf, clause, "align");
  int64_t bytes = 1;
  if (value && (!match_int(value, &bytes) || bytes < 1 || bytes & (bytes - 1))) {
    directive_error(leaf->site->directive, "'align' must be a constant power of two");
    bytes = 1;
  }
  return attr_int(I64, bytes);
}

static const Clause *allocate_clause_for(const LeafOp *leaf, const Variable *variable) {
  VEC_FOR_EACH (clause, leaf->site->directive->clauses)
    for (int i = 0; clause->kind == CLAUSE_OMP_ALLOCATE && i < clause->variables.count; i++)
      if (clause->leaves & leaf->leaf &&
          same_tokens(clause->variables.items[i]->base, variable->base))
        return clause;
  return NULL;
}

void add_allocation(const LeafOp *leaf, const OmpVariable *variable, Value *operand) {
  const Clause *clause = variable->written ? allocate_clause_for(leaf, variable->written) : NULL;
  if (!clause)
    return;
  Value *allocator = argument_value(leaf, clause, "allocator");
  const Attr *alignment = alignment_of(leaf, clause);
  // A predefined allocator changes nothing, and nor does any for a copy that is kept in registers.
  bool is_in_registers =
      !op_has_group(leaf->op, FIELD_allocate_vars) || variable->clause->kind == CLAUSE_REDUCTION;
  if ((!allocator || match_int(allocator, NULL) || is_in_registers) && alignment->integer == 1)
    return;
  if (is_in_registers) {
    directive_error(leaf->site->directive, "'align' cannot apply to this copy of '%s'",
                    variable->data.name);
    return;
  }
  op_add_to_group(leaf->op, FIELD_allocate_vars, operand);
  op_add_to_group(leaf->op, FIELD_allocator_vars,
                  allocator ? allocator : llvm_i64(leaf->site->b, 0));
  omp_append_attr(leaf->op, OMP_ALIGNMENTS, alignment);
}

void add_allocated(const LeafOp *leaf, const OmpVariable *variable) {
  op_add_to_group(leaf->op, FIELD_varList, variable->data.var);
  set_optional(leaf->op, FIELD_allocator, argument_value(leaf, variable->clause, "allocator"));
  op_set_attr(leaf->op, FIELD_align, alignment_of(leaf, variable->clause));
}
