// Replaces a band with the loop in which each thread takes its tiles, and combines the threads'
// parts of its reductions afterwards.
#include "passes/schedule/staging.h"
#include "passes/schedule/strides.h"
#include "passes/to_simt/tile_builder.h"

static Value *index_at(const TileBuilder *t, Builder *b, int loop, Value *place) {
  if (loop == t->band.depth - 1) {
    int64_t bits = 0;
    Value *step = match_int(t->space.width_bits, &bits)
                      ? llvm_i64(b, (int64_t)1 << bits)
                      : llvm_binary(b, OP_LLVM_SHL, llvm_i64(b, 1), t->space.width_bits);
    place = llvm_mul(b, place, step);
  }
  return llvm_add(b, t->origin.items[loop], place);
}

static Iterations iterations_of(const TileBuilder *t, Builder *b) {
  Iterations all = {0};
  vec_push(&all, NEW(Iteration));
  for (int loop = 0; loop < t->band.depth; loop++) {
    Values indices = {0};
    for (int place = 0; place < t->space.unroll[loop]; place++)
      vec_push(&indices, index_at(t, b, loop, llvm_i64(b, place)));
    Iterations longer = {0};
    VEC_FOR_EACH (outer, all)
      VEC_FOR_EACH (index, indices) {
        Iteration *iteration = NEW(Iteration);
        iteration->indices = (Values){outer->indices.items, outer->indices.count, 0};
        vec_push(&iteration->indices, index);
        vec_push(&longer, iteration);
      }
    all = longer;
  }
  return all;
}

static Op *branch_keeping(Builder *b, Value *condition, Values totals) {
  Op *branch = scf_if(b, condition, value_types(totals));
  scf_set_yield(branch, 1, totals);
  return branch;
}

