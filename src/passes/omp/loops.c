// Loop constructs inside a target region; lowering.h has the two ways of lowering them.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"
#include "passes/acc/ranges.h"
#include "passes/acc/variables.h"

// The leaves of a combined or composite construct, outermost first, and the loop that they share.
typedef struct {
  Ops leaves;
  Op *nest; // NULL if the tags lead to no loop
} Chain;

static Chain chain_of(Op *construct) {
  Chain chain = {0};
  Op *captured = omp_captured_op(construct);
  if (captured->code != OP_OMP_LOOP_NEST)
    return chain;
  chain.nest = captured;
  for (Op *op = construct; op != captured;
       op = omp_is_wrapper(op) ? omp_wrapped(op) : omp_eligible_children(op).items[0])
    vec_push(&chain.leaves, op);
  return chain;
}

static Op *leaf_of(Chain chain, OpCode code) {
  VEC_FOR_EACH (leaf, chain.leaves)
    if (leaf->code == code)
      return leaf;
  return NULL;
}

static Op *empty_loop(Builder *b, Types indices, AccClause mode) {
  Op *loop = build(b, OP_ACC_LOOP, NO_VALUES, NO_TYPES);
  acc_add_clause(loop, mode, ACC_DEVICE_NONE, NO_VALUES);
  Builder inside = builder_at_end(region_add_block(op_region(loop, 0)), b->loc);
  VEC_FOR_EACH (type, indices)
    block_add_arg(inside.block, type);
  build(&inside, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
  return loop;
}

Op *build_counted_loop(Builder *b, Value *first, Value *end, Value *step, AccClause mode) {
  Op *loop = empty_loop(b, TYPES(I64), mode);
  op_set_group(loop, "lowerbound", VALUES(first));
  op_set_group(loop, "upperbound", VALUES(end));
  op_set_group(loop, "step", VALUES(step));
  return loop;
}

// An empty acc.loop with the nest's bounds.
static Op *loop_like(Builder *b, const Op *nest, AccClause mode) {
  Values lower = op_group(nest, "loop_lower_bounds");
  Op *loop = empty_loop(b, value_types(lower), mode);
  op_set_group(loop, "lowerbound", lower);
  op_set_group(loop, "upperbound", op_group(nest, "loop_upper_bounds"));
  op_set_group(loop, "step", op_group(nest, "loop_steps"));
  op_set_attr(loop, GW_UNSIGNED, op_attr(nest, GW_UNSIGNED));
  Attrs inclusive = {0};
  for (int i = 0; i < lower.count; i++)
    vec_push(&inclusive, attr_bool(op_attr(nest, "loop_inclusive") != NULL));
  op_set_attr(loop, "inclusiveUpperbound",
              attr_get((Attr){.kind = ATTR_DENSE_ARRAY, .type = I1, .elements = inclusive}));
  if (lower.count > 1)
    acc_add_entry(loop, ACC_CLAUSE_COLLAPSE, (AccEntry){.constant = attr_int(I64, lower.count)});
  return loop;
}

static bool check_wrapper(const Op *op) {
  const char *clause = op_attr(op, "ordered") ? "ordered"
                       : op_has_group(op, "allocate_vars") && op_value(op, "allocate_vars")
                           ? "allocate"
                           : NULL;
  if (op_has_group(op, "linear_vars") && op_value(op, "linear_vars") && op->code != OP_OMP_SIMD)
    clause = "linear";
  if (op->code == OP_OMP_TASKLOOP || op->code == OP_OMP_TASKLOOP_WRAPPER ||
      op->code == OP_OMP_WORKSHARE_LOOP_WRAPPER)
    diag_error(op->loc, "'%s' is not supported in a target region", op->name + sizeof "omp");
  else if (clause)
    diag_error(op->loc, "the '%s' clause is not supported in a target region", clause);
  return !clause;
}

// Flang lists a simd loop's own index as linear, and stores to it in each iteration. A variable
// that the body steps itself is right as it is, once the loop is left to dependence analysis.
static bool needs_analysis(const Op *simd) {
  return simd &&
         (op_attr(simd, "safelen") || op_value(simd, "if_expr") || op_value(simd, "linear_vars"));
}

// An inner leaf's reduction of an outer leaf's copy is the same reduction.
static SharedList merged_reductions(Chain chain) {
  SharedList merged = {0};
  Map copies = {0};
  VEC_FOR_EACH (leaf, chain.leaves) {
    SharedList reductions = reductions_of(leaf);
    VEC_FOR_EACH (variable, reductions) {
      const Op *section = defined_by(variable.original, OP_OMP_MAP_INFO);
      Value *address = section ? op_value(section, "var_ptr") : variable.original;
      if (set_has(&copies, address)) {
        value_replace(variable.copy, address);
      } else {
        set_add(&copies, variable.copy);
        vec_push(&merged, variable);
      }
    }
  }
  return merged;
}

// Takes away what is left of the leaves once their loop is lowered.
static void dissolve(Chain chain) {
  op_erase(chain.nest);
  for (int i = chain.leaves.count - 1; i >= 0; i--) {
    Op *leaf = chain.leaves.items[i];
    Values operands = op_operands(leaf);
    inline_region(op_region(leaf, 0), NO_VALUES, leaf);
    op_erase(leaf);
    erase_dead_maps(operands);
  }
}

// `loop` binds to the construct just around it, unless it says otherwise.
static OmpBinding binding_of(const Op *wrapper) {
  OpCode around = op_parent(wrapper)->code;
  if (wrapper->code != OP_OMP_LOOP)
    return wrapper->code == OP_OMP_DISTRIBUTE ? OMP_BIND_TEAMS
           : wrapper->code == OP_OMP_WSLOOP   ? OMP_BIND_PARALLEL
                                              : OMP_BIND_THREAD;
  OmpBinding usual = around == OP_OMP_TEAMS      ? OMP_BIND_TEAMS
                     : around == OP_OMP_PARALLEL ? OMP_BIND_PARALLEL
                                                 : OMP_BIND_THREAD;
  return (OmpBinding)enum_value(&omp_bindings, op_attr(wrapper, "bind_kind"), usual);
}

static bool binds_to(Chain chain, OmpBinding binding) {
  VEC_FOR_EACH (leaf, chain.leaves)
    if (omp_is_wrapper(leaf) && binding_of(leaf) == binding)
      return true;
  return false;
}

// ---- As one loop

static bool is_used_only_in(const Value *value, const Op *scope) {
  FOR_EACH_USE (use, value) {
    bool is_mould =
        use->user->code == OP_OMP_MAP_INFO || (omp_is_op(use->user) && use->user->regions.count &&
                                               !is_written_in(value, op_parent(use->user)));
    if (!op_is_inside(use->user, scope) && !is_mould)
      return false;
  }
  return true;
}

// The variables that a leaf's own code declares.
static Ops allocas_of(const Op *leaf) {
  Ops allocas = {0};
  FOR_EACH_BLOCK (block, op_region(leaf, 0))
    FOR_EACH_OP (op, block)
      if (op->code == OP_LLVM_ALLOCA)
        vec_push(&allocas, op);
  return allocas;
}

static bool has_simple_copy(Shared variable) {
  return !op_body(variable.recipe, 0);
}

// A team's or thread's variable must either start afresh in each iteration, or not change in any.
static bool carries_state(const Op *leaf, const Op *nest) {
  SharedList privates = privates_of(leaf);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable)
            ? is_written_in(variable.copy, leaf) || !has_simple_copy(variable)
            : !is_used_only_in(variable.copy, nest) && is_written_in(variable.copy, nest))
      return true;
  Ops allocas = allocas_of(leaf);
  VEC_FOR_EACH (alloca, allocas)
    if (!is_used_only_in(op_result(alloca, 0), nest) && is_written_in(op_result(alloca, 0), nest))
      return true;
  return false;
}

