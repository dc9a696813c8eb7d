#include "analysis/likeness.h"

#include "analysis/affine.h"

static bool is_from_outside(Term term, const Op *loop) {
  VEC_FOR_EACH (atom, term.atoms)
    if (value_is_inside(atom, loop))
      return false;
  return true;
}

static void append_pointer(Text *key, const void *pointer) {
  text_append(key, (const char *)&pointer, sizeof pointer);
}

Likeness likeness_of(const Op *loop, MemoryAccess access) {
  Value *base = NULL;
  Polynomial offset = polynomial_of_address(access.address, &base);
  Likeness likeness = {.innermost_loop = op_enclosing(access.op, OP_SCF_FOR)};
  Polynomial rest = {.is_unknown = offset.is_unknown};
  VEC_FOR_EACH (term, offset.terms) {
    if (term.atoms.count == 0) {
      likeness.constant = term.coefficient;
    } else if (!likeness.unit && is_from_outside(term, loop)) {
      likeness.unit = product_key(term.atoms);
      likeness.multiple = term.coefficient;
    } else {
      vec_push(&rest.terms, term);
    }
  }
  Text shape = {0};
  append_pointer(&shape, base);
  append_pointer(&shape, rest.is_unknown ? (const void *)access.op : polynomial_key(rest));
  text_append(&shape, (const char *)&access.size, sizeof access.size);
  likeness.shape = intern_bytes(shape.bytes, shape.length);
  return likeness;
}

const char *likeness_of_pair(Likeness a, Likeness b, const void *place_a, const void *place_b) {
  uint64_t shift = a.unit == b.unit ? (uint64_t)b.multiple : 0;
  const struct {
    const void *parts[6];
    uint64_t numbers[3];
  } key = {{a.shape, b.shape, a.unit, b.unit, place_a, place_b},
           {(uint64_t)a.constant - (uint64_t)b.constant, (uint64_t)a.multiple - shift,
            (uint64_t)b.multiple - shift}};
  return intern_bytes((const char *)&key, sizeof key);
}
