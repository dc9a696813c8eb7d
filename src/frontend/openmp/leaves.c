// Builds the ops of OpenMP's directives, but for `target`. A combined directive's innermost op is
// filled by the front end, and each further leaf is put around what there is so far.
#include "frontend/openmp/leaves.h"

#include "dialect/acc/recipes.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

static OpCode op_code_of(Leaf leaf) {
  static const struct {
    Leaf leaf;
    OpCode code;
  } codes[] = {
      {LEAF_TARGET, OP_OMP_TARGET},
      {LEAF_TEAMS, OP_OMP_TEAMS},
      {LEAF_PARALLEL, OP_OMP_PARALLEL},
      {LEAF_MASKED, OP_OMP_MASKED},
      {LEAF_DISTRIBUTE, OP_OMP_DISTRIBUTE},
      {LEAF_FOR, OP_OMP_WSLOOP},
      {LEAF_SECTIONS, OP_OMP_WSLOOP},
      {LEAF_LOOP, OP_OMP_LOOP},
      {LEAF_TASKLOOP, OP_OMP_TASKLOOP},
      {LEAF_SIMD, OP_OMP_SIMD},
      {LEAF_SINGLE, OP_OMP_SINGLE},
      {LEAF_CRITICAL, OP_OMP_CRITICAL},
      {LEAF_TASK, OP_OMP_TASK},
      {LEAF_TASKGROUP, OP_OMP_TASKGROUP},
      {LEAF_ORDERED, OP_OMP_ORDERED_REGION},
      {LEAF_SCOPE, OP_OMP_SCOPE},
      {LEAF_BARRIER, OP_OMP_BARRIER},
      {LEAF_TASKWAIT, OP_OMP_TASKWAIT},
      {LEAF_DOACROSS, OP_OMP_ORDERED},
      {LEAF_SCAN, OP_OMP_SCAN},
      {LEAF_ALLOCATE, OP_OMP_ALLOCATE_DIR},
      {LEAF_DATA, OP_OMP_TARGET_DATA},
      {LEAF_ENTER_DATA, OP_OMP_TARGET_ENTER_DATA},
      {LEAF_EXIT_DATA, OP_OMP_TARGET_EXIT_DATA},
      {LEAF_UPDATE, OP_OMP_TARGET_UPDATE},
      {LEAF_MAPPER, OP_OMP_DECLARE_MAPPER_INFO},
  };
  for (int i = 0; i < COUNT_OF(codes); i++)
    if (codes[i].leaf == leaf)
      return codes[i].code;
  return OP_UNKNOWN;
}

LeafOp begin_leaf(const OmpSite *site, Leaf leaf) {
  LeafOp built = {
      .site = site, .leaf = leaf, .op = build(site->b, op_code_of(leaf), NO_VALUES, NO_TYPES)};
  site->b->before = built.op;
  return built;
}

// ---- Loops

// An omp.loop_nest's limits are all inclusive, or all not.
static Op *build_nest(const OmpSite *site, const Bounds *bounds) {
  bool has_inclusive = false;
  VEC_FOR_EACH (loop, bounds->loops)
    has_inclusive |= loop.is_inclusive;
  Values limits = {0};
  VEC_FOR_EACH (loop, bounds->loops)
    vec_push(&limits, has_inclusive ? build_inclusive_limit(site->b, loop) : loop.limit);
  Op *nest = build(site->b, OP_OMP_LOOP_NEST, NO_VALUES, NO_TYPES);
  VEC_FOR_EACH (loop, bounds->loops) {
    op_add_to_group(nest, FIELD_loop_lower_bounds, loop.first);
    op_add_to_group(nest, FIELD_loop_upper_bounds, limits.items[loop_index]);
    op_add_to_group(nest, FIELD_loop_steps, loop.step);
  }
  op_set_attr(nest, GW_UNSIGNED, bounds->is_unsigned ? attr_unit() : NULL);
  op_set_attr(nest, FIELD_loop_inclusive, has_inclusive ? attr_unit() : NULL);
  op_set_attr(nest, FIELD_collapse_num_loops,
              limits.count > 1 ? attr_int(I64, limits.count) : NULL);
  return nest;
}

// What the loop hands back: its lastprivate and linear variables.
typedef struct {
  LeafOp *wrapper;
  Op *nest;
  const Bounds *bounds;
  Ops in_last_iteration; // an scf.if at each end of the body
} Results;

