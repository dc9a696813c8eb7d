// The start of a kernel and its launch, with as many blocks as its loops can use.
#include "dialect/gw/function_marks.h"
#include "passes/schedule/routine_calls.h"
#include "passes/to_simt/kernel.h"

enum {
  SCRATCH_HEADER_BYTES = 256,
  SCRATCH_PER_THREAD = 16 << 10, // of those that the device runs at once
  LEAST_SCRATCH_BUDGET = 1 << 28,
  LATE_SLAB_WAVES = 2,
  ROUTINE_WAVES = 8,
};

Value *log2_of(Builder *b, Value *power_of_two) {
  int64_t known = 0;
  if (match_int(power_of_two, &known))
    return llvm_int(b, power_of_two->type, __builtin_ctzll((uint64_t)known));
  Value *zeros = llvm_intrinsic(b, "llvm.intr.cttz", VALUES(power_of_two));
  op_set_attr(zeros->op, FIELD_is_zero_poison, attr_bool(true));
  return zeros;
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
  k->slab_bytes = k->late_shared_bytes = k->late_slab_bytes = llvm_i64(&k->host, 0);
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
                        : quotient(b, resident_threads(b), llvm_i64(b, BLOCK_THREADS / 4));
  k->wanted_blocks = llvm_max(b, k->wanted_blocks, blocks);
}

Value *scratch_budget(Kernel *k) {
  Builder *b = &k->host;
  return llvm_max(b, llvm_mul(b, resident_threads(b), llvm_i64(b, SCRATCH_PER_THREAD)),
                  llvm_i64(b, LEAST_SCRATCH_BUDGET));
}

static Value *blocks_in_waves(Kernel *k, int waves) {
  Builder *b = &k->host;
  Value *threads = llvm_max(b, llvm_mul(b, k->lanes, k->rows), llvm_i64(b, 2L * MIN_WARP_SIZE));
  return quotient(b, llvm_mul(b, resident_threads(b), llvm_i64(b, waves)), threads);
}

bool has_unlimited_blocks(Kernel *k) {
  return !k->is_routine && !k->waves && is_int(k->slab_bytes, 0) && !requested_gangs(k->region);
}

static Value *block_count(Kernel *k) {
  Builder *b = &k->host;
  Value *blocks = requested_gangs(k->region);
  if (blocks)
    return llvm_min(b, blocks, llvm_i64(b, INT32_MAX));
  if (k->needs_all_blocks)
    return k->wanted_blocks;
  blocks = llvm_min(b, k->wanted_blocks, llvm_i64(b, INT32_MAX));
  if (is_int(blocks, 1))
    return blocks;
  if (k->waves)
    blocks = llvm_min(b, blocks, blocks_in_waves(k, k->waves));
  if (!is_int(k->late_slab_bytes, 0))
    blocks = llvm_select(b, llvm_icmp(b, EQ, k->late_slab_bytes, llvm_i64(b, 0)), blocks,
                         llvm_min(b, blocks, blocks_in_waves(k, LATE_SLAB_WAVES)));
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

// More blocks than a grid holds take several launches, whose blocks are numbered as one grid's.
// Returns what stands for the number of a launch's first block.
static Value *number_blocks_across_launches(Kernel *k, Value *blocks) {
  assert(has_unlimited_blocks(k));
  if (k->blocks.count->uses)
    value_replace(k->blocks.count, compute_pass_in(k->region, blocks));
  Value *first = region_placeholder(k->region, I64), *index = region_placeholder(k->region, I64);
  value_replace(k->blocks.index, index);
  Builder b = builder_before(k->blocks.index->op->next);
  op_replace(index->op, VALUES(llvm_add(&b, k->blocks.index, first)));
  return first;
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
  Value *shared = llvm_add(b, llvm_i64(b, k->shared_bytes), k->late_shared_bytes);
  Values operands = VALUES(blocks, k->lanes, k->rows, shared, scratch);
  Values placeholders = VALUES(k->scratch);
  int64_t known = 0;
  bool in_parts = k->needs_all_blocks && !(match_int(blocks, &known) && known <= INT32_MAX);
  if (in_parts) {
    vec_push(&placeholders, number_blocks_across_launches(k, blocks));
    vec_push(&operands, llvm_i64(b, 0));
  }
  Op *function = outline_region(k->region, "gpu", placeholders, &operands);
  op_set_attr(function, GW_KERNEL, attr_unit());
  add_string_attribute(function, MAX_THREADS_MARK, format("%d", k->max_threads));
  // The assembler would spill to fit two such blocks, though the team may well be smaller.
  if (k->has_team && !match_int(k->lanes, NULL))
    add_string_attribute(function, MIN_BLOCKS_MARK, "1");
  Op *launch = build(b, OP_LAUNCH_KERNEL, operands, NO_TYPES);
  op_set_attr(launch, FIELD_kernel, attr_symbol(op_text_attr(function, FIELD_sym_name)));
  op_set_attr(launch, FIELD_synchronizes, k->synchronizes ? attr_unit() : NULL);
  op_set_attr(launch, FIELD_inParts, in_parts ? attr_unit() : NULL);
  erase_region(k->region);
}
