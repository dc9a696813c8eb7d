// Turns OpenMP's clauses into operands and attributes.
#include "frontend/openmp/leaves.h"

#include "dialect/llvm/build.h"

Value *clause_value(const LeafOp *leaf, const char *name) {
  const Clause *clause = omp_clause(leaf->site->directive, name, leaf->leaf);
  return clause && clause->arguments.count
             ? leaf->site->language->value(leaf->site, clause->arguments.items[0]->slot)
             : NULL;
}

// ---- Maps

static void add_map(LeafOp *leaf, const OmpVariable *variable) {
  Value *map =
      build_map(leaf->site->b, variable->data, (int)variable->clause->constant, OMP_BY_REF);
  op_set_attr(map->op, FIELD_mapper_id, variable->mapper);
  if (variable->marks)
    omp_copy_data_marks(map->op, variable->marks);
  if (leaf->leaf == LEAF_TARGET)
    omp_add_clause_operand(leaf->op, FIELD_map_vars, map);
  else
    op_add_to_group(leaf->op, FIELD_map_vars, map);
}

static void bind(LeafOp *leaf, const OmpVariable *variable, const char *group, Value *operand) {
  vec_push(&leaf->bindings, (Binding){*variable, omp_add_clause_operand(leaf->op, group, operand)});
  vec_last(&leaf->bindings).variable.item = defined_by(operand, OP_OMP_MAP_INFO);
  add_allocation(leaf, variable, operand);
}

void rebind_all(const LeafOp *leaf) {
  VEC_FOR_EACH (binding, leaf->bindings)
    leaf->site->language->rebind(leaf->site, leaf->op, &binding.variable, binding.storage);
}

// What is not a pointer is in use_device_ptr as it would be in use_device_addr.
static void add_use_device(LeafOp *leaf, const OmpVariable *variable) {
  bool is_pointer = variable->clause->kind == CLAUSE_OMP_USE_DEVICE_PTR &&
                    is_llvm_ptr(variable->data.var_type) && !variable->data.bounds.count;
  Value *map = build_map(leaf->site->b, variable->data, OMP_MAP_RETURN_PARAM, OMP_BY_REF);
  bind(leaf, variable, is_pointer ? FIELD_use_device_ptr_vars : FIELD_use_device_addr_vars, map);
}

// Tasks know a section by this.
static Value *first_element(const LeafOp *leaf, const OmpVariable *variable) {
  Builder *b = leaf->site->b;
  Value *address = variable->data.var;
  VEC_FOR_EACH (dimension, variable->data.bounds) {
    AccBounds bounds = acc_read_bounds(dimension->op);
    address = llvm_element(b, I8, address, llvm_mul(b, bounds.lower, bounds.stride));
    op_erase(dimension->op);
  }
  return address;
}

static void add_dependence(const LeafOp *leaf, const Clause *clause, Value *address) {
  op_add_to_group(leaf->op, FIELD_depend_vars, address);
  omp_append_attr(leaf->op, FIELD_depend_kinds, enum_attr(&omp_depends, clause->constant));
}

// libomp knows omp_all_memory by this address.
static void depend_on_all_memory(const LeafOp *leaf, const Clause *clause) {
  Builder *b = leaf->site->b;
  add_dependence(leaf, clause, llvm_cast(b, OP_LLVM_INTTOPTR, llvm_i64(b, -1), PTR));
}

// ---- Private copies and reductions

// The address of a whole variable, or a map for an array whose type alone does not describe it.
static Value *operand_for(LeafOp *leaf, const OmpVariable *variable, bool needs_map) {
  if (!needs_map && !variable->data.bounds.count)
    return variable->data.var;
  return build_map(leaf->site->b, variable->data, OMP_MAP_PRIV, OMP_BY_REF);
}

void build_assignment(Builder *b, const OmpVariable *variable, Value *copy) {
  if (variable->assign)
    llvm_call(b, variable->assign, NULL, VALUES(copy, variable->data.var));
  else
    build_copy(b, variable->data.var_type, variable->data.var, copy);
}

void add_private(LeafOp *leaf, const OmpVariable *variable, bool is_first) {
  omp_append_attr(leaf->op, FIELD_private_syms,
                  privatizer_for(leaf->op, variable->data.var_type, is_first, variable->life));
  bind(leaf, variable, FIELD_private_vars, operand_for(leaf, variable, false));
}

