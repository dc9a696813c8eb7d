// How the threads of a group find each other, wait for each other and exchange values. A group that
// fits a warp uses shuffles. Any other is its whole block, and uses barriers and shared memory.
#include "passes/to_simt/kernel.h"

#include "gangway/abi.h"

enum { WORD_BITS = 32 };

Group group_of(const Op *op) {
  unsigned levels = THREAD_LEVELS;
  for (op = op_parent(op); op->code != OP_ACC_COMPUTE_REGION; op = op_parent(op))
    levels &= ~shared_by(op);
  return (Group)levels;
}

// A size that the host knows as a constant stays one, so that what depends on it folds.
static Value *device_size(Builder *b, const Value *host, OpCode query) {
  int64_t known = 0;
  return host && match_int(host, &known) ? llvm_i32(b, known) : build_simt(b, query, NO_VALUES);
}

static Value *place_among(Builder *b, const Value *count, OpCode query) {
  return is_int(count, 1) ? llvm_i32(b, 0) : build_simt(b, query, NO_VALUES);
}

void locate_thread(Kernel *k) {
  Builder *b = &k->entry;
  k->lane_count = device_size(b, k->lanes, OP_SIMT_LANES);
  k->row_count = device_size(b, k->rows, OP_SIMT_ROWS);
  k->lane = place_among(b, k->lane_count, OP_SIMT_LANE);
  k->row = place_among(b, k->row_count, OP_SIMT_ROW);
  k->thread = llvm_add(b, llvm_mul(b, k->row, k->lane_count), k->lane);
  k->warp_size = build_simt(b, OP_SIMT_WARP_SIZE, NO_VALUES);
  k->warp_lane = llvm_and(b, k->thread, llvm_sub(b, k->warp_size, llvm_i32(b, 1)));
  k->blocks.index = llvm_resize_unsigned(b, build_simt(b, OP_SIMT_BLOCK, NO_VALUES), I64);
  k->blocks.count = llvm_resize_unsigned(b, build_simt(b, OP_SIMT_BLOCKS, NO_VALUES), I64);
}

Share thread_share(Kernel *k, Builder *b, unsigned levels) {
  Share share = gang_share(b, k->region, k->blocks, levels);
  const Share inner[] = {{k->row, k->row_count}, {k->lane, k->lane_count}};
  for (int i = 0; i < COUNT_OF(inner); i++) {
    if (!(levels & (i ? LEVEL_VECTOR : LEVEL_WORKER)))
      continue;
    Value *count = llvm_resize_unsigned(b, inner[i].count, I64);
    share.index =
        llvm_add(b, llvm_mul(b, share.index, count), llvm_resize_unsigned(b, inner[i].index, I64));
    share.count = llvm_mul(b, share.count, count);
  }
  return share;
}

Value *group_size(Kernel *k, Builder *b, Group group) {
  if (group == ONE_THREAD)
    return llvm_i32(b, 1);
  return group == ONE_ROW ? k->lane_count : llvm_mul(b, k->lane_count, k->row_count);
}

Value *is_leader(Kernel *k, Builder *b, Group group) {
  return llvm_icmp(b, EQ, group == ONE_ROW ? k->lane : k->thread, llvm_i32(b, 0));
}

// The neighbouring threads of one warp that take part in an exchange. `width` is a power of two.
typedef struct {
  Value *mask, *first, *width;
} Segment;

static Segment segment_of(Kernel *k, Builder *b, Value *width) {
  Value *first = llvm_and(b, k->warp_lane, llvm_sub(b, llvm_i32(b, 0), width));
  Value *spare = llvm_resize_unsigned(b, llvm_sub(b, llvm_i32(b, MAX_WARP_SIZE), width), I64);
  Value *bits = llvm_binary(b, OP_LLVM_LSHR, llvm_i64(b, -1), spare);
  return (Segment){llvm_binary(b, OP_LLVM_SHL, bits, llvm_resize_unsigned(b, first, I64)), first,
                   width};
}

// Where to build the code for a group that is wider than a warp, and for one that is not. The side
// that cannot happen has no block.
typedef struct {
  Op *choice; // NULL unless both can
  Builder wide, narrow;
  Segment segment; // of the narrow side
} Widths;

