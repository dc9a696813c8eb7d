// Builds the omp ops in the place of each carrier, innermost first, once all else is llvm ops.
#include "frontend/fortran/openmp/openmp.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/directive/build.h"
#include "frontend/fortran/passes/carriers.h"
#include "frontend/fortran/passes/passes.h"
#include "frontend/openmp/leaves.h"
#include "passes/acc/rewrite.h"

#include <string.h>

typedef struct {
  const OpenmpSource *source;
  const Construct *construct;
  Op *carrier;     // or the call that stands for it
  const Op *scope; // the carrier of the target around it, or NULL
  const Map *calls;
  Ops data_ops;
} Site;

static bool is_clause_call(const Op *op) {
  return llvm_is_call_to(op, VALUE_FUNCTION " " ADDRESS_FUNCTION);
}

static int constant_at(const Op *call, int index) {
  int64_t constant = 0;
  match_int(op_operand(call, index), &constant);
  return (int)constant;
}

// A target may have two versions by now, each with the calls of the directives in it.
static const char *key_of(const Op *scope, int number, int slot) {
  return intern(format("%p %d %d", (const void *)scope, number, slot));
}

static Value *value_at(const OmpSite *omp, int slot) {
  const Site *site = omp->context;
  return op_operand(map_get(site->calls, key_of(site->scope, site->construct->number, slot)), 2);
}

// ---- Variables

// Every kind of private copy is an acc.private by now.
static bool is_copy(const Op *op) {
  return op->code == OP_ACC_PRIVATE;
}

static AccDataClause kind_of(const Op *op) {
  return (AccDataClause)op_int_attr(op, PENDING_CLAUSE, acc_data_clause(op));
}

static Value *bounds_in_bytes(Builder *b, const Op *dimension, const Type *element) {
  AccBounds given = acc_read_bounds(dimension);
  Value *count = llvm_add(b, llvm_sub(b, given.upper, given.lower), llvm_i64(b, 1));
  Value *stride = given.stride_in_bytes
                      ? given.stride
                      : llvm_mul(b, given.stride, llvm_i64(b, llvm_size_of(element)));
  return acc_build_bounds(b, (AccBounds){.lower = given.lower,
                                         .extent = llvm_max(b, count, llvm_i64(b, 0)),
                                         .stride = stride,
                                         .stride_in_bytes = true});
}

static AccData data_of(Builder *b, const Op *op) {
  AccData old = acc_read_data(op);
  AccData data = {old.var, old.var_type, old.var_ptr_ptr, .name = old.name};
  VEC_FOR_EACH (dimension, old.bounds)
    vec_push(&data.bounds, bounds_in_bytes(b, dimension->op, data.var_type));
  return data;
}

// The passes drop the clauses that have no effect.
static Op *named_op(const Site *site, const char *name, bool is_private) {
  VEC_FOR_EACH (op, site->data_ops)
    if (!acc_is_implicit(op) && is_copy(op) == is_private &&
        equals(op_text_attr(op, FIELD_name), name))
      return op;
  return NULL;
}

static Strings named_components(const Site *site, const char *record) {
  Strings components = {0};
  const char *prefix = format("%s%%", record);
  VEC_FOR_EACH (item, site->construct->items) {
    const char *rest = starts_with(item.name, prefix) ? item.name + strlen(prefix) : "%";
    if (item.address_slot == NO_SLOT && !strchr(rest, '%'))
      vec_push(&components, arena_string(rest, strcspn(rest, "(")));
  }
  return components;
}

static OmpVariable variable_of_op(const Site *site, Builder *b, Op *op, const Clause *clause) {
  OmpVariable variable = {.data = data_of(b, op), .is_complex = true, .origin = op, .marks = op};
  MapperWish wish = {clause && !is_empty(clause->declared) ? spell_compact(clause->declared) : NULL,
                     named_components(site, variable.data.name),
                     .attaches = op_attr(op, FOLLOWS_POINTERS) || site->construct->attaches};
  if (!is_copy(op) && op->code != OP_ACC_USE_DEVICE && op->code != OP_ACC_DEVICEPTR)
    variable.mapper = mapper_for(site->source, op, wish);
  return variable;
}

