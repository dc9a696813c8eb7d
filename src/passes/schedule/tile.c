// A memory-bound kernel needs many bytes in flight, so a thread takes several iterations and issues
// their loads together. Where iterations read the same data, the thread takes those, and reads it
// once. A block takes a patch where its threads then share cache lines.
#include "passes/schedule/tile.h"

#include "analysis/loops.h"
#include "passes/schedule/staging.h"
#include "passes/schedule/strides.h"

#include <stdlib.h>

enum {
  BYTES_IN_FLIGHT = 64,    // for each thread
  MAX_UNROLL = 8,          //
  MAX_UNROLLED_OPS = 1200, // past this, registers and instruction cache cost more than loads gain
  ENOUGH_LOADS = 16,       // in flight for each thread
  MAX_COSTLY_OPS = 6,      // with more, arithmetic hides the loads
  MAX_CONTRACTION_OPS = 40 // in the inner loop
};

// Weights, where most ops have 1.
enum { SLOW_OP = 12, LIBRARY_CALL = 40 };

static Tile single_iteration(Band band) {
  Tile tile = {0};
  for (int i = 0; i < band.depth; i++)
    tile.unroll[i] = 1;
  return tile;
}

// Private memory would need a copy for each iteration, and a call hides its cost and its order.
static bool can_interleave(Op *loop) {
  Ops ops = ops_preorder(loop);
  VEC_FOR_EACH (op, ops)
    if (op->code == OP_LLVM_ALLOCA || op->code == OP_GW_REDUCTION_COPY ||
        op->code == OP_SCF_WHILE || op->code == OP_LLVM_CMPXCHG ||
        (op->code == OP_LLVM_CALL && !is_pure(op)) ||
        (op->code == OP_LLVM_LOAD && !is_plain_load(op)))
      return false;
  return true;
}

int weight_of_op(const Op *op) {
  if (op->code == OP_LLVM_CALL || is_intrinsic(op, "exp") || is_intrinsic(op, "pow") ||
      is_intrinsic(op, "log") || is_intrinsic(op, "sin") || is_intrinsic(op, "cos"))
    return LIBRARY_CALL;
  if (op->code == OP_LLVM_FDIV || is_intrinsic(op, "sqrt"))
    return SLOW_OP;
  return !op_has_trait(op, CONSTANT_LIKE);
}

int weight_of(const Op *loop) {
  Ops ops = ops_preorder(loop);
  int weight = 0;
  VEC_FOR_EACH (op, ops)
    weight += weight_of_op(op);
  return weight;
}

// Divisions and mathematical functions, beside which saving loads gains little.
static int count_costly_ops(const Op *loop) {
  Ops ops = ops_preorder(loop);
  int count = 0;
  VEC_FOR_EACH (op, ops)
    count += weight_of_op(op) >= SLOW_OP;
  return count;
}

// Counts each array once, since neighbouring elements come with the same cache lines.
static int64_t streamed_bytes(Op *loop) {
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  Map arrays = {0};
  int64_t bytes = 0;
  VEC_FOR_EACH (load, loads) {
    int64_t stride = llabs(stride_in(op_operand(load, 0), loop));
    int64_t size = llvm_size_of(accessed_type(load));
    if (stride && (set_add(&arrays, pointer_base(op_operand(load, 0))) || stride > size))
      bytes += size;
  }
  return bytes;
}

static int limit_unroll(Op *loop, int unroll) {
  int weight = weight_of(loop);
  while (unroll > 1 && unroll * weight > MAX_UNROLLED_OPS / 2)
    unroll /= 2;
  return unroll;
}

static int streaming_unroll(Op *loop) {
  int64_t bytes = streamed_bytes(loop);
  int unroll = bytes ? MAX_UNROLL : MAX_UNROLL / 2;
  while (unroll > 1 && unroll * bytes > BYTES_IN_FLIGHT + BYTES_IN_FLIGHT / 2)
    unroll /= 2;
  return limit_unroll(loop, unroll);
}

// In a nest, many loads of one array are more likely streams of their own than neighbours.
static int band_unroll(Band band) {
  Op *innermost = band_innermost(band);
  int unroll = count_costly_ops(innermost) > MAX_COSTLY_OPS ? 1 : streaming_unroll(innermost);
  int loads = band.depth > 1 ? ops_with_code(innermost, OP_LLVM_LOAD).count : 0;
  while (unroll / 2 * loads >= ENOUGH_LOADS)
    unroll /= 2;
  return unroll;
}

