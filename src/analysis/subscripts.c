// Where the language keeps each subscript within its dimension, one dimension that differs is
// enough. Otherwise the whole offsets are compared: by the ranges that one iteration and all
// iterations touch, by a common divisor, and by splitting `j*n + i` back into j and i.
#include "analysis/subscripts.h"

#include "analysis/loops.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

#include <stdlib.h>

// `size` units from `offset`.
typedef struct {
  Polynomial offset;
  int64_t size;
} Span;

static bool are_apart(Prover *prover, Span a, Span b);

static int mark_of(const Prover *prover) {
  return prover->assumed ? prover->assumed->count : 0;
}

// Withdraws the assumptions of an attempt that failed.
static bool settle(Prover *prover, int mark, bool has_succeeded) {
  if (!has_succeeded && prover->assumed)
    prover->assumed->count = mark;
  return has_succeeded;
}

static Polynomial negated(Polynomial p) {
  return polynomial_sub(polynomial_constant(0), p);
}

static Polynomial start_of(Prover *prover, Span span) {
  return extreme_inside(prover, span.offset, prover->scope, LEAST);
}

static Polynomial end_of(Prover *prover, Span span) {
  return polynomial_add(extreme_inside(prover, span.offset, prover->scope, GREATEST),
                        polynomial_constant(span.size));
}

// The extreme over the loop's own index too.
static Polynomial overall(Prover *prover, Polynomial p, Extreme extreme) {
  const Op *around = op_parent(prover->scope);
  return extreme_inside(prover, p, around, extreme);
}

// Whether every later iteration's `b` starts past this iteration's `a`.
static bool stays_behind(Prover *prover, Span a, Span b) {
  Value *index = for_index(prover->scope);
  Polynomial start = start_of(prover, b);
  Polynomial next_start = polynomial_substitute(
      start, index, polynomial_add(polynomial_of(index), polynomial_constant(1)));
  return prove_at_most(prover, end_of(prover, a), next_start) &&
         prove_at_most(prover, start, next_start);
}

static Span mirrored(Span span) {
  return (Span){polynomial_sub(polynomial_constant(-span.size), span.offset), span.size};
}

static bool advance_in_step(Prover *prover, Span a, Span b) {
  int mark = mark_of(prover);
  return settle(prover, mark, stays_behind(prover, a, b) && stays_behind(prover, b, a));
}

// Whether all of `a` ends at most `slack` past the start of all of `b`.
static bool ends_before(Prover *prover, Span a, Span b, Polynomial slack) {
  int mark = mark_of(prover);
  Polynomial end = overall(prover, end_of(prover, a), GREATEST);
  Polynomial start = overall(prover, start_of(prover, b), LEAST);
  return settle(prover, mark, prove_at_most(prover, end, polynomial_add(start, slack)));
}

static bool varies(const Prover *prover, const Value *atom) {
  const Op *loop = loop_of_index(atom);
  return loop && (loop == prover->scope || op_is_inside(loop, prover->scope));
}

// The term without the indices that vary.
static Term stride_of(const Prover *prover, Term term) {
  Term stride = {.coefficient = llabs(term.coefficient)};
  VEC_FOR_EACH (atom, term.atoms) {
    if (!varies(prover, atom))
      vec_push(&stride.atoms, atom);
  }
  return stride;
}

static bool term_varies(const Prover *prover, Term term) {
  return stride_of(prover, term).atoms.count < term.atoms.count;
}

static int64_t gcd(int64_t a, int64_t b) {
  return b ? gcd(b, a % b) : llabs(a);
}

static bool interleave(const Prover *prover, Span a, Span b) {
  Polynomial parts[] = {a.offset, b.offset, polynomial_sub(a.offset, b.offset)};
  int64_t divisor = 0;
  int64_t distance = 0;
  for (int i = 0; i < 3; i++) {
    VEC_FOR_EACH (term, parts[i].terms) {
      if (i == 2 && term.atoms.count == 0)
        distance = term.coefficient;
      else if (i == 2 || term_varies(prover, term))
        divisor = gcd(divisor, term.coefficient);
    }
  }
  if (divisor == 0 || parts[2].is_unknown)
    return false;
  distance = (distance % divisor + divisor) % divisor;
  return distance >= b.size && distance + a.size <= divisor;
}

static Polynomial of_term(Term term) {
  Polynomial p = {0};
  vec_push(&p.terms, term);
  return p;
}

static bool is_multiple(Term term, Term stride) {
  VEC_FOR_EACH (atom, stride.atoms) {
    int needed = 0;
    int present = 0;
    VEC_FOR_EACH (other, stride.atoms) {
      needed += other == atom;
    }
    VEC_FOR_EACH (other, term.atoms) {
      present += other == atom;
    }
    if (present < needed)
      return false;
  }
  return term.coefficient % stride.coefficient == 0;
}

