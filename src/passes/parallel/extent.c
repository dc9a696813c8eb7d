// Each access counts only if the loops around it run, and only for the indices that the tests
// around it let through. Tests joined by `&&` and `||` are split into cases. A test on loaded data
// is taken to pass for any index.
#include "passes/parallel/extent.h"

#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/estimates.h"

#include <stdlib.h>

enum { MAX_CASES = 16, MAX_STEP = 1 << 30 };

// A list of conditions, each with the outcome that leads to the access.
typedef struct Path Path;
struct Path {
  Value *condition;
  bool outcome;
  const Path *next;
};

// What a path allows; all values are the host's.
typedef struct Limit Limit;
struct Limit {
  Op *loop;
  Value *start, *end;
  const Limit *outer;
};

typedef struct {
  Op *region;
  Builder host;
  MemoryAccess access;
  int cases;
  Extent extent;
  Precision precision;
} Survey;

static bool add_cases(Survey *s, const Path *path, Value *guard, const Limit *limits);

static bool mentions(Polynomial p, const Op *loop) {
  Polynomial factor;
  Polynomial rest;
  return !polynomial_split(p, for_index(loop), &factor, &rest) || !polynomial_is_zero(factor);
}

static bool has_known_sign(const Prover *prover, Polynomial p) {
  Prover strict = *prover;
  strict.assumed = NULL;
  return prove_nonnegative(&strict, p) || prove_at_most(&strict, p, polynomial_constant(0));
}

static Value *extreme_on_host(Survey *s, Prover *prover, Polynomial p, Extreme extreme) {
  return polynomial_on_host(s->region, extreme_inside(prover, p, s->region, extreme));
}

// Moves the loop's share of the offset into `range` if only the host knows which way it runs.
static void take_signed_step(Survey *s, Prover *prover, Op *loop, Polynomial *offset,
                             Extent *range) {
  Polynomial factor;
  Polynomial rest;
  if (!polynomial_split(*offset, for_index(loop), &factor, &rest) || has_known_sign(prover, factor))
    return;
  Polynomial index = polynomial_of(for_index(loop));
  Value *step = polynomial_on_host(s->region, factor);
  Value *first = extreme_on_host(s, prover, index, LEAST);
  Value *last = extreme_on_host(s, prover, index, GREATEST);
  if (!step || !first || !last)
    return;
  Builder *b = &s->host;
  first = llvm_mul(b, first, step);
  last = llvm_mul(b, last, step);
  range->start = llvm_add(b, range->start, llvm_min(b, first, last));
  range->end = llvm_add(b, range->end, llvm_max(b, first, last));
  *offset = rest;
}

static bool estimate_range(Survey *s, Prover *prover, Polynomial offset, Extent *range) {
  Estimate bounds;
  if (!estimate_polynomial(prover, offset, &bounds))
    return false;
  s->extent.is_uncertain = true;
  range->start = bounds.least;
  range->end = llvm_add(&s->host, bounds.greatest, llvm_i64(&s->host, s->access.size));
  return true;
}

static bool range_on_host(Survey *s, Prover *prover, Extent *range) {
  Value *base = NULL;
  Polynomial offset = unwrapped(prover, polynomial_of_address(s->access.address, &base));
  Estimate opaque = {llvm_i64(&s->host, 0), llvm_i64(&s->host, s->access.size)};
  if (!s->access.size || base != pointer_base(s->access.address))
    return false;
  if (s->precision == ESTIMATED && ragged_loop_of(prover, offset) &&
      estimate_range(s, prover, offset, range))
    return true;
  if (!is_analyzable(prover, offset)) {
    s->extent.is_uncertain = true;
    if (s->precision != ESTIMATED || !estimate_opaque_terms(prover, &offset, &opaque))
      return false;
  }
  *range = (Extent){.start = opaque.least, .end = opaque.greatest};
  for (Op *loop = op_parent(s->access.op); loop != s->region; loop = op_parent(loop))
    if (loop->code == OP_SCF_FOR)
      take_signed_step(s, prover, loop, &offset, range);
  Value *least = extreme_on_host(s, prover, offset, LEAST);
  Value *greatest = extreme_on_host(s, prover, offset, GREATEST);
  if (!least || !greatest)
    return false;
  range->start = llvm_add(&s->host, range->start, least);
  range->end = llvm_add(&s->host, range->end, greatest);
  return true;
}

// A test that is not understood is taken to pass.
static bool add_untested_cases(Survey *s, const Path *path, Value *guard, const Limit *limits) {
  s->extent.is_uncertain = true;
  return add_cases(s, path->next, guard, limits);
}

