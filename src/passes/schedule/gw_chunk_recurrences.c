// With a thread for each row, a recurrence along the rows, such as a prefix sum, has every thread
// of a warp in another cache line. This takes the loop a chunk at a time, in three steps. The row's
// lanes compute what the recurrence reads, into the row's buffers. The recurrence runs through
// those, in the source's order. The lanes then do the rest, such as the stores.
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/carry_stores.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/strides.h"
#include "passes/schedule/tile.h"
#include "passes/schedule/versions.h"

enum {
  LEAST_TRIPS = 32,
  MAX_STEP_WEIGHT = 30,
  MAX_ROW_LOOPS = 4,
  MAX_BYTES_PER_LANE = 192, // of all the buffers
  PADDING_BYTES = 16,       // keeps a warp's rows in different banks
};

typedef struct {
  Op *loop;
  Map steps; // the ops that lead from the carried values to the next ones
  int weight;
  Values inputs, outputs; // what passes from the lanes to the steps, and back
  Map buffers;            // one for each of those
} Recurrence;
typedef VEC(Recurrence *) Recurrences;

static void add_all(Map *set, Values values) {
  VEC_FOR_EACH (value, values)
    set_add(set, value);
}

typedef struct {
  Map carried; // values that follow from the carried ones
  Map loaded;  // from memory
  Map late;    // from a write of the same iteration
} Sources;

static Sources trace_sources(Op *loop) {
  Sources sources = {0};
  MemoryAccesses writes = {0};
  add_all(&sources.carried, for_all_carried(loop));
  FOR_EACH_OP (op, op_body(loop, 0)) {
    MemoryAccesses accesses = memory_accesses(op);
    bool is_late = has_input_in(op, &sources.late);
    VEC_FOR_EACH (access, accesses) {
      is_late |= access.writes || is_clobbered(access, writes);
      if (access.writes)
        vec_push(&writes, access);
    }
    if (has_input_in(op, &sources.carried))
      add_all(&sources.carried, op->results);
    if (accesses.count || has_input_in(op, &sources.loaded))
      add_all(&sources.loaded, op->results);
    if (is_late)
      add_all(&sources.late, op->results);
  }
  return sources;
}

static bool fits_buffer(const Value *value) {
  return value->type->kind == TYPE_INTEGER || value->type->kind == TYPE_FLOAT;
}

// Follows a next value back to the carried ones.
static bool collect_steps(Recurrence *r, const Sources *sources, Value *value, Map *seen) {
  if (!value->op || !value_is_inside(value, r->loop) || !set_add(seen, value))
    return true;
  if (!set_has(&sources->carried, value) && set_has(&sources->loaded, value)) {
    vec_push(&r->inputs, value);
    return fits_buffer(value) && !set_has(&sources->late, value);
  }
  if (set_add(&r->steps, value->op))
    r->weight += weight_of_op(value->op) + weight_of(value->op);
  Values inputs = inputs_of(value->op);
  VEC_FOR_EACH (input, inputs)
    if (!collect_steps(r, sources, input, seen))
      return false;
  return !memory_accesses(value->op).count;
}

static bool collect_outputs(Recurrence *r, const Sources *sources) {
  Map seen = {0};
  for (Op *op = op_body(r->loop, 0)->first; op->next; op = op->next) {
    Values inputs = set_has(&r->steps, op) ? NO_VALUES : inputs_of(op);
    VEC_FOR_EACH (value, inputs) {
      if (!set_has(&sources->carried, value) || (value->op && !set_has(&r->steps, value->op)) ||
          !set_add(&seen, value))
        continue;
      vec_push(&r->outputs, value);
      if (!fits_buffer(value))
        return false;
    }
  }
  return true;
}

static Recurrence *match_recurrence(Op *loop) {
  Recurrence *r = NEW(Recurrence);
  r->loop = loop;
  Sources sources = trace_sources(loop);
  Map seen = {0};
  for (int i = 0; i < loop->results.count; i++)
    if (!collect_steps(r, &sources, for_yielded(loop, i), &seen))
      return NULL;
  bool suits = r->inputs.count && r->weight <= MAX_STEP_WEIGHT && collect_outputs(r, &sources);
  return suits && !find_dependence(loop, NULL, NULL) ? r : NULL;
}

// ---- The three steps

typedef struct {
  const Recurrence *recurrence;
  Value *start;
} Chunk;

static Value *slot_of(Builder *b, Chunk chunk, const Value *value, const Op *loop) {
  return llvm_element(b, value->type, map_get(&chunk.recurrence->buffers, value), for_index(loop));
}

