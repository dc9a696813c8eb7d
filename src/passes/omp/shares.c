// Loop constructs among numbered teams and threads, each of which works out its own share of the
// iterations from the schedule.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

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
  Value *chunk; // the size of the pieces that are dealt out in turn; 0 for one block each
  Value *grain; // of which a block's size is a multiple
  bool is_last; // no further split needs the share to be contiguous
} Split;

// The first few blocks are one grain longer than the others.
static Share take_block(Builder *b, Share all, Split split) {
  Value *trips = llvm_max(b, llvm_sub(b, all.end, all.first), llvm_i64(b, 0));
  Value *grains = llvm_ceil_div(b, trips, split.grain), *one = llvm_i64(b, 1);
  Value *each = llvm_binary(b, OP_LLVM_UDIV, grains, split.count);
  Value *extra = llvm_binary(b, OP_LLVM_UREM, grains, split.count), *ends[2];
  for (int i = 0; i < COUNT_OF(ends); i++) {
    Value *before = llvm_add(b, split.who, llvm_i64(b, i));
    Value *taken = llvm_add(b, llvm_mul(b, each, before), llvm_min(b, before, extra));
    ends[i] = llvm_add(b, all.first, llvm_mul(b, taken, split.grain));
  }
  return (Share){ends[0], llvm_min(b, ends[1], all.end), one};
}

static Share take_share(Builder *b, Share all, Split split, Op **outermost) {
  if (is_int(split.chunk, 0))
    return take_block(b, all, split);
  if (is_int(split.chunk, 1) && split.is_last)
    return (Share){llvm_add(b, all.first, split.who), all.end, split.count};
  Value *chunk = split.chunk;
  Share chunks = {llvm_add(b, all.first, llvm_mul(b, split.who, chunk)), all.end,
                  llvm_mul(b, split.count, chunk)};
  if (!match_int(chunk, NULL)) {
    Value *is_block = llvm_icmp(b, SLE, chunk, llvm_i64(b, 0));
    Share block = take_block(b, all, split);
    chunk = llvm_select(b, is_block, llvm_sub(b, block.end, block.first), chunk);
    chunks.first = llvm_select(b, is_block, block.first, chunks.first);
    chunks.step = llvm_select(b, is_block, llvm_add(b, all.end, llvm_i64(b, 1)), chunks.step);
  }
  Value *first = for_index(open_loop(b, chunks, outermost));
  return (Share){first, llvm_min(b, llvm_add(b, first, chunk), all.end), llvm_i64(b, 1)};
}

// `dynamic` and `guided` deal their chunks out in turn, which is one of the orders that they allow.
static Value *thread_chunk(Builder *b, Place place, const Op *wrapper) {
  Value *chunk = wrapper->code == OP_OMP_WSLOOP ? op_value(wrapper, FIELD_schedule_chunk) : NULL;
  int64_t kind =
      enum_value(&omp_schedules, op_attr(wrapper, FIELD_schedule_kind), OMP_SCHEDULE_AUTO);
  bool is_runtime = kind == OMP_SCHEDULE_RUNTIME;
  if (chunk || kind == OMP_SCHEDULE_STATIC)
    return or_else(b, chunk, 0);
  if (place.home == ON_GPU || (kind != OMP_SCHEDULE_AUTO && !is_runtime))
    return llvm_i64(b, 1);
  if (place.home == ON_CPU && !is_runtime)
    return llvm_i64(b, 0);
  return llvm_resize(b, llvm_call(b, "__gw_omp_chunk", I32, VALUES(llvm_i32(b, is_runtime))), I64);
}