static bool add_case(Survey *s, Value *guard, const Limit *limits) {
  Polynomials assumed = {0};
  Prover prover = {.scope = s->region, .assumed = &assumed, .assumes_no_wrap = true};
  Builder *b = &s->host;
  assume_reached(&prover, s->access.op);
  for (; limits; limits = limits->outer) {
    if (map_get(&prover.limits, limits->loop))
      continue;
    Interval *interval = NEW(Interval);
    *interval = (Interval){polynomial_of(limits->start), polynomial_of(limits->end)};
    map_put(&prover.limits, limits->loop, interval);
    guard = llvm_and(b, guard, llvm_icmp(b, SLT, limits->start, limits->end));
  }
  for (Op *loop = op_parent(s->access.op); loop != s->region; loop = op_parent(loop)) {
    s->extent.is_uncertain |= loop->code == OP_SCF_FOR
                                  ? !is_host_computable(s->region, op_operand(loop, FOR_UPPER))
                                  : loop->code != OP_SCF_IF;
    if (loop->code != OP_SCF_FOR)
      continue;
    Polynomial count =
        extreme_inside(&prover, polynomial_of(op_operand(loop, FOR_UPPER)), s->region, GREATEST);
    Value *most = polynomial_on_host(s->region, count);
    if (most)
      guard = llvm_and(b, guard, llvm_icmp(b, SGT, most, llvm_i64(b, 0)));
  }
  Extent range;
  if (++s->cases > MAX_CASES || !range_on_host(s, &prover, &range))
    return false;
  Value *is_right = llvm_or(b, llvm_not(b, guard), all_nonnegative_on_host(s->region, assumed));
  Extent *e = &s->extent;
  e->is_valid = llvm_and(b, e->is_valid, is_right);
  e->start = llvm_select(b, guard, llvm_min(b, e->start, range.start), e->start);
  e->end = llvm_select(b, guard, llvm_max(b, e->end, range.end), e->end);
  return true;
}

static Value *floor_divide(Builder *b, Value *dividend, int64_t divisor) {
  if (divisor == 1)
    return dividend;
  Value *is_negative = llvm_icmp(b, SLT, dividend, llvm_i64(b, 0));
  Value *lowered = llvm_sub(b, dividend, llvm_i64(b, divisor - 1));
  return llvm_binary(b, OP_LLVM_SDIV, llvm_select(b, is_negative, lowered, dividend),
                     llvm_i64(b, divisor));
}

// Narrows the limit to the indices for which `index * step predicate value` holds.
static void narrow(Builder *b, Limit *limit, int64_t step, IntPredicate predicate, Value *value) {
  // The first index that reaches the value, and the first that passes it.
  Value *bound = floor_divide(b, llvm_add(b, value, llvm_i64(b, step - 1)), step);
  Value *past = llvm_add(b, floor_divide(b, value, step), llvm_i64(b, 1));
  if (predicate == NE) {
    Value *start = llvm_select(b, llvm_icmp(b, EQ, bound, limit->start), past, limit->start);
    limit->end = llvm_select(b, llvm_icmp(b, EQ, past, limit->end), bound, limit->end);
    limit->start = start;
  }
  if (predicate == EQ || predicate == SGE || predicate == SGT)
    limit->start = llvm_max(b, limit->start, predicate == SGT ? past : bound);
  if (predicate == EQ || predicate == SLE || predicate == SLT)
    limit->end = llvm_min(b, limit->end, predicate == SLT ? bound : past);
}

// The loop whose index both the difference and the access's address depend on, or NULL.
static Op *tested_loop(const Survey *s, Prover *prover, Polynomial difference) {
  Value *base = NULL;
  Polynomial offset = unwrapped(prover, polynomial_of_address(s->access.address, &base));
  for (Op *loop = op_parent(s->access.op); loop != s->region; loop = op_parent(loop)) {
    if (loop->code == OP_SCF_FOR && mentions(difference, loop) && mentions(offset, loop))
      return loop;
  }
  return NULL;
}

