// A polynomial is bounded by putting each loop index at one end of its range, innermost first. What
// is left is shown not to be negative by a change of variables: the fact `x - r >= 0` replaces x
// with x + r and makes the new x non-negative, until no term can be negative.
#include "analysis/ranges.h"

#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

static const Polynomial UNKNOWN = {.is_unknown = true};

static Polynomial minus_one(Polynomial p) {
  return polynomial_sub(p, polynomial_constant(1));
}

// Whether the value is `a predicate b ? a : b`, as llvm_min() and llvm_max() build it.
static bool is_choice_by(const Value *value, IntPredicate predicate) {
  const Op *select = defined_by(value, OP_LLVM_SELECT);
  const Op *test = select ? defined_by(op_operand(select, 0), OP_LLVM_ICMP) : NULL;
  return test && op_int_attr(test, FIELD_predicate, 0) == predicate &&
         op_operand(test, 0) == op_operand(select, 1) &&
         op_operand(test, 1) == op_operand(select, 2);
}

static bool is_max_with_nonnegative(const Value *atom) {
  int64_t floor = 0;
  return is_choice_by(atom, SGT) && match_int(op_operand(atom->op, 2), &floor) && floor >= 0;
}

static bool is_never_negative(const Value *atom) {
  return loop_of_index(atom) || defined_by(atom, OP_LLVM_ZEXT) || is_max_with_nonnegative(atom);
}

static bool has_no_negative_term(Polynomial p, const Map *nonnegative) {
  VEC_FOR_EACH (term, p.terms) {
    if (term.coefficient < 0)
      return false;
    VEC_FOR_EACH (atom, term.atoms) {
      if (!set_has(nonnegative, atom) && !is_never_negative(atom))
        return false;
    }
  }
  return !p.is_unknown;
}

// Finds x and r such that the fact is `x - r`, and says more about x than is known.
static Value *solve(Polynomial fact, const Map *nonnegative, Polynomial *r) {
  VEC_FOR_EACH (term, fact.terms) {
    Polynomial factor;
    Polynomial rest;
    if (term.coefficient != 1 || term.atoms.count != 1)
      continue;
    Value *x = term.atoms.items[0];
    if (!polynomial_split(fact, x, &factor, &rest) || !polynomial_is_constant(factor, NULL))
      continue;
    *r = polynomial_sub(polynomial_constant(0), rest);
    if ((!set_has(nonnegative, x) && !is_never_negative(x)) ||
        has_no_negative_term(*r, nonnegative))
      return x;
  }
  return NULL;
}

static bool follows_from_facts(Polynomials known, Polynomial p) {
  Map nonnegative = {0};
  Polynomials facts = {0};
  VEC_FOR_EACH (fact, known) {
    vec_push(&facts, fact);
  }
  for (int i = 0; i < facts.count && !has_no_negative_term(p, &nonnegative); i++) {
    Polynomial r;
    Value *x = solve(facts.items[i], &nonnegative, &r);
    if (!x)
      continue;
    Polynomial shifted = polynomial_add(facts.items[i], polynomial_add(r, r));
    p = polynomial_substitute(p, x, shifted);
    for (int later = i + 1; later < facts.count; later++)
      facts.items[later] = polynomial_substitute(facts.items[later], x, shifted);
    set_add(&nonnegative, x);
  }
  return has_no_negative_term(p, &nonnegative);
}

static bool divides(Term a, Term b) {
  VEC_FOR_EACH (atom, a.atoms) {
    bool is_shared = false;
    VEC_FOR_EACH (other, b.atoms) {
      is_shared |= other == atom;
    }
    if (!is_shared)
      return false;
  }
  return true;
}

// `lda - n` is likely not negative and so is `1024 - n`, but not `n - n*m` or `2 - n`.
static bool is_likely(Polynomial p) {
  enum { ROOMY = 32 };
  VEC_FOR_EACH (gain, p.terms) {
    bool is_outgrown = gain.coefficient < 0;
    VEC_FOR_EACH (loss, p.terms) {
      bool has_room = gain.atoms.count == 0 && gain.coefficient / ROOMY >= -loss.coefficient;
      is_outgrown |= loss.coefficient < 0 && divides(gain, loss) && !has_room;
    }
    if (!is_outgrown)
      return true;
  }
  return false;
}

static const Op *region_of(const Prover *prover) {
  const Op *scope = prover->scope;
  return scope->code == OP_ACC_COMPUTE_REGION ? scope : op_enclosing(scope, OP_ACC_COMPUTE_REGION);
}

