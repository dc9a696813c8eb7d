// gw-raise-loops: an scf.while whose test compares an induction variable with an invariant becomes
// an scf.for, and every scf.for computes its induction variables from its index.
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/scalar/scalar.h"

#include <stdlib.h>

// The test `extension(counter + offset) + addend predicate bound`.
typedef struct {
  int counter; // among the loop's carried values
  Induction advance, offset;
  const Op *extension;
  IntPredicate predicate;
  Value *addend, *bound; // the addend may be NULL
} Test;
typedef VEC(Test) Tests;

static bool is_extension(const Value *value) {
  return defined_by(value, OP_LLVM_SEXT) || defined_by(value, OP_LLVM_ZEXT);
}

// As in `i + 4 <= n`, where C widens a short `i` before it adds.
static bool adds_after_extension(const Op *loop, const Value *tested) {
  const Op *sum = defined_by(tested, OP_LLVM_ADD);
  return sum && (op_int_attr(sum, FIELD_overflowFlags, 0) & NO_SIGNED_WRAP) &&
         is_extension(op_operand(sum, 0)) && !value_is_inside(op_operand(sum, 1), loop);
}

// Extending the sign keeps the unsigned order, so a short `i < n` can be tested in its own type.
static void narrow_bound(Op *loop, Test *test, const Type *type) {
  Builder b = builder_before(loop);
  Value *narrow = llvm_resize(&b, test->bound, type);
  Value *fits = llvm_icmp(&b, EQ, llvm_resize(&b, narrow, test->bound->type), test->bound);
  int64_t sign = (int64_t)1 << (type->width - 1);
  test->bound =
      llvm_select(&b, fits, narrow, llvm_int(&b, type, test->predicate == ULT ? -sign : sign - 1));
  test->extension = NULL;
}

static bool match_test(Op *loop, const Value *condition, Test *test) {
  Block *before = op_body(loop, 0);
  const Op *compare = defined_by(condition, OP_LLVM_ICMP);
  if (!compare)
    return false;
  int side = value_is_inside(op_operand(compare, 1), loop);
  IntPredicate predicate = (IntPredicate)op_int_attr(compare, FIELD_predicate, 0);
  Value *tested = op_operand(compare, side);
  *test = (Test){.predicate = side ? mirrored_predicate(predicate) : predicate,
                 .bound = op_operand(compare, !side)};
  if (value_is_inside(test->bound, loop) || test->predicate == EQ || tested->type->width > 64)
    return false;
  if (test->predicate < ULT && adds_after_extension(loop, tested)) {
    test->addend = op_operand(tested->op, 1);
    tested = op_operand(tested->op, 0);
  }
  if (is_extension(tested)) {
    test->extension = tested->op;
    tested = op_operand(tested->op, 0);
    if (test->extension->code == OP_LLVM_SEXT && tested->type->width < 32 &&
        (test->predicate == ULT || test->predicate == ULE))
      narrow_bound(loop, test, tested->type);
  }
  VEC_FOR_EACH (arg, before->args) {
    test->counter = arg_index;
    if (arg->type == tested->type && match_induction(loop, arg, tested, &test->offset) &&
        match_induction(loop, arg, op_operand(op_body(loop, 1)->last, arg_index), &test->advance))
      return true;
  }
  return false;
}

static bool counts_down(Test test) {
  int64_t step = 0;
  if (test.predicate == NE)
    return polynomial_is_constant(test.advance.step, &step) && step < 0;
  return test.predicate == SGT || test.predicate == SGE || test.predicate == UGT ||
         test.predicate == UGE;
}

static bool reads_as_signed(Test test) {
  return test.extension ? test.extension->code == OP_LLVM_SEXT : test.predicate < ULT;
}

static bool cannot_overflow(Test test, const Type *type) {
  return is_llvm_ptr(type) || type == I64 ||
         (reads_as_signed(test) && test.advance.wrapping == NEVER_WRAPS_SIGNED &&
          test.offset.wrapping == NEVER_WRAPS_SIGNED);
}

// Whether a step from any value that passes the test stays within the counter's type.
static bool has_room_past_bound(Test test, const Type *type, int64_t step) {
  int64_t bound = 0;
  if (!match_int(test.bound, &bound) || test.addend || test.offset.step.terms.count)
    return false;
  return step > 0 ? bound >= 0 && bound < ((int64_t)1 << (type->width - 1)) - step : bound >= -step;
}

// A counter that moves by a power of two and wraps past its bound would do so for ever.
static bool is_countable(Test test, const Type *type) {
  int64_t step = 0;
  if (!polynomial_is_constant(test.advance.step, &step))
    return test.predicate != NE && test.predicate < ULT && cannot_overflow(test, type);
  if (step == 0 || step == INT64_MIN || (step < 0) != counts_down(test))
    return false;
  if (cannot_overflow(test, type))
    return true;
  if (test.predicate == NE)
    return llabs(step) == 1;
  return ((llabs(step) & (llabs(step) - 1)) == 0 || has_room_past_bound(test, type, step)) &&
         !(test.predicate >= ULT && reads_as_signed(test));
}

