#include "analysis/affine.h"

#include "dialect/llvm/build.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TERMS = 64, MAX_DEGREE = 8, MAX_VISITS = 512 };

static const Polynomial UNKNOWN = {.is_unknown = true};

static int occurrences(Values atoms, const Value *atom) {
  int count = 0;
  VEC_FOR_EACH (other, atoms)
    count += other == atom;
  return count;
}

static bool same_atoms(Values a, Values b) {
  VEC_FOR_EACH (atom, a)
    if (occurrences(a, atom) != occurrences(b, atom))
      return false;
  return a.count == b.count;
}

static void add_term(Polynomial *p, Term term) {
  if (p->is_unknown || !term.coefficient)
    return;
  for (int i = 0; i < p->terms.count; i++) {
    Term *like = &p->terms.items[i];
    if (!same_atoms(like->atoms, term.atoms))
      continue;
    if (__builtin_add_overflow(like->coefficient, term.coefficient, &like->coefficient))
      *p = UNKNOWN;
    else if (!like->coefficient)
      *like = vec_pop(&p->terms);
    return;
  }
  if (p->terms.count == MAX_TERMS || term.atoms.count > MAX_DEGREE)
    *p = UNKNOWN;
  else
    vec_push(&p->terms, term);
}

static Polynomial of_term(Term term) {
  Polynomial p = {0};
  add_term(&p, term);
  return p;
}

Polynomial polynomial_constant(int64_t value) {
  return of_term((Term){.coefficient = value});
}

static Polynomial of_atom(Value *atom) {
  Term term = {.coefficient = 1};
  vec_push(&term.atoms, atom);
  return of_term(term);
}

Polynomial polynomial_add(Polynomial a, Polynomial b) {
  Polynomial sum = {.is_unknown = a.is_unknown || b.is_unknown};
  VEC_FOR_EACH (term, a.terms)
    add_term(&sum, term);
  VEC_FOR_EACH (term, b.terms)
    add_term(&sum, term);
  return sum;
}

Polynomial polynomial_sub(Polynomial a, Polynomial b) {
  return polynomial_add(a, polynomial_mul(b, polynomial_constant(-1)));
}

Polynomial polynomial_mul(Polynomial a, Polynomial b) {
  Polynomial product = {.is_unknown = a.is_unknown || b.is_unknown};
  VEC_FOR_EACH (left, a.terms)
    VEC_FOR_EACH (right, b.terms) {
      Term term = {.atoms = {left.atoms.items, left.atoms.count, 0}};
      if (__builtin_mul_overflow(left.coefficient, right.coefficient, &term.coefficient))
        return UNKNOWN;
      VEC_FOR_EACH (atom, right.atoms)
        vec_push(&term.atoms, atom);
      add_term(&product, term);
    }
  return product;
}

static Term without_atom(Term term, const Value *atom) {
  Term rest = {.coefficient = term.coefficient};
  VEC_FOR_EACH (other, term.atoms)
    if (other != atom)
      vec_push(&rest.atoms, other);
  return rest;
}

Polynomial polynomial_substitute(Polynomial p, const Value *atom, Polynomial replacement) {
  Polynomial result = {.is_unknown = p.is_unknown};
  VEC_FOR_EACH (term, p.terms) {
    Polynomial product = of_term(without_atom(term, atom));
    for (int power = occurrences(term.atoms, atom); power > 0; power--)
      product = polynomial_mul(product, replacement);
    result = polynomial_add(result, product);
  }
  return result;
}

bool polynomial_is_constant(Polynomial p, int64_t *out) {
  if (p.is_unknown || p.terms.count > 1 || (p.terms.count && p.terms.items[0].atoms.count))
    return false;
  if (out)
    *out = p.terms.count ? p.terms.items[0].coefficient : 0;
  return true;
}

bool polynomial_is_zero(Polynomial p) {
  return !p.is_unknown && !p.terms.count;
}

bool polynomial_split(Polynomial p, const Value *atom, Polynomial *factor, Polynomial *rest) {
  *factor = *rest = (Polynomial){0};
  VEC_FOR_EACH (term, p.terms) {
    int power = occurrences(term.atoms, atom);
    if (power > 1)
      return false;
    add_term(power ? factor : rest, without_atom(term, atom));
  }
  return !p.is_unknown;
}

static int compare_pointers(const void *a, const void *b) {
  return memcmp(a, b, sizeof(void *));
}

// Sorts the pointers, so that their order does not matter.
static const char *intern_set(void *pointers, int count) {
  qsort(pointers, (size_t)count, sizeof(void *), compare_pointers);
  return intern_bytes(pointers, (size_t)count * sizeof(void *));
}