// NULL after an error.
static const Attr *declaration_for(const LeafOp *leaf, const OmpVariable *variable,
                                   const Type *element) {
  const Clause *clause = variable->clause;
  if (variable->declared_reduction)
    return variable->declared_reduction;
  if (clause->reduction == REDUCE_NONE || (is_llvm_struct(element) && !variable->is_complex))
    directive_error(leaf->site->directive, "no reduction '%s' is declared for the type of '%s'",
                    spell_compact(clause->declared), variable->data.name);
  else if (variable->reduction == REDUCE_NONE)
    directive_error(leaf->site->directive,
                    "reduction operator '%s' cannot apply to the type of '%s'",
                    reduction_spelling(clause->reduction), variable->data.name);
  else
    return reduction_declaration_for(leaf->op, element, variable->reduction);
  return NULL;
}

static void add_reduction(LeafOp *leaf, const OmpVariable *variable) {
  const Type *element = variable->data.var_type;
  while (is_llvm_array(element))
    element = llvm_member_type(element, 0);
  const Attr *symbol = declaration_for(leaf, variable, element);
  if (!symbol)
    return;
  omp_append_attr(leaf->op, FIELD_reduction_syms, symbol);
  bind(leaf, variable, FIELD_reduction_vars,
       operand_for(leaf, variable, element != variable->data.var_type));
  const Attr *earlier = op_attr(leaf->op, FIELD_reduction_byref);
  Attr by_reference = {.kind = ATTR_DENSE_ARRAY, .type = I1};
  for (int i = 0; earlier && i < earlier->elements.count; i++)
    vec_push(&by_reference.elements, earlier->elements.items[i]);
  vec_push(&by_reference.elements, attr_bool(variable->declared_reduction != NULL));
  op_set_attr(leaf->op, FIELD_reduction_byref, attr_get(by_reference));
  if (variable->clause->keyword && equals(variable->clause->keyword, "inscan"))
    op_set_attr(leaf->op, FIELD_reduction_mod,
                enum_attr(&omp_reduction_modifiers, OMP_REDUCTION_INSCAN));
}

void add_variable(LeafOp *leaf, const OmpVariable *variable) {
  switch (variable->clause->kind) {
  case CLAUSE_OMP_MAP:
    add_map(leaf, variable);
    break;
  case CLAUSE_OMP_DEPEND:
    add_dependence(leaf, variable->clause, first_element(leaf, variable));
    break;
  case CLAUSE_OMP_SCAN:
    op_add_to_group(leaf->op,
                    is(variable->clause->name, "inclusive") ? FIELD_inclusive_vars
                                                            : FIELD_exclusive_vars,
                    first_element(leaf, variable));
    break;
  case CLAUSE_OMP_COPYPRIVATE:
    op_add_to_group(leaf->op, FIELD_copyprivate_vars, first_element(leaf, variable));
    omp_append_attr(leaf->op, FIELD_copyprivate_syms,
                    assigner_for(leaf->op, variable->data.var_type, variable->assign));
    break;
  case CLAUSE_OMP_ALLOCATE:
    add_allocated(leaf, variable);
    break;
  case CLAUSE_OMP_IS_DEVICE_PTR:
    op_add_to_group(leaf->op, FIELD_is_device_ptr_vars, variable->data.var);
    break;
  case CLAUSE_OMP_HAS_DEVICE_ADDR:
    omp_add_clause_operand(leaf->op, FIELD_has_device_addr_vars,
                           build_map(leaf->site->b, variable->data, OMP_MAP_TO, OMP_BY_REF));
    break;
  case CLAUSE_OMP_USE_DEVICE_PTR:
  case CLAUSE_OMP_USE_DEVICE_ADDR:
    add_use_device(leaf, variable);
    break;
  case CLAUSE_REDUCTION:
    add_reduction(leaf, variable);
    break;
  default:
    add_private(leaf, variable, variable->clause->kind == CLAUSE_FIRSTPRIVATE);
  }
}

// ---- The clauses that name no variables