static bool is_one(const Value *count) {
  return count && is_int(count, 1);
}

// The source may rely on the order of the iterations if one thread is sure to run them all, or if
// it decides so at run time.
static bool may_be_one_thread(Place place, const Op *teams, const Op *parallel) {
  const Value *threads = parallel ? op_value(parallel, "num_threads") : NULL;
  if (teams && !is_one(op_value(teams, "num_teams_upper")))
    return false;
  return !parallel || op_value(parallel, "if_expr") || (threads && !match_int(threads, NULL)) ||
         is_one(threads) || is_one(teams ? op_value(teams, "thread_limit") : place.thread_limit);
}

static const char *why_shape_matters(Place place, Chain chain) {
  const Op *teams = leaf_of(chain, OP_OMP_TEAMS), *parallel = leaf_of(chain, OP_OMP_PARALLEL);
  bool by_teams = binds_to(chain, OMP_BIND_TEAMS), by_threads = binds_to(chain, OMP_BIND_PARALLEL);
  VEC_FOR_EACH (leaf, chain.leaves)
    if (!omp_is_wrapper(leaf) && leaf != teams && leaf != parallel)
      return "it is more than one loop";
  if ((teams && !by_teams) || (parallel && !by_threads))
    return "each of them runs the whole loop";
  if ((by_teams && !teams && place.is_in_teams) || (by_threads && !parallel && place.threads))
    return "the construct around it has them";
  if (parallel && place.level)
    return "it is nested";
  return (teams || parallel) && may_be_one_thread(place, teams, parallel)
             ? "it may have a single thread"
             : NULL;
}