// The number of the iteration that the body runs, in that loop of the nest.
static Value *iteration_of(Builder *b, const Results *results, int depth) {
  LoopBounds loop = results->bounds->loops.items[depth];
  Value *counter = block_arg(op_body(results->nest, 0), depth);
  return llvm_binary(b, OP_LLVM_SDIV, llvm_sub(b, counter, loop.first), loop.step);
}

static Ops last_iteration(Results *results) {
  const Op *nest = results->nest;
  if (results->in_last_iteration.count)
    return results->in_last_iteration;
  FOR_EACH_BLOCK (block, op_region(nest, 0)) {
    if (block->last->code != OP_OMP_YIELD)
      continue;
    Builder b = builder_before(block->last);
    Value *is_last = llvm_int(&b, I1, true);
    VEC_FOR_EACH (loop, results->bounds->loops) {
      loop.origin = NULL;
      Value *next = llvm_add(&b, block_arg(op_body(nest, 0), loop_index), loop.step);
      is_last = llvm_and(&b, is_last, llvm_icmp(&b, EQ, next, build_final_index(&b, loop)));
    }
    vec_push(&results->in_last_iteration, scf_if(&b, is_last, NO_TYPES));
  }
  return results->in_last_iteration;
}

static bool can_be_linear(const LeafOp *leaf, const OmpVariable *variable) {
  const Type *type = variable->data.var_type;
  return ((type->kind == TYPE_INTEGER || (is_llvm_ptr(type) && variable->pointee_bytes)) &&
          !variable->data.bounds.count) ||
         directive_error(leaf->site->directive, "'%s' must be an integer or a pointer to be linear",
                         variable->data.name);
}

static void store_final_index(Builder *b, const Results *results, int depth,
                              const OmpVariable *variable) {
  Value *last = build_final_value(b, results->bounds->loops.items[depth], variable->data.var_type);
  if (last)
    llvm_store(b, last, variable->data.var);
  else if (is(variable->clause->name, "lastprivate"))
    directive_error(
        results->wrapper->site->directive,
        "the index '%s' must be a pointer or an integer of up to 64 bits to be lastprivate",
        variable->data.name);
}

static void hand_back_index(Results *results, const OmpVariable *variable, int depth) {
  // One thread runs a simd loop, whose body has an index of its own; so this can come first.
  if (results->wrapper->leaf == LEAF_SIMD) {
    store_final_index(results->wrapper->site->b, results, depth, variable);
    return;
  }
  Ops branches = last_iteration(results);
  VEC_FOR_EACH (branch, branches) {
    Builder b = builder_in(branch, 0);
    store_final_index(&b, results, depth, variable);
  }
}

static void start_linear(const Results *results, const OmpVariable *variable, Value *copy) {
  const OmpSite *site = results->wrapper->site;
  const Type *type = variable->data.var_type;
  Value *start = llvm_load(site->b, type, variable->data.var);
  Builder b = builder_at_start(op_body(results->nest, 0), site->b->loc);
  Value *iteration = llvm_i64(&b, 0);
  VEC_FOR_EACH (loop, results->bounds->loops)
    iteration = llvm_add(&b, llvm_mul(&b, iteration, build_trip_count(&b, loop)),
                         iteration_of(&b, results, loop_index));
  Value *distance = llvm_mul(
      &b, iteration, site->language->value(site, variable->clause->arguments.items[0]->slot));
  llvm_store(&b,
             is_llvm_ptr(type)
                 ? llvm_element(&b, I8, start, llvm_mul(&b, distance, variable->pointee_bytes))
                 : llvm_binary(&b, OP_LLVM_ADD, start, llvm_resize(&b, distance, type)),
             copy);
}

// Of an array whose type does not give its size; else NULL.
static Value *bytes_of_whole(Builder *b, const OmpVariable *variable) {
  if (!variable->data.bounds.count)
    return NULL;
  Span span = build_span(b, variable->data.var_type, variable->data.bounds);
  return llvm_mul(b, llvm_add(b, span.first, span.count),
                  llvm_i64(b, llvm_size_of(variable->data.var_type)));
}

