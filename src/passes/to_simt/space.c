#include "passes/to_simt/space.h"

#include "analysis/affine.h"
#include "analysis/loops.h"
#include "passes/to_simt/division.h"

enum { WIDTH_BITS = 5, BLOCK_BITS = 8, SECTOR_BYTES = 32, LINE_BYTES = 128, LONG_ROW = 256 };

// For n below 2^63 and l = ceil(log2 d), n / d is (2n * ceil(2^(63+l) / d)) >> (64 + l).
static Divisor host_divisor(Builder *b, Value *value) {
  const Type *wide = type_int(128);
  Value *shift = ceil_log2(b, value);
  Value *exponent = llvm_resize_unsigned(b, llvm_add(b, shift, llvm_i64(b, 63)), wide);
  Value *power = llvm_binary(b, OP_LLVM_SHL, llvm_int(b, wide, 1), exponent);
  Value *multiplier = llvm_ceil_div(b, power, llvm_resize_unsigned(b, value, wide));
  return (Divisor){value, llvm_resize_unsigned(b, multiplier, I64), shift};
}

static Value *divide(Builder *b, Value *dividend, Divisor divisor) {
  if (!divisor.multiplier)
    return llvm_binary(b, OP_LLVM_UDIV, dividend, divisor.value);
  Value *doubled = llvm_binary(b, OP_LLVM_SHL, dividend, llvm_i64(b, 1));
  return llvm_binary(b, OP_LLVM_LSHR, multiply_high(b, doubled, divisor.multiplier, false),
                     divisor.shift);
}

static Value *shifted(Builder *b, Value *value, Value *bits) {
  int64_t known = 0;
  return match_int(bits, &known) ? llvm_mul(b, value, llvm_i64(b, (int64_t)1 << known))
                                 : llvm_binary(b, OP_LLVM_SHL, value, bits);
}

static int tile_size(const Space *space) {
  int size = 1;
  for (int i = 0; i < space->depth; i++)
    size *= space->unroll[i];
  return size;
}

// Threads take several iterations only if that still leaves the device enough of them. Those that
// hold a loop hide their own latency, and need fewer.
static void limit_unroll(Space *space, Builder *b, bool holds_loop) {
  Value *iterations = llvm_i64(b, holds_loop ? 32 : 2);
  for (int i = 0; i < space->depth; i++)
    iterations = llvm_binary(b, OP_LLVM_MUL, iterations, space->extents[i]);
  Value *resident = resident_threads(b);
  Value *is_large =
      llvm_icmp(b, UGE, iterations, llvm_mul(b, resident, llvm_i64(b, tile_size(space))));
  for (int i = 0; i < space->depth; i++) {
    Value *fits = llvm_icmp(b, SGE, space->extents[i], space->taken[i]);
    if (space->unroll[i] > 1)
      space->taken[i] =
          llvm_select(b, llvm_and(b, is_large, fits), space->taken[i], llvm_i64(b, 1));
  }
}

// Patches are used only where their ragged edges waste little. A staged patch gains more than that,
// and is all or nothing.
static void choose_patch(Space *space, Builder *b, int width, bool is_staged) {
  enum { MIN_PATCHES = 3 };
  int x = space->depth - 1, width_bits = __builtin_ctz((unsigned)width);
  int bits[2] = {width_bits, BLOCK_BITS - width_bits};
  Value *fits = is_staged ? is_as_scheduled(b, space) : llvm_int(b, I1, 1);
  for (int i = 0; i < 2 && i <= x; i++) {
    int64_t threads = is_staged ? ((int64_t)1 << bits[i]) / 2 : (int64_t)MIN_PATCHES << bits[i];
    Value *least = llvm_mul(b, space->taken[x - i], llvm_i64(b, threads));
    fits = bits[i] ? llvm_and(b, fits, llvm_icmp(b, SGE, space->extents[x - i], least)) : fits;
  }
  space->width_bits = llvm_select(b, fits, llvm_i64(b, bits[0]), llvm_i64(b, 0));
  space->height_bits = llvm_select(b, fits, llvm_i64(b, bits[1]), llvm_i64(b, 0));
  for (int i = 0; is_staged && i <= x; i++)
    space->taken[i] = llvm_select(b, fits, space->taken[i], llvm_i64(b, 1));
}

