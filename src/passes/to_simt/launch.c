// The shape of a launch. The host computes it from the trip counts, just before each launch.
#include "analysis/loops.h"
#include "dialect/acc/acc.h"
#include "passes/schedule/routine_calls.h"
#include "passes/schedule/strides.h"
#include "passes/to_simt/kernel.h"

enum {
  SCRATCH_HEADER_BYTES = 256,
  SCRATCH_PER_THREAD = 16 << 10, // of those that the device runs at once
  LEAST_SCRATCH_BUDGET = 1 << 28,
  WORKSPACE_WAVES = 2,
  ROUTINE_WAVES = 8,
  TRIPS_PER_LANE = 4,
  MAX_TRIPS_PER_LANE = 12,
  ASSUMED_TRIPS = 32,
  ASSUMED_ROUTINE_TRIPS = 128,
  MAX_SPARE_LANES = 8,
};

Value *power_of_two_within(Builder *b, Value *value, int64_t low, int64_t high) {
  int64_t known = 0;
  value = llvm_min(b, llvm_max(b, value, llvm_i64(b, low)), llvm_i64(b, high));
  if (match_int(value, &known))
    return llvm_i64(b, (int64_t)1 << (63 - __builtin_clzll((uint64_t)known)));
  Value *zeros = llvm_intrinsic(b, "llvm.intr.ctlz", VALUES(value));
  op_set_attr(zeros->op, "is_zero_poison", attr_bool(true));
  return llvm_binary(b, OP_LLVM_LSHR, llvm_i64(b, INT64_MIN), zeros);
}

Value *log2_of(Builder *b, Value *power_of_two) {
  int64_t known = 0;
  if (match_int(power_of_two, &known))
    return llvm_int(b, power_of_two->type, __builtin_ctzll((uint64_t)known));
  Value *zeros = llvm_intrinsic(b, "llvm.intr.cttz", VALUES(power_of_two));
  op_set_attr(zeros->op, "is_zero_poison", attr_bool(true));
  return zeros;
}

static Value *quotient(Builder *b, Value *dividend, Value *divisor) {
  return llvm_binary(b, OP_LLVM_SDIV, dividend, llvm_max(b, divisor, llvm_i64(b, 1)));
}

static Value *resident_threads(Kernel *k) {
  return op_result(build(&k->host, OP_LAUNCH_RESIDENT_THREADS, NO_VALUES, TYPES(I64)), 0);
}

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
  const Type *type = acc_is_data_entry(clause) ? op_type_attr(clause, "varType") : NULL;
  Value *bounds = type && op_group(clause, "bounds").count == 1 ? op_value(clause, "bounds") : NULL;
  Value *extent = bounds && bounds->op ? op_value(bounds->op, "extent") : NULL;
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