static void hand_back_copy(Results *results, const OmpVariable *variable, bool is_first) {
  LeafOp *wrapper = results->wrapper;
  bool is_linear = variable->clause->kind == CLAUSE_OMP_LINEAR;
  if (is_linear && !can_be_linear(wrapper, variable))
    return;
  Value *bytes = bytes_of_whole(wrapper->site->b, variable);
  add_private(wrapper, variable, is_first);
  Value *copy = vec_pop(&wrapper->bindings).storage;
  wrapper->site->language->rebind(wrapper->site, results->nest, variable, copy);
  if (is_linear)
    start_linear(results, variable, copy);
  if (is_linear || is_first)
    op_set_attr(wrapper->op, FIELD_private_needs_barrier, attr_unit());
  Ops branches = last_iteration(results);
  VEC_FOR_EACH (branch, branches) {
    Builder b = builder_in(branch, 0);
    if (bytes)
      llvm_memcpy(&b, variable->data.var, copy, bytes);
    else
      build_assignment(&b, variable, copy);
  }
}

static void hand_back(Results *results) {
  const OmpSite *site = results->wrapper->site;
  VEC_FOR_EACH (clause, site->directive->clauses) {
    if (!(clause->leaves & results->wrapper->leaf) ||
        (clause->kind != CLAUSE_OMP_LASTPRIVATE && clause->kind != CLAUSE_OMP_LINEAR))
      continue;
    VEC_FOR_EACH (variable, clause->variables) {
      OmpVariable raised;
      int depth = site->language->index_depth(site, variable);
      if (!site->language->raise(site, results->wrapper->op, clause, variable, &raised))
        continue;
      bool is_conditional = clause->keyword && equals(clause->keyword, "conditional");
      if (depth >= 0)
        hand_back_index(results, &raised, depth);
      else if (variable->subscripts.count)
        directive_error(site->directive, "'%s' must be a whole variable to be %s", raised.data.name,
                        token_text(clause->name));
      else
        hand_back_copy(results, &raised,
                       is_conditional ||
                           clause_naming(site->directive, CLAUSE_FIRSTPRIVATE, variable));
      if (depth < 0 && clause->keyword)
        op_set_attr(results->wrapper->op, OMP_IN_ORDER, attr_unit());
    }
  }
}

// Returns the outermost wrapper. The ops of all their clauses come before it.
static Op *wrap_loop(const OmpSite *site, Op *nest, const Bounds *bounds) {
  unsigned wrappers = site->directive->leaves & WRAPPER_LEAVES;
  Op *inner = nest;
  for (Leaf leaf = LEAF_SIMD; leaf >= LEAF_DISTRIBUTE; leaf >>= 1) {
    if (!(wrappers & leaf))
      continue;
    build_before(site, inner);
    LeafOp wrapper = begin_leaf(site, leaf);
    op_insert(inner, region_add_block(op_region(wrapper.op, 0)), NULL);
    op_set_attr(wrapper.op, OMP_COMPOSITE, wrappers != leaf ? attr_unit() : NULL);
    add_clauses(&wrapper);
    rebind_all(&wrapper);
    hand_back(&(Results){.wrapper = &wrapper, .nest = nest, .bounds = bounds});
    inner = wrapper.op;
  }
  return inner;
}

// ---- Regions

bool has_next_leaf(const OmpSite *site, Leaf leaf) {
  return site->directive->leaves >= 2U * leaf ||
         (site->nested && site->nested->leaves < LEAF_CRITICAL);
}

static void tag(const LeafOp *leaf) {
  unsigned leaves = leaf->site->directive->leaves;
  if (leaf->leaf == LEAF_PARALLEL && leaves & LEAF_DISTRIBUTE)
    op_set_attr(leaf->op, OMP_COMPOSITE, attr_unit());
  else if (leaf->leaf < LEAF_CRITICAL && has_next_leaf(leaf->site, leaf->leaf))
    op_set_attr(leaf->op, OMP_COMBINED, attr_unit());
}

static void name_critical(const LeafOp *leaf) {
  Op *module = op_root(leaf->op);
  VEC_FOR_EACH (clause, leaf->site->directive->clauses) {
    if (!is(clause->name, "critical"))
      continue;
    const Op *known = symbol_lookup(module, clause->keyword);
    const char *name = known && known->code != OP_OMP_CRITICAL_DECLARE
                           ? format("critical %s", clause->keyword)
                           : clause->keyword;
    Builder b = builder_at_start(op_body(module, 0), leaf->site->directive->loc);
    if (!symbol_lookup(module, name))
      op_set_attr(build(&b, OP_OMP_CRITICAL_DECLARE, NO_VALUES, NO_TYPES), FIELD_sym_name,
                  attr_string(name));
    op_set_attr(leaf->op, FIELD_name, attr_symbol(name));
  }
}