// A polynomial's value in the band's first iteration, on the host; NULL if only the device knows
// it.
static Value *at_start(Kernel *k, Band band, Polynomial p) {
  for (int i = 0; i < band.depth; i++)
    p = polynomial_substitute(p, for_index(band.loops[i]), polynomial_constant(0));
  Map on_host = {0};
  VEC_FOR_EACH (term, p.terms)
    VEC_FOR_EACH (atom, term.atoms) {
      if (!is_host_computable(k->region, atom))
        return NULL;
      map_put(&on_host, atom, compute_on_host(k->region, atom));
    }
  return p.is_unknown ? NULL : build_polynomial(&k->host, p, &on_host);
}

// Host values that place the rows which a store fills.
typedef struct {
  Value *start, *pitch;
  int64_t element_bytes;
} Rows;

static bool match_rows(Kernel *k, Band band, const Op *store, Rows *rows) {
  Value *base = NULL;
  Polynomial offset = polynomial_of_address(accessed_address(store), &base), step, pitch, rest;
  if (!polynomial_split(offset, for_index(band_innermost(band)), &step, &rest) ||
      !polynomial_split(offset, for_index(band.loops[band.depth - 2]), &pitch, &rest) ||
      !polynomial_is_constant(step, &rows->element_bytes) ||
      (rows->element_bytes != 4 && rows->element_bytes != 8) ||
      !is_host_computable(k->region, base))
    return false;
  Value *start = at_start(k, band, offset);
  rows->pitch = at_start(k, band, pitch);
  if (!start || !rows->pitch)
    return false;
  base = llvm_cast(&k->host, OP_LLVM_PTRTOINT, compute_on_host(k->region, base), I64);
  rows->start = llvm_binary(&k->host, OP_LLVM_ADD, base, start);
  return true;
}

// A loop that starts at 1 would have each warp's stores straddle cache lines. Long rows begin early
// instead, at a line's start.
static void align_rows(Kernel *k, Space *space, Band band) {
  Builder *b = &k->host;
  Ops stores = ops_with_code(band_innermost(band), OP_LLVM_STORE);
  Rows rows;
  if (!stores.count || !match_rows(k, band, vec_last(&stores), &rows))
    return;
  Value *zero = llvm_i64(b, 0), *unpatched = llvm_icmp(b, EQ, space->width_bits, zero);
  Value *is_long = llvm_icmp(b, SGE, space->extents[band.depth - 1], llvm_i64(b, LONG_ROW));
  is_long = llvm_and(
      b, is_long, llvm_icmp(b, EQ, llvm_and(b, rows.pitch, llvm_i64(b, SECTOR_BYTES - 1)), zero));
  Value *skew = llvm_binary(b, OP_LLVM_UDIV, llvm_and(b, rows.start, llvm_i64(b, LINE_BYTES - 1)),
                            llvm_i64(b, rows.element_bytes));
  space->skew = llvm_select(b, is_long, skew, zero);
  space->width_bits =
      llvm_select(b, llvm_and(b, is_long, unpatched), llvm_i64(b, WIDTH_BITS), space->width_bits);
}

static Value *bits_of_loop(const Space *space, Builder *b, int loop) {
  return loop == space->depth - 1   ? space->width_bits
         : loop == space->depth - 2 ? space->height_bits
                                    : llvm_i64(b, 0);
}

static void count_tiles(Space *space, Builder *b, bool on_host) {
  space->tiles = shifted(b, llvm_i64(b, 1), llvm_add(b, space->width_bits, space->height_bits));
  for (int i = 0; i < space->depth; i++) {
    Value *span = shifted(b, space->taken[i], bits_of_loop(space, b, i));
    Value *extent =
        i == space->depth - 1 ? llvm_add(b, space->extents[i], space->skew) : space->extents[i];
    Value *count = llvm_ceil_div(b, extent, span);
    space->tiles = llvm_mul(b, space->tiles, count);
    count = llvm_max(b, count, llvm_i64(b, 1));
    space->radices[i] = on_host && i && !match_int(count, NULL) ? host_divisor(b, count)
                                                                : (Divisor){.value = count};
  }
}

static void send(Kernel *k, Builder *device, Value **value) {
  int64_t known = 0;
  if (*value)
    *value =
        match_int(*value, &known) ? llvm_i64(device, known) : compute_pass_in(k->region, *value);
}

static void send_space(Kernel *k, Builder *device, Space *space) {
  Value **shared[] = {&space->width_bits, &space->height_bits, &space->tiles, &space->skew};
  for (int i = 0; i < COUNT_OF(shared); i++)
    send(k, device, shared[i]);
  for (int i = 0; i < space->depth; i++) {
    Divisor *radix = &space->radices[i];
    Value **own[] = {&space->taken[i], &space->extents[i], &radix->value, &radix->multiplier,
                     &radix->shift};
    for (int j = 0; j < COUNT_OF(own); j++)
      send(k, device, own[j]);
  }
}