static Widths branch_on_width(Kernel *k, Builder *b, Group group, Types results) {
  if (group == WHOLE_BLOCK && !k->is_routine)
    return (Widths){.wide = *b};
  Widths widths = {.narrow = *b};
  Value *size = group_size(k, b, group);
  if (!k->rows_fit_warps) {
    widths.choice = scf_if(b, llvm_icmp(b, SGT, size, k->warp_size), results);
    widths.wide = builder_in(widths.choice, 0);
    widths.narrow = builder_in(widths.choice, 1);
  }
  widths.segment = segment_of(k, &widths.narrow, size);
  return widths;
}

static Value *join_widths(Widths widths, Value *wide, Value *narrow) {
  if (!widths.choice)
    return wide ? wide : narrow;
  scf_set_yield(widths.choice, 0, VALUES(wide));
  scf_set_yield(widths.choice, 1, VALUES(narrow));
  return op_result(widths.choice, 0);
}

static void block_barrier(Kernel *k, Builder *b) {
  k->synchronizes = true;
  build_simt(b, OP_SIMT_BARRIER, NO_VALUES);
}

void build_barrier(Kernel *k, Builder *b, Group group) {
  if (group == ONE_THREAD || k->max_threads == 1)
    return;
  k->synchronizes = true;
  Widths widths = branch_on_width(k, b, group, NO_TYPES);
  if (widths.wide.block)
    block_barrier(k, &widths.wide);
  if (widths.narrow.block)
    build_simt(&widths.narrow, OP_SIMT_WARP_BARRIER, VALUES(widths.segment.mask));
}

static bool has_members(const Type *type) {
  return is_llvm_aggregate(type) || type->kind == TYPE_VECTOR;
}

// The hardware moves 32 bits at a time.
static Value *shuffle(Kernel *k, Builder *b, Segment segment, Value *value, Value *from) {
  const Type *type = value->type;
  k->synchronizes = true;
  if (has_members(type)) {
    Value *result = value;
    for (int64_t i = 0; i < llvm_member_count(type); i++)
      result = llvm_insert(b, result, shuffle(k, b, segment, llvm_extract(b, value, i), from), i);
    return result;
  }
  bool is_pointer = is_llvm_ptr(type);
  const Type *bits = is_pointer ? I64 : type_int((int)type->width);
  Value *whole = llvm_cast(b, is_pointer ? OP_LLVM_PTRTOINT : OP_LLVM_BITCAST, value, bits);
  Value *result = llvm_int(b, bits, 0);
  for (int64_t shift = 0; shift < bits->width; shift += WORD_BITS) {
    Value *amount = llvm_int(b, bits, shift);
    Value *word = llvm_resize_unsigned(b, llvm_binary(b, OP_LLVM_LSHR, whole, amount), I32);
    word = build_simt(b, OP_SIMT_SHUFFLE, VALUES(segment.mask, word, from));
    result = llvm_or(b, result,
                     llvm_binary(b, OP_LLVM_SHL, llvm_resize_unsigned(b, word, bits), amount));
  }
  return llvm_cast(b, is_pointer ? OP_LLVM_INTTOPTR : OP_LLVM_BITCAST, result, type);
}

Value *read_lane(Kernel *k, Builder *b, Value *value, Value *from) {
  assert(k->rows_fit_warps);
  Segment row = segment_of(k, b, k->lane_count);
  return shuffle(k, b, row, value, llvm_add(b, row.first, from));
}

static void store_if(Builder *b, Value *condition, Value *value, Value *address) {
  Builder then = builder_in(scf_if(b, condition, NO_TYPES), 0);
  llvm_store(&then, value, address);
}

// Loads what was just stored, and leaves the exchange area free for its next use.
static Value *load_exchanged(Kernel *k, Builder *b, const Type *type, Value *address) {
  block_barrier(k, b);
  Value *value = llvm_load(b, type, address);
  block_barrier(k, b);
  return value;
}

static Value *broadcast_in_block(Kernel *k, Builder *b, Value *value) {
  if (llvm_size_of(value->type) > GW_EXCHANGE_BYTES) {
    Value *result = value;
    for (int64_t i = 0; i < llvm_member_count(value->type); i++)
      result = llvm_insert(b, result, broadcast_in_block(k, b, llvm_extract(b, value, i)), i);
    return result;
  }
  Value *area = build_simt(b, OP_SIMT_EXCHANGE, NO_VALUES);
  store_if(b, is_leader(k, b, WHOLE_BLOCK), value, area);
  return load_exchanged(k, b, value->type, area);
}