static bool add_compared_cases(Survey *s, const Path *path, Value *guard, const Limit *limits) {
  const Op *compare = path->condition->op;
  Polynomials assumed = {0};
  Prover prover = {.scope = s->region, .assumed = &assumed};
  Polynomial lhs = unwrapped(&prover, polynomial_of(op_operand(compare, 0)));
  Polynomial rhs = unwrapped(&prover, polynomial_of(op_operand(compare, 1)));
  Polynomial difference = polynomial_sub(lhs, rhs);
  Op *loop = tested_loop(s, &prover, difference);
  if (!loop)
    return add_untested_cases(s, path, guard, limits);
  Polynomial factor;
  Polynomial rest;
  int64_t step = 0;
  if (!polynomial_split(difference, for_index(loop), &factor, &rest) ||
      !polynomial_is_constant(factor, &step) || llabs(step) > MAX_STEP)
    return false;
  IntPredicate predicate = (IntPredicate)op_int_attr(compare, FIELD_predicate, 0);
  if (predicate >= ULT && (!prove_nonnegative(&prover, lhs) || !prove_nonnegative(&prover, rhs)))
    return false;
  predicate = predicate >= ULT ? predicate - ULT + SLT : predicate;
  predicate = path->outcome ? predicate : opposite_predicate(predicate);
  Value *bound =
      polynomial_on_host(s->region, polynomial_mul(rest, polynomial_constant(step > 0 ? -1 : 1)));
  // Leaving out one index in the middle, as `i != j` does, changes no section.
  if (!bound)
    return predicate == NE && add_untested_cases(s, path, guard, limits);
  const Limit *earlier = limits;
  while (earlier && earlier->loop != loop)
    earlier = earlier->outer;
  Limit limit = {loop, earlier ? earlier->start : llvm_i64(&s->host, 0),
                 earlier ? earlier->end : polynomial_on_host(s->region, trip_count(&prover, loop)),
                 limits};
  if (!limit.end)
    return false;
  Value *holds = all_nonnegative_on_host(s->region, assumed);
  s->extent.is_valid = llvm_and(&s->host, s->extent.is_valid, holds);
  narrow(&s->host, &limit, llabs(step), step > 0 ? predicate : mirrored_predicate(predicate),
         bound);
  return add_cases(s, path->next, guard, &limit);
}

static bool add_cases(Survey *s, const Path *path, Value *guard, const Limit *limits) {
  if (!path)
    return add_case(s, guard, limits);
  Value *condition = path->condition;
  const Op *op = condition->op;
  if (is_host_computable(s->region, condition)) {
    Value *value = compute_on_host(s->region, condition);
    guard = llvm_and(&s->host, guard, path->outcome ? value : llvm_not(&s->host, value));
    return is_int(guard, 0) || add_cases(s, path->next, guard, limits);
  }
  if (defined_by(condition, OP_LLVM_ICMP) && op_operand(op, 0)->type->kind == TYPE_INTEGER)
    return add_compared_cases(s, path, guard, limits);
  if (defined_by(condition, OP_LLVM_XOR) && is_int(op_operand(op, 1), 1))
    return add_cases(s, &(Path){op_operand(op, 0), !path->outcome, path->next}, guard, limits);
  bool is_select = defined_by(condition, OP_LLVM_SELECT);
  bool is_branch = defined_by(condition, OP_SCF_IF);
  if (!is_select && !is_branch && !defined_by(condition, OP_LLVM_AND) &&
      !defined_by(condition, OP_LLVM_OR))
    return add_untested_cases(s, path, guard, limits);
  // Each of these is a choice between two conditions by a first one.
  for (int side = 0; side < 2; side++) {
    Value *chosen = is_select   ? op_operand(op, 1 + side)
                    : is_branch ? op_operand(op_body(op, side)->last, condition->index)
                                : op_operand(op, side == (op->code == OP_LLVM_OR));
    bool is_settled = chosen == op_operand(op, 0);
    if (is_settled && path->outcome == side)
      continue;
    Path first = {op_operand(op, 0), !side, path->next};
    if (!add_cases(s, is_settled ? &first : &(Path){chosen, path->outcome, &first}, guard, limits))
      return false;
  }
  return true;
}

static const Path *path_to(const Op *op, const Op *region) {
  const Op *parent = op_parent(op);
  if (parent == region)
    return NULL;
  if (parent->code != OP_SCF_IF)
    return path_to(parent, region);
  Path *path = NEW(Path);
  *path = (Path){op_operand(parent, 0), op->block == op_body(parent, 0), path_to(parent, region)};
  return path;
}

Extent empty_extent(Op *region) {
  Builder b = builder_before(region);
  return (Extent){llvm_i64(&b, INT64_MAX), llvm_i64(&b, INT64_MIN), llvm_int(&b, I1, 1), false};
}

bool extend_by_access(Op *region, MemoryAccess access, Precision precision, Extent *extent) {
  Survey s = {region, builder_before(region), access, 0, *extent, precision};
  Value *always = llvm_int(&s.host, I1, 1);
  if (!add_cases(&s, path_to(access.op, region), always, NULL)) {
    s = (Survey){region, s.host, access, 0, *extent, precision};
    if (precision != MAY_EXCEED || !add_case(&s, always, NULL))
      return false;
  }
  *extent = s.extent;
  return true;
}

void finish_extent(Op *region, Extent *extent) {
  Builder b = builder_before(region);
  Value *is_used = llvm_and(&b, extent->is_valid, llvm_icmp(&b, SLT, extent->start, extent->end));
  extent->start = llvm_select(&b, is_used, extent->start, llvm_i64(&b, 0));
  extent->end = llvm_select(&b, is_used, extent->end, llvm_i64(&b, 0));
}