static bool assume(Prover *prover, Polynomial p) {
  if (!prover->assumed || p.is_unknown)
    return false;
  VEC_FOR_EACH (term, p.terms) {
    VEC_FOR_EACH (atom, term.atoms) {
      if (value_is_inside(atom, region_of(prover)) && !is_host_computable(region_of(prover), atom))
        return false;
    }
  }
  for (int i = 0; i < prover->assumed->count; i++) {
    if (polynomial_is_zero(polynomial_sub(prover->assumed->items[i], p)))
      return true;
  }
  vec_push(prover->assumed, p);
  return true;
}

// Where a minimum is subtracted or a maximum added, either of its operands is a safe stand-in.
static bool follows_for_an_operand(const Prover *prover, Polynomial p) {
  Prover strict = *prover;
  strict.assumed = NULL;
  VEC_FOR_EACH (term, p.terms) {
    Value *atom = term.atoms.count == 1 ? term.atoms.items[0] : NULL;
    Polynomial factor;
    Polynomial rest;
    if (!atom || !is_choice_by(atom, term.coefficient < 0 ? SLT : SGT) ||
        !polynomial_split(p, atom, &factor, &rest) || !polynomial_is_constant(factor, NULL))
      continue;
    for (int side = 1; side <= 2; side++) {
      Polynomial operand = polynomial_of(op_operand(atom->op, side));
      if (prove_nonnegative(&strict, polynomial_add(rest, polynomial_mul(factor, operand))))
        return true;
    }
    break;
  }
  return false;
}

bool prove_nonnegative(Prover *prover, Polynomial p) {
  int64_t constant = 0;
  if (polynomial_is_constant(p, &constant) || p.is_unknown)
    return !p.is_unknown && constant >= 0;
  if (follows_from_facts(prover->facts, p) || follows_for_an_operand(prover, p))
    return true;
  p = extreme_inside(prover, p, region_of(prover), LEAST);
  return follows_from_facts(prover->facts, p) || (is_likely(p) && assume(prover, p));
}

bool prove_at_most(Prover *prover, Polynomial a, Polynomial b) {
  return prove_nonnegative(prover, polynomial_sub(b, a));
}

// A polynomial that equals the value modulo 2 to its width.
static Polynomial congruent_to(Value *value, int depth) {
  const Op *op = value->op;
  int64_t shift = 0;
  if (!op || depth == 0)
    return polynomial_of(value);
  if (op->code == OP_LLVM_TRUNC)
    return polynomial_of(op_operand(op, 0));
  if (op->code == OP_LLVM_SHL && match_int(op_operand(op, 1), &shift) && shift >= 0 && shift < 31)
    return polynomial_mul(congruent_to(op_operand(op, 0), depth - 1),
                          polynomial_constant((int64_t)1 << shift));
  if (op->code != OP_LLVM_ADD && op->code != OP_LLVM_SUB && op->code != OP_LLVM_MUL)
    return polynomial_of(value);
  Polynomial left = congruent_to(op_operand(op, 0), depth - 1);
  Polynomial right = congruent_to(op_operand(op, 1), depth - 1);
  return (op->code == OP_LLVM_ADD   ? polynomial_add
          : op->code == OP_LLVM_SUB ? polynomial_sub
                                    : polynomial_mul)(left, right);
}

static bool stays_in_range(Prover *prover, Polynomial low, Polynomial high) {
  Polynomial room = polynomial_sub(high, low);
  if (prove_nonnegative(prover, room))
    return true;
  room = prover->assumes_no_wrap ? extreme_inside(prover, room, region_of(prover), LEAST) : UNKNOWN;
  return !polynomial_is_constant(room, NULL) && assume(prover, room);
}

static bool unwrap_atom(Prover *prover, Value *atom, Polynomial *result) {
  enum { MAX_DEPTH = 8 };
  Value *narrow = defined_by(atom, OP_LLVM_ZEXT) ? op_operand(atom->op, 0) : atom;
  if (narrow->type != I32 && narrow->type != type_int(16) && narrow->type != I8)
    return false;
  int64_t bits = narrow->type->width - (narrow == atom || narrow->type == I32);
  *result = congruent_to(narrow, MAX_DEPTH);
  bool is_exact = polynomial_is_zero(polynomial_sub(*result, polynomial_of(narrow)));
  if (is_exact && narrow == atom)
    return false;
  *result = unwrapped(prover, *result);
  int64_t least = narrow == atom && narrow->type != I32 ? -((int64_t)1 << bits) : 0;
  return stays_in_range(prover, polynomial_constant(least), *result) &&
         (is_exact ||
          stays_in_range(prover, *result, polynomial_constant(((int64_t)1 << bits) - 1)));
}