const char *why_not_one_loop(Place place, Op *construct) {
  Chain chain = chain_of(construct);
  const char *reason = chain.nest ? why_shape_matters(place, chain) : "it is more than one loop";
  bool has_teams = leaf_of(chain, OP_OMP_TEAMS);
  if (!reason && has_teams)
    reason = why_teams_matter(construct);
  if (!reason && (!has_teams || leaf_of(chain, OP_OMP_PARALLEL)))
    reason = why_threads_matter(construct);
  VEC_FOR_EACH (leaf, chain.leaves)
    if (!reason && carries_state(leaf, chain.nest))
      reason = "a private variable lives from one iteration to the next";
  return reason;
}

static void place_privates(const Op *leaf, Op *loop) {
  SharedList privates = privates_of(leaf);
  Block *body = op_body(leaf, 0), *iteration = op_body(loop, 0);
  VEC_FOR_EACH (variable, privates) {
    const Op *section = defined_by(variable.original, OP_OMP_MAP_INFO);
    if (is_firstprivate(variable))
      value_replace(variable.copy, section ? op_value(section, "var_ptr") : variable.original);
    else if (omp_is_wrapper(leaf) || is_used_only_in(variable.copy, loop))
      privatize(variable, iteration->first, iteration->last);
    else
      privatize(variable, body->first, region_exits(op_region(leaf, 0)).items[0]);
  }
  Ops allocas = allocas_of(leaf);
  VEC_FOR_EACH (alloca, allocas)
    if (is_used_only_in(op_result(alloca, 0), loop) && is_written_in(op_result(alloca, 0), loop))
      op_move_before(alloca, iteration->first);
}

static bool is_whole_spmd_kernel(const Op *construct) {
  Op *target = op_parent(construct);
  return target->code == OP_OMP_TARGET && op_attr(target, OMP_COMBINED) &&
         construct->code == OP_OMP_PARALLEL && omp_fitting_kernel_type(target) == OMP_KERNEL_SPMD;
}

static bool holds_lane_loops(const Op *nest) {
  return holds(nest, OP_OMP_PARALLEL) || holds(nest, OP_OMP_SIMD) || holds(nest, OP_OMP_LOOP);
}