static Op *loop_over(Builder *b, Chunk chunk, Value *trips, Values inits, Map *mapping) {
  Op *loop = scf_for(b, llvm_i64(b, 0), trips, llvm_i64(b, 1), inits);
  Builder body = builder_in(loop, 0);
  map_put(mapping, for_index(chunk.recurrence->loop),
          llvm_add(&body, chunk.start, for_index(loop)));
  return loop;
}

static Op *lane_loop(Builder *b, Chunk chunk, Value *trips, Map *mapping) {
  Op *loop = loop_over(b, chunk, trips, NO_VALUES, mapping);
  op_set_attr(loop, GW_PARALLEL, attr_unit());
  op_set_attr(loop, GW_LEVELS, attr_int(I32, LEVEL_VECTOR));
  return loop;
}

static void read_buffers(Op *loop, Chunk chunk, Values values, Map *mapping) {
  Builder b = builder_in(loop, 0);
  VEC_FOR_EACH (value, values)
    map_put(mapping, value, llvm_load(&b, value->type, slot_of(&b, chunk, value, loop)));
}

static void write_buffers(Op *loop, Chunk chunk, Values values, Map *mapping) {
  Builder b = builder_in(loop, 0);
  VEC_FOR_EACH (value, values) {
    Value *copy = recompute(&b, value, chunk.recurrence->loop, mapping);
    llvm_store(&b, copy, slot_of(&b, chunk, value, loop));
  }
}

static void fetch_inputs(Builder *b, Chunk chunk, Value *trips) {
  Map mapping = {0};
  write_buffers(lane_loop(b, chunk, trips, &mapping), chunk, chunk.recurrence->inputs, &mapping);
}

static Values run_steps(Builder *b, Chunk chunk, Value *trips, Values inits) {
  const Recurrence *r = chunk.recurrence;
  Map mapping = {0};
  Op *loop = loop_over(b, chunk, trips, inits, &mapping);
  op_set_attr(loop, GW_SEQUENTIAL, attr_string("it is the recurrence"));
  if (match_int(trips, NULL))
    op_set_attr(loop, FIELD_loop_annotation, attr_opaque(UNROLLING_BY_16));
  for (int i = 0; i < inits.count; i++)
    map_put(&mapping, for_carried(r->loop, i), for_carried(loop, i));
  read_buffers(loop, chunk, r->inputs, &mapping);
  write_buffers(loop, chunk, r->outputs, &mapping);
  Builder body = builder_in(loop, 0);
  Values next = {0};
  for (int i = 0; i < inits.count; i++)
    vec_push(&next, recompute(&body, for_yielded(r->loop, i), r->loop, &mapping));
  scf_set_yield(loop, 0, next);
  return loop->results;
}

static void do_the_rest(Builder *b, Chunk chunk, Value *trips, const Sources *sources) {
  const Recurrence *r = chunk.recurrence;
  Map mapping = {0};
  Op *loop = lane_loop(b, chunk, trips, &mapping);
  read_buffers(loop, chunk, r->outputs, &mapping);
  Builder body = builder_in(loop, 0);
  for (Op *op = op_body(r->loop, 0)->first; op->next; op = op->next)
    if (!set_has(&r->steps, op) || !set_has(&sources->carried, op_result(op, 0)))
      build_clone(&body, op, &mapping);
}

static void declare_buffers(Recurrence *r, Values values, int size) {
  Builder b = builder_before(r->loop);
  VEC_FOR_EACH (value, values) {
    Value *count = llvm_i64(&b, size + PADDING_BYTES / llvm_size_of(value->type));
    map_put(&r->buffers, value, llvm_alloca(&b, value->type, count));
  }
}

static void run_in_chunks(Recurrence *r, int size) {
  declare_buffers(r, r->inputs, size);
  declare_buffers(r, r->outputs, size);
  Builder b = builder_before(r->loop);
  Value *zero = llvm_i64(&b, 0), *whole = llvm_i64(&b, size);
  Value *trips = llvm_max(&b, op_operand(r->loop, FOR_UPPER), zero);
  Op *chunks = scf_for(&b, zero, llvm_ceil_div(&b, trips, whole), llvm_i64(&b, 1),
                       op_group(r->loop, FIELD_initArgs));
  op_set_attr(chunks, GW_SEQUENTIAL, attr_string("its chunks follow one another"));
  b = builder_in(chunks, 0);
  Chunk chunk = {r, llvm_mul(&b, for_index(chunks), whole)};
  Value *count = llvm_min(&b, llvm_sub(&b, trips, chunk.start), whole);
  fetch_inputs(&b, chunk, count);
  Op *choice = scf_if(&b, llvm_icmp(&b, EQ, count, whole), value_types(chunks->results));
  for (int is_last = 0; is_last < 2; is_last++) {
    Builder arm = builder_in(choice, is_last);
    scf_set_yield(choice, is_last,
                  run_steps(&arm, chunk, is_last ? count : whole, for_all_carried(chunks)));
  }
  Sources sources = trace_sources(r->loop);
  if (writes_memory(r->loop))
    do_the_rest(&b, chunk, count, &sources);
  scf_set_yield(chunks, 0, choice->results);
  op_replace(r->loop, chunks->results);
}

