// Every thread of the block must reach the barriers, so none skips the staged loop. Outside that
// loop, an iteration past the band's edge does nothing that could be seen or could fault.
#include "passes/schedule/staging.h"
#include "passes/schedule/strides.h"
#include "passes/to_simt/tile_builder.h"

#include <stdlib.h>

enum { STAGING_BYTES = 36 << 10, PADDING_BYTES = 16, MAX_SLICE = 256, MAX_TWO_SIDED_SLICE = 16 };

// One load's part of a slice, as `buffer[step of the loop][place in the block's patch]`.
typedef struct {
  Op *load;
  int loop; // the band's loop that the places follow; -1 if there is one place
  int places, pitch;
  Value *buffer, *first; // `first` is that loop's index at place 0
} Stage;

typedef struct {
  const TileBuilder *tile;
  Op *loop;
  Iterations iterations;
  Map *mappings;
  VEC(Stage) stages;
  int slice;
} Stager;

static void plan_stages(Stager *s, Builder *b) {
  const TileBuilder *t = s->tile;
  Kernel *k = t->kernel;
  int width = (int)op_int_attr(t->band.loops[0], GW_PATCH_WIDTH, BLOCK_THREADS),
      x = t->band.depth - 1;
  Value *thread = llvm_resize_unsigned(b, k->thread, I64), *across = llvm_i64(b, width);
  Ops loads = ops_with_code(s->loop, OP_LLVM_LOAD);
  int64_t step_bytes = 0;
  VEC_FOR_EACH (load, loads) {
    Along along = load_direction(t->band, load);
    Stage stage = {.load = load, .loop = -1, .places = 1, .pitch = 1};
    int size = (int)llvm_size_of(accessed_type(load));
    if (along != ALONG_NEITHER) {
      stage.loop = along == ALONG_X ? x : x - 1;
      int unroll = t->space.unroll[stage.loop];
      stage.places = unroll * (along == ALONG_X ? width : BLOCK_THREADS / width);
      stage.pitch = stage.places + PADDING_BYTES / size;
      Value *place = along == ALONG_X ? llvm_binary(b, OP_LLVM_UREM, thread, across)
                                      : llvm_mul(b, llvm_binary(b, OP_LLVM_UDIV, thread, across),
                                                 llvm_i64(b, unroll));
      stage.first = llvm_sub(b, t->origin.items[stage.loop], place);
    }
    step_bytes += (int64_t)stage.pitch * size;
    vec_push(&s->stages, stage);
  }
  s->slice = is_two_sided(t->band, s->loop) ? MAX_TWO_SIDED_SLICE : MAX_SLICE;
  while (s->slice * step_bytes > STAGING_BYTES)
    s->slice /= 2;
  for (int i = 0; i < s->stages.count; i++) {
    Stage *stage = &s->stages.items[i];
    stage->buffer = reserve_shared(k, (int64_t)s->slice * stage->pitch *
                                          llvm_size_of(accessed_type(stage->load)));
  }
}

static Value *slot_of(Builder *b, Stage stage, Value *step, Value *place) {
  Value *index = llvm_add(b, llvm_mul(b, step, llvm_i64(b, stage.pitch)), place);
  return llvm_element(b, accessed_type(stage.load), stage.buffer, index);
}

// Loads at `early` and stores at `late`. Past an edge, a thread fetches the last element again.
static void fetch(const Stager *s, Builder early, Builder late, Stage stage, Value *start) {
  const TileBuilder *t = s->tile;
  Builder *b = &early;
  Value *one = llvm_i64(b, 1), *thread = llvm_resize_unsigned(b, t->kernel->thread, I64);
  int64_t size = llvm_size_of(accessed_type(stage.load)), count = (int64_t)s->slice * stage.places;
  bool follows_steps = llabs(stride_in(accessed_address(stage.load), s->loop)) == size;
  Value *radix = llvm_i64(b, follows_steps ? s->slice : stage.places);
  if (count < BLOCK_THREADS)
    early = late =
        builder_in(scf_if(&late, llvm_icmp(b, SLT, thread, llvm_i64(b, count)), NO_TYPES), 0);
  for (int64_t done = 0; done < count; done += BLOCK_THREADS) {
    Value *element = llvm_add(b, thread, llvm_i64(b, done));
    Value *low = llvm_binary(b, OP_LLVM_UREM, element, radix),
          *high = llvm_binary(b, OP_LLVM_UDIV, element, radix);
    Value *step = follows_steps ? low : high, *place = follows_steps ? high : low;
    Map mapping = {0};
    VEC_FOR_EACH (index, t->origin) {
      if (index_index == stage.loop)
        index = llvm_min(b, llvm_add(b, stage.first, place),
                         llvm_sub(b, t->space.extents[stage.loop], one));
      map_put(&mapping, for_index(t->band.loops[index_index]), index);
    }
    map_put(
        &mapping, for_index(s->loop),
        llvm_min(b, llvm_add(b, start, step), llvm_sub(b, op_operand(s->loop, FOR_UPPER), one)));
    Value *value = recompute(b, op_result(stage.load, 0), t->band.loops[0], &mapping);
    llvm_store(&late, value, slot_of(&late, stage, step, place));
  }
}

