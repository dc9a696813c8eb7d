// acc-implicit-data: section 2.6.2 of the standard. A variable in no clause is present if a visible
// clause names it. Otherwise an aggregate is copied, and a scalar is copied under `kernels` and
// firstprivate elsewhere. This file has the rules for memrefs, which are upstream's.
#include "passes/acc/implicit_data.h"

#include "ir/print.h"
#include "passes/acc/legalize.h"
#include "passes/acc/variables.h"

#include <ctype.h>

Op *add_implicit_clause(Op *construct, OpCode code, AccData data) {
  Builder b = builder_before(construct);
  data.is_implicit = true;
  Op *entry = acc_build_entry(&b, code, data);
  if (is_llvm_code(construct))
    acc_set_entries(entry, ACC_CLAUSE_ASYNC, acc_entries(construct, ACC_CLAUSE_ASYNC));
  op_add_to_group(construct, FIELD_dataClauseOperands, op_result(entry, 0));
  b = builder_after(construct);
  bool copies_out = data.clause == ACC_DATA_COPY || data.clause == ACC_DATA_REDUCTION;
  if (code != OP_ACC_DEVICEPTR)
    acc_build_exit(&b, copies_out ? OP_ACC_COPYOUT : OP_ACC_DELETE, entry);
  return entry;
}

static const char *recipe_name(const Type *type) {
  Text name = {0};
  text_add(&name, "firstprivatization_");
  for (const char *c = type_to_text(type); *c; c++)
    text_add_char(&name, isalnum((unsigned char)*c) ? *c : '_');
  return intern(text_string(&name));
}

static const char *scalar_recipe(Op *construct, const Type *type) {
  const char *name = recipe_name(type);
  Op *module = module_of(construct);
  if (symbol_lookup(module, name))
    return name;
  Builder b = builder_at_start(op_body(module, 0), construct->loc);
  Op *recipe = build(&b, OP_ACC_FIRSTPRIVATE_RECIPE, NO_VALUES, NO_TYPES);
  op_set_attr(recipe, FIELD_sym_name, attr_string(name));
  op_set_attr(recipe, FIELD_type, attr_type(type));
  b = builder_at_end(region_add_block(op_region(recipe, 0)), construct->loc);
  block_add_arg(b.block, type);
  Op *storage = build(&b, OP_MEMREF_ALLOCA, NO_VALUES, TYPES(type));
  op_set_group(storage, FIELD_dynamicSizes, NO_VALUES);
  build(&b, OP_ACC_YIELD, storage->results, NO_TYPES);
  b = builder_at_end(region_add_block(op_region(recipe, 1)), construct->loc);
  Value *original = block_add_arg(b.block, type), *copy = block_add_arg(b.block, type);
  build(&b, OP_MEMREF_COPY, VALUES(original, copy), NO_TYPES);
  build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
  return name;
}

static bool is_used_only_by(const Value *value, const Op *construct, OpCode code) {
  FOR_EACH_USE (use, value)
    if (use->user->code != code && op_is_inside(use->user, construct))
      return false;
  return true;
}

static const Value *without_casts(const Value *memref) {
  while (defined_by(memref, OP_MEMREF_CAST))
    memref = op_operand(memref->op, 0);
  return memref;
}

static bool makes_present(const Op *clause, const Value *memref) {
  return (clause->code == OP_ACC_COPYIN || clause->code == OP_ACC_CREATE ||
          clause->code == OP_ACC_PRESENT || clause->code == OP_ACC_NOCREATE ||
          clause->code == OP_ACC_DEVICEPTR) &&
         without_casts(acc_var(clause)) == without_casts(memref);
}

static Op *clause_on(const DataScope *scope, const Value *memref) {
  Ops own = data_clauses(scope->construct);
  VEC_FOR_EACH (clause, own)
    if (makes_present(clause, memref))
      return clause;
  VEC_FOR_EACH (visible, scope->outer)
    if (makes_present(visible.clause, memref))
      return visible.clause;
  return NULL;
}

// A combined construct's loop, if that holds all the uses.
static Op *firstprivate_owner(const DataScope *scope, const Value *memref) {
  Op *construct = scope->construct;
  Ops loops = scope->privatizes_in_loop && op_attr(construct, FIELD_combined)
                  ? ops_with_code(construct, OP_ACC_LOOP)
                  : (Ops){0};
  FOR_EACH_USE (use, memref)
    if (loops.count && op_is_inside(use->user, construct) &&
        !op_is_inside(use->user, loops.items[0]))
      return construct;
  return loops.count ? loops.items[0] : construct;
}

