#include "passes/parallel/estimates.h"

#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/environment.h"

// Bounds the work on one subscript.
enum { MAX_VALUES = 120 };

typedef struct {
  Prover *prover;
  Builder host;
  int budget;
} Estimator;

static bool take_opaque_terms(Estimator *e, Polynomial *p, Estimate *sum);

static Value *extreme_of(const Estimator *e, Polynomial p, Extreme extreme) {
  Op *region = e->prover->scope;
  return polynomial_on_host(region, extreme_inside(e->prover, p, region, extreme));
}

Op *ragged_loop_of(Prover *prover, Polynomial p) {
  VEC_FOR_EACH (term, p.terms)
    VEC_FOR_EACH (atom, term.atoms) {
      Op *loop = loop_of_index(atom);
      if (loop && op_is_inside(loop, prover->scope) &&
          !is_analyzable(prover, trip_count(prover, loop)))
        return loop;
    }
  return NULL;
}

static bool estimate_sum(Estimator *e, Polynomial p, Estimate *result);

// What is linear in an index lies between its values in the first and the last iteration.
static bool estimate_by_ends(Estimator *e, Polynomial p, const Op *loop, Estimate *result) {
  Polynomial factor;
  Polynomial start;
  Estimate first;
  Estimate last;
  if (!polynomial_split(p, for_index(loop), &factor, &start))
    return false;
  Polynomial steps = polynomial_sub(trip_count(e->prover, loop), polynomial_constant(1));
  if (!estimate_sum(e, start, &first) ||
      !estimate_sum(e, polynomial_add(start, polynomial_mul(factor, steps)), &last))
    return false;
  *result = (Estimate){llvm_min(&e->host, first.least, last.least),
                       llvm_max(&e->host, first.greatest, last.greatest)};
  return true;
}

static bool estimate_sum(Estimator *e, Polynomial p, Estimate *result) {
  if (--e->budget < 0)
    return false;
  const Op *ragged = ragged_loop_of(e->prover, p);
  if (ragged)
    return estimate_by_ends(e, p, ragged, result);
  *result = (Estimate){llvm_i64(&e->host, 0), llvm_i64(&e->host, 0)};
  if (!take_opaque_terms(e, &p, result))
    return false;
  Value *least = extreme_of(e, p, LEAST), *greatest = extreme_of(e, p, GREATEST);
  if (least && greatest)
    *result = (Estimate){llvm_add(&e->host, result->least, least),
                         llvm_add(&e->host, result->greatest, greatest)};
  return least && greatest;
}

static bool estimate(Estimator *e, Value *value, Estimate *result) {
  return estimate_sum(e, unwrapped(e->prover, polynomial_of(value)), result);
}

static bool estimate_choice(Estimator *e, const Op *op, Estimate *result) {
  Estimate a;
  Estimate b;
  int first = op->code == OP_LLVM_SELECT;
  if (!estimate(e, op_operand(op, first), &a) || !estimate(e, op_operand(op, first + 1), &b))
    return false;
  ReductionKind kind = first ? kind_of_select(op) : REDUCE_NONE;
  bool is_max = is_intrinsic(op, "smax") || kind == REDUCE_MAX;
  bool is_min = is_intrinsic(op, "smin") || kind == REDUCE_MIN;
  result->least = (is_max ? llvm_max : llvm_min)(&e->host, a.least, b.least);
  result->greatest = (is_min ? llvm_min : llvm_max)(&e->host, a.greatest, b.greatest);
  return true;
}

static bool estimate_remainder(Estimator *e, const Op *op, Estimate *result) {
  Builder *b = &e->host;
  Estimate dividend = {llvm_i64(b, 0), NULL};
  Estimate divisor;
  if (!estimate(e, op_operand(op, 1), &divisor) ||
      (op->code == OP_LLVM_SREM && !estimate(e, op_operand(op, 0), &dividend)))
    return false;
  Value *zero = llvm_i64(b, 0);
  Value *limit = llvm_max(b, divisor.greatest, llvm_sub(b, zero, divisor.least));
  result->greatest = llvm_sub(b, limit, llvm_i64(b, 1));
  result->least =
      llvm_min(b, zero, llvm_max(b, dividend.least, llvm_sub(b, zero, result->greatest)));
  return true;
}

// The hull of what the op makes of the ends, which holds all else if it is monotonic in each.
static Estimate combine_ends(Builder *b, OpCode code, Estimate x, Estimate y) {
  Estimate all = {llvm_i64(b, INT64_MAX), llvm_i64(b, INT64_MIN)};
  for (int corner = 0; corner < 4; corner++) {
    Value *end =
        llvm_binary(b, code, corner & 1 ? x.least : x.greatest, corner & 2 ? y.least : y.greatest);
    all = (Estimate){llvm_min(b, all.least, end), llvm_max(b, all.greatest, end)};
  }
  return all;
}