// Runs the iterations of a tile that lie within the bounds, one after another.
static Values run_one_by_one(const TileBuilder *t, Builder *b, Values indices, Values totals) {
  int loop = indices.count;
  if (loop == t->band.depth) {
    Value *is_inside = is_within(b, &t->space, indices);
    if (is_int(is_inside, 1))
      return band_clone_body(b, t->band, indices, totals);
    Op *branch = branch_keeping(b, is_inside, totals);
    Builder then = builder_in(branch, 0);
    scf_set_yield(branch, 0, band_clone_body(&then, t->band, indices, totals));
    return branch->results;
  }
  if (t->space.unroll[loop] == 1) {
    vec_push(&indices, t->origin.items[loop]);
    return run_one_by_one(t, b, indices, totals);
  }
  Op *places = scf_for(b, llvm_i64(b, 0), t->space.taken[loop], llvm_i64(b, 1), totals);
  op_set_attr(places, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(places, 0);
  vec_push(&indices, index_at(t, &body, loop, for_index(places)));
  scf_set_yield(places, 0, run_one_by_one(t, &body, indices, for_all_carried(places)));
  return places->results;
}

static void combine_into(const TileBuilder *t, Builder *b, Values totals, int index, Value *term) {
  totals.items[index] =
      build_combine(b, loop_reduction(t->band.loops[0], index), totals.items[index], term);
}

static Values run_whole_or_part(const TileBuilder *t, Builder *b, Values totals);

// Lanes often have fewer iterations than a long tile, which should still issue their loads
// together.
static Values run_part(const TileBuilder *t, Builder *b, Values totals) {
  enum { LEAST_HALVED = 8 };
  if (t->band.depth > 1 || (shared_by(t->band.loops[0]) & LEVEL_ANY_GANG) ||
      t->space.unroll[0] < LEAST_HALVED)
    return run_one_by_one(t, b, NO_VALUES, totals);
  TileBuilder half = *t;
  half.space.unroll[0] /= 2;
  half.space.taken[0] = llvm_i64(b, half.space.unroll[0]);
  Op *halves = scf_for(b, llvm_i64(b, 0), t->space.taken[0], half.space.taken[0], totals);
  op_set_attr(halves, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(halves, 0);
  half.origin = VALUES(index_at(t, &body, 0, for_index(halves)));
  scf_set_yield(halves, 0, run_whole_or_part(&half, &body, for_all_carried(halves)));
  return halves->results;
}

static Values run_whole_or_part(const TileBuilder *t, Builder *b, Values totals) {
  Iterations iterations = iterations_of(t, b);
  Value *is_whole = llvm_and(b, is_within(b, &t->space, t->origin),
                             is_within(b, &t->space, vec_last(&iterations)->indices));
  is_whole = llvm_and(b, is_whole, is_as_scheduled(b, &t->space));
  WideAccesses wide =
      t->kernel->widens_accesses ? find_wide_accesses(t->kernel, t->band) : (WideAccesses){0};
  is_whole = wide.is_aligned ? llvm_and(b, is_whole, wide.is_aligned) : is_whole;
  Op *branch = scf_if(b, is_whole, value_types(totals));
  Builder whole = builder_in(branch, 0), part = builder_in(branch, 1);
  scf_set_yield(branch, 1, run_part(t, &part, totals));
  assume_aligned(wide);
  scf_set_yield(branch, 0, interleave_and_sum(&whole, t->band, iterations, totals));
  return branch->results;
}

// A body that only reads needs no branch at the edge: it repeats the last iteration, and its terms
// are dropped. To keep the order, each lane then adds up the terms of all.
static Values run_clamped(const TileBuilder *t, Builder *b, Values totals, bool keeps_order) {
  Iterations iterations = iterations_of(t, b);
  Value *last = llvm_sub(b, t->space.extents[0], llvm_i64(b, 1));
  Values is_inside = {0}, identities = loop_identities(b, t->band.loops[0]);
  VEC_FOR_EACH (iteration, iterations) {
    vec_push(&is_inside, llvm_icmp(b, SLE, iteration->indices.items[0], last));
    iteration->indices.items[0] =
        llvm_select(b, vec_last(&is_inside), iteration->indices.items[0], last);
  }
  interleave(b, t->band, iterations, identities);
  totals.items =
      (Value **)arena_copy((const void *)totals.items, (size_t)totals.count * sizeof(Value *));
  int64_t lanes = 1;
  if (keeps_order)
    match_int(t->kernel->lanes, &lanes);
  VEC_FOR_EACH (iteration, iterations)
    VEC_FOR_EACH (term, iteration->terms) {
      term = llvm_select(b, is_inside.items[iteration_index], term, identities.items[term_index]);
      for (int lane = 0; lane < lanes; lane++)
        combine_into(t, b, totals, term_index,
                     keeps_order ? read_lane(t->kernel, b, term, llvm_i32(b, lane)) : term);
    }
  return totals;
}

static Values run_staged_or_plain(const TileBuilder *t, Builder *b, Values totals) {
  Value *has_patches = llvm_icmp(b, NE, t->space.width_bits, llvm_i64(b, 0));
  Op *branch = scf_if(b, has_patches, value_types(totals));
  Builder staged = builder_in(branch, 0), plain = builder_in(branch, 1);
  scf_set_yield(branch, 1, run_one_by_one(t, &plain, NO_VALUES, totals));
  if (find_staged_loop(t->band)) {
    scf_set_yield(branch, 0, run_staged(t, &staged, iterations_of(t, &staged), totals));
  } else {
    transpose_accesses(t, &staged);
    scf_set_yield(branch, 0, run_whole_or_part(t, &staged, totals));
  }
  return branch->results;
}

static Values run_tile(const TileBuilder *t, Builder *b, Values totals, bool keeps_order) {
  Op *head = t->band.loops[0];
  if (op_attr(head, GW_STAGED))
    return run_staged_or_plain(t, b, totals);
  bool is_unrolled = false;
  for (int i = 0; i < t->band.depth; i++)
    is_unrolled |= t->space.unroll[i] > 1;
  if (keeps_order || (is_unrolled && !(shared_by(head) & LEVEL_ANY_GANG) && !writes_memory(head)))
    return run_clamped(t, b, totals, keeps_order);
  return is_unrolled ? run_whole_or_part(t, b, totals) : run_one_by_one(t, b, NO_VALUES, totals);
}

static Value *combine_threads(Kernel *k, Builder *b, const Op *head, int index, Value *part) {
  ReductionKind kind = loop_reduction(head, index);
  unsigned levels = shared_by(head) & THREAD_LEVELS;
  // The lanes of a row all hold the row's part, which must count once.
  if (levels == LEVEL_WORKER)
    part = llvm_select(b, is_leader(k, b, ONE_ROW), part, build_identity(b, kind, part->type));
  Group group = levels & LEVEL_WORKER ? WHOLE_BLOCK : (Group)levels;
  bool runs_once = group == WHOLE_BLOCK && !k->is_routine && op_parent(head) == k->region;
  part = runs_once ? block_total(k, b, kind, part) : reduce_group(k, b, group, kind, part);
  return build_combine(b, kind, for_init(head, index), part);
}

// Few lanes share a sum that keeps its order, so a long one needs many loads from each. Runs the
// whole tiles of a larger size, and returns how many of the band's own tiles they cover.
static Value *run_long_tiles(TileBuilder t, Builder *b, Share share, Values *totals) {
  enum { LONG_UNROLL = 16 };
  int factor = LONG_UNROLL / t.space.unroll[0];
  if (t.space.unroll[0] < 4 || factor < 2 ||
      !is_host_computable(t.kernel->region, op_operand(t.band.loops[0], FOR_UPPER)))
    return llvm_i64(b, 0);
  t.space.unroll[0] = LONG_UNROLL;
  t.space.taken[0] = llvm_i64(b, LONG_UNROLL);
  Value *rounds =
      llvm_binary(b, OP_LLVM_UDIV, t.space.extents[0], llvm_mul(b, share.count, t.space.taken[0]));
  Value *tiles = llvm_mul(b, rounds, share.count);
  Op *loop = scf_for(b, share.index, tiles, share.count, *totals);
  op_set_attr(loop, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(loop, 0);
  t.origin = tile_origin(&body, &t.space, for_index(loop));
  scf_set_yield(loop, 0, run_clamped(&t, &body, for_all_carried(loop), true));
  *totals = loop->results;
  return llvm_mul(b, tiles, llvm_i64(b, factor));
}

static bool sums_in_order(const Op *head) {
  return has_lane_use(head, LANES_ORDERED);
}

// Whether a store's address moves with each of the band's loops.
static bool has_own_element(Band band, const Op *store) {
  for (int i = 0; i < band.depth; i++)
    if (!stride_in(accessed_address(store), band.loops[i]))
      return false;
  return !defined_by(pointer_base(accessed_address(store)), OP_LLVM_ALLOCA);
}

// Iterations that each have memory of their own are few enough to be worth a thread each.
static bool has_thread_for_each_tile(const TileBuilder *t) {
  if (!t->space.is_on_host || !(shared_by(t->band.loops[0]) & LEVEL_GANG) ||
      !has_unlimited_blocks(t->kernel))
    return false;
  Ops stores = ops_with_code(t->band.loops[0], OP_LLVM_STORE);
  VEC_FOR_EACH (store, stores)
    if (has_own_element(t->band, store))
      return true;
  return false;
}

// With no loop, nothing is computed ahead for further tiles and held in registers.
static Values run_own_tile(TileBuilder *t, Builder *b, Value *tile, Values inits) {
  t->kernel->needs_all_blocks = true;
  Op *branch = branch_keeping(b, llvm_icmp(b, SLT, tile, t->space.tiles), inits);
  Builder then = builder_in(branch, 0);
  t->origin = tile_origin(&then, &t->space, tile);
  scf_set_yield(branch, 0, run_tile(t, &then, inits, false));
  return branch->results;
}

// Returns the thread's parts of the band's reductions.
static Values run_tiles(Kernel *k, Builder b, Op *head) {
  Share share = thread_share(k, &b, shared_by(head));
  TileBuilder t = {.kernel = k, .band = band_of(head)};
  t.space = plan_space(k, &b, t.band, share.count);
  Values inits = sums_in_order(head) ? op_group(head, FIELD_initArgs) : loop_identities(&b, head);
  if (has_thread_for_each_tile(&t))
    return run_own_tile(&t, &b, share.index, inits);
  if (sums_in_order(head))
    share.index = llvm_add(&b, share.index, run_long_tiles(t, &b, share, &inits));
  Op *loop = scf_for(&b, share.index, t.space.tiles, share.count, inits);
  op_set_attr(loop, GW_THREAD_LOOP, shared_by(head) & LEVEL_ANY_GANG ? attr_unit() : NULL);
  op_set_attr(loop, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(loop, 0);
  t.origin = tile_origin(&body, &t.space, for_index(loop));
  scf_set_yield(loop, 0, run_tile(&t, &body, for_all_carried(loop), sums_in_order(head)));
  return loop->results;
}

static Values run_band(Kernel *k, Builder *b, Op *head) {
  if (is_threads_loop(head))
    return run_team(k, b, head);
  if (has_lane_use(head, LANES_KEPT))
    return run_kept_row(k, b, head);
  if (op_attr(head, RUNS_ONCE))
    return band_clone_body(b, band_of(head), VALUES(k->blocks.index), loop_identities(b, head));
  return run_tiles(k, *b, head);
}

static void distribute_band(Kernel *k, Op *head) {
  Builder b = builder_before(head);
  Values parts = run_band(k, &b, head);
  VEC_FOR_EACH (part, parts)
    value_replace(op_result(head, part_index),
                  sums_in_order(head) ? part : combine_threads(k, &b, head, part_index, part));
  op_erase(head);
}

void distribute_bands(Kernel *k) {
  Ops ops = ops_postorder(k->region);
  FOR_EACH_OP (op, op_body(k->region, 0))
    if (is_one_team_a_block(op))
      op_set_attr(op, RUNS_ONCE, attr_unit());
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_SCF_FOR && shared_by(op))
      distribute_band(k, op);
}