static Value *widen(Builder *b, Value *value, Test test) {
  if (is_llvm_ptr(value->type))
    return llvm_cast(b, OP_LLVM_PTRTOINT, value, I64);
  return (test.predicate >= ULT ? llvm_resize_unsigned : llvm_resize)(b, value, I64);
}

// `to - from`, as an i64.
static Value *build_distance(Builder *b, Value *from, Value *to, Test test) {
  if (is_llvm_ptr(from->type)) {
    Value *bases[2];
    Polynomial bytes = polynomial_sub(polynomial_of_address(to, &bases[0]),
                                      polynomial_of_address(from, &bases[1]));
    if (bases[0] == bases[1] && !bytes.is_unknown)
      return build_polynomial(b, bytes, NULL);
  }
  Value *start = widen(b, from, test);
  return llvm_binary(b, OP_LLVM_SUB, widen(b, to, test), start);
}

static bool divide_exactly(Polynomial p, const Value *divisor, Polynomial *quotient) {
  int64_t constant = 0;
  if (!match_int(divisor, &constant) || p.is_unknown)
    return false;
  *quotient = (Polynomial){0};
  VEC_FOR_EACH (term, p.terms) {
    if (term.coefficient % constant != 0)
      return false;
    vec_push(&quotient->terms, (Term){term.coefficient / constant, term.atoms});
  }
  return true;
}

// How many times in a row the test holds; may be negative for none.
static Value *build_count(Builder *b, const Op *loop, Test test) {
  Value *first = build_advanced(b, op_operand(loop, test.counter), test.offset, llvm_i64(b, 1));
  const Type *type = first->type;
  if (test.extension)
    first = llvm_cast(b, test.extension->code, first, test.bound->type);
  if (test.addend)
    first = llvm_add(b, first, test.addend);

  bool is_down = counts_down(test);
  Value *distance =
      build_distance(b, is_down ? test.bound : first, is_down ? first : test.bound, test);
  IntPredicate p = test.predicate;
  if (p == SLE || p == SGE || p == ULE || p == UGE)
    distance = llvm_binary(b, OP_LLVM_ADD, distance, llvm_i64(b, 1));
  if (p == NE && !cannot_overflow(test, type))
    distance = llvm_resize_unsigned(b, llvm_resize(b, distance, type), I64);
  if (p >= ULT && first->type == I64)
    distance = llvm_select(b, llvm_icmp(b, p, first, test.bound), distance, llvm_i64(b, 0));
  Polynomial step = polynomial_mul(test.advance.step, polynomial_constant(is_down ? -1 : 1));
  Value *stride = build_polynomial(b, step, NULL);
  if (!polynomial_is_constant(step, NULL))
    stride = llvm_max(b, stride, llvm_i64(b, 1));
  Polynomial quotient;
  if (divide_exactly(polynomial_of(distance), stride, &quotient))
    return is_int(stride, 1) ? distance : build_polynomial(b, quotient, NULL);
  Value *padding = llvm_sub(b, stride, llvm_i64(b, 1));
  return llvm_binary(b, OP_LLVM_SDIV, llvm_add(b, distance, padding), stride);
}

static Values passed_on(const Op *condition) {
  Values operands = op_operands(condition);
  return (Values){.items = operands.items + 1, .count = operands.count - 1};
}

static Op *replacement_for(Op *loop, Builder *b, Value *count) {
  Op *counted = scf_for(b, llvm_i64(b, 0), count, llvm_i64(b, 1), op_operands(loop));
  copy_loop_attributes(loop, counted);
  return counted;
}

// The code before the test runs at the start of each iteration, and once more after the loop.
static Op *raise_top_tested(Op *loop, Builder *b, Value *count) {
  Block *before = op_body(loop, 0);
  Block *after = op_body(loop, 1);
  Op *counted = replacement_for(loop, b, count);
  Builder body = builder_in(counted, 0);
  Map mapping = {0};
  VEC_FOR_EACH (arg, before->args) {
    map_put(&mapping, arg, for_carried(counted, arg_index));
  }
  for (Op *op = before->first; op != before->last; op = op->next)
    build_clone(&body, op, &mapping);
  VEC_FOR_EACH (arg, after->args) {
    value_replace(arg, mapped(&mapping, op_operand(before->last, 1 + arg_index)));
  }
  ops_move(after->first, after->last, body.block, body.before);
  scf_set_yield(counted, 0, op_operands(after->last));
  op_splice_operands(before->last, 0, 1, NO_VALUES);
  replace_with_body(loop, 0, counted->results);
  return counted;
}

