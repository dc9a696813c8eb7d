#include "passes/schedule/sizes.h"

#include "analysis/loops.h"
#include "dialect/acc/acc.h"
#include "dialect/gw/compute.h"
#include "dialect/simt/simt.h"
#include "passes/schedule/strides.h"

enum { TRIPS_PER_LANE = 4, MAX_TRIPS_PER_LANE = 12, ASSUMED_TRIPS = 32, MAX_SPARE_LANES = 8 };

Value *power_of_two_within(Builder *b, Value *value, int64_t low, int64_t high) {
  int64_t known = 0;
  value = llvm_min(b, llvm_max(b, value, llvm_i64(b, low)), llvm_i64(b, high));
  if (match_int(value, &known))
    return llvm_i64(b, (int64_t)1 << (63 - __builtin_clzll((uint64_t)known)));
  Value *zeros = llvm_intrinsic(b, "llvm.intr.ctlz", VALUES(value));
  op_set_attr(zeros->op, FIELD_is_zero_poison, attr_bool(true));
  return llvm_binary(b, OP_LLVM_LSHR, llvm_i64(b, INT64_MIN), zeros);
}

Value *quotient(Builder *b, Value *dividend, Value *divisor) {
  return llvm_binary(b, OP_LLVM_SDIV, dividend, llvm_max(b, divisor, llvm_i64(b, 1)));
}

Value *resident_threads(Builder *host) {
  return op_result(build(host, OP_LAUNCH_RESIDENT_THREADS, NO_VALUES, TYPES(I64)), 0);
}

Value *host_trips(Op *region, Op *head) {
  Builder b = builder_before(region);
  Band band = band_of(head);
  Value *trips = llvm_i64(&b, 1);
  for (int i = 0; i < band.depth; i++) {
    Value *bound = op_operand(band.loops[i], FOR_UPPER);
    if (!is_host_computable(region, bound))
      return NULL;
    trips = llvm_binary(&b, OP_LLVM_MUL, trips, compute_on_host(region, bound));
  }
  return trips;
}

// The size that a clause of one dimension gives; NULL for any other.
static Value *section_bytes(Builder *b, const Op *clause) {
  const Type *type = acc_is_data_entry(clause) ? op_type_attr(clause, FIELD_varType) : NULL;
  Value *bounds =
      type && op_group(clause, FIELD_bounds).count == 1 ? op_value(clause, FIELD_bounds) : NULL;
  Value *extent = bounds && bounds->op ? op_value(bounds->op, FIELD_extent) : NULL;
  if (!extent || extent->type->kind != TYPE_INTEGER)
    return NULL;
  return llvm_mul(b, llvm_resize(b, extent, I64), llvm_i64(b, llvm_size_of(type)));
}

Value *mapped_bytes(Op *region, Value *pointer) {
  Value *host = compute_operand_of(pointer_base(pointer));
  if (!host || !op_enclosing(region, OP_ACC_KERNEL_ENVIRONMENT))
    return NULL;
  Builder b = builder_before(region);
  Value *bytes = section_bytes(&b, pointer_base(host)->op);
  return bytes ? bytes : op_result(build(&b, OP_LAUNCH_BYTES_FROM, VALUES(host), TYPES(I64)), 0);
}

// The elements of the first array that the loop walks through; NULL or 0 if that is not known.
static Value *array_walked_by(Op *region, Op *loop) {
  Builder b = builder_before(region);
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads) {
    Value *address = accessed_address(load);
    Value *bytes = stride_in(address, loop) ? mapped_bytes(region, address) : NULL;
    if (bytes)
      return quotient(&b, bytes, llvm_i64(&b, llvm_size_of(accessed_type(load))));
  }
  return NULL;
}

Value *assumed_trips(Op *region, const Op *loop, int64_t usual) {
  Builder b = builder_before(region);
  bool is_meant = !is_loop(loop) || (op_int_attr(loop, GW_LEVELS, 0) & LEVEL_VECTOR);
  Value *hint = is_meant ? requested_size(region, LEVEL_VECTOR) : NULL;
  return hint ? llvm_max(&b, hint, llvm_i64(&b, usual)) : llvm_i64(&b, usual);
}

// How many rows the whole launch has; NULL if only the device knows.
static Value *count_rows(Op *region, const Op *loop) {
  Op *outer = op_parent(loop);
  while (outer != region && !(shared_by(outer) & LEVEL_WORKER))
    outer = op_parent(outer);
  return shared_by(outer) & LEVEL_GANG ? host_trips(region, outer) : NULL;
}

// Where the data sets the bounds, as in a sparse matrix, the rows share one array between them.
Value *expected_trips(Op *region, Op *loop) {
  Value *trips = host_trips(region, loop);
  if (trips)
    return trips;
  Builder b = builder_before(region);
  Value *rows = count_rows(region, loop);
  // A bound that is computed from the outer index is taken for a triangle's.
  Op *outer = op_enclosing(loop, OP_SCF_FOR);
  int64_t slope = rows ? stride_in(op_operand(loop, FOR_UPPER), outer) : 0;
  if (slope && slope != STRIDE_LARGE && is_host_computable(region, op_operand(outer, FOR_UPPER)))
    return quotient(&b, compute_on_host(region, op_operand(outer, FOR_UPPER)), llvm_i64(&b, 2));
  Value *elements = rows ? array_walked_by(region, loop) : NULL;
  Value *assumed = assumed_trips(region, loop, ASSUMED_TRIPS);
  if (!elements)
    return assumed;
  return llvm_select(&b, llvm_icmp(&b, SGT, elements, llvm_i64(&b, 0)),
                     quotient(&b, elements, rows), assumed);
}

// Few lanes keep them all busy. More are worth it only while the rows leave the device idle.
Value *lanes_for(Op *region, const Op *loop, Value *trips) {
  Builder host = builder_before(region), *b = &host;
  Value *rows = count_rows(region, loop);
  Value *useful = quotient(b, trips, llvm_i64(b, TRIPS_PER_LANE));
  Value *idle = rows ? quotient(b, resident_threads(b), rows) : llvm_i64(b, 1);
  // Long rows get whole blocks, so that the last ones to start do not leave the device waiting.
  Value *lanes =
      llvm_max(b, quotient(b, trips, llvm_i64(b, MAX_TRIPS_PER_LANE)), llvm_i64(b, MIN_WARP_SIZE));
  lanes = llvm_max(b, lanes, idle);
  if (has_lane_use(loop, LANES_SPARE)) {
    // Up to a point, a warp's rows still read whole sectors together.
    Value *is_starved = llvm_icmp(b, SGT, idle, llvm_i64(b, BLOCK_THREADS));
    lanes = llvm_select(b, is_starved, idle, llvm_min(b, idle, llvm_i64(b, MAX_SPARE_LANES)));
  }
  if (has_lane_use(loop, LANES_KEPT))
    return llvm_min(b, lanes, useful);
  Value *is_tiny = llvm_icmp(b, SGT, idle, trips);
  return llvm_min(b, lanes, llvm_select(b, is_tiny, trips, useful));
}