bool is_contraction(Band band) {
  Ops inner = loops_in(band_innermost(band));
  if (band.depth < 2 || inner.count != 1 || !can_interleave(band_innermost(band)) ||
      value_is_inside(op_operand(inner.items[0], FOR_UPPER), band.loops[0]) ||
      weight_of(inner.items[0]) > MAX_CONTRACTION_OPS || count_costly_ops(inner.items[0]))
    return false;
  bool is_reused[2] = {false, false};
  Ops loads = ops_with_code(inner.items[0], OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads)
    for (int i = 0; i < 2; i++)
      is_reused[i] |= !stride_in(op_operand(load, 0), band.loops[band.depth - 1 - i]) &&
                      stride_in(op_operand(load, 0), band.loops[band.depth - 2 + i]);
  return is_reused[0] && is_reused[1];
}

// The loop along which some access is contiguous although the innermost loop strides it, or -1.
static int transposed_loop(Band band) {
  MemoryAccesses accesses = memory_accesses(band_innermost(band));
  VEC_FOR_EACH (access, accesses) {
    if (!access.size || llabs(stride_in(access.address, band_innermost(band))) < BYTES_IN_FLIGHT)
      continue;
    for (int i = band.depth - 2; i >= 0; i--)
      if (llabs(stride_in(access.address, band.loops[i])) == access.size)
        return i;
  }
  return -1;
}

// Puts the loop just outside the innermost one.
static void make_second_innermost(Band band, int index) {
  band.depth--;
  band_make_innermost(band, index);
}

static int count_stores(Ops accesses) {
  int count = 0;
  VEC_FOR_EACH (op, accesses)
    count += is_plain_store(op);
  return count;
}

// Swaps the last two loops if shared memory can turn the accesses that then cross, or fewer stores.
static bool make_accesses_cross(Band band) {
  Ops straight = find_crossing_accesses(band);
  band_make_innermost(band, band.depth - 2);
  Ops swapped = find_crossing_accesses(band);
  if (!swapped.count || (straight.count && count_stores(straight) <= count_stores(swapped)))
    band_make_innermost(band, band.depth - 2);
  return straight.count || swapped.count;
}

static Tile stencil_tile(Band band, int along) {
  Tile tile = single_iteration(band);
  if (count_costly_ops(band_innermost(band)) > MAX_COSTLY_OPS)
    return tile;
  int weight = weight_of(band_innermost(band));
  tile.unroll[along] = 4 * weight <= MAX_UNROLLED_OPS ? 4 : 2 * weight <= MAX_UNROLLED_OPS ? 2 : 1;
  tile.patch_width = along < band.depth - 2 ? 64 : 128;
  tile.reason = "neighbouring iterations share loads";
  return tile;
}

static Tile staged_tile(Band band, const Op *loop) {
  Tile tile = single_iteration(band);
  tile.is_staged = true;
  tile.patch_width = 256;
  tile.reason = "the inner loop's loads are kept in registers";
  if (is_two_sided(band, loop)) {
    tile.unroll[band.depth - 1] = tile.unroll[band.depth - 2] =
        count_costly_ops(loop)                   ? 1
        : weight_of(loop) <= MAX_CONTRACTION_OPS ? 4
                                                 : 2;
    tile.patch_width = 16;
  }
  return tile;
}

Tile choose_device_tile(Band band, bool may_stage) {
  Op *staged = may_stage ? find_staged_loop(band) : NULL;
  if (staged)
    return staged_tile(band, staged);
  Tile tile = single_iteration(band);
  Op *innermost = band_innermost(band);
  int x = band.depth - 1, y = band.depth - 2;
  if (is_contraction(band)) {
    tile.unroll[x] = 4;
    tile.unroll[y] = 8;
    tile.patch_width = 32;
    tile.reason = "the inner loop's loads are kept in registers";
    return tile;
  }
  if (!can_interleave(innermost) || loops_in(innermost).count)
    return tile;
  int across = transposed_loop(band);
  if (across >= 0) {
    make_second_innermost(band, across);

    tile.reason = "arrays are accessed along different loops";
    if (may_stage && make_accesses_cross(band)) {
      tile.unroll[y] = limit_unroll(innermost, 8) > 4 ? 8 : 4;
      tile.patch_width = 32;
      tile.is_staged = true;
      return tile;
    }
    tile.unroll[x] = limit_unroll(innermost, 4);
    tile.patch_width = 8;
    return tile;
  }
  for (int i = band.depth > 2 ? band.depth - 3 : 0; i < x; i++)
    if (reuses_neighbours(band.loops[i]))
      return stencil_tile(band, i);
  int along = y >= 0 ? y : x;
  tile.unroll[along] = band_unroll(band);
  if (tile.unroll[along] > 1)
    tile.reason = "their loads are issued together";
  return tile;
}