static Op *raise_bottom_tested(Op *loop, Builder *b, Value *count) {
  Block *before = op_body(loop, 0);
  Block *after = op_body(loop, 1);
  count = llvm_add(b, llvm_max(b, count, llvm_i64(b, 0)), llvm_i64(b, 1));
  Op *counted = replacement_for(loop, b, count);
  VEC_FOR_EACH (arg, before->args) {
    value_replace(arg, for_carried(counted, arg_index));
  }
  Values passed = passed_on(before->last);
  VEC_FOR_EACH (arg, after->args) {
    value_replace(arg, passed.items[arg_index]);
  }
  ops_move(before->first, before->last, op_body(counted, 0), op_body(counted, 0)->last);
  scf_set_yield(counted, 0, op_operands(after->last));
  Values results = {0};
  VEC_FOR_EACH (value, passed) {
    int index = 0;
    while (index < counted->results.count && for_yielded(counted, index) != value)
      index++;
    if (index == counted->results.count) {
      Builder ahead = builder_before(counted);
      for_add_carried(counted, llvm_undef(&ahead, value->type));
      op_set_operand(op_body(counted, 0)->last, index, value);
    }
    vec_push(&results, op_result(counted, index));
  }
  op_replace(loop, results);
  return counted;
}

// The loop goes on while all of the tests hold, as in `i < n && i < end`.
static bool match_tests(Op *loop, const Value *condition, Tests *tests) {
  const Op *op = condition->op;
  if (defined_by(condition, OP_LLVM_AND) ||
      (defined_by(condition, OP_LLVM_SELECT) && is_int(op_operand(op, 2), 0)))
    return match_tests(loop, op_operand(op, 0), tests) &&
           match_tests(loop, op_operand(op, 1), tests);
  Test test;
  if (!match_test(loop, condition, &test) ||
      !is_countable(test, op_operand(loop, test.counter)->type))
    return false;
  vec_push(tests, test);
  return true;
}

// Only a loop's sole test can be relied on to end it.
static bool end_on_their_own(const Op *loop, Tests tests) {
  VEC_FOR_EACH (test, tests) {
    if (test.predicate == NE || !cannot_overflow(test, op_operand(loop, test.counter)->type) ||
        test.predicate >= ULT)
      return tests.count == 1;
  }
  return true;
}

static bool raise_while(Op *loop) {
  Tests tests = {0};
  if (!match_tests(loop, op_operand(op_body(loop, 0)->last, 0), &tests) ||
      !end_on_their_own(loop, tests))
    return false;
  Test test = tests.items[0];
  Builder b = builder_before(loop);
  Value *count = build_count(&b, loop, test);
  for (int i = 1; i < tests.count; i++)
    count = llvm_min(&b, count, build_count(&b, loop, tests.items[i]));
  bool is_bottom_tested = op_body(loop, 1)->first == op_body(loop, 1)->last;
  Op *counted = (is_bottom_tested ? raise_bottom_tested : raise_top_tested)(loop, &b, count);
  if (test.advance.wrapping == MAY_WRAP && test.predicate != NE && !is_bottom_tested &&
      polynomial_is_zero(test.offset.step))
    test.advance.wrapping = reads_as_signed(test) ? NEVER_WRAPS_SIGNED : NEVER_WRAPS_UNSIGNED;
  if (test.advance.wrapping == MAY_WRAP && test.predicate == NE && !counts_down(test) &&
      !is_bottom_tested && is_int(for_init(counted, test.counter), 0))
    test.advance.wrapping = NEVER_WRAPS_UNSIGNED;
  replace_induction(counted, test.counter, test.advance);
  return true;
}

// What each gang counts in its share of a loop is not the loop's total.
static bool may_be_counted_in_parts(const Op *loop, int index, const Op *region) {
  return op_result(loop, index)->uses && !has_origin(region, "acc.kernels") &&
         (is_independent(loop) || op_attr(loop, GW_AUTO));
}

static bool close_inductions(Op *loop, const Op *region) {
  bool changed = false;
  for (int i = loop->results.count - 1; i >= 0; i--) {
    Induction induction;
    if (match_induction(loop, for_carried(loop, i), for_yielded(loop, i), &induction) &&
        !may_be_counted_in_parts(loop, i, region)) {
      replace_induction(loop, i, induction);
      changed = true;
    }
  }
  return changed;
}

// An inner loop's closed forms, once simplified, may make the loop around it countable.
static void raise_loops(Op *region) {
  for (bool changed = true; changed;) {
    changed = false;
    Ops loops = loops_in(region);
    while (loops.count > 0) {
      Op *loop = vec_pop(&loops);
      changed |= loop->code == OP_SCF_WHILE ? raise_while(loop) : close_inductions(loop, region);
    }
    if (changed)
      clean_region(region);
  }
}

void pass_gw_raise_loops(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, raise_loops);
}
