#include "passes/schedule/staging.h"

#include "analysis/loops.h"
#include "passes/schedule/strides.h"

#include <stdlib.h>

enum { MAX_STAGED_LOADS = 8, MAX_STAGED_OPS = 300, MIN_TRIPS = 16, MAX_ADDRESS_DEPTH = 16 };

// Any thread must be able to compute the address, from the indices alone.
static unsigned direction_of(Band band, const Op *loop, const Value *value, int budget) {
  if (!value_is_inside(value, band.loops[0]) || value == for_index(loop))
    return ALONG_NEITHER;
  for (int i = 0; i < band.depth; i++)
    if (value == for_index(band.loops[i]))
      return i == band.depth - 1 ? ALONG_X : i == band.depth - 2 ? ALONG_Y : ALONG_NEITHER;
  if (!value->op || !budget || value->op->regions.count || !is_speculatable(value->op))
    return ALONG_BOTH;
  unsigned along = ALONG_NEITHER;
  VEC_FOR_EACH (use, value->op->operands)
    along |= direction_of(band, loop, use.value, budget - 1);
  return along;
}

Along load_direction(Band band, const Op *load) {
  return (Along)direction_of(band, op_parent(load), accessed_address(load), MAX_ADDRESS_DEPTH);
}

static unsigned directions_in(Band band, const Op *loop) {
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  unsigned directions = 0;
  VEC_FOR_EACH (load, loads)
    directions |= 1U << load_direction(band, load);
  return directions;
}

bool is_two_sided(Band band, const Op *loop) {
  unsigned both = 1U << ALONG_X | 1U << ALONG_Y;
  return (directions_in(band, loop) & both) == both;
}

// Threads past the band's edge run the loop too, on values that mean nothing.
static bool is_harmless(Op *op) {
  if (op->code == OP_SCF_IF) {
    Ops nested = ops_preorder(op);
    VEC_FOR_EACH (inner, nested)
      if (inner->code != OP_SCF_IF && !is_harmless(inner))
        return false;
    return true;
  }
  return op->code == OP_SCF_YIELD || is_speculatable(op) ||
         (op->code == OP_LLVM_CALL && is_pure(op));
}

static bool can_stage(Band band, Op *loop) {
  int64_t trips = MIN_TRIPS, loads = 0;
  match_int(op_operand(loop, FOR_UPPER), &trips);
  if (trips < MIN_TRIPS || value_is_inside(op_operand(loop, FOR_UPPER), band.loops[0]) ||
      ops_preorder(loop).count > MAX_STAGED_OPS)
    return false;
  FOR_EACH_OP (op, op_body(loop, 0)) {
    loads += is_plain_load(op);
    if (is_plain_load(op) ? llvm_size_of(accessed_type(op)) > (int64_t)sizeof(double)
                          : !is_harmless(op))
      return false;
  }
  unsigned directions = directions_in(band, loop);
  return loads && loads <= MAX_STAGED_LOADS && !(directions & 1U << ALONG_BOTH) &&
         (is_two_sided(band, loop) || directions == 1U << ALONG_NEITHER);
}

Op *find_staged_loop(Band band) {
  Op *innermost = band_innermost(band);
  Ops loops = loops_in(innermost);
  if (loops.count != 1 || has_private_memory(innermost))
    return NULL;
  Op *loop = loops.items[0];
  return loop->code == OP_SCF_FOR && op_parent(loop) == innermost && can_stage(band, loop) ? loop
                                                                                           : NULL;
}

static bool follows_from_indices(Band band, const Value *value, int budget) {
  if (!value_is_inside(value, band.loops[0]) || !value->op)
    return !value_is_inside(value, band.loops[0]) || value->index == 0;
  if (!budget || value->op->regions.count || !is_speculatable(value->op))
    return false;
  VEC_FOR_EACH (use, value->op->operands)
    if (!follows_from_indices(band, use.value, budget - 1))
      return false;
  return true;
}

static bool crosses(Band band, MemoryAccess access) {
  enum { FAR_BYTES = 64 };
  return access.size && llabs(stride_in(access.address, band_innermost(band))) >= FAR_BYTES &&
         llabs(stride_in(access.address, band.loops[band.depth - 2])) == access.size;
}

// A load moves to the start of the iteration, and a store to its end.
static bool can_move(MemoryAccesses all, int index) {
  MemoryAccess access = all.items[index];
  VEC_FOR_EACH (other, all)
    if ((access.writes ? other_index > index : other_index < index && other.writes) &&
        accesses_may_alias(access, other))
      return false;
  return true;
}

Ops find_crossing_accesses(Band band) {
  enum { MAX_CROSSING_ADDRESSES = 2 };
  Op *innermost = band_innermost(band);
  MemoryAccesses all = memory_accesses(innermost);
  Ops crossing = {0};
  Map addresses = {0};
  VEC_FOR_EACH (access, all) {
    if (!crosses(band, access))
      continue;
    if (!map_get(&addresses, access.address))
      map_put(&addresses, access.address, access.op);
    if (op_parent(access.op) != innermost ||
        !(is_plain_load(access.op) || is_plain_store(access.op)) ||
        accessed_type(access.op) != accessed_type(map_get(&addresses, access.address)) ||
        access.size > (int64_t)sizeof(double) || addresses.count > MAX_CROSSING_ADDRESSES ||
        !follows_from_indices(band, access.address, MAX_ADDRESS_DEPTH) ||
        !can_move(all, access_index))
      return (Ops){0};
    vec_push(&crossing, access.op);
  }
  return crossing;
}