Polynomial unwrapped(Prover *prover, Polynomial p) {
  Polynomial result = p;
  Map seen = {0};
  for (int i = 0; i < p.terms.count; i++) {
    VEC_FOR_EACH (atom, p.terms.items[i].atoms) {
      Polynomial plain;
      if (set_add(&seen, atom) && unwrap_atom(prover, atom, &plain))
        result = polynomial_substitute(result, atom, plain);
    }
  }
  return result;
}

// Of `c ? x : 0`, a count that is positive is x.
static Value *positive_part(Value *count) {
  const Op *op = count->op;
  if (op && op->code == OP_LLVM_SELECT && is_int(op_operand(op, 2), 0))
    return positive_part(op_operand(op, 1));
  return count;
}

Polynomial trip_count(Prover *prover, const Op *loop) {
  return unwrapped(prover, polynomial_of(positive_part(op_operand(loop, FOR_UPPER))));
}

static void add_fact(Prover *prover, Polynomial fact) {
  VEC_FOR_EACH (term, fact.terms) {
    VEC_FOR_EACH (atom, term.atoms) {
      if (!is_loop_invariant(atom, prover->scope))
        return;
    }
  }
  if (!fact.is_unknown && !polynomial_is_constant(fact, NULL))
    vec_push(&prover->facts, fact);
}

void assume_reached(Prover *prover, const Op *op) {
  for (const Op *loop = op_parent(op); loop != region_of(prover); loop = op_parent(loop)) {
    if (loop->code != OP_SCF_FOR)
      continue;
    Value *count = positive_part(op_operand(loop, FOR_UPPER));
    int64_t divisor = 0;
    if (defined_by(count, OP_LLVM_SDIV) && match_int(op_operand(count->op, 1), &divisor) &&
        divisor > 0)
      add_fact(prover,
               polynomial_sub(polynomial_of(op_operand(count->op, 0)),
                              polynomial_mul(polynomial_of(count), polynomial_constant(divisor))));
    add_fact(prover, minus_one(trip_count(prover, loop)));
  }
}

bool is_analyzable(const Prover *prover, Polynomial p) {
  VEC_FOR_EACH (term, p.terms) {
    VEC_FOR_EACH (atom, term.atoms) {
      if (!loop_of_index(atom) && !is_loop_invariant(atom, prover->scope))
        return false;
    }
  }
  return !p.is_unknown;
}

static Op *innermost_loop_of(Polynomial p, const Op *outer) {
  Op *innermost = NULL;
  VEC_FOR_EACH (term, p.terms) {
    VEC_FOR_EACH (atom, term.atoms) {
      Op *loop = loop_of_index(atom);
      if (loop && op_is_inside(loop, innermost ? innermost : outer))
        innermost = loop;
    }
  }
  return innermost;
}

// 1 if the factor is not negative, -1 if it is not positive, else 0. Proof goes before assumption.
static int sign_of(Prover *prover, Polynomial factor) {
  Polynomial negated = polynomial_sub(polynomial_constant(0), factor);
  Prover strict = *prover;
  strict.assumed = NULL;
  if (prove_nonnegative(&strict, factor))
    return 1;
  if (prove_nonnegative(&strict, negated))
    return -1;
  if (!prover->assumed)
    return 0;
  return prove_nonnegative(prover, factor) ? 1 : -prove_nonnegative(prover, negated);
}

Polynomial extreme_inside(Prover *prover, Polynomial p, const Op *outer, Extreme extreme) {
  for (Op *loop; (loop = innermost_loop_of(p, outer));) {
    Polynomial factor;
    int sign = polynomial_split(p, for_index(loop), &factor, &p) ? sign_of(prover, factor) : 0;
    if (sign == 0)
      return UNKNOWN;
    const Interval *limits = map_get(&prover->limits, loop);
    Polynomial index = limits ? limits->start : polynomial_constant(0);
    if ((sign > 0) == (extreme == GREATEST))
      index = minus_one(limits ? limits->end : trip_count(prover, loop));
    if (!is_analyzable(prover, index))
      return UNKNOWN;
    p = polynomial_add(p, polynomial_mul(factor, index));
  }
  return p;
}

bool find_range(Prover *prover, MemoryAccess access, const Op *outer, Interval *range) {
  Value *base = NULL;
  Polynomial offset = unwrapped(prover, polynomial_of_address(access.address, &base));
  if (!access.size || base != pointer_base(access.address) || !is_analyzable(prover, offset))
    return false;
  range->start = extreme_inside(prover, offset, outer, LEAST);
  range->end = polynomial_add(extreme_inside(prover, offset, outer, GREATEST),
                              polynomial_constant(access.size));
  return !range->start.is_unknown && !range->end.is_unknown;
}