static Values run_step(const Stager *s, Builder *b, Value *start, const Op *steps) {
  Values yielded = {0};
  int count = s->loop->results.count;
  VEC_FOR_EACH (iteration, s->iterations) {
    Map *mapping = &s->mappings[iteration_index];
    map_put(mapping, for_index(s->loop), llvm_add(b, start, for_index(steps)));
    for (int i = 0; i < count; i++)
      map_put(mapping, for_carried(s->loop, i), for_carried(steps, iteration_index * count + i));
    VEC_FOR_EACH (stage, s->stages) {
      Value *place = stage.loop < 0
                         ? llvm_i64(b, 0)
                         : llvm_sub(b, iteration->indices.items[stage.loop], stage.first);
      map_put(mapping, op_result(stage.load, 0),
              llvm_load(b, accessed_type(stage.load), slot_of(b, stage, for_index(steps), place)));
    }
    for (Op *op = op_body(s->loop, 0)->first; op->next; op = op->next)
      if (op->code != OP_LLVM_LOAD)
        build_clone(b, op, mapping);
    for (int i = 0; i < count; i++)
      vec_push(&yielded, mapped(mapping, for_yielded(s->loop, i)));
  }
  return yielded;
}

static Values run_steps(const Stager *s, Builder *b, Value *start, Value *count, Values carried) {
  Op *steps = scf_for(b, llvm_i64(b, 0), count, llvm_i64(b, 1), carried);
  op_set_attr(steps, FIELD_loop_annotation,
              attr_opaque(match_int(count, NULL) ? UNROLLING_BY_16 : NO_UNROLLING));
  Builder body = builder_in(steps, 0);
  scf_set_yield(steps, 0, run_step(s, &body, start, steps));
  return steps->results;
}

// Each round loads a slice into registers while it computes with the one before.
static void run_loop(Stager *s, Builder *b) {
  plan_stages(s, b);
  Values inits = {0};
  for (int i = 0; i < s->iterations.count; i++)
    for (int j = 0; j < s->loop->results.count; j++)
      vec_push(&inits, mapped(&s->mappings[i], for_init(s->loop, j)));
  Value *trips = op_operand(s->loop, FOR_UPPER), *slice = llvm_i64(b, s->slice);
  Value *zero = llvm_i64(b, 0);
  Value *end = llvm_select(b, llvm_icmp(b, SGT, trips, zero), llvm_add(b, trips, slice), zero);
  Op *slices = scf_for(b, zero, end, slice, inits);
  Builder body = builder_in(slices, 0);
  Value *next = for_index(slices), *start = llvm_sub(&body, next, slice);
  Value *left =
      llvm_select(&body, llvm_icmp(&body, EQ, next, zero), zero, llvm_sub(&body, trips, start));
  Op *branch = scf_if(&body, llvm_icmp(&body, SGE, left, slice), value_types(inits));
  for (int is_short = 0; is_short < 2; is_short++) {
    Builder arm = builder_in(branch, is_short);
    scf_set_yield(branch, is_short,
                  run_steps(s, &arm, start, is_short ? left : slice, for_all_carried(slices)));
  }
  build_barrier(s->tile->kernel, &body, WHOLE_BLOCK);
  VEC_FOR_EACH (stage, s->stages)
    fetch(s, builder_before(branch), body, stage, next);
  build_barrier(s->tile->kernel, &body, WHOLE_BLOCK);
  scf_set_yield(slices, 0, branch->results);
  VEC_FOR_EACH (result, slices->results)
    map_put(&s->mappings[result_index / s->loop->results.count],
            op_result(s->loop, result_index % s->loop->results.count), result);
}

static void clone_guarded(Builder *b, const Op *op, Value *is_inside, Map *mapping) {
  if (is_speculatable(op) && !op->regions.count) {
    build_clone(b, op, mapping);
    return;
  }
  Values zeros = {0};
  VEC_FOR_EACH (result, op->results)
    vec_push(&zeros, llvm_zero(b, result->type));
  Op *guard = scf_if(b, is_inside, value_types(zeros));
  Builder inside = builder_in(guard, 0);
  scf_set_yield(guard, 0, build_clone(&inside, op, mapping)->results);
  scf_set_yield(guard, 1, zeros);
  VEC_FOR_EACH (result, op->results)
    map_put(mapping, result, op_result(guard, result_index));
}

Values run_staged(const TileBuilder *t, Builder *b, Iterations iterations, Values totals) {
  Op *innermost = band_innermost(t->band);
  Stager s = {.tile = t,
              .loop = find_staged_loop(t->band),
              .iterations = iterations,
              .mappings = NEW_ARRAY(Map, iterations.count)};
  Values identities = loop_identities(b, innermost), is_inside = {0}, sums = {0};
  VEC_FOR_EACH (iteration, iterations) {
    Map *mapping = &s.mappings[iteration_index];
    VEC_FOR_EACH (index, iteration->indices)
      map_put(mapping, for_index(t->band.loops[index_index]), index);
    VEC_FOR_EACH (identity, identities)
      map_put(mapping, for_carried(innermost, identity_index), identity);
    vec_push(&is_inside, is_within(b, &t->space, iteration->indices));
  }
  for (Op *op = op_body(innermost, 0)->first; op->next; op = op->next) {
    if (op == s.loop)
      run_loop(&s, b);
    for (int i = 0; i < iterations.count && op != s.loop; i++)
      clone_guarded(b, op, is_inside.items[i], &s.mappings[i]);
  }
  VEC_FOR_EACH (total, totals) {
    VEC_FOR_EACH (counts, is_inside) {
      Value *term = mapped(&s.mappings[counts_index], for_yielded(innermost, total_index));
      total = build_combine(b, loop_reduction(innermost, total_index), total,
                            llvm_select(b, counts, term, identities.items[total_index]));
    }
    vec_push(&sums, total);
  }
  return sums;
}
