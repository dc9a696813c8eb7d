// How the threads of a group find each other, wait for each other and exchange values.
#include "passes/gpu/kernel.h"

enum { WORD_BYTES = 4, MAX_WARPS = MAX_BLOCK_THREADS / WARP_SIZE, EXCHANGE_SLOT_BYTES = 32 };

Group group_of(const Op *op) {
  unsigned levels = THREAD_LEVELS;
  for (op = op_parent(op); op->code != OP_ACC_COMPUTE_REGION; op = op_parent(op))
    levels &= ~shared_by(op);
  return (Group)levels;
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

Value *is_leader(Kernel *k, Builder *b, Group group) {
  return llvm_icmp(b, EQ, group == ONE_ROW ? k->lane : k->thread, llvm_i32(b, 0));
}

// The threads of one warp that take part in an exchange.
typedef struct {
  Value *mask, *self, *width;
} Warp;

static Warp whole_warp(Kernel *k, Builder *b) {
  return (Warp){llvm_i32(b, -1), llvm_and(b, k->thread, llvm_i32(b, WARP_SIZE - 1)),
                llvm_i32(b, WARP_SIZE)};
}

static Value *first_of(Builder *b, Warp warp) {
  return llvm_and(b, warp.self, llvm_sub(b, llvm_i32(b, 0), warp.width));
}

static Warp row_in_warp(Kernel *k, Builder *b) {
  Warp warp = whole_warp(k, b);
  Value *width = llvm_min(b, k->lane_count, warp.width);
  Value *bits = llvm_binary(b, OP_LLVM_LSHR, warp.mask, llvm_sub(b, warp.width, width));
  warp.width = width;
  warp.mask = llvm_binary(b, OP_LLVM_SHL, bits, first_of(b, warp));
  return warp;
}

// A row with more lanes than a warp is its block's only row, and acts as the block. Builds the
// choice and returns it with a builder for each case; NULL if the row always fits a warp.
static Op *branch_on_width(Kernel *k, Builder *b, Types results, Builder *wide, Builder *narrow) {
  *narrow = *b;
  if (k->rows_fit_warps)
    return NULL;
  Op *choice = scf_if(b, llvm_icmp(b, SGT, k->lane_count, llvm_i32(b, WARP_SIZE)), results);
  *wide = builder_in(choice, 0);
  *narrow = builder_in(choice, 1);
  return choice;
}

static Value *join_widths(Op *choice, Value *wide, Value *narrow) {
  scf_set_yield(choice, 0, VALUES(wide));
  scf_set_yield(choice, 1, VALUES(narrow));
  return op_result(choice, 0);
}

void build_barrier(Kernel *k, Builder *b, Group group) {
  if (k->max_threads == 1)
    return;
  k->synchronizes = true;
  if (group == WHOLE_BLOCK) {
    llvm_call(b, "__gw_barrier", NULL, NO_VALUES);
    return;
  }
  Builder wide, narrow;
  if (branch_on_width(k, b, NO_TYPES, &wide, &narrow))
    build_barrier(k, &wide, WHOLE_BLOCK);
  llvm_call(&narrow, "__gw_warp_barrier", NULL, VALUES(row_in_warp(k, &narrow).mask));
}

static bool has_members(const Type *type) {
  return is_llvm_aggregate(type) || type->kind == TYPE_VECTOR;
}

// The hardware moves 32 bits at a time.
static Value *shuffle(Kernel *k, Builder *b, Warp warp, Value *value, Value *from) {
  const Type *type = value->type;
  k->synchronizes = true;
  if (has_members(type)) {
    Value *result = value;
    for (int64_t i = 0; i < llvm_member_count(type); i++)
      result = llvm_insert(b, result, shuffle(k, b, warp, llvm_extract(b, value, i), from), i);
    return result;
  }
  bool is_pointer = is_llvm_ptr(type);
  const Type *bits = is_pointer ? I64 : type_int((int)type->width);
  Value *whole = llvm_cast(b, is_pointer ? OP_LLVM_PTRTOINT : OP_LLVM_BITCAST, value, bits);
  Value *result = llvm_int(b, bits, 0);
  for (int64_t shift = 0; shift < bits->width; shift += 8L * WORD_BYTES) {
    Value *amount = llvm_int(b, bits, shift);
    Value *word = llvm_resize_unsigned(b, llvm_binary(b, OP_LLVM_LSHR, whole, amount), I32);
    word = llvm_call(b, "__gw_shuffle", I32, VALUES(warp.mask, word, from));
    result = llvm_or(b, result,
                     llvm_binary(b, OP_LLVM_SHL, llvm_resize_unsigned(b, word, bits), amount));
  }
  return llvm_cast(b, is_pointer ? OP_LLVM_INTTOPTR : OP_LLVM_BITCAST, result, type);
}

Value *read_lane(Kernel *k, Builder *b, Value *value, Value *from) {
  Warp warp = row_in_warp(k, b);
  return shuffle(k, b, warp, value, llvm_add(b, first_of(b, warp), from));
}

// Room for one value from each warp.
static Value *exchange_area(Kernel *k, const Type *type) {
  if (llvm_size_of(type) > EXCHANGE_SLOT_BYTES)
    return reserve_shared(k, llvm_size_of(type) * (k->max_threads / WARP_SIZE));
  if (!k->exchange)
    k->exchange = reserve_shared(k, (int64_t)EXCHANGE_SLOT_BYTES * MAX_WARPS);
  return k->exchange;
}

static void store_if(Builder *b, Value *condition, Value *value, Value *address) {
  Builder then = builder_in(scf_if(b, condition, NO_TYPES), 0);
  llvm_store(&then, value, address);
}

// Loads what was just stored, and leaves the area free for its next use.
static Value *load_exchanged(Kernel *k, Builder *b, const Type *type, Value *address) {
  build_barrier(k, b, WHOLE_BLOCK);
  Value *value = llvm_load(b, type, address);
  build_barrier(k, b, WHOLE_BLOCK);
  return value;
}

Value *broadcast(Kernel *k, Builder *b, Group group, Value *value) {
  if (group == WHOLE_BLOCK) {
    Value *area = exchange_area(k, value->type);
    store_if(b, is_leader(k, b, group), value, area);
    return load_exchanged(k, b, value->type, area);
  }
  Builder wide, narrow;
  Op *choice = branch_on_width(k, b, TYPES(value->type), &wide, &narrow);
  Value *result = read_lane(k, &narrow, value, llvm_i32(&narrow, 0));
  return choice ? join_widths(choice, broadcast(k, &wide, WHOLE_BLOCK, value), result) : result;
}

// A butterfly: each of `warp.width` neighbouring threads ends with the same result.
static Value *reduce_warp(Kernel *k, Builder *b, Warp warp, ReductionKind kind, Value *value) {
  Value *steps = log2_of(b, warp.width);
  Op *loop = scf_for(b, llvm_i32(b, 0), steps, llvm_i32(b, 1), VALUES(value));
  Builder body = builder_in(loop, 0);
  Value *distance = llvm_binary(&body, OP_LLVM_SHL, llvm_i32(&body, 1), for_index(loop));
  Value *other = shuffle(k, &body, warp, for_carried(loop, 0),
                         llvm_binary(&body, OP_LLVM_XOR, warp.self, distance));
  scf_set_yield(loop, 0, VALUES(build_combine(&body, kind, for_carried(loop, 0), other)));
  return op_result(loop, 0);
}

static Value *reduce_block(Kernel *k, Builder *b, ReductionKind kind, Value *value) {
  const Type *type = value->type;
  Warp warp = whole_warp(k, b);
  Value *area = exchange_area(k, type);
  Value *own = llvm_binary(b, OP_LLVM_UDIV, k->thread, warp.width);
  value = reduce_warp(k, b, warp, kind, value);
  store_if(b, llvm_icmp(b, EQ, warp.self, llvm_i32(b, 0)), value, llvm_element(b, type, area, own));
  warp.width = llvm_binary(b, OP_LLVM_UDIV, llvm_mul(b, k->lane_count, k->row_count), warp.width);
  Value *slot = llvm_and(b, warp.self, llvm_sub(b, warp.width, llvm_i32(b, 1)));
  return reduce_warp(k, b, warp, kind,
                     load_exchanged(k, b, type, llvm_element(b, type, area, slot)));
}

Value *reduce_group(Kernel *k, Builder *b, Group group, ReductionKind kind, Value *value) {
  if (group == ONE_THREAD || k->max_threads == 1)
    return value;
  if (group == WHOLE_BLOCK)
    return reduce_block(k, b, kind, value);
  Builder wide, narrow;
  Op *choice = branch_on_width(k, b, TYPES(value->type), &wide, &narrow);
  Value *result = reduce_warp(k, &narrow, row_in_warp(k, &narrow), kind, value);
  return choice ? join_widths(choice, reduce_block(k, &wide, kind, value), result) : result;
}
