#include "ir/attr.h"

#include "support/arena.h"
#include "support/text.h"
#include "support/uniquer.h"

#include <string.h>

// Bits, so that NaN is itself and 0.0 is not -0.0.
static uint64_t real_bits(const Attr *attr) {
  uint64_t bits = 0;
  memcpy(&bits, &attr->real, sizeof bits);
  return bits;
}

static size_t elements_bytes(const Attr *attr) {
  return (size_t)attr->elements.count * sizeof(const Attr *);
}

static bool same_attr(const void *object, const void *pattern) {
  const Attr *a = object, *b = pattern;
  return a->kind == b->kind && a->type == b->type && a->integer == b->integer &&
         real_bits(a) == real_bits(b) && a->text == b->text &&
         a->elements.count == b->elements.count &&
         (!a->elements.count || !memcmp((const void *)a->elements.items,
                                        (const void *)b->elements.items, elements_bytes(a)));
}

const Attr *attr_get(Attr pattern) {
  static Uniquer attrs;
  if (pattern.kind == ATTR_STRING)
    pattern.text = intern_bytes(pattern.text, (size_t)pattern.integer);
  else if (pattern.text)
    pattern.text = intern(pattern.text);
  uint64_t hash = hash_word(pattern.kind + (uintptr_t)pattern.type, (uintptr_t)pattern.text);
  hash = hash_word(hash_word(hash, (uint64_t)pattern.integer), real_bits(&pattern));
  hash = hash_bytes(hash, (const void *)pattern.elements.items, elements_bytes(&pattern));
  const void **slot = uniquer_slot(&attrs, hash, &pattern, same_attr);
  if (!*slot) {
    pattern.elements.items =
        (const Attr **)arena_copy((const void *)pattern.elements.items, elements_bytes(&pattern));
    pattern.elements.capacity = 0;
    *slot = arena_copy(&pattern, sizeof pattern);
  }
  return *slot;
}

const Attr *attr_unit(void) {
  return attr_get((Attr){.kind = ATTR_UNIT});
}

const Attr *attr_bool(bool value) {
  return attr_int(I1, value);
}

const Attr *attr_int(const Type *type, int64_t value) {
  if (type->width == 1) {
    value &= 1;
  } else if (type->width > 0 && type->width < 64) {
    uint64_t sign = (uint64_t)1 << (type->width - 1);
    value = (int64_t)((((uint64_t)value & (2 * sign - 1)) ^ sign) - sign);
  }
  return attr_get((Attr){.kind = ATTR_INTEGER, .type = type, .integer = value});
}

const Attr *attr_float(const Type *type, double value) {
  return attr_get(
      (Attr){.kind = ATTR_FLOAT, .type = type, .real = type->width == 32 ? (float)value : value});
}

const Attr *attr_string(const char *string) {
  return attr_bytes(string, strlen(string));
}

const Attr *attr_bytes(const char *bytes, size_t length) {
  return attr_get((Attr){.kind = ATTR_STRING, .text = bytes, .integer = (int64_t)length});
}

const Attr *attr_type(const Type *type) {
  return attr_get((Attr){.kind = ATTR_TYPE, .type = type});
}

const Attr *attr_array(Attrs elements) {
  return attr_get((Attr){.kind = ATTR_ARRAY, .elements = elements});
}

const Attr *attr_symbol(const char *name) {
  return attr_get((Attr){.kind = ATTR_SYMBOL, .text = name});
}

const Attr *attr_i32_array(const int32_t *values, int count) {
  enum { FEW = 24 };
  const Attr *few[FEW];
  Attr pattern = {.kind = ATTR_DENSE_ARRAY, .type = I32};
  pattern.elements = (Attrs){.items = few, .capacity = FEW};
  for (int i = 0; i < count; i++)
    vec_push(&pattern.elements, attr_int(pattern.type, values[i]));
  return attr_get(pattern);
}

const Attr *attr_opaque(const char *text) {
  return attr_get((Attr){.kind = ATTR_OPAQUE, .text = text});
}

const Attr *dictionary_get(const Attr *dictionary, const char *key) {
  for (int i = 0; dictionary && i + 1 < dictionary->elements.count; i += 2)
    if (equals(dictionary->elements.items[i]->text, key))
      return dictionary->elements.items[i + 1];
  return NULL;
}