static void finish_region(LeafOp *leaf) {
  build_before(leaf->site, leaf->op);
  add_clauses(leaf);
  rebind_all(leaf);
  tag(leaf);
}

static Leaf innermost_of(unsigned leaves) {
  return (Leaf)(1U << (31 - __builtin_clz(leaves)));
}

LeafOp begin_leaves(const OmpSite *site, const Bounds *bounds) {
  unsigned leaves = site->directive->leaves;
  return leaves & WRAPPER_LEAVES ? (LeafOp){.site = site, .op = build_nest(site, bounds)}
                                 : begin_leaf(site, innermost_of(leaves));
}

// The ops of an inner leaf's clauses go into the outer leaf with it.
void finish_leaves(LeafOp innermost, const Bounds *bounds) {
  LeafOp leaf = innermost;
  const OmpSite *site = leaf.site;
  unsigned leaves = site->directive->leaves & ~(unsigned)LEAF_TARGET;
  Op *before = leaf.op->prev, *inner = leaf.op;
  if (leaf.leaf == LEAF_CRITICAL)
    name_critical(&leaf);
  if (leaf.leaf)
    finish_region(&leaf);
  else
    inner = wrap_loop(site, leaf.op, bounds);
  for (leaves &= ~(unsigned)(WRAPPER_LEAVES | leaf.leaf); leaves; leaves &= ~(unsigned)leaf.leaf) {
    build_before(site, inner->next);
    leaf = begin_leaf(site, innermost_of(leaves));
    Builder inside = builder_at_end(region_add_block(op_region(leaf.op, 0)), site->b->loc);
    // A composite `parallel` may hold no omp op but its wrappers, and has no variables of its own.
    bool is_composite = leaf.leaf == LEAF_PARALLEL && site->directive->leaves & LEAF_DISTRIBUTE;
    Op *first = before ? before->next : leaf.op->block->first;
    ops_move(is_composite ? inner : first, leaf.op, inside.block, NULL);
    build(&inside, OP_OMP_TERMINATOR, NO_VALUES, NO_TYPES);
    finish_region(&leaf);
    inner = leaf.op;
  }
}

// An update moves each variable one way, so one op does `to` and another `from`.
static void split_update(const OmpSite *site, Op *update) {
  Values maps = op_group(update, FIELD_map_vars), to = {0}, from = {0};
  VEC_FOR_EACH (map, maps) {
    Values *list = omp_map_flags_of(map->op) & OMP_MAP_TO ? &to : &from;
    vec_push(list, map);
  }
  if (!to.count || !from.count)
    return;
  op_set_group(build_clone(site->b, update, &(Map){0}), FIELD_map_vars, to);
  op_set_group(update, FIELD_map_vars, from);
}

// The loop's wrapper is built later, from the same clause.
static void describe_doacross(const OmpSite *site, Op *op) {
  const Directive *loop = site->directive->outer;
  while (loop && !(loop->leaves & LEAF_FOR))
    loop = loop->outer;
  const Clause *ordered = loop ? omp_clause(loop, "ordered", LEAF_FOR) : NULL;
  if (!ordered || !ordered->constant) {
    directive_error(site->directive, "this 'ordered' must stand in a loop that has 'ordered(n)'");
    return;
  }
  bool is_sink = equals(site->directive->clauses.items[0]->keyword, "sink");
  op_set_attr(op, FIELD_doacross_num_loops, attr_int(I64, ordered->constant));
  op_set_attr(op, FIELD_doacross_depend_type,
              enum_attr(&omp_doacross_kinds, is_sink ? OMP_DOACROSS_SINK : OMP_DOACROSS_SOURCE));
}

void build_standalone(const OmpSite *site) {
  if (site->directive->leaves == LEAF_NOTHING)
    return;
  LeafOp leaf = begin_leaf(site, (Leaf)site->directive->leaves);
  if (leaf.leaf == LEAF_DOACROSS)
    describe_doacross(site, leaf.op);
  add_clauses(&leaf);
  if (leaf.leaf == LEAF_UPDATE)
    split_update(site, leaf.op);
}