static bool raise_item(const OmpSite *omp, const Op *leaf, const Clause *clause,
                       const Variable *variable, OmpVariable *out) {
  (void)leaf;
  const Site *site = omp->context;
  if (!is_in_part(clause, site->construct->part))
    return false;
  const Item *item = &site->construct->items.items[variable->slot];
  Op *op = named_op(site, item->name, has_trait(clause, PRIVATIZES));
  if (item->address_slot != NO_SLOT)
    *out = (OmpVariable){.data = {value_at(omp, item->address_slot), item->type ? item->type : I8,
                                  .name = item->name}};
  else if (op)
    *out = variable_of_op(site, omp->b, op, clause);
  else
    return false;
  if (clause->kind == CLAUSE_OMP_USE_DEVICE_PTR)
    out->data.var_type = PTR;
  out->clause = clause;
  out->written = variable;
  out->reduction = item->reduction;
  out->declared_reduction = item->definition >= 0 ? definition_symbol(item->definition) : NULL;
  return true;
}

static void rebind(const OmpSite *omp, Op *op, const OmpVariable *variable, Value *storage) {
  (void)omp;
  value_replace_inside(variable->data.var, storage, op);
}

static int index_depth(const OmpSite *omp, const Variable *variable) {
  const Site *site = omp->context;
  return site->construct->items.items[variable->slot].depth;
}

// The region goes back to naming its variables by their own addresses, as one of C's does.
static void use_own_addresses(const Site *site) {
  VEC_FOR_EACH (op, site->data_ops) {
    const Op *first =
        acc_is_implicit(op) ? op : named_op(site, op_text_attr(op, FIELD_name), is_copy(op));
    value_replace_inside(op_result(op, 0), acc_var(first), site->carrier);
  }
}

// With an address of its own, a scalar counts as a variable whose value the host knows.
static void mark_scalars(const Site *site) {
  VEC_FOR_EACH (op, site->data_ops) {
    const Type *type = op_type_attr(op, FIELD_varType);
    if (kind_of(op) != ACC_DATA_FIRSTPRIVATE || op_value(op, FIELD_bounds) ||
        is_llvm_aggregate(type))
      continue;
    Builder b = builder_before(op);
    Value *address = build_alias(&b, acc_var(op), type);
    op_set_attr(address->op, GW_VARIABLE, attr_unit());
    op_set_attr(address->op, GW_NAME, op_attr(op, FIELD_name));
    op_set_group(op, FIELD_var, VALUES(address));
  }
}

static int implicit_flags(AccDataClause kind) {
  switch (kind) {
  case ACC_DATA_COPYIN:
    return OMP_MAP_TO;
  case ACC_DATA_COPYOUT:
    return OMP_MAP_FROM;
  case ACC_DATA_CREATE:
    return OMP_MAP_STORAGE;
  case ACC_DATA_PRESENT:
    return OMP_MAP_PRESENT | OMP_MAP_STORAGE;
  default:
    return OMP_MAP_TO | OMP_MAP_FROM;
  }
}

static void add_implicit_item(LeafOp *leaf, Op *op) {
  if (is_copy(op) && acc_var(op)->op && op_attr(acc_var(op)->op, GW_VARIABLE))
    return; // isolate() sees to it
  OmpVariable variable = variable_of_op(leaf->site->context, leaf->site->b, op, NULL);
  variable.clause = &(Clause){.kind = is_copy(op)                    ? CLAUSE_FIRSTPRIVATE
                                      : op->code == OP_ACC_DEVICEPTR ? CLAUSE_OMP_HAS_DEVICE_ADDR
                                                                     : CLAUSE_OMP_MAP,
                              .constant = implicit_flags(kind_of(op)) | OMP_MAP_IMPLICIT};
  add_variable(leaf, &variable);
}

// ---- Regions

static void take_body(const Site *site, Op *op, OpCode terminator) {
  Ops exits = region_exits(op_region(site->carrier, 0));
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    build(&b, terminator, NO_VALUES, NO_TYPES);
    op_erase(exit);
  }
  region_move_blocks(op_region(site->carrier, 0), op_region(op, 0), NULL);
}

static Bounds bounds_of(Builder *b, const Op *loop) {
  Bounds bounds = {0};
  for (int k = 0; k < op_body(loop, 0)->args.count; k++)
    vec_push(&bounds.loops,
             (LoopBounds){llvm_resize(b, op_group(loop, FIELD_lowerbound).items[k], I64),
                          llvm_resize(b, op_group(loop, FIELD_upperbound).items[k], I64),
                          llvm_resize(b, op_group(loop, FIELD_step).items[k], I64),
                          .is_inclusive = true});
  return bounds;
}

// Analysis may widen an index only if it knows that narrowing lost nothing.
static void widen_indices(Op *op, int count) {
  Block *body = op_body(op, 0);
  Builder b = builder_at_start(body, op->loc);
  for (int k = body->args.count; k > 0; k--) {
    Value *old = block_arg(body, 0);
    Value *index = count ? llvm_resize(&b, block_add_arg(body, I64), old->type) : NULL;
    if (index && index->op)
      op_set_attr(index->op, FIELD_overflowFlags, attr_int(I32, NO_SIGNED_WRAP));
    if (index)
      value_replace(old, index);
    block_erase_arg(body, 0);
  }
}