// Returns the place of the loop's body. A loop with no levels may take all that are free.
static Place choose_levels(Place place, Chain chain, Op *loop) {
  const Op *first = chain.leaves.items[0], *teams = leaf_of(chain, OP_OMP_TEAMS),
           *parallel = leaf_of(chain, OP_OMP_PARALLEL);
  bool is_only_teams = teams && !parallel && !leaf_of(chain, OP_OMP_SIMD);
  Value *limit = teams ? op_value(teams, "thread_limit") : NULL,
        *threads = parallel ? op_value(parallel, "num_threads") : NULL;
  if (limit)
    place.thread_limit = limit;
  if (teams || (is_whole_spmd_kernel(first) && !why_teams_matter(first)))
    ask_for_gangs(place.compute, teams ? op_value(teams, "num_teams_upper") : NULL);
  else if (!place.is_in_lanes)
    acc_add_clause(loop, ACC_CLAUSE_VECTOR, ACC_DEVICE_NONE, NO_VALUES);
  if (is_only_teams && holds_lane_loops(chain.nest))
    acc_add_clause(loop, ACC_CLAUSE_GANG, ACC_DEVICE_NONE, NO_VALUES);
  if (threads || place.thread_limit)
    ask_for_lanes(place.compute, threads ? threads : place.thread_limit);
  place.is_in_teams |= teams != NULL;
  place.is_in_lanes |= !is_only_teams;
  place.level += parallel != NULL;
  return place;
}

static AccClause mode_of(Place place, Chain chain) {
  const Op *simd = leaf_of(chain, OP_OMP_SIMD);
  if (place.is_in_lanes)
    return ACC_CLAUSE_SEQ;
  // simd alone allows dependences that run forwards in the source, and a loop that starts no
  // threads of its own may write what its function takes to be one thread's.
  const Op *first = chain.leaves.items[0];
  bool has_one_thread = omp_is_wrapper(first) && first->code != OP_OMP_LOOP;
  return has_one_thread || needs_analysis(simd) ? ACC_CLAUSE_AUTO : ACC_CLAUSE_INDEPENDENT;
}

void lower_as_one_loop(Place place, Op *construct) {
  Chain chain = chain_of(construct);
  VEC_FOR_EACH (leaf, chain.leaves)
    check_wrapper(leaf);
  Builder b = builder_before(chain.nest);
  b.loc = construct->loc;
  Op *loop = loop_like(&b, chain.nest, mode_of(place, chain));
  Place inner = choose_levels(place, chain, loop);
  inline_region(op_region(chain.nest, 0), op_body(loop, 0)->args, op_body(loop, 0)->last);
  for (int i = chain.leaves.count - 1; i >= 0; i--)
    place_privates(chain.leaves.items[i], loop);
  SharedList reductions = merged_reductions(chain);
  VEC_FOR_EACH (variable, reductions)
    reduce_over(variable, loop);
  lower_nested(inner, loop);
  dissolve(chain);
}

// ---- As shares

typedef struct {
  Value *first, *end, *step;
} Share;

static Op *open_loop(Builder *b, Share share, Op **outermost) {
  Op *loop = build_counted_loop(b, share.first, share.end, share.step, ACC_CLAUSE_SEQ);
  *b = builder_in(loop, 0);
  *outermost = *outermost ? *outermost : loop;
  return loop;
}

typedef struct {
  Value *who, *count;
  Value *chunk; // NULL for one block each
  bool is_last; // no further split needs the share to be contiguous
} Split;

static Share take_share(Builder *b, Share all, Split split, Op **outermost) {
  Value *who = split.who, *count = split.count, *chunk = split.chunk;
  Value *one = llvm_i64(b, 1);
  if (chunk && is_int(chunk, 1) && split.is_last)
    return (Share){llvm_add(b, all.first, who), all.end, count};
  bool repeats = chunk != NULL;
  chunk = repeats ? llvm_max(b, llvm_resize(b, chunk, I64), one)
                  : llvm_ceil_div(b, llvm_max(b, llvm_sub(b, all.end, all.first), llvm_i64(b, 0)),
                                  count);
  Value *first = llvm_add(b, all.first, llvm_mul(b, who, chunk));
  if (repeats)
    first = for_index(open_loop(b, (Share){first, all.end, llvm_mul(b, count, chunk)}, outermost));
  return (Share){first, llvm_min(b, llvm_add(b, first, chunk), all.end), one};
}

