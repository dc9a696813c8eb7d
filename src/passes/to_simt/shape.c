// The shape of a block. The host computes it from the trip counts, just before each launch. No
// program can tell how many workers and lanes run its loops, so their clauses are only hints.
#include "analysis/loops.h"
#include "dialect/acc/acc.h"
#include "passes/schedule/strides.h"
#include "passes/to_simt/kernel.h"

enum {
  TRIPS_PER_LANE = 4,
  MAX_TRIPS_PER_LANE = 12,
  ASSUMED_TRIPS = 32,
  ASSUMED_ROUTINE_TRIPS = 128,
  MAX_SPARE_LANES = 8,
};

// A band's iterations on the host, or NULL if only the device knows them.
static Value *host_trips(Kernel *k, Op *head) {
  Band band = band_of(head);
  Value *trips = llvm_i64(&k->host, 1);
  for (int i = 0; i < band.depth; i++) {
    Value *bound = op_operand(band.loops[i], FOR_UPPER);
    if (!is_host_computable(k->region, bound))
      return NULL;
    trips = llvm_binary(&k->host, OP_LLVM_MUL, trips, compute_on_host(k->region, bound));
  }
  return trips;
}

// The size that a clause of one dimension gives; NULL for any other.
static Value *section_bytes(Kernel *k, const Op *clause) {
  const Type *type = acc_is_data_entry(clause) ? op_type_attr(clause, FIELD_varType) : NULL;
  Value *bounds =
      type && op_group(clause, FIELD_bounds).count == 1 ? op_value(clause, FIELD_bounds) : NULL;
  Value *extent = bounds && bounds->op ? op_value(bounds->op, FIELD_extent) : NULL;
  if (!extent || extent->type->kind != TYPE_INTEGER)
    return NULL;
  return llvm_mul(&k->host, llvm_resize(&k->host, extent, I64),
                  llvm_i64(&k->host, llvm_size_of(type)));
}

Value *mapped_bytes(Kernel *k, Value *pointer) {
  Value *host = compute_operand_of(pointer_base(pointer));
  if (!host || !op_enclosing(k->region, OP_ACC_KERNEL_ENVIRONMENT))
    return NULL;
  Value *bytes = section_bytes(k, pointer_base(host)->op);
  return bytes ? bytes
               : op_result(build(&k->host, OP_LAUNCH_BYTES_FROM, VALUES(host), TYPES(I64)), 0);
}

// The elements of the first array that the loop walks through; NULL or 0 if that is not known.
static Value *array_walked_by(Kernel *k, Op *loop) {
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads) {
    Value *bytes =
        stride_in(accessed_address(load), loop) ? mapped_bytes(k, accessed_address(load)) : NULL;
    if (bytes)
      return quotient(&k->host, bytes, llvm_i64(&k->host, llvm_size_of(accessed_type(load))));
  }
  return NULL;
}

// With nothing else to go by, a vector length tells how long the loops are that it is meant for.
static Value *assumed_trips(Kernel *k, const Op *loop, int64_t usual) {
  bool is_meant = !is_loop(loop) || (op_int_attr(loop, GW_LEVELS, 0) & LEVEL_VECTOR);
  Value *hint = is_meant ? requested_size(k->region, LEVEL_VECTOR) : NULL;
  return hint ? llvm_max(&k->host, hint, llvm_i64(&k->host, usual)) : llvm_i64(&k->host, usual);
}

// Where the data sets the bounds, as in a sparse matrix, the rows share one array between them.
static Value *expected_trips(Kernel *k, Op *loop, Value *outer_trips) {
  if (loop->code == OP_LLVM_CALL) {
    Builder *b = &k->host;
    Value *guess = callee_lane_trips(k, loop);
    return llvm_select(b, llvm_icmp(b, SGT, guess, llvm_i64(b, 0)), guess,
                       assumed_trips(k, loop, ASSUMED_ROUTINE_TRIPS));
  }
  Value *trips = host_trips(k, loop);
  if (trips)
    return trips;
  // A bound that is computed from the outer index is taken for a triangle's.
  Op *outer = op_enclosing(loop, OP_SCF_FOR);
  if (outer_trips && stride_in(op_operand(loop, FOR_UPPER), outer) != STRIDE_LARGE &&
      stride_in(op_operand(loop, FOR_UPPER), outer) &&
      is_host_computable(k->region, op_operand(outer, FOR_UPPER)))
    return quotient(&k->host, compute_on_host(k->region, op_operand(outer, FOR_UPPER)),
                    llvm_i64(&k->host, 2));
  Builder *b = &k->host;
  Value *elements = outer_trips ? array_walked_by(k, loop) : NULL;
  Value *assumed = assumed_trips(k, loop, ASSUMED_TRIPS);
  if (!elements)
    return assumed;
  return llvm_select(b, llvm_icmp(b, SGT, elements, llvm_i64(b, 0)),
                     quotient(b, elements, outer_trips), assumed);
}