// An i32 that leaves those limits has wrapped, and may be anything within them.
static Estimate within(Builder *b, Estimate x, int64_t least, int64_t greatest) {
  Estimate all = {llvm_i64(b, least), llvm_i64(b, greatest)};
  Value *fits = llvm_and(b, llvm_icmp(b, SGE, x.least, all.least),
                         llvm_icmp(b, SLE, x.greatest, all.greatest));
  return (Estimate){llvm_select(b, fits, x.least, all.least),
                    llvm_select(b, fits, x.greatest, all.greatest)};
}

// A long shift takes the high bits of a hash, whose product has overflowed.
static bool estimate_quotient(Estimator *e, const Op *op, Estimate *result) {
  enum { LONGEST_SHIFT = 16 };
  bool is_shift = op->code == OP_LLVM_ASHR || op->code == OP_LLVM_LSHR;
  Builder *b = &e->host;
  Estimate x;
  Estimate y;
  int64_t bits = 0;
  if ((is_shift && (!match_int(op_operand(op, 1), &bits) || bits > LONGEST_SHIFT)) ||
      !estimate(e, op_operand(op, 0), &x) || !estimate(e, op_operand(op, 1), &y))
    return false;
  if (op_result(op, 0)->type == I32 && (op->code == OP_LLVM_LSHR || op->code == OP_LLVM_UDIV))
    x = within(b, x, 0, UINT32_MAX);
  // A divisor that may be negative is taken as -1 to 1, which give the most.
  Value *is_positive = llvm_icmp(b, SGE, y.least, llvm_i64(b, !is_shift));
  y = (Estimate){llvm_select(b, is_positive, y.least, llvm_i64(b, -1)),
                 llvm_select(b, is_positive, llvm_max(b, y.least, y.greatest), llvm_i64(b, 1))};
  *result = combine_ends(b, is_shift ? OP_LLVM_ASHR : OP_LLVM_SDIV, x, y);
  return true;
}

static bool estimate_wrapping(Estimator *e, const Op *op, Estimate *result) {
  Estimate x;
  Estimate y;
  if (op_result(op, 0)->type != I32 || !estimate(e, op_operand(op, 0), &x) ||
      !estimate(e, op_operand(op, 1), &y))
    return false;
  *result = within(&e->host, combine_ends(&e->host, op->code, x, y), INT32_MIN, INT32_MAX);
  return true;
}

static bool estimate_atom(Estimator *e, const Op *op, Estimate *result) {
  int64_t mask = 0;
  switch (op->code) {
  case OP_LLVM_SREM:
  case OP_LLVM_UREM:
    return estimate_remainder(e, op, result);
  case OP_LLVM_SDIV:
  case OP_LLVM_UDIV:
  case OP_LLVM_ASHR:
  case OP_LLVM_LSHR:
    return estimate_quotient(e, op, result);
  case OP_LLVM_ADD:
  case OP_LLVM_SUB:
  case OP_LLVM_MUL:
    return estimate_wrapping(e, op, result);
  case OP_LLVM_AND:
    if (!match_int(op_operand(op, 1), &mask) || mask < 0)
      return false;
    *result = (Estimate){llvm_i64(&e->host, 0), llvm_i64(&e->host, mask)};
    return true;
  case OP_LLVM_ZEXT: // no array is so long that the subscript would look negative
    return op_operand(op, 0)->type == I32 && estimate(e, op_operand(op, 0), result);
  default:
    return (op->code == OP_LLVM_SELECT || is_intrinsic(op, "smax") || is_intrinsic(op, "smin")) &&
           estimate_choice(e, op, result);
  }
}

static Value *opaque_atom_of(const Prover *prover, Polynomial p) {
  VEC_FOR_EACH (term, p.terms)
    VEC_FOR_EACH (atom, term.atoms)
      if (!loop_of_index(atom) && !is_loop_invariant(atom, prover->scope))
        return atom;
  return NULL;
}

static bool take_opaque_terms(Estimator *e, Polynomial *p, Estimate *sum) {
  Builder *b = &e->host;
  for (Value *atom; (atom = opaque_atom_of(e->prover, *p));) {
    Polynomial factor;
    Estimate own;
    Value *step = atom->op && polynomial_split(*p, atom, &factor, p)
                      ? polynomial_on_host(e->prover->scope, factor)
                      : NULL;
    if (!step || !estimate_atom(e, atom->op, &own))
      return false;
    own = combine_ends(b, OP_LLVM_MUL, own, (Estimate){step, step});
    *sum = (Estimate){llvm_add(b, sum->least, own.least), llvm_add(b, sum->greatest, own.greatest)};
  }
  return !p->is_unknown;
}

bool estimate_opaque_terms(Prover *prover, Polynomial *p, Estimate *sum) {
  return take_opaque_terms(&(Estimator){prover, builder_before(prover->scope), MAX_VALUES}, p, sum);
}

bool estimate_polynomial(Prover *prover, Polynomial p, Estimate *result) {
  return estimate_sum(&(Estimator){prover, builder_before(prover->scope), MAX_VALUES}, p, result);
}