const char *product_key(Values atoms) {
  return intern_set(arena_copy((void *)atoms.items, (size_t)atoms.count * sizeof(void *)),
                    atoms.count);
}

const char *polynomial_key(Polynomial p) {
  const char **parts = NEW_ARRAY(const char *, p.terms.count + 1);
  int count = 0;
  VEC_FOR_EACH (term, p.terms) {
    if (term.atoms.count == 0)
      continue;
    int64_t part[] = {term.coefficient, (int64_t)(intptr_t)product_key(term.atoms)};
    parts[count++] = intern_bytes((const char *)part, sizeof part);
  }
  return intern_set((void *)parts, count);
}

// No array has 2^63 bytes, so 64-bit arithmetic that wraps still names the same address.
static bool cannot_wrap(const Op *op) {
  return (op_int_attr(op, FIELD_overflowFlags, 0) & NO_SIGNED_WRAP) ||
         (op->code != OP_LLVM_TRUNC && op_result(op, 0)->type->width == 64);
}

static Polynomial take_apart(Value *value, int *visits) {
  int64_t constant = 0;
  Op *op = value->op;
  if (value->type->width > 1 && match_int(value, &constant))
    return polynomial_constant(constant);
  if (!op || !op->operands.count || ++*visits > MAX_VISITS)
    return of_atom(value);
  Value *lhs = op_operand(op, 0);
  if (op->code == OP_LLVM_SEXT || (op->code == OP_LLVM_ZEXT && op_attr(op, FIELD_nonNeg)) ||
      (op->code == OP_LLVM_TRUNC && cannot_wrap(op)))
    return take_apart(lhs, visits);
  if (op->code == OP_LLVM_SHL && cannot_wrap(op) && match_int(op_operand(op, 1), &constant) &&
      constant >= 0 && constant < 62)
    return polynomial_mul(take_apart(lhs, visits), polynomial_constant((int64_t)1 << constant));
  bool is_sum = (op->code == OP_LLVM_ADD && cannot_wrap(op)) ||
                (op->code == OP_LLVM_OR && op_attr(op, FIELD_isDisjoint));
  if (!is_sum && !((op->code == OP_LLVM_SUB || op->code == OP_LLVM_MUL) && cannot_wrap(op)))
    return of_atom(value);
  Polynomial left = take_apart(lhs, visits), right = take_apart(op_operand(op, 1), visits);
  return (is_sum                    ? polynomial_add
          : op->code == OP_LLVM_SUB ? polynomial_sub
                                    : polynomial_mul)(left, right);
}

Polynomial polynomial_of(Value *integer) {
  int visits = 0;
  return take_apart(integer, &visits);
}

Polynomial polynomial_of_step(const Value *pointer) {
  const Op *gep = pointer->op;
  const Type *type = op_type_attr(gep, FIELD_elem_type);
  Polynomial offset = {0};
  int next_operand = 1;
  VEC_FOR_EACH (raw, op_attr(gep, FIELD_rawConstantIndices)->elements) {
    Polynomial index = raw->integer == GEP_DYNAMIC ? polynomial_of(op_operand(gep, next_operand++))
                                                   : polynomial_constant(raw->integer);
    int64_t field = 0;
    if (raw_index > 0 && is_llvm_struct(type)) {
      if (!polynomial_is_constant(index, &field))
        return UNKNOWN;
      offset = polynomial_add(offset, polynomial_constant(llvm_member_offset(type, field)));
      type = llvm_member_type(type, field);
      continue;
    }
    if (raw_index > 0)
      type = llvm_member_type(type, 0);
    offset = polynomial_add(offset, polynomial_mul(index, polynomial_constant(llvm_size_of(type))));
  }
  return offset;
}

Polynomial polynomial_of_address(Value *pointer, Value **base) {
  Polynomial offset = {0};
  for (; defined_by(pointer, OP_LLVM_GETELEMENTPTR); pointer = op_operand(pointer->op, 0))
    offset = polynomial_add(offset, polynomial_of_step(pointer));
  *base = pointer;
  return offset;
}

Value *build_polynomial(Builder *b, Polynomial p, const Map *mapping) {
  Value *sum = llvm_i64(b, 0);
  VEC_FOR_EACH (term, p.terms) {
    Value *product = llvm_i64(b, term.coefficient);
    VEC_FOR_EACH (atom, term.atoms)
      product = llvm_binary(b, OP_LLVM_MUL, llvm_resize(b, mapped(mapping, atom), I64), product);
    sum = llvm_binary(b, OP_LLVM_ADD, sum, product);
  }
  return sum;
}