// The part of `p` that is a multiple of the stride; of its constant, the nearest multiple.
static Polynomial multiples_in(Polynomial p, Term stride) {
  Polynomial high = {0};
  VEC_FOR_EACH (term, p.terms) {
    if (term.atoms.count == 0 && stride.atoms.count == 0) {
      int64_t half = (term.coefficient < 0 ? -stride.coefficient : stride.coefficient) / 2;
      term.coefficient = (term.coefficient + half) / stride.coefficient * stride.coefficient;
    }
    if (is_multiple(term, stride))
      high = polynomial_add(high, of_term(term));
  }
  return high;
}

static bool any_term_varies(const Prover *prover, Polynomial p) {
  VEC_FOR_EACH (term, p.terms) {
    if (term_varies(prover, term))
      return true;
  }
  return false;
}

// If the remainders cannot differ by a whole stride, rows and remainders must both meet.
static bool differ_in_row_or_column(Prover *prover, Span a, Span b, Term stride) {
  Span row_a = {multiples_in(a.offset, stride), 1};
  Span row_b = {multiples_in(b.offset, stride), 1};
  a.offset = polynomial_sub(a.offset, row_a.offset);
  b.offset = polynomial_sub(b.offset, row_b.offset);
  if (!any_term_varies(prover, a.offset) && !any_term_varies(prover, b.offset))
    return false;
  int mark = mark_of(prover);
  return settle(prover, mark,
                ends_before(prover, a, b, of_term(stride)) &&
                    ends_before(prover, b, a, of_term(stride)) &&
                    (are_apart(prover, a, b) || are_apart(prover, row_a, row_b)));
}

static Polynomial constant_part(Polynomial p) {
  VEC_FOR_EACH (term, p.terms) {
    if (term.atoms.count == 0)
      return of_term(term);
  }
  return polynomial_constant(0);
}

static bool are_apart(Prover *prover, Span a, Span b) {
  if (!is_analyzable(prover, a.offset) || !is_analyzable(prover, b.offset))
    return false;
  if (advance_in_step(prover, a, b) || advance_in_step(prover, mirrored(a), mirrored(b)) ||
      interleave(prover, a, b))
    return true;
  Polynomial shift = negated(constant_part(b.offset));
  a.offset = polynomial_add(a.offset, shift);
  b.offset = polynomial_add(b.offset, shift);
  VEC_FOR_EACH (term, a.offset.terms) {
    if (term_varies(prover, term) && differ_in_row_or_column(prover, a, b, stride_of(prover, term)))
      return true;
  }
  return ends_before(prover, a, b, polynomial_constant(0)) ||
         ends_before(prover, b, a, polynomial_constant(0));
}

// One subscript of an array. `key` is a Fortran dimension's number, or a C element's size.
typedef struct {
  int64_t key;
  Polynomial subscript;
  Value *stride;  // Fortran's, if it is not a constant
  int64_t extent; // C's, in bytes; 0 if the type does not say
} Dimension;
typedef VEC(Dimension) Dimensions;

static Dimension dimension_at(Dimensions dimensions, int64_t key) {
  VEC_FOR_EACH (dimension, dimensions) {
    if (dimension.key == key)
      return dimension;
  }
  return (Dimension){.key = key};
}

static bool differ_in_a_dimension(Prover *prover, Dimensions a, Dimensions b) {
  VEC_FOR_EACH (x, a) {
    Dimension y = dimension_at(b, x.key);
    bool is_comparable = x.stride == y.stride || polynomial_is_zero(y.subscript);
    if (is_comparable && are_apart(prover, (Span){x.subscript, 1}, (Span){y.subscript, 1}))
      return true;
  }
  return false;
}

// Returns the array's first element.
static Value *fortran_dimensions(const Prover *prover, Value *address, Dimensions *dimensions) {
  while (defined_by(address, OP_LLVM_GETELEMENTPTR) && !op_attr(address->op, GW_DIMENSION) &&
         polynomial_is_constant(polynomial_of_step(address), NULL))
    address = op_operand(address->op, 0);
  for (int64_t last = -1; address->op && op_int_attr(address->op, GW_DIMENSION, -1) > last;
       address = op_operand(address->op, 0)) {
    last = op_int_attr(address->op, GW_DIMENSION, -1);
    Dimension dimension = {.key = last, .subscript = polynomial_of_step(address)};
    const Op *product = address->op->operands.count == 2
                            ? defined_by(op_operand(address->op, 1), OP_LLVM_MUL)
                            : NULL;
    if (product && !match_int(op_operand(product, 1), NULL) &&
        is_loop_invariant(op_operand(product, 1), prover->scope)) {
      dimension.subscript = polynomial_of(op_operand(product, 0));
      dimension.stride = op_operand(product, 1);
    }
    vec_push(dimensions, dimension);
  }
  return address;
}

static bool differ_as_fortran_elements(Prover *prover, MemoryAccess a, MemoryAccess b) {
  Dimensions of_a = {0};
  Dimensions of_b = {0};
  Value *array = fortran_dimensions(prover, a.address, &of_a);
  return array == fortran_dimensions(prover, b.address, &of_b) && of_a.count && of_b.count &&
         is_loop_invariant(array, prover->scope) &&
         (differ_in_a_dimension(prover, of_a, of_b) || differ_in_a_dimension(prover, of_b, of_a));
}