// Few lanes keep them all busy. More are worth it only while the rows leave the device idle.
static Value *lanes_for(Kernel *k, Op *loop) {
  Builder *b = &k->host;
  Op *outer = op_parent(loop);
  while (outer != k->region && !(shared_by(outer) & LEVEL_WORKER))
    outer = op_parent(outer);
  Value *outer_trips = shared_by(outer) & LEVEL_GANG ? host_trips(k, outer) : NULL;
  Value *trips = expected_trips(k, loop, outer_trips);
  Value *useful = quotient(b, trips, llvm_i64(b, TRIPS_PER_LANE));
  Value *idle = outer_trips ? quotient(b, resident_threads(k), outer_trips) : llvm_i64(b, 1);
  // Long rows get whole blocks, so that the last ones to start do not leave the device waiting.
  Value *lanes =
      llvm_max(b, quotient(b, trips, llvm_i64(b, MAX_TRIPS_PER_LANE)), llvm_i64(b, MIN_WARP_SIZE));
  lanes = llvm_max(b, lanes, idle);
  if (equals(op_text_attr(loop, GW_LANE_USE), LANES_SPARE)) {
    // Up to a point, a warp's rows still read whole sectors together.
    Value *is_starved = llvm_icmp(b, SGT, idle, llvm_i64(b, BLOCK_THREADS));
    lanes = llvm_select(b, is_starved, idle, llvm_min(b, idle, llvm_i64(b, MAX_SPARE_LANES)));
  }
  Value *is_tiny = llvm_icmp(b, SGT, idle, trips);
  return llvm_min(b, lanes, llvm_select(b, is_tiny, trips, useful));
}

static bool has_row_privates(const Op *region) {
  Ops allocas = ops_with_code(region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas)
    if (group_of(alloca) == ONE_ROW)
      return true;
  return false;
}

static void choose_rows_of_lanes(Kernel *k, Ops lane_loops) {
  Builder *b = &k->host;
  int64_t least = has_row_privates(k->region) ? MIN_WARP_SIZE : 1, known = 0;
  Value *wanted = llvm_i64(b, 1), *ordered = NULL;
  VEC_FOR_EACH (loop, lane_loops) {
    if (equals(op_text_attr(loop, GW_LANE_USE), LANES_ORDERED))
      ordered = llvm_i64(b, ORDERED_LANES);
    if (!ordered)
      wanted = llvm_max(b, wanted, lanes_for(k, loop));
  }
  k->lanes = power_of_two_within(b, ordered ? ordered : wanted, least, k->max_threads);
  bool is_fixed = match_int(k->lanes, &known);
  k->rows_fit_warps = is_fixed && known <= MIN_WARP_SIZE;
  k->max_rows = BLOCK_THREADS / 2 / (int)(k->rows_fit_warps ? known : least);
  // Barriers for more than a warp are block-wide, which rows that run apart cannot use.
  Value *is_wide = llvm_icmp(b, SGT, k->lanes, llvm_i64(b, MIN_WARP_SIZE));
  k->rows = llvm_select(b, is_wide, llvm_i64(b, 1),
                        quotient(b, llvm_i64(b, BLOCK_THREADS / 2), k->lanes));
}

// A few thousand long iterations get small blocks, so that every multiprocessor has some.
static Value *threads_for(Kernel *k) {
  enum { RESIDENT_PER_BLOCK = 1024 };
  Builder *b = &k->host;
  Op *head = ops_with_code(k->region, OP_SCF_FOR).items[0];
  bool is_free = shared_by(head) == (LEVEL_GANG | THREAD_LEVELS) && !op_attr(head, GW_UNROLL) &&
                 k->max_threads == BLOCK_THREADS && !requested_gangs(k->region) &&
                 loops_in(band_innermost(band_of(head))).count;
  Value *trips = is_free ? host_trips(k, head) : NULL;
  if (!trips)
    return llvm_i64(b, k->max_threads);
  Value *blocks = quotient(b, resident_threads(k), llvm_i64(b, RESIDENT_PER_BLOCK));
  return power_of_two_within(b, quotient(b, trips, blocks), MIN_WARP_SIZE, k->max_threads);
}

void choose_block_shape(Kernel *k) {
  if (choose_team_shape(k))
    return;
  Builder *b = &k->host;
  Ops ops = ops_preorder(k->region), lane_loops = {0};
  unsigned used = 0;
  VEC_FOR_EACH (op, ops) {
    used |= shared_by(op);
    if (is_loop(op) ? shared_by(op) == LEVEL_VECTOR : shared_by(op) & LEVEL_VECTOR)
      vec_push(&lane_loops, op);
  }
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
