// acc-loop-tiling. A tiled loop becomes loops over tiles, which keep `gang`, around loops over a
// tile's elements, which keep `vector`. `worker` goes with the tiles if there is also a `vector`.
//
// LLVM code gets two collapsed loops, and its first size is the innermost loop's, as the standard
// says. Other code gets upstream's nest of single loops, with the first size outermost.
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/loops.h"
#include "passes/acc/ranges.h"
#include "passes/acc/rewrite.h"

typedef struct {
  Op *loop;
  Values sizes;
  int64_t default_size;
} Tiling;

typedef enum { NO_LEVELS, TILE_LEVELS, ELEMENT_LEVELS } LevelShare;

static void copy_clause(Op *to, const Op *from, AccClause clause) {
  acc_set_entries(to, clause, acc_entries(from, clause));
}

// An acc.loop with no dimensions yet; `*b` moves into it.
static Op *open_loop(Builder *b, const Op *like, LevelShare share) {
  Op *loop = build(b, OP_ACC_LOOP, NO_VALUES, NO_TYPES);
  copy_clause(loop, like, ACC_CLAUSE_SEQ);
  copy_clause(loop, like, ACC_CLAUSE_AUTO);
  copy_clause(loop, like, ACC_CLAUSE_INDEPENDENT);
  if (share != NO_LEVELS)
    copy_clause(loop, like, share == TILE_LEVELS ? ACC_CLAUSE_GANG : ACC_CLAUSE_VECTOR);
  if (share == (acc_entries(like, ACC_CLAUSE_VECTOR).count ? TILE_LEVELS : ELEMENT_LEVELS))
    copy_clause(loop, like, ACC_CLAUSE_WORKER);
  *b = builder_at_end(region_add_block(op_region(loop, 0)), like->loc);
  *b = builder_before(build(b, OP_ACC_YIELD, NO_VALUES, NO_TYPES));
  return loop;
}

static Value *add_dimension(Op *loop, Value *lower, Value *upper, Value *step) {
  op_add_to_group(loop, FIELD_lowerbound, lower);
  op_add_to_group(loop, FIELD_upperbound, upper);
  op_add_to_group(loop, FIELD_step, step);
  return block_add_arg(op_body(loop, 0), lower->type);
}

static void move_clauses(Op *to, const Op *from) {
  static const char *const groups[] = {"privateOperands", "firstprivateOperands",
                                       "reductionOperands", "cacheOperands"};
  for (int i = 0; i < COUNT_OF(groups); i++)
    op_set_group(to, groups[i], op_group(from, groups[i]));
}

// `*` is a negative constant.
static bool is_any_size(const Value *size) {
  int64_t constant;
  return match_int(size, &constant) && constant < 0;
}

// ---- Upstream's form

static void set_inclusive(Op *loop, bool inclusive) {
  Attr flags = {.kind = ATTR_DENSE_ARRAY, .type = I1, .elements = ATTRS(attr_bool(inclusive))};
  op_set_attr(loop, FIELD_inclusiveUpperbound, attr_get(flags));
}

static Value *tile_end(Builder *b, const Op *loop, int dim, Value *start, Value *tile_step) {
  Value *step = op_group(loop, FIELD_step).items[dim],
        *upper = op_group(loop, FIELD_upperbound).items[dim];
  Value *end = arith_binary(b, OP_ARITH_ADDI, start, tile_step);
  int64_t constant;
  bool is_descending = match_int(step, &constant) && constant < 0;
  if (is_inclusive(loop, dim))
    end = arith_binary(b, OP_ARITH_SUBI, end, arith_int(b, end->type, is_descending ? -1 : 1));
  return arith_binary(b, is_descending ? OP_ARITH_MAXSI : OP_ARITH_MINSI, upper, end);
}

static void tile_as_nest(Tiling tiling) {
  Op *loop = tiling.loop;
  Builder b = builder_before(loop);
  Values lower = op_group(loop, FIELD_lowerbound), upper = op_group(loop, FIELD_upperbound);
  Values steps = op_group(loop, FIELD_step), tile_steps = {0}, indices = {0}, ends = {0};
  int tiled = tiling.sizes.count < steps.count ? tiling.sizes.count : steps.count;
  for (int i = 0; i < steps.count; i++) {
    Value *step = steps.items[i], *size = i < tiled ? tiling.sizes.items[i] : NULL;
    if (size)
      size = is_any_size(size) ? arith_int(&b, step->type, tiling.default_size)
                               : arith_cast(&b, size, step->type);
    vec_push(&tile_steps, size ? arith_binary(&b, OP_ARITH_MULI, size, step) : step);
    if (size)
      erase_if_dead(size == vec_last(&tile_steps) ? step : size);
  }
  for (int i = 0; i < steps.count; i++) {
    Op *tiles = open_loop(&b, loop, i ? NO_LEVELS : TILE_LEVELS);
    vec_push(&indices, add_dimension(tiles, lower.items[i], upper.items[i], tile_steps.items[i]));
    set_inclusive(tiles, is_inclusive(loop, i));
    op_set_attr(tiles, FIELD_combined, i ? NULL : op_attr(loop, FIELD_combined));
    if (i == 0)
      move_clauses(tiles, loop);
  }
  for (int i = 0; i < tiled; i++)
    vec_push(&ends, tile_end(&b, loop, i, indices.items[i], tile_steps.items[i]));
  for (int i = 0; i < tiled; i++) {
    Op *elements = open_loop(&b, loop, i ? NO_LEVELS : ELEMENT_LEVELS);
    indices.items[i] = add_dimension(elements, indices.items[i], ends.items[i], steps.items[i]);
    if (is_inclusive(loop, i))
      set_inclusive(elements, true);
    move_clauses(elements, loop);
  }
  inline_region(op_region(loop, 0), indices, b.before);
  erase_with_operands(loop);
}