static void add_subscript(Dimensions *dimensions, const Type *element, Polynomial subscript,
                          int64_t count) {
  Dimension new = {llvm_size_of(element), subscript, NULL, count * llvm_size_of(element)};
  for (int i = 0; i < dimensions->count; i++) {
    Dimension *old = &dimensions->items[i];
    if (old->key == new.key) {
      old->subscript = polynomial_add(old->subscript, subscript);
      old->extent = 0;
      return;
    }
  }
  if (!polynomial_is_zero(subscript))
    vec_push(dimensions, new);
}

static Dimensions c_dimensions(Value *address) {
  Dimensions dimensions = {0};
  for (; defined_by(address, OP_LLVM_GETELEMENTPTR); address = op_operand(address->op, 0)) {
    const Type *type = op_type_attr(address->op, FIELD_elem_type);
    Attrs indices = op_attr(address->op, FIELD_rawConstantIndices)->elements;
    int operand = 1;
    VEC_FOR_EACH (raw, indices) {
      Polynomial subscript = raw->integer == GEP_DYNAMIC
                                 ? polynomial_of(op_operand(address->op, operand++))
                                 : polynomial_constant(raw->integer);
      const Type *outer = raw_index > 0 ? type : NULL;
      if (outer)
        type = llvm_member_type(outer, is_llvm_struct(outer) ? raw->integer : 0);
      if ((!outer || !is_llvm_struct(outer)) && !polynomial_is_zero(subscript))
        add_subscript(&dimensions, type, subscript, outer ? llvm_member_count(outer) : 0);
    }
  }
  return dimensions;
}

// Whether each dimension of `own` lies within one element of every larger one.
static bool nests_within(Dimensions own, Dimensions others, int64_t size) {
  VEC_FOR_EACH (larger, others) {
    if (size == 0 || size > larger.key)
      return false;
    VEC_FOR_EACH (dimension, own) {
      if (dimension.key < larger.key && (!dimension.extent || dimension.extent > larger.key))
        return false;
    }
  }
  return true;
}

static bool differ_as_c_elements(Prover *prover, MemoryAccess a, MemoryAccess b) {
  Dimensions of_a = c_dimensions(a.address);
  Dimensions of_b = c_dimensions(b.address);
  return of_a.count + of_b.count > 2 && nests_within(of_a, of_a, a.size) &&
         nests_within(of_a, of_b, a.size) && nests_within(of_b, of_a, b.size) &&
         nests_within(of_b, of_b, b.size) && differ_in_a_dimension(prover, of_a, of_b);
}

static bool differ_as_offsets(Prover *prover, MemoryAccess a, MemoryAccess b) {
  int mark = mark_of(prover);
  Value *base = NULL;
  Span x = {unwrapped(prover, polynomial_of_address(a.address, &base)), a.size};
  Span y = {unwrapped(prover, polynomial_of_address(b.address, &base)), b.size};
  return settle(prover, mark, a.size && b.size && are_apart(prover, x, y));
}

static Separation prove_apart(Prover prover, MemoryAccess a, MemoryAccess b) {
  int mark = mark_of(&prover);
  assume_reached(&prover, a.op);
  if (a.op->block != b.op->block)
    assume_reached(&prover, b.op);
  bool is_in_rows =
      differ_as_fortran_elements(&prover, a, b) || differ_as_c_elements(&prover, a, b);
  if (is_in_rows && (prover.assumed || a.op->block == b.op->block))
    return APART_IN_A_DIMENSION;
  if (differ_as_offsets(&prover, a, b))
    return APART_BY_OFFSETS;
  return settle(&prover, mark, is_in_rows) ? APART_IN_A_DIMENSION : MAY_MEET;
}

Separation separation_of(Op *loop, MemoryAccess a, MemoryAccess b, Polynomials *assumed) {
  Separation proved = prove_apart((Prover){.scope = loop}, a, b);
  return proved || !assumed ? proved
                            : prove_apart((Prover){.scope = loop, .assumed = assumed}, a, b);
}

static bool moves_with_index(Polynomial subscript, const Op *loop) {
  Polynomial factor;
  Polynomial rest;
  int64_t step = 0;
  if (!polynomial_split(subscript, for_index(loop), &factor, &rest))
    return false;
  VEC_FOR_EACH (term, rest.terms)
    VEC_FOR_EACH (atom, term.atoms)
      if (value_is_inside(atom, loop))
        return false;
  return polynomial_is_constant(factor, &step) && step != 0;
}

const char *own_subscript(Op *loop, MemoryAccess access) {
  Dimensions dimensions = {0};
  Value *array = fortran_dimensions(&(Prover){.scope = loop}, access.address, &dimensions);
  VEC_FOR_EACH (dimension, dimensions) {
    int64_t constant = 0;
    if (value_is_inside(array, loop) || !moves_with_index(dimension.subscript, loop))
      continue;
    polynomial_is_constant(constant_part(dimension.subscript), &constant);
    int64_t key[] = {(intptr_t)array, (intptr_t)dimension.stride, dimension.key,
                     (intptr_t)polynomial_key(dimension.subscript), constant};
    return intern_bytes((const char *)key, sizeof key);
  }
  return NULL;
}