Space plan_space(Kernel *k, Builder *b, Band band, Value *sharers) {
  Op *head = band.loops[0];
  const Attr *unroll = op_attr(head, GW_UNROLL);
  bool is_gang = shared_by(head) & LEVEL_ANY_GANG, on_host = is_gang || band.depth > 1;
  for (int i = 0; i < band.depth; i++)
    on_host &= is_host_computable(k->region, op_operand(band.loops[i], FOR_UPPER));
  on_host &= !is_routine_region(k->region);
  Builder *at = on_host ? &k->host : b;
  Space space = {
      .depth = band.depth, .width_bits = llvm_i64(at, 0), .height_bits = llvm_i64(at, 0)};
  space.skew = llvm_i64(at, 0);
  space.is_on_host = on_host;
  for (int i = 0; i < band.depth; i++) {
    Value *bound = op_operand(band.loops[i], FOR_UPPER);
    space.extents[i] =
        llvm_max(at, on_host ? compute_on_host(k->region, bound) : bound, llvm_i64(at, 0));
    space.unroll[i] = unroll ? (int)unroll->elements.items[i]->integer : 1;
    space.taken[i] = llvm_i64(at, space.unroll[i]);
  }
  if (on_host && is_gang && tile_size(&space) > 1)
    limit_unroll(&space, at, loops_in(band_innermost(band)).count > 0);
  if (op_attr(head, GW_PATCH_WIDTH)) {
    choose_patch(&space, at, (int)op_int_attr(head, GW_PATCH_WIDTH, 0), op_attr(head, GW_STAGED));
  } else if (is_gang && space.unroll[band.depth - 1] > 1) {
    space.width_bits = llvm_i64(at, WIDTH_BITS);
  } else if (!is_gang && (space.unroll[band.depth - 1] > 1 || has_lane_use(head, LANES_ORDERED))) {
    space.width_bits = log2_of(at, sharers);
  }
  if (on_host && k->aligns_rows && unroll && is_gang && band.depth > 1 &&
      space.unroll[band.depth - 1] == 1 && !op_attr(head, GW_STAGED))
    align_rows(k, &space, band);
  count_tiles(&space, at, on_host);
  if (is_gang && !is_routine_region(k->region))
    want_parallelism(k, on_host ? space.tiles : NULL, shared_by(head));
  if (on_host)
    send_space(k, b, &space);
  return space;
}

static Value *take_bits(Builder *b, Value **number, Value *bits) {
  Value *mask = llvm_sub(b, shifted(b, llvm_i64(b, 1), bits), llvm_i64(b, 1));
  Value *low = llvm_and(b, *number, mask);
  *number = llvm_binary(b, OP_LLVM_LSHR, *number, bits);
  return low;
}

Values tile_origin(Builder *b, const Space *space, Value *tile) {
  Values origin = {NEW_ARRAY(Value *, space->depth), space->depth, 0};
  Value *lane = take_bits(b, &tile, space->width_bits),
        *line = take_bits(b, &tile, space->height_bits);
  for (int i = space->depth - 1; i >= 0; i--) {
    Value *digit = tile;
    if (i) {
      tile = divide(b, tile, space->radices[i]);
      digit = llvm_sub(b, digit, llvm_mul(b, tile, space->radices[i].value));
    }
    digit = shifted(b, digit, bits_of_loop(space, b, i));
    if (i == space->depth - 2)
      digit = llvm_add(b, digit, line);
    digit = llvm_mul(b, digit, space->taken[i]);
    origin.items[i] =
        i == space->depth - 1 ? llvm_sub(b, llvm_add(b, digit, lane), space->skew) : digit;
  }
  return origin;
}

Value *is_within(Builder *b, const Space *space, Values indices) {
  Value *is_inside = llvm_int(b, I1, 1);
  VEC_FOR_EACH (index, indices) {
    bool is_padded = index_index >= space->depth - 2 && !is_int(space->width_bits, 0);
    if (is_padded || space->unroll[index_index] > 1)
      is_inside = llvm_and(b, is_inside, llvm_icmp(b, ULT, index, space->extents[index_index]));
  }
  return is_inside;
}

Value *is_as_scheduled(Builder *b, const Space *space) {
  Value *is_same = llvm_int(b, I1, 1);
  for (int i = 0; i < space->depth; i++)
    is_same =
        llvm_and(b, is_same, llvm_icmp(b, EQ, space->taken[i], llvm_i64(b, space->unroll[i])));
  return is_same;
}