// ---- Two collapsed loops

static Values sizes_by_dimension(Builder *b, Tiling tiling, int count) {
  Values sizes = {0};
  for (int from_inside = count - 1; from_inside >= 0; from_inside--) {
    Value *size = from_inside < tiling.sizes.count ? tiling.sizes.items[from_inside] : NULL;
    vec_push(&sizes, !size                            ? llvm_i64(b, 1)
                     : is_any_size(size)              ? llvm_i64(b, tiling.default_size)
                     : size->type->kind == TYPE_INDEX ? arith_cast(b, size, I64)
                                                      : llvm_resize(b, size, I64));
    vec_last(&sizes) = llvm_max(b, vec_last(&sizes), llvm_i64(b, 1));
  }
  return sizes;
}

static void tile_collapsed(Tiling tiling) {
  Op *loop = tiling.loop;
  Builder outside = builder_before(loop);
  Ranges ranges = build_ranges(&outside, loop);
  Values sizes = sizes_by_dimension(&outside, tiling, ranges.count), starts = {0}, iterations = {0};
  Value *zero = llvm_i64(&outside, 0), *one = llvm_i64(&outside, 1);
  Builder b = outside;
  Op *tiles = open_loop(&b, loop, TILE_LEVELS);
  outside = builder_before(tiles);
  for (int i = 0; i < ranges.count; i++) {
    Value *count = llvm_max(&outside, ranges.items[i].count, zero);
    Value *tile = add_dimension(tiles, zero, llvm_ceil_div(&outside, count, sizes.items[i]), one);
    vec_push(&starts, llvm_mul(&b, tile, sizes.items[i]));
  }
  Op *elements = open_loop(&b, loop, ELEMENT_LEVELS);
  move_clauses(elements, loop);
  outside = builder_before(elements);
  for (int i = 0; i < ranges.count; i++) {
    Value *count = ranges.items[i].count, *size = sizes.items[i];
    size = llvm_min(&outside, size, llvm_sub(&outside, count, starts.items[i]));
    vec_push(&iterations, llvm_add(&b, starts.items[i], add_dimension(elements, zero, size, one)));
  }
  for (int i = 0; i < ranges.count; i++)
    iterations.items[i] = range_index(&b, ranges.items[i], iterations.items[i]);
  inline_region(op_region(loop, 0), iterations, b.before);
  erase_with_operands(loop);
}

// Tiles would change which iteration is the last to assign it.
static bool assigns_shared_scalar(const Op *loop) {
  Ops stores = ops_with_code(loop, OP_LLVM_STORE);
  VEC_FOR_EACH (store, stores)
    if (acc_is_data_entry(op_operand(store, 1)->op))
      return true;
  return false;
}

void pass_acc_loop_tiling(Op *root, const PassOptions *options) {
  Ops loops = ops_with_code(root, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops) {
    const AccEntry *tile = acc_find_entry(loop, ACC_CLAUSE_TILE, ACC_DEVICE_NONE);
    if (!tile || !op_group(loop, FIELD_step).count || loop->results.count)
      continue;
    Tiling tiling = {loop, tile->values, option_int(options, "default-tile-size")};
    if (!is_llvm_code(loop))
      tile_as_nest(tiling);
    else if (is_for_target(loop, "gpu"))
      diag_remark(loop->loc,
                  "gpu: the tiled loops are joined, and their tiles follow their accesses");
    else if (assigns_shared_scalar(loop))
      diag_remark(loop->loc, "not tiled, since the last iteration to assign a scalar must win");
    else if (loop_mode(loop, ACC_DEVICE_NONE) == LOOP_INDEPENDENT)
      tile_collapsed(tiling);
    else if (is_device_code(loop))
      diag_remark(loop->loc, "not tiled, since the loop is not known to be independent");
  }
}