static Op *add_memref_clause(const DataScope *scope, Value *memref) {
  Op *construct = scope->construct, *visible = clause_on(scope, memref);
  AccData data = {.var = memref,
                  .var_type = memref->type->types.items[0],
                  .name = name_of(memref) ? name_of(memref) : ""};
  if (visible) {
    bool is_kept = visible->code == OP_ACC_NOCREATE || visible->code == OP_ACC_DEVICEPTR;
    data.bounds = op_group(visible, FIELD_bounds);
    return add_implicit_clause(construct, is_kept ? visible->code : OP_ACC_PRESENT, data);
  }
  bool is_scalar = !memref->type->dims.count && !(memref->type->flags & SHAPE_UNRANKED);
  if (!is_scalar && scope->default_clause == ACC_DEFAULT_PRESENT) {
    Op *present = add_implicit_clause(construct, OP_ACC_PRESENT, data);
    op_set_attr(present, FIELD_acc_from_default, attr_unit());
    return present;
  }
  bool is_reduced =
      is_scalar && scope->copies_reductions && is_used_only_by(memref, construct, OP_ACC_REDUCTION);
  if (!is_scalar || is_reduced || construct->code == OP_ACC_KERNELS) {
    data.clause = is_reduced ? ACC_DATA_REDUCTION : ACC_DATA_COPY;
    return add_implicit_clause(construct, OP_ACC_COPYIN, data);
  }
  data.is_implicit = true;
  data.recipe = scalar_recipe(construct, memref->type);
  Builder b = builder_before(construct);
  Op *clause = acc_build_entry(&b, OP_ACC_FIRSTPRIVATE, data);
  op_add_to_group(firstprivate_owner(scope, memref), FIELD_firstprivateOperands,
                  op_result(clause, 0));
  return clause;
}

static void add_implicit_memref_data(const DataScope *scope) {
  Values live_ins = op_live_ins(scope->construct);
  Map results = {0};
  VEC_FOR_EACH (value, live_ins)
    if (value->type->kind == TYPE_MEMREF && !acc_is_data_entry(value->op) &&
        !is_used_only_by(value, scope->construct, OP_ACC_PRIVATE))
      map_put(&results, value, op_result(add_memref_clause(scope, value), 0));
  remap_inside(scope->construct, &results);
}

static void add_visible(DataScope *scope, Op *directive) {
  Ops clauses = data_clauses(directive);
  VEC_FOR_EACH (clause, clauses)
    vec_push(&scope->outer, (VisibleClause){clause, directive});
}

static DataScope scope_of(Op *construct, Ops declares, Dominance *dominance) {
  DataScope scope = {.construct = construct, .default_clause = NO_DEFAULT};
  for (Op *op = construct; op; op = op_parent(op)) {
    if (op->code == OP_ACC_DATA || op->code == OP_ACC_DECLARE)
      add_visible(&scope, op);
    if (scope.default_clause == NO_DEFAULT && (op == construct || op->code == OP_ACC_DATA))
      scope.default_clause =
          (int)enum_value(&acc_defaults, op_attr(op, FIELD_defaultAttr), NO_DEFAULT);
  }
  VEC_FOR_EACH (enter, declares)
    if (is_declared_at(enter, construct, dominance))
      add_visible(&scope, enter);
  return scope;
}

void pass_acc_implicit_data(Op *root, const PassOptions *options) {
  const Op *function = NULL;
  Ops declares = {0}, constructs = ops_where(root, acc_is_compute);
  Dominance dominance = {0};
  VEC_FOR_EACH (construct, constructs) {
    if (enclosing_function(construct) != function) {
      function = enclosing_function(construct);
      declares = function ? ops_with_code(function, OP_ACC_DECLARE_ENTER) : (Ops){0};
    }
    DataScope scope = scope_of(construct, declares, &dominance);
    scope.copies_reductions = option_bool(options, "enable-implicit-reduction-copy");
    scope.privatizes_in_loop = option_bool(options, "enable-combined-loop-implicit-firstprivate");
    if (scope.default_clause == ACC_DEFAULT_NONE && option_bool(options, "ignore-default-none"))
      scope.default_clause = NO_DEFAULT;
    if (is_llvm_code(construct))
      add_implicit_llvm_data(&scope);
    else if (scope.default_clause != ACC_DEFAULT_NONE)
      add_implicit_memref_data(&scope);
  }
}