static void add_values(LeafOp *leaf) {
  static const struct {
    const char *clause, *group;
  } values[] = {{"device", FIELD_device},
                {"num_teams", FIELD_num_teams_upper},
                {"thread_limit", FIELD_thread_limit},
                {"num_threads", FIELD_num_threads},
                {"filter", FIELD_filtered_thread_id},
                {"grainsize", FIELD_grainsize},
                {"num_tasks", FIELD_num_tasks},
                {"schedule", FIELD_schedule_chunk},
                {"dist_schedule", FIELD_dist_schedule_chunk_size}};
  Builder *b = leaf->site->b;
  for (int i = 0; i < COUNT_OF(values); i++) {
    Value *value = clause_value(leaf, values[i].clause);
    // The host's translation wants a thread count of 32 bits.
    set_optional(leaf->op, values[i].group,
                 value && !op_enclosing(leaf->op, OP_OMP_TARGET) ? llvm_resize(b, value, I32)
                                                                 : value);
  }
  const Clause *test = omp_clause(leaf->site->directive, "if", leaf->leaf);
  if (test && test->kind == CLAUSE_OMP_IF)
    set_optional(leaf->op, FIELD_if_expr,
                 llvm_icmp(b, NE, clause_value(leaf, "if"), llvm_i64(b, 0)));
  if (clause_value(leaf, "final"))
    set_optional(leaf->op, FIELD_final,
                 llvm_icmp(b, NE, clause_value(leaf, "final"), llvm_i64(b, 0)));
}

static void add_flags(const LeafOp *leaf) {
  static const struct {
    const char *clause, *attribute;
  } flags[] = {{"dist_schedule", FIELD_dist_schedule_static},
               {"nowait", FIELD_nowait},
               {"simd", FIELD_par_level_simd},
               {COLLAPSED_CLAUSE, OMP_COLLAPSED},
               {ON_HOST_CLAUSE, OMP_HOST_ONLY}};
  for (int i = 0; i < COUNT_OF(flags); i++) {
    const Clause *clause = omp_clause(leaf->site->directive, flags[i].clause, leaf->leaf);
    if (clause && !has_trait(clause, PRIVATIZES))
      op_set_attr(leaf->op, flags[i].attribute, attr_unit());
  }
}

static void add_words(const LeafOp *leaf) {
  const Directive *directive = leaf->site->directive;
  const Clause *schedule = omp_clause(directive, "schedule", leaf->leaf),
               *binding = omp_clause(directive, "bind", leaf->leaf);
  const Clause *length = omp_clause(directive, "safelen", leaf->leaf);
  if (schedule)
    op_set_attr(leaf->op, FIELD_schedule_kind,
                enum_attr(&omp_schedules, enum_named(&omp_schedules, schedule->keyword)));
  if (binding)
    op_set_attr(leaf->op, FIELD_bind_kind,
                enum_attr(&omp_bindings, enum_named(&omp_bindings, binding->keyword)));
  if (length)
    op_set_attr(leaf->op, FIELD_safelen, attr_int(I64, length->constant));
  const Clause *ordered = omp_clause(directive, "ordered", leaf->leaf),
               *grain = omp_clause(directive, "grainsize", leaf->leaf);
  if (ordered)
    op_set_attr(leaf->op, FIELD_ordered, attr_int(I64, ordered->constant));
  if (grain && grain->keyword)
    op_set_attr(leaf->op, FIELD_grainsize_mod,
                enum_attr(&omp_grainsize_modifiers, OMP_GRAINSIZE_STRICT));
}

// A loop's last iteration sees to lastprivate and linear.
static bool applies(const LeafOp *leaf, const Clause *clause) {
  if (clause->kind == CLAUSE_OMP_LASTPRIVATE || clause->kind == CLAUSE_OMP_LINEAR ||
      has_trait(clause, ONLY_NAMES) ||
      (clause->kind == CLAUSE_OMP_ALLOCATE && leaf->leaf != LEAF_ALLOCATE))
    return false;
  return clause->leaves & leaf->leaf;
}

void add_clauses(LeafOp *leaf) {
  add_values(leaf);
  add_flags(leaf);
  add_words(leaf);
  const Directive *directive = leaf->site->directive;
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->kind == CLAUSE_OMP_DEPEND && clause->keyword && applies(leaf, clause))
      depend_on_all_memory(leaf, clause);
  VEC_FOR_EACH (clause, directive->clauses)
    for (int i = 0; applies(leaf, clause) && i < clause->variables.count; i++) {
      const Variable *variable = clause->variables.items[i];
      bool is_last_too = leaf->leaf != LEAF_TARGET && clause->kind == CLAUSE_FIRSTPRIVATE &&
                         clause_naming(directive, CLAUSE_OMP_LASTPRIVATE, variable);
      OmpVariable raised;
      if (!is_last_too &&
          leaf->site->language->raise(leaf->site, leaf->op, clause, variable, &raised))
        add_variable(leaf, &raised);
    }
}