// Unless the source asks for blocks, neighbouring threads take neighbouring iterations.
static Value *thread_chunk(Builder *b, const Op *wrapper) {
  Value *chunk = wrapper->code == OP_OMP_WSLOOP ? op_value(wrapper, "schedule_chunk") : NULL;
  bool is_static = enum_value(&omp_schedules, op_attr(wrapper, "schedule_kind"),
                              OMP_SCHEDULE_AUTO) == OMP_SCHEDULE_STATIC;
  return chunk || is_static ? chunk : llvm_i64(b, 1);
}

static Values indices_of(Builder *b, Ranges ranges, Value *iteration) {
  Values indices = {.items = NEW_ARRAY(Value *, ranges.count), .count = ranges.count};
  for (int i = ranges.count - 1; i > 0; i--) {
    Range range = ranges.items[i];
    indices.items[i] = range_index(b, range, llvm_binary(b, OP_LLVM_SREM, iteration, range.count));
    iteration = llvm_binary(b, OP_LLVM_SDIV, iteration, range.count);
  }
  indices.items[0] = range_index(b, ranges.items[0], iteration);
  return indices;
}

static Op *build_share_loops(Place place, Chain chain, Op *anchor) {
  Builder b = builder_before(anchor);
  Op *model = loop_like(&b, chain.nest, ACC_CLAUSE_SEQ), *outermost = NULL;
  Ranges ranges = build_ranges(&b, model);
  op_erase(model);
  Share share = {llvm_i64(&b, 0), llvm_i64(&b, 1), llvm_i64(&b, 1)};
  VEC_FOR_EACH (range, ranges)
    share.end = llvm_mul(&b, share.end, llvm_max(&b, range.count, llvm_i64(&b, 0)));
  VEC_FOR_EACH (leaf, chain.leaves) {
    Value *chunk =
        leaf->code == OP_OMP_DISTRIBUTE ? op_value(leaf, "dist_schedule_chunk_size") : NULL;
    if (place.teams && binding_of(leaf) == OMP_BIND_TEAMS)
      share = take_share(&b, share,
                         (Split){place.team, place.teams, chunk, !leaf_of(chain, OP_OMP_WSLOOP)},
                         &outermost);
    else if (place.threads && binding_of(leaf) == OMP_BIND_PARALLEL)
      share =
          take_share(&b, share, (Split){place.thread, place.threads, thread_chunk(&b, leaf), true},
                     &outermost);
  }
  Op *loop = open_loop(&b, share, &outermost);
  inline_region(op_region(chain.nest, 0), indices_of(&b, ranges, for_index(loop)),
                op_body(loop, 0)->last);
  return outermost;
}

void lower_as_shares(Place place, Op *wrapper) {
  Chain chain = chain_of(wrapper);
  Builder before = builder_before(wrapper), after = builder_after(wrapper);
  bool waits_for_copies = false, waits = false;
  VEC_FOR_EACH (leaf, chain.leaves) {
    check_wrapper(leaf);
    SharedList privates = privates_of(leaf);
    VEC_FOR_EACH (variable, privates)
      privatize(variable, wrapper, wrapper->next);
    waits_for_copies |= op_attr(leaf, "private_needs_barrier") != NULL;
    waits |= binding_of(leaf) == OMP_BIND_PARALLEL && !op_attr(leaf, "nowait");
  }
  if (waits_for_copies && place.threads)
    build(&before, OP_OMP_BARRIER, NO_VALUES, NO_TYPES);
  if (waits && place.threads)
    build(&after, OP_OMP_BARRIER, NO_VALUES, NO_TYPES);
  Op *loop = build_share_loops(place, chain, wrapper);
  SharedList reductions = merged_reductions(chain);
  VEC_FOR_EACH (variable, reductions)
    reduce_over(variable, loop);
  lower_nested(place, loop);
  dissolve(chain);
}
