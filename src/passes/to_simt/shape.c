// The shape of a block. The host computes it from the trip counts, just before each launch. No
// program can tell how many workers and lanes run its loops, so their clauses are only hints.
#include "analysis/loops.h"
#include "passes/to_simt/kernel.h"

// With more shared memory than this for each thread, a multiprocessor could not be filled.
enum { SHARED_BYTES_PER_LANE = 96, ASSUMED_ROUTINE_TRIPS = 128, NARROW_BLOCK_THREADS = 128 };

static Value *trips_of(Kernel *k, Op *sharer) {
  if (sharer->code != OP_LLVM_CALL)
    return expected_trips(k->region, sharer);
  Builder *b = &k->host;
  Value *guess = callee_lane_trips(k, sharer);
  return llvm_select(b, llvm_icmp(b, SGT, guess, llvm_i64(b, 0)), guess,
                     assumed_trips(k->region, sharer, ASSUMED_ROUTINE_TRIPS));
}

// A row with arrays of its own is a warp at least, and wider if they are large.
static Value *lanes_for_privates(Kernel *k) {
  Builder *b = &k->host;
  Value *bytes = NULL;
  Ops allocas = ops_with_code(k->region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas) {
    if (group_of(alloca) != ONE_ROW)
      continue;
    Value *count = op_operand(alloca, 0);
    count =
        is_host_computable(k->region, count) ? compute_on_host(k->region, count) : llvm_i64(b, 0);
    bytes = llvm_add(b, bytes ? bytes : llvm_i64(b, 0), array_bytes(b, alloca, count));
  }
  return bytes ? power_of_two_within(b, quotient(b, bytes, llvm_i64(b, SHARED_BYTES_PER_LANE)),
                                     MIN_WARP_SIZE, BLOCK_THREADS)
               : llvm_i64(b, 1);
}

static Value *wanted_lanes(Kernel *k, Op *sharer) {
  Builder *b = &k->host;
  Value *trips = trips_of(k, sharer), *lanes = lanes_for(k->region, sharer, trips);
  if (!has_lane_use(sharer, LANES_KEPT))
    return lanes;
  k->max_threads = MAX_KEPT_LANES;
  k->least_lanes = MIN_WARP_SIZE;
  // Doubled, since it will be rounded down.
  Value *needed =
      llvm_ceil_div(b, llvm_max(b, trips, llvm_i64(b, 1)), llvm_i64(b, kept_trips(sharer)));
  return llvm_max(b, power_of_two_within(b, lanes, MIN_WARP_SIZE, BLOCK_THREADS),
                  llvm_sub(b, llvm_add(b, needed, needed), llvm_i64(b, 1)));
}

static int64_t fixed_lanes(const Op *region, Ops sharers) {
  VEC_FOR_EACH (sharer, sharers)
    if (has_lane_use(sharer, LANES_ORDERED) && !op_attr(region, GW_ROW_LANES))
      return ORDERED_LANES;
  return op_int_attr(region, GW_ROW_LANES, 0);
}

static void choose_rows_of_lanes(Kernel *k, Ops sharers) {
  Builder *b = &k->host;
  Value *least = op_attr(k->region, GW_ROW_LANES) ? llvm_i64(b, 1) : lanes_for_privates(k);
  int64_t fixed = fixed_lanes(k->region, sharers), fewest = MIN_WARP_SIZE, known = 0;
  match_int(least, &fewest);
  Value *wanted = fixed ? llvm_i64(b, fewest > fixed ? MIN_WARP_SIZE : fixed) : least;
  for (int i = 0; !fixed && i < sharers.count; i++)
    wanted = llvm_max(b, wanted, wanted_lanes(k, sharers.items[i]));
  k->lanes = power_of_two_within(b, wanted, 1, k->max_threads);
  k->rows_fit_warps = match_int(k->lanes, &known) && known <= MIN_WARP_SIZE;
  fewest = known ? known : fewest;
  k->max_rows = fewest > MIN_WARP_SIZE ? 1 : NARROW_BLOCK_THREADS / (int)fewest;
  // Barriers for more than a warp are block-wide, which rows that run apart cannot use.
  Value *is_wide = llvm_icmp(b, SGT, k->lanes, llvm_i64(b, MIN_WARP_SIZE));
  k->rows = k->max_rows == 1
                ? llvm_i64(b, 1)
                : llvm_select(b, is_wide, llvm_i64(b, 1),
                              quotient(b, llvm_i64(b, NARROW_BLOCK_THREADS), k->lanes));
}

// A few thousand long iterations get small blocks, so that every multiprocessor has some.
static Value *threads_for(Kernel *k) {
  enum { RESIDENT_PER_BLOCK = 1024 };
  Builder *b = &k->host;
  Op *head = ops_with_code(k->region, OP_SCF_FOR).items[0];
  bool is_free = shared_by(head) == (LEVEL_GANG | THREAD_LEVELS) && !op_attr(head, GW_UNROLL) &&
                 k->max_threads == BLOCK_THREADS && !requested_gangs(k->region) &&
                 loops_in(band_innermost(band_of(head))).count;
  Value *trips = is_free ? host_trips(k->region, head) : NULL;
  if (!trips)
    return llvm_i64(b, k->max_threads);
  Value *blocks = quotient(b, resident_threads(b), llvm_i64(b, RESIDENT_PER_BLOCK));
  return power_of_two_within(b, quotient(b, trips, blocks), MIN_WARP_SIZE, k->max_threads);
}

void choose_block_shape(Kernel *k) {
  if (choose_team_shape(k))
    return;
  Builder *b = &k->host;
  Ops ops = ops_preorder(k->region), lane_loops = lane_sharers(k->region);
  unsigned used = 0;
  VEC_FOR_EACH (op, ops)
    used |= shared_by(op);
  k->lanes = k->rows = llvm_i64(b, 1);
  k->max_rows = 1;
  if (!(used & THREAD_LEVELS)) {
    k->max_threads = 1;
    return;
  }
  if (lane_loops.count)
    choose_rows_of_lanes(k, lane_loops);
  else
    k->lanes = threads_for(k);
}