// In a small tensor contraction, many loads are the same for all iterations of the outermost loop.
static int sharing_unroll(Band band) {
  enum { MOST = 5 };
  Op *innermost = band_innermost(band);
  Ops loads = ops_with_code(innermost, OP_LLVM_LOAD);
  int shared = 0, unroll = MOST;
  VEC_FOR_EACH (load, loads)
    shared += !stride_in(accessed_address(load), band.loops[0]);
  if (!can_interleave(innermost) || !shared || 3 * shared < loads.count)
    return 1;
  int64_t trips = 2;
  match_int(op_operand(band.loops[0], FOR_UPPER), &trips);
  while (unroll > 1 && (trips % unroll || unroll * weight_of(innermost) > 2 * MAX_UNROLLED_OPS))
    unroll--;
  return unroll;
}

Tile choose_lane_tile(Band band) {
  Tile tile = single_iteration(band);
  Op *loop = band.loops[0];
  if (band.depth == 1 && can_interleave(loop) && !loops_in(loop).count) {
    int unroll = streaming_unroll(loop);
    // A sparse matrix's rows are short, and would leave most of a long tile empty.
    Op *outer = op_enclosing(loop, OP_SCF_FOR);
    bool is_ragged = outer && stride_in(op_operand(loop, FOR_UPPER), outer) == STRIDE_LARGE;
    tile.unroll[0] = is_ragged && unroll > 4 ? 4 : unroll;
    tile.reason = unroll > 1 ? "their loads are issued together" : NULL;
  } else if (band.depth > 2) {
    tile.unroll[0] = sharing_unroll(band);
    tile.reason = tile.unroll[0] > 1 ? "they share loads" : NULL;
  }
  return tile;
}

Tile choose_simd_tile(Band band) {
  enum { SIMD_BYTES = 64, MAX_SIMD_OPS = 200 };
  Tile tile = single_iteration(band);
  Op *innermost = band_innermost(band);
  Ops loops = loops_in(innermost);
  if (loops.count != 1 || !can_interleave(innermost) || weight_of(innermost) > MAX_SIMD_OPS ||
      value_is_inside(op_operand(loops.items[0], FOR_UPPER), innermost))
    return tile;
  MemoryAccesses accesses = memory_accesses(loops.items[0]);
  int64_t widest = sizeof(float);
  bool has_neighbours = false;
  VEC_FOR_EACH (access, accesses) {
    int64_t stride = access.size ? stride_in(access.address, innermost) : STRIDE_LARGE;
    if (stride && stride != access.size)
      return tile;
    has_neighbours |= stride != 0;
    widest = access.size > widest ? access.size : widest;
  }
  // Two cache lines at a time where the inner loop walks down columns.
  tile.unroll[band.depth - 1] = (has_neighbours ? 2 : 1) * SIMD_BYTES / (widest > 4 ? 8 : 4);
  tile.reason = "they are the lanes of the inner loop's vectors";
  return tile;
}

Tile parse_tile(Band band, const char *text) {
  Tile tile = single_iteration(band);
  if (!can_interleave(band_innermost(band)))
    return tile;
  char *cursor = NULL;
  long width = strtol(text, &cursor, 10);
  tile.patch_width =
      band.depth > 1 && width > 0 && width <= 256 ? 1 << (63 - __builtin_clzl(width)) : 0;
  while (*cursor == ':' || *cursor == 'x') {
    long unroll = strtol(cursor + 1, &cursor, 10);
    for (int i = 0; i + 1 < band.depth; i++)
      tile.unroll[i] = tile.unroll[i + 1];
    tile.unroll[band.depth - 1] = unroll >= 1 && unroll <= 2L * MAX_UNROLL ? (int)unroll : 1;
  }
  tile.reason = "as asked";
  return tile;
}

void record_tile(Band band, Tile tile) {
  if (!tile.reason)
    return;
  op_set_attr(band.loops[0], GW_UNROLL, attr_i32_array(tile.unroll, band.depth));
  op_set_attr(band.loops[0], GW_STAGED, tile.is_staged ? attr_unit() : NULL);
  if (tile.patch_width)
    op_set_attr(band.loops[0], GW_PATCH_WIDTH, attr_int(I32, tile.patch_width));
}