// Where the data sets the bounds, as in a sparse matrix, the rows share one array between them.
static Value *expected_trips(Kernel *k, Op *loop, Value *outer_trips) {
  if (loop->code == OP_LLVM_CALL) {
    Builder *b = &k->host;
    Value *guess = callee_lane_trips(k, loop);
    return llvm_select(b, llvm_icmp(b, SGT, guess, llvm_i64(b, 0)), guess,
                       llvm_i64(b, ASSUMED_ROUTINE_TRIPS));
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
  Value *elements = outer_trips ? array_walked_by(k, loop) : NULL,
        *assumed = llvm_i64(b, ASSUMED_TRIPS);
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

static void choose_rows_of_lanes(Kernel *k, Ops lane_loops, Value *lanes, Value *rows) {
  Builder *b = &k->host;
  // Barriers for more than a warp are block-wide, which rows that run apart cannot use.
  int64_t most = rows && !is_int(rows, 1) ? MIN_WARP_SIZE : k->max_threads, known = 0;
  int64_t least = has_row_privates(k->region) ? MIN_WARP_SIZE : 1;
  if (lanes && match_int(lanes, &known) && known > most)
    diag_remark(k->region->loc, "gpu: vector_length is reduced to %d, to allow for the workers",
                (int)most);
  Value *wanted = llvm_i64(b, 1);
  VEC_FOR_EACH (loop, lane_loops) {
    if (equals(op_text_attr(loop, GW_LANE_USE), LANES_ORDERED))
      lanes = llvm_i64(b, ORDERED_LANES);
    if (!lanes)
      wanted = llvm_max(b, wanted, lanes_for(k, loop));
  }
  k->lanes = power_of_two_within(b, lanes ? lanes : wanted, least, most);
  k->rows_fit_warps =
      most == MIN_WARP_SIZE || (match_int(k->lanes, &known) && known <= MIN_WARP_SIZE);
  k->max_rows = k->max_threads / (int)(match_int(k->lanes, &known) ? known : least);
  Value *threads =
      rows ? llvm_binary(b, OP_LLVM_MUL, rows, k->lanes) : llvm_i64(b, BLOCK_THREADS / 2);
  threads = power_of_two_within(b, threads, MIN_WARP_SIZE, k->max_threads);
  Value *is_wide = llvm_icmp(b, SGT, k->lanes, llvm_i64(b, MIN_WARP_SIZE));
  k->rows = llvm_select(b, is_wide, llvm_i64(b, 1), quotient(b, threads, k->lanes));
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
  Value *lanes = requested_size(k->region, LEVEL_VECTOR),
        *rows = requested_size(k->region, LEVEL_WORKER);
  Value *threads = lanes && rows ? llvm_binary(b, OP_LLVM_MUL, lanes, rows) : lanes;
  int64_t known = 0;
  if (threads && match_int(threads, &known) && known > k->max_threads)
    k->max_threads = known < MAX_BLOCK_THREADS ? MAX_BLOCK_THREADS / 2 : MAX_BLOCK_THREADS;
  if (lane_loops.count) {
    choose_rows_of_lanes(k, lane_loops, lanes, rows);
    return;
  }
  k->lanes =
      threads ? power_of_two_within(b, threads, MIN_WARP_SIZE, k->max_threads) : threads_for(k);
}

void begin_body(Kernel *k) {
  Builder *b = &k->entry;
  *b = builder_at_start(op_body(k->region, 0), k->region->loc);
  // An op of the kernel's own to build before, which no other step moves.
  b->before = llvm_undef(b, I1)->op;
  locate_thread(k);
}

void begin_kernel(Kernel *k) {
  begin_body(k);
  k->scratch = region_placeholder(k->region, PTR);
  k->slab_stride = region_placeholder(k->region, I64);
  k->wanted_blocks = llvm_i64(&k->host, 1);
  k->slab_bytes = k->shared_workspace = k->slab_workspace = llvm_i64(&k->host, 0);
  Ops calls = routine_calls_in(k->region);
  VEC_FOR_EACH (call, calls)
    if (shared_by(call) & LEVEL_ANY_GANG)
      want_parallelism(k, NULL, shared_by(call));
  // A routine works out at run time where its threads are, which pays only over several calls.
  if (calls.count && !k->waves)
    k->waves = ROUTINE_WAVES;
}

void want_parallelism(Kernel *k, Value *count, unsigned levels) {
  Builder *b = &k->host;
  Value *each = llvm_i64(b, 1);
  if (levels & LEVEL_WORKER)
    each = levels & LEVEL_VECTOR ? llvm_mul(b, k->rows, k->lanes) : k->rows;
  Value *blocks = count ? llvm_ceil_div(b, count, each)
                        : quotient(b, resident_threads(k), llvm_i64(b, BLOCK_THREADS / 4));
  k->wanted_blocks = llvm_max(b, k->wanted_blocks, blocks);
}

Value *scratch_budget(Kernel *k) {
  Builder *b = &k->host;
  return llvm_max(b, llvm_mul(b, resident_threads(k), llvm_i64(b, SCRATCH_PER_THREAD)),
                  llvm_i64(b, LEAST_SCRATCH_BUDGET));
}

static Value *blocks_in_waves(Kernel *k, int waves) {
  Builder *b = &k->host;
  Value *threads = llvm_max(b, llvm_mul(b, k->lanes, k->rows), llvm_i64(b, 2L * MIN_WARP_SIZE));
  return quotient(b, llvm_mul(b, resident_threads(k), llvm_i64(b, waves)), threads);
}

static Value *block_count(Kernel *k) {
  Builder *b = &k->host;
  Value *blocks = requested_gangs(k->region);
  if (blocks)
    return llvm_min(b, blocks, llvm_i64(b, INT32_MAX));
  blocks = llvm_min(b, k->wanted_blocks, llvm_i64(b, INT32_MAX));
  if (is_int(blocks, 1))
    return blocks;
  if (k->waves)
    blocks = llvm_min(b, blocks, blocks_in_waves(k, k->waves));
  if (!is_int(k->slab_workspace, 0))
    blocks = llvm_select(b, llvm_icmp(b, EQ, k->slab_workspace, llvm_i64(b, 0)), blocks,
                         llvm_min(b, blocks, blocks_in_waves(k, WORKSPACE_WAVES)));
  int64_t known = 0;
  if (!(match_int(k->slab_bytes, &known) && k->waves && known <= SCRATCH_HEADER_BYTES) &&
      !is_int(k->slab_bytes, 0))
    blocks = llvm_min(b, blocks, quotient(b, scratch_budget(k), k->slab_bytes));
  return llvm_max(b, blocks, llvm_i64(b, 1));
}

Value *slab_address(Kernel *k, Builder *b, Value *block, Value *offset) {
  offset = llvm_add(b, llvm_add(b, llvm_mul(b, block, k->slab_stride), offset),
                    llvm_i64(b, SCRATCH_HEADER_BYTES));
  return llvm_element(b, I8, k->scratch, offset);
}

void launch_kernel(Kernel *k) {
  Builder *b = &k->host;
  op_erase(k->entry.before);
  if (k->slab_stride->uses)
    value_replace(k->slab_stride, compute_pass_in(k->region, k->slab_bytes));
  op_erase(k->slab_stride->op);
  Value *blocks = block_count(k);
  Value *scratch =
      llvm_add(b, llvm_mul(b, blocks, k->slab_bytes), llvm_i64(b, SCRATCH_HEADER_BYTES));
  if (k->shared_end) {
    Builder there = builder_before(k->shared_end->op);
    op_replace(k->shared_end->op, VALUES(llvm_i64(&there, k->shared_bytes)));
  }
  Value *shared = llvm_add(b, llvm_i64(b, k->shared_bytes), k->shared_workspace);
  Values operands = VALUES(blocks, k->lanes, k->rows, shared, scratch);
  Op *function = outline_region(k->region, "gpu", VALUES(k->scratch), &operands);
  op_set_attr(function, GW_KERNEL, attr_unit());
  add_string_attribute(function, "gw-max-threads", format("%d", k->max_threads));
  Op *launch = build(b, OP_LAUNCH_KERNEL, operands, NO_TYPES);
  op_set_attr(launch, "kernel", attr_symbol(op_text_attr(function, "sym_name")));
  op_set_attr(launch, "synchronizes", k->synchronizes ? attr_unit() : NULL);
  erase_region(k->region);
}