static void build_leaves(const Site *site, const OmpSite *omp) {
  Bounds bounds = applies_to_loop(omp->directive) ? bounds_of(omp->b, site->carrier) : (Bounds){0};
  LeafOp leaf = begin_leaves(omp, &bounds);
  take_body(site, leaf.op, leaf.leaf ? OP_OMP_TERMINATOR : OP_OMP_YIELD);
  widen_indices(leaf.op, bounds.loops.count);
  finish_leaves(leaf, &bounds);
}

static void build_target(const Site *site, const OmpSite *omp) {
  LeafOp leaf = begin_leaf(omp, LEAF_TARGET);
  take_body(site, leaf.op, OP_OMP_TERMINATOR);
  VEC_FOR_EACH (op, site->data_ops)
    if (acc_is_implicit(op))
      add_implicit_item(&leaf, op);
  finish_target(&leaf);
  if (op_attr(site->carrier, UNDEFERRED))
    op_set_attr(leaf.op, FIELD_nowait, NULL);
}

static void build_data(const Site *site, const OmpSite *omp) {
  LeafOp leaf = begin_leaf(omp, LEAF_DATA);
  take_body(site, leaf.op, OP_OMP_TERMINATOR);
  add_clauses(&leaf);
  rebind_all(&leaf);
}

static void erase_carrier(const Site *site) {
  op_erase(site->carrier);
  VEC_FOR_EACH (op, site->data_ops) {
    if (acc_exit_of(op))
      op_erase(acc_exit_of(op));
    Values bounds = op_group(op, FIELD_bounds);
    op_erase(op);
    VEC_FOR_EACH (dimension, bounds)
      if (dimension->op->block && !dimension->uses)
        op_erase(dimension->op);
  }
}

static void build_part(Site *site, const Source *source) {
  static const OmpLanguage language = {value_at, raise_item, rebind, index_depth};
  const Construct *construct = site->construct;
  Builder b = builder_before(site->carrier);
  OmpSite omp = {&language,
                 site,
                 source,
                 construct->directive,
                 construct->nested,
                 &b,
                 .has_device_globals = true};
  VEC_FOR_EACH (use, site->carrier->operands)
    if (acc_is_data_entry(use.value->op))
      vec_push(&site->data_ops, use.value->op);
  if (construct->part == PART_TARGET)
    mark_scalars(site);
  use_own_addresses(site);
  if (construct->part == PART_DEFINITION)
    move_definition(site->source, construct, site->carrier,
                    VALUES(value_at(&omp, 0), value_at(&omp, 1)));
  else if (construct->part == PART_TARGET)
    build_target(site, &omp);
  else if (construct->part == PART_LEAVES)
    build_leaves(site, &omp);
  else if (construct->part != PART_STANDALONE)
    build_data(site, &omp);
  else
    build_standalone(&omp);
  erase_carrier(site);
}

static void erase_clause_calls(Op *scope) {
  Ops calls = ops_where(scope, is_clause_call);
  VEC_FOR_EACH (call, calls)
    erase_with_operands(call);
}

void replace_carriers(Op *module, const OpenmpSource *openmp, const Source *source) {
  if (openmp->constructs.count)
    complete_user_mappers(openmp, module);
  Ops ops = ops_postorder(module);
  Map calls = {0};
  VEC_FOR_EACH (op, ops) {
    const Op *scope = op->block ? acc_enclosing_compute(op) : NULL;
    bool is_call = op->block && is_clause_call(op);
    if (is_call)
      map_put(&calls, key_of(scope, constant_at(op, 0), constant_at(op, 1)), op);
    if (is_call ? constant_at(op, 1) != NO_SLOT : !op->block || !op_attr(op, CARRIER))
      continue;
    int number = is_call ? constant_at(op, 0) : (int)op_int_attr(op, CARRIER, 0);
    if (acc_is_compute(op))
      erase_clause_calls(op);
    build_part(&(Site){openmp, openmp->constructs.items[number], op, scope, .calls = &calls},
               source);
  }
  erase_clause_calls(module);
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_LLVM_FUNC &&
        has_word(VALUE_FUNCTION " " ADDRESS_FUNCTION " " BEGIN_COMPARE " " END_COMPARE " " DISPATCH,
                 op_text_attr(op, FIELD_sym_name)))
      op_erase(op);
  if (openmp->requirements)
    op_set_attr(module, OMP_REQUIRES, enum_attr(&omp_requirements, openmp->requirements));
}
