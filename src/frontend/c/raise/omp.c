// Raises OpenMP's markers: gives frontend/openmp the bodies, values and variables that Clang made.
#include "frontend/c/raise/loop.h"
#include "frontend/openmp/leaves.h"

static Value *value_at(const OmpSite *site, int slot) {
  return site_value(site->context, slot);
}

static const char *function_at(const Site *site, const RaisedVariable *variable, int value) {
  if (!site->raiser->import->unit->is_cxx || variable->data.bounds.count)
    return NULL;
  const Op *address =
      defined_by(site_value(site, variable->written->extra_slot + value), OP_LLVM_ADDRESSOF);
  return address ? op_text_attr(address, FIELD_global_name) : NULL;
}

static bool raise_for_leaf(const OmpSite *omp, const Op *leaf, const Clause *clause,
                           const Variable *variable, OmpVariable *out) {
  Site *site = omp->context;
  RaisedVariable *raised = NEW(RaisedVariable);
  if (!raise_variable(site, clause, variable, raised))
    return false;
  if (clause->kind != CLAUSE_OMP_LASTPRIVATE && clause->kind != CLAUSE_OMP_LINEAR)
    separate_element(site, leaf, raised);
  *out =
      (OmpVariable){.clause = clause, .written = variable, .data = raised->data, .origin = raised};
  if (clause->kind == CLAUSE_OMP_MAP)
    out->mapper = named_mapper(site, clause, &raised->data);
  if (clause->kind == CLAUSE_OMP_LINEAR)
    out->pointee_bytes = site_value(site, variable->extra_slot + PRIVATE_ELEMENT);
  if (clause->kind == CLAUSE_REDUCTION) {
    out->declared_reduction = map_get(&site->raiser->reductions, variable);
    out->reduction = reduction_for(raised);
    out->is_complex = raised->numbers == NUMBER_COMPLEX;
  } else if (has_trait(clause, PRIVATIZES) || clause->kind == CLAUSE_OMP_COPYPRIVATE) {
    out->life = (Life){function_at(site, raised, PRIVATE_CONSTRUCT),
                       function_at(site, raised, PRIVATE_DESTROY)};
    if (clause->kind != CLAUSE_PRIVATE && clause->kind != CLAUSE_FIRSTPRIVATE)
      out->assign = function_at(site, raised, PRIVATE_ASSIGN);
  }
  return true;
}

static void rebind(const OmpSite *omp, Op *op, const OmpVariable *variable, Value *storage) {
  const Site *site = omp->context;
  const RaisedVariable *raised = variable->origin;
  if (variable->item)
    map_put(&site->raiser->elements, variable->item, raised->element);
  rebind_variable(site->raiser, op, raised, storage);
}

static int index_depth(const OmpSite *site, const Variable *variable) {
  VEC_FOR_EACH (loop, site->directive->loops)
    if (loop.index && same_tokens(variable->tokens, (Tokens){loop.index, loop.index + 1}))
      return loop_index;
  return -1;
}

static bool has_declarations(const Import *import) {
  VEC_FOR_EACH (directive, import->unit->directives)
    if (directive->is_global && directive->info->form == FORM_DECLARE)
      return true;
  return false;
}

static void complete_maps(const Site *site, Op *construct) {
  add_default_mappers(site, construct);
  attach_base_pointers(construct);
}

static void raise_leaves(Site *site, const OmpSite *omp) {
  Bounds bounds = raise_bounds(site);
  LeafOp leaf = begin_leaves(omp, &bounds);
  fill_from_body(site, leaf.op, leaf.leaf ? OP_OMP_TERMINATOR : OP_OMP_YIELD);
  if (!op_body(leaf.op, 0))
    return;
  bind_indices(leaf.op, &bounds);
  site->region = leaf.op;
  raise_nested(site->raiser, leaf.op);
  note_implicit_clauses(site);
  check_listed_variables(site);
  finish_leaves(leaf, &bounds);
  check_counted(site, leaf.op, &bounds);
}

static void raise_target_data(Site *site, const OmpSite *omp) {
  LeafOp leaf = begin_leaf(omp, LEAF_DATA);
  fill_from_guarded(site, leaf.op);
  Op *end = op_region(leaf.op, 0)->last->last;
  Builder b = builder_before(end);
  build(&b, OP_OMP_TERMINATOR, NO_VALUES, NO_TYPES);
  op_erase(end);
  add_clauses(&leaf);
  complete_maps(site, leaf.op);
  raise_nested(site->raiser, leaf.op);
  rebind_all(&leaf);
}

static void raise_target(Site *site, OmpSite *omp) {
  omp->has_device_globals = has_declarations(site->raiser->import);
  LeafOp leaf = begin_leaf(omp, LEAF_TARGET);
  fill_from_body(site, leaf.op, OP_OMP_TERMINATOR);
  if (!op_body(leaf.op, 0))
    return;
  build_before(omp, leaf.op);
  site->region = leaf.op;
  raise_nested(site->raiser, leaf.op);
  check_listed_variables(site);
  open_closures(site->raiser, leaf.op);
  finish_target(&leaf);
  complete_maps(site, leaf.op);
}

static void raise_standalone(const Site *site, const OmpSite *omp) {
  const Op *before = site->call->prev;
  build_standalone(omp);
  for (Op *op = site->call->prev; op != before; op = op->prev)
    if (op_has_group(op, FIELD_map_vars))
      complete_maps(site, op);
}

void raise_omp_directive(Site *site) {
  static const OmpLanguage language = {value_at, raise_for_leaf, rebind, index_depth};
  OmpSite omp = {.language = &language,
                 .context = site,
                 .source = site->raiser->import->source,
                 .directive = site->directive,
                 .b = &site->b};
  unsigned leaves = site->directive->leaves;
  if (leaves & (POINT_LEAVES | MOTION_LEAVES | LEAF_MAPPER)) {
    raise_standalone(site, &omp);
  } else if (leaves == LEAF_DEFINITION) {
    raise_definition(site);
  } else if (leaves == LEAF_DATA) {
    raise_target_data(site, &omp);
  } else {
    omp.nested = nested_directive(site->directive);
    if (site->part == PART_CONSTRUCT)
      raise_target(site, &omp);
    else
      raise_leaves(site, &omp);
  }
}