Value *broadcast(Kernel *k, Builder *b, Group group, Value *value) {
  if (group == ONE_THREAD || k->max_threads == 1)
    return value;
  Widths w = branch_on_width(k, b, group, TYPES(value->type));
  return join_widths(w, w.wide.block ? broadcast_in_block(k, &w.wide, value) : NULL,
                     w.narrow.block ? shuffle(k, &w.narrow, w.segment, value, w.segment.first)
                                    : NULL);
}

// A butterfly, after which each thread of the segment has the same result.
static Value *butterfly(Kernel *k, Builder *b, Segment segment, ReductionKind kind, Value *value) {
  Op *loop = scf_for(b, llvm_i32(b, 0), log2_of(b, segment.width), llvm_i32(b, 1), VALUES(value));
  Builder body = builder_in(loop, 0);
  Value *distance = llvm_binary(&body, OP_LLVM_SHL, llvm_i32(&body, 1), for_index(loop));
  Value *other = shuffle(k, &body, segment, for_carried(loop, 0),
                         llvm_binary(&body, OP_LLVM_XOR, k->warp_lane, distance));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, kind, for_carried(loop, 0), other)));
  return op_result(loop, 0);
}

// The widest segments that the block divides into.
static Segment block_segment(Kernel *k, Builder *b, Value *threads) {
  Value *rest = llvm_and(b, threads, llvm_sub(b, k->warp_size, llvm_i32(b, 1)));
  return segment_of(k, b,
                    llvm_select(b, llvm_icmp(b, EQ, rest, llvm_i32(b, 0)), k->warp_size,
                                llvm_i32(b, MIN_WARP_SIZE)));
}

static Value *reduce_block(Kernel *k, Builder *b, ReductionKind kind, Value *value) {
  const Type *type = value->type;
  assert(llvm_size_of(type) * (MAX_BLOCK_THREADS / MIN_WARP_SIZE) <= GW_EXCHANGE_BYTES);
  Value *threads = group_size(k, b, WHOLE_BLOCK), *one = llvm_i32(b, 1);
  Segment segment = block_segment(k, b, threads);
  Value *area = build_simt(b, OP_SIMT_EXCHANGE, NO_VALUES);
  Value *own = llvm_binary(b, OP_LLVM_UDIV, k->thread, segment.width);
  value = butterfly(k, b, segment, kind, value);
  store_if(b, llvm_icmp(b, EQ, k->warp_lane, segment.first), value,
           llvm_element(b, type, area, own));

  block_barrier(k, b);
  Value *parts = llvm_binary(b, OP_LLVM_UDIV, threads, segment.width);
  Op *loop = scf_for(b, one, parts, one, VALUES(llvm_load(b, type, area)));
  op_set_attr(loop, FIELD_loop_annotation, attr_opaque(NO_UNROLLING));
  Builder body = builder_in(loop, 0);
  Value *part = llvm_load(&body, type, llvm_element(&body, type, area, for_index(loop)));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, kind, for_carried(loop, 0), part)));
  block_barrier(k, b);
  return op_result(loop, 0);
}

// A whole warp's mask and steps are constants, which makes each shuffle several times cheaper.
static Value *reduce_segment(Kernel *k, Builder *b, Segment segment, ReductionKind kind,
                             Value *value) {
  if (k->rows_fit_warps)
    return butterfly(k, b, segment, kind, value);
  Value *width = llvm_max(b, segment.width, llvm_i32(b, k->least_lanes));
  Op *choice = scf_if(b, llvm_icmp(b, SGE, width, k->warp_size), TYPES(value->type));
  Builder whole = builder_in(choice, 0), part = builder_in(choice, 1);
  scf_set_yield(choice, 0,
                VALUES(butterfly(k, &whole, segment_of(k, &whole, k->warp_size), kind, value)));
  scf_set_yield(choice, 1, VALUES(butterfly(k, &part, segment, kind, value)));
  return op_result(choice, 0);
}

Value *reduce_group(Kernel *k, Builder *b, Group group, ReductionKind kind, Value *value) {
  if (group == ONE_THREAD || k->max_threads == 1)
    return value;
  Widths w = branch_on_width(k, b, group, TYPES(value->type));
  return join_widths(w, w.wide.block ? reduce_block(k, &w.wide, kind, value) : NULL,
                     w.narrow.block ? reduce_segment(k, &w.narrow, w.segment, kind, value) : NULL);
}