// A team's block holds whole chunks of its threads'. On a GPU it starts where a warp's accesses do.
static Split split_among_teams(Builder *b, Place place, Chain chain, const Op *leaf) {
  const Op *inner = leaf_of(chain, OP_OMP_WSLOOP);
  Value *chunk =
      leaf->code == OP_OMP_DISTRIBUTE ? op_value(leaf, FIELD_dist_schedule_chunk_size) : NULL;
  Split split = {place.team, place.teams, or_else(b, chunk, 0), llvm_i64(b, 1), !inner};
  if (!inner || op_attr(leaf, FIELD_dist_schedule_static))
    return split;
  Value *inner_chunk = op_value(inner, FIELD_schedule_chunk);
  if (inner_chunk)
    split.grain = llvm_max(b, llvm_resize(b, inner_chunk, I64), split.grain);
  if (place.home == ON_GPU && place.threads && is_int(split.grain, 1))
    split.grain = place.threads;
  return split;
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

// A contiguous share of a collapsed nest needs no division in its innermost loop.
static Values walk_rows(Builder *b, Ranges ranges, Share share, Op **outermost) {
  Range last = vec_last(&ranges);
  Value *zero = llvm_i64(b, 0), *width = llvm_max(b, last.count, share.step);
  Share rows = {llvm_binary(b, OP_LLVM_SDIV, share.first, width),
                llvm_ceil_div(b, llvm_max(b, share.end, zero), width), share.step};
  Value *row = for_index(open_loop(b, rows, outermost)), *start = llvm_mul(b, row, width);
  Values indices = indices_of(b, (Ranges){ranges.items, ranges.count - 1, 0}, row);
  Share columns = {llvm_max(b, llvm_sub(b, share.first, start), zero),
                   llvm_min(b, llvm_sub(b, share.end, start), width), share.step};
  Value *column = for_index(open_loop(b, columns, outermost));
  vec_push(&indices, range_index(b, last, column));
  return indices;
}

// `runs_all` is NULL, or says whether this thread has every iteration rather than none.
static Op *build_share_loops(Place place, Chain chain, Value *runs_all, const Split *task) {
  Builder b = builder_before(chain.leaves.items[0]);
  Share share = {llvm_i64(&b, 0), NULL, llvm_i64(&b, 1)};
  Ranges ranges = ranges_of_nest(&b, chain.nest, &share.end);
  Op *outermost = NULL;
  if (runs_all)
    share.end = llvm_select(&b, runs_all, share.end, share.first);
  else if (task)
    share = take_share(&b, share, *task, &outermost);
  for (int i = 0; !runs_all && i < chain.leaves.count; i++) {
    const Op *leaf = chain.leaves.items[i];
    if (place.teams && binding_of(leaf) == OMP_BIND_TEAMS) {
      share = take_share(&b, share, split_among_teams(&b, place, chain, leaf), &outermost);
    } else if (place.threads && binding_of(leaf) == OMP_BIND_PARALLEL) {
      Split split = {place.thread, place.threads, thread_chunk(&b, place, leaf), llvm_i64(&b, 1),
                     true};
      share = take_share(&b, share, split, &outermost);
    }
  }
  Values indices = ranges.count > 1 && is_int(share.step, 1)
                       ? walk_rows(&b, ranges, share, &outermost)
                       : indices_of(&b, ranges, for_index(open_loop(&b, share, &outermost)));
  inline_region(op_region(chain.nest, 0), indices, b.block->last);
  return outermost;
}

// Moves a taskloop into a loop over its tasks, each of which has private copies of its own. Returns
// NULL if one task will do.
static Split *split_into_tasks(Chain chain) {
  Op *taskloop = leaf_of(chain, OP_OMP_TASKLOOP);
  Value *grain = taskloop ? op_value(taskloop, FIELD_grainsize) : NULL,
        *asked = taskloop ? op_value(taskloop, FIELD_num_tasks) : NULL, *trips = NULL;
  if (!grain && !asked)
    return NULL;
  Builder b = builder_before(taskloop);
  ranges_of_nest(&b, chain.nest, &trips);
  Value *zero = llvm_i64(&b, 0), *one = llvm_i64(&b, 1);
  Value *size = llvm_max(&b, llvm_resize(&b, grain ? grain : asked, I64), one);
  bool is_strict = grain && op_attr(taskloop, FIELD_grainsize_mod);
  Value *tasks = asked       ? llvm_min(&b, size, trips)
                 : is_strict ? llvm_ceil_div(&b, trips, size)
                             : llvm_max(&b, llvm_binary(&b, OP_LLVM_UDIV, trips, size), one);
  Op *loop = build_counted_loop(&b, zero, tasks, one, ACC_CLAUSE_SEQ);
  op_move_before(taskloop, op_body(loop, 0)->last);
  Split split = {for_index(loop), tasks, is_strict ? size : zero, one, true};
  return arena_copy(&split, sizeof split);
}

static OmpBinding sharers_of(Chain chain) {
  if (binds_to(chain, OMP_BIND_PARALLEL))
    return OMP_BIND_PARALLEL;
  return leaf_of(chain, OP_OMP_LOOP) && binds_to(chain, OMP_BIND_TEAMS) ? OMP_BIND_TEAMS
                                                                        : OMP_BIND_THREAD;
}

void lower_as_shares(Place place, Op *wrapper) {
  Chain chain = chain_of(wrapper);
  Split *task = why_ordered(chain) ? NULL : split_into_tasks(chain);
  Builder before = builder_before(wrapper), after = builder_after(wrapper);
  bool waits_for_copies = false, waits = false;
  VEC_FOR_EACH (leaf, chain.leaves) {
    check_wrapper(leaf);
    SharedList privates = privates_of(leaf);
    VEC_FOR_EACH (variable, privates)
      privatize(variable, wrapper, wrapper->next);
    waits_for_copies |= op_attr(leaf, FIELD_private_needs_barrier) != NULL;
    waits |= binding_of(leaf) == OMP_BIND_PARALLEL && !op_attr(leaf, FIELD_nowait);
  }
  if (waits_for_copies && binds_to(chain, OMP_BIND_PARALLEL))
    build_team_barrier(&before, place);
  if (waits)
    build_team_barrier(&after, place);
  Op *loop = build_share_loops(place, chain, order_iterations(place, chain), task);
  SharedList reductions = merged_reductions(chain);
  VEC_FOR_EACH (variable, reductions)
    if (variable.copy->uses)
      reduce_share(place, variable, sharers_of(chain), loop);
  lower_nested(place, loop);
  dissolve_chain(chain);
}
