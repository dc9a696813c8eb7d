// Trip counts. Narrow loops are counted in 64 bits, where nothing overflows, so that the count
// stays a polynomial that the dependence analysis can read. Only a loop whose bounds may be 2^63
// apart compares them first.
#include "passes/acc/ranges.h"

#include "dialect/llvm/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/rewrite.h"

bool is_inclusive(const Op *loop, int dimension) {
  const Attr *flags = op_attr(loop, FIELD_inclusiveUpperbound);
  return flags && dimension < flags->elements.count && flags->elements.items[dimension]->integer;
}

// Whether the i64 is far from overflow.
static bool is_small(const Value *value, int depth) {
  int64_t constant;
  const Op *op = value->op;
  if (match_int(value, &constant))
    return constant > -(INT64_C(1) << 56) && constant < INT64_C(1) << 56;
  if (op && (op->code == OP_LLVM_SEXT || op->code == OP_LLVM_ZEXT))
    return op_operand(op, 0)->type->width <= 32;
  return op && depth < 4 && (op->code == OP_LLVM_ADD || op->code == OP_LLVM_SUB) &&
         is_small(op_operand(op, 0), depth + 1) && is_small(op_operand(op, 1), depth + 1);
}

// With a small step, and a small bound at the lower end, a difference that overflows is that of a
// loop that never ends, or of a signed bound at the very end of its range.
static bool needs_comparison(Range range, const Value *last) {
  int64_t step;
  if (!match_int(range.step, &step))
    return !is_small(range.step, 0) || !is_small(range.first, 0) || !is_small(last, 0);
  const Value *low = step > 0 ? range.first : last, *high = step > 0 ? last : range.first;
  return !is_small(low, 0) || (step != 1 && step != -1 && !is_small(high, 0));
}

static Value *by_direction(Builder *b, Range range, Value *ascending, Value *descending) {
  int64_t step;
  if (match_int(range.step, &step))
    return step < 0 ? descending : ascending;
  return llvm_select(b, llvm_icmp(b, SLT, range.step, llvm_i64(b, 0)), descending, ascending);
}

static Value *count_in_llvm(Builder *b, Range range, Value *last, bool inclusive) {
  Value *low = by_direction(b, range, range.first, last);
  Value *high = by_direction(b, range, last, range.first);
  Value *zero = llvm_i64(b, 0), *one = llvm_i64(b, 1);
  Value *stride = by_direction(b, range, range.step, llvm_sub(b, zero, range.step));
  if (!needs_comparison(range, last)) {
    Value *span =
        llvm_add(b, llvm_sub(b, high, low), inclusive ? stride : llvm_sub(b, stride, one));
    return is_int(stride, 1) ? span : llvm_binary(b, OP_LLVM_SDIV, span, stride);
  }
  Value *count = llvm_binary(b, OP_LLVM_SUB, high, low);
  if (!inclusive && !is_int(stride, 1))
    count = llvm_binary(b, OP_LLVM_SUB, count, one);
  if (!is_int(stride, 1))
    count = llvm_binary(b, OP_LLVM_UDIV, count, stride);
  if (inclusive || !is_int(stride, 1))
    count = llvm_binary(b, OP_LLVM_ADD, count, one);
  IntPredicate runs = range.is_unsigned ? (inclusive ? ULE : ULT) : (inclusive ? SLE : SLT);
  return llvm_select(b, llvm_icmp(b, runs, low, high), count, zero);
}

static Value *count_in_arith(Builder *b, Range range, Value *last, bool inclusive) {
  if (!inclusive) {
    Value *unit =
        arith_by_sign(b, range.step, range_constant(b, range, -1), range_constant(b, range, 1));
    last = arith_exact(b, OP_ARITH_SUBI, last, unit);
  }
  Value *distance = arith_exact(b, OP_ARITH_SUBI, last, range.first);
  return arith_binary(b, OP_ARITH_DIVSI, arith_exact(b, OP_ARITH_ADDI, distance, range.step),
                      range.step);
}

static Value *widen(Builder *b, const Op *loop, Value *value, bool is_unsigned) {
  if (!is_llvm_code(loop))
    return arith_cast(b, value, type_index());
  if (value->type->kind == TYPE_INDEX)
    return arith_cast(b, value, I64);
  return is_unsigned ? llvm_resize_unsigned(b, value, I64) : llvm_resize(b, value, I64);
}

Ranges build_ranges(Builder *b, const Op *loop) {
  Values lower = op_group(loop, FIELD_lowerbound), upper = op_group(loop, FIELD_upperbound);
  Values steps = op_group(loop, FIELD_step);
  Ranges ranges = {0};
  for (int i = 0; i < lower.count; i++) {
    Range range = {.type = block_arg(op_body(loop, 0), i)->type,
                   .is_unsigned = op_attr(loop, GW_UNSIGNED) != NULL};
    range.first = widen(b, loop, lower.items[i], range.is_unsigned);
    Value *last = widen(b, loop, upper.items[i], range.is_unsigned);
    range.step = widen(b, loop, steps.items[i], false);
    range.count = is_llvm_code(loop) ? count_in_llvm(b, range, last, is_inclusive(loop, i))
                                     : count_in_arith(b, range, last, is_inclusive(loop, i));
    vec_push(&ranges, range);
  }
  return ranges;
}

Value *range_constant(Builder *b, Range range, int64_t value) {
  return range.first->type == I64 ? llvm_i64(b, value) : arith_int(b, type_index(), value);
}

Value *range_index(Builder *b, Range range, Value *iteration) {
  if (range.first->type != I64) {
    Value *offset = arith_exact(b, OP_ARITH_MULI, iteration, range.step);
    return arith_cast(b, arith_exact(b, OP_ARITH_ADDI, offset, range.first), range.type);
  }
  bool may_wrap = (match_int(range.first, NULL) && !is_small(range.first, 0)) ||
                  (match_int(range.step, NULL) && !is_small(range.step, 0));
  Value *index = may_wrap ? llvm_binary(b, OP_LLVM_ADD, range.first,
                                        llvm_binary(b, OP_LLVM_MUL, iteration, range.step))
                          : llvm_add(b, llvm_mul(b, iteration, range.step), range.first);
  if (range.type->kind == TYPE_INDEX)
    return arith_cast(b, index, range.type);
  Value *narrow = llvm_resize(b, index, range.type);
  if (defined_by(narrow, OP_LLVM_TRUNC) && narrow != index)
    op_set_attr(narrow->op, FIELD_overflowFlags,
                attr_int(I32, range.is_unsigned ? NO_UNSIGNED_WRAP : NO_SIGNED_WRAP));
  return narrow;
}