// ---- Choosing

static bool is_recurrence(const Op *loop) {
  return !is_parallel_loop(loop) || has_ordered_sum(loop);
}

// The innermost parallel loop of a perfect nest.
static Op *row_loop(Op *region) {
  Op *row = outermost_parallel_loops(region).items[0];
  for (;;) {
    Ops inner = loops_in(row);
    if (!inner.count || op_parent(inner.items[0]) != row || !is_asserted_loop(inner.items[0]) ||
        loops_in(inner.items[0]).count != inner.count - 1)
      return row;
    row = inner.items[0];
  }
}

static bool runs_along_rows(Op *loop, const Op *region) {
  for (const Op *outer = op_parent(loop); outer != region; outer = op_parent(outer))
    if (traffic_across(loop, loop) > 0.4 * traffic_across(outer, loop))
      return false;
  return true;
}

// The row's recurrences, unless its lanes would have anything else to wait for. A sum that only
// reads is left to lanes that keep its order, if the row has no other use for more lanes.
static Ops candidates_in(Op *region) {
  Op *row = row_loop(region);
  Ops loops = loops_in(row), candidates = {0};
  VEC_FOR_EACH (loop, loops) {
    if (loop->code != OP_SCF_FOR || op_parent(loop) != row || !runs_along_rows(loop, region) ||
        !is_host_computable(region, op_operand(loop, FOR_UPPER)))
      return (Ops){0};
    if (is_recurrence(loop))
      vec_push(&candidates, loop);
  }
  bool is_lone_sum =
      loops.count == 1 && is_parallel_loop(loops.items[0]) && !writes_memory(loops.items[0]);
  return loops.count > MAX_ROW_LOOPS || is_lone_sum ? (Ops){0} : candidates;
}

static int64_t bytes_of(Values values) {
  int64_t bytes = 0;
  VEC_FOR_EACH (value, values)
    bytes += llvm_size_of(value->type);
  return bytes;
}

// A step takes the time of all the row's lanes, so a longer one gets fewer.
static void transform(Op *region, Recurrences recurrences) {
  int weight = 0, trips_per_lane = 8;
  int64_t bytes = 0;
  VEC_FOR_EACH (r, recurrences) {
    weight += r->weight;
    bytes += bytes_of(r->inputs) + bytes_of(r->outputs);
  }
  int lanes = weight <= 2 ? 16 : weight <= 6 ? 8 : 4;
  while (trips_per_lane > 1 && trips_per_lane * bytes > MAX_BYTES_PER_LANE)
    trips_per_lane /= 2;
  VEC_FOR_EACH (r, recurrences) {
    diag_remark(r->loop->loc,
                "gpu: if the loop has %d iterations or more, %d lanes share all of it but its "
                "recurrence, which keeps its order",
                LEAST_TRIPS, lanes);
    run_in_chunks(r, lanes * trips_per_lane);
  }
  op_set_attr(region, GW_ROW_LANES, attr_int(I32, lanes));
  remove_dead_code(region);
}

// Returns when the transformed region is right and worth running, or NULL if it never is.
static Value *try_chunks(Op *region) {
  Value *holds = assume_arrays_apart(region);
  Builder b = builder_before(region);
  Ops loops = holds ? candidates_in(region) : (Ops){0};
  Recurrences recurrences = {0};
  VEC_FOR_EACH (loop, loops) {
    carry_stores(loop);
    vec_push(&recurrences, match_recurrence(loop));
    Value *trips = compute_on_host(region, op_operand(loop, FOR_UPPER));
    holds = llvm_and(&b, holds, llvm_icmp(&b, SGE, trips, llvm_i64(&b, LEAST_TRIPS)));
    if (!vec_last(&recurrences) || is_int(holds, 0))
      return NULL;
  }
  if (loops.count)
    transform(region, recurrences);
  return loops.count ? holds : NULL;
}

void pass_gw_chunk_recurrences(Op *root, const PassOptions *options) {
  Ops regions = option_bool(options, "enable") ? usual_gpu_regions(root) : (Ops){0};
  VEC_FOR_EACH (region, regions) {
    if (holds_team(region) || has_one_gang(region) || has_private_memory(region) ||
        routine_calls_in(region).count || !is_one_nest(region) || !candidates_in(region).count)
      continue;
    Op *last_kept = region->prev, *version = copy_region(region);
    Value *holds = try_chunks(version);
    if (holds)
      choose_version(holds, version, region);
    else
      erase_between(last_kept, region);
  }
}
