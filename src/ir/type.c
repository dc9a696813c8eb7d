#include "ir/type.h"

#include "support/arena.h"
#include "support/text.h"
#include "support/uniquer.h"

#include <string.h>

static size_t types_bytes(const Type *type) {
  return (size_t)type->types.count * sizeof(const Type *);
}

static size_t dims_bytes(const Type *type) {
  return (size_t)type->dims.count * sizeof(int64_t);
}

static bool same_type(const void *object, const void *pattern) {
  const Type *a = object, *b = pattern;
  return a->kind == b->kind && a->flags == b->flags && a->width == b->width && a->name == b->name &&
         a->label == b->label && a->layout == b->layout && a->memory_space == b->memory_space &&
         a->types.count == b->types.count && a->dims.count == b->dims.count &&
         (!a->types.count ||
          !memcmp((const void *)a->types.items, (const void *)b->types.items, types_bytes(a))) &&
         (!a->dims.count || !memcmp(a->dims.items, b->dims.items, dims_bytes(a)));
}

const Type *type_get(Type pattern) {
  static Uniquer types;
  pattern.name = pattern.name ? intern(pattern.name) : NULL;
  pattern.label = pattern.label ? intern(pattern.label) : NULL;
  uint64_t hash = hash_word((uint64_t)pattern.kind << 8 | (uint64_t)pattern.flags << 16,
                            (uint64_t)pattern.width << 32 ^ (uint64_t)pattern.width);
  hash = hash_word(hash, (uintptr_t)pattern.name + 3 * (uintptr_t)pattern.label +
                             5 * (uintptr_t)pattern.layout + 7 * (uintptr_t)pattern.memory_space);
  hash = hash_bytes(hash, (const void *)pattern.types.items, types_bytes(&pattern));
  hash = hash_bytes(hash, pattern.dims.items, dims_bytes(&pattern));
  const void **slot = uniquer_slot(&types, hash, &pattern, same_type);
  if (!*slot) {
    pattern.types.items =
        (const Type **)arena_copy((const void *)pattern.types.items, types_bytes(&pattern));
    pattern.dims.items = arena_copy(pattern.dims.items, dims_bytes(&pattern));
    pattern.types.capacity = pattern.dims.capacity = 0;
    *slot = arena_copy(&pattern, sizeof pattern);
  }
  return *slot;
}

// The commonest types skip the hashing.
enum { CACHED_WIDTHS = 65 };
static struct {
  const Type *integers[CACHED_WIDTHS], *floats[CACHED_WIDTHS], *index;
} cache;

void type_reset(void) {
  memset(&cache, 0, sizeof cache);
}

const Type *type_int(int width) {
  if (width >= CACHED_WIDTHS)
    return type_get((Type){.kind = TYPE_INTEGER, .width = width});
  if (!cache.integers[width])
    cache.integers[width] = type_get((Type){.kind = TYPE_INTEGER, .width = width});
  return cache.integers[width];
}

const Type *type_index(void) {
  if (!cache.index)
    cache.index = type_get((Type){.kind = TYPE_INDEX, .width = 64});
  return cache.index;
}

const Type *type_float(int width) {
  if (width < CACHED_WIDTHS && cache.floats[width])
    return cache.floats[width];
  const Type *type =
      type_get((Type){.kind = TYPE_FLOAT, .width = width, .name = format("f%d", width)});
  if (width < CACHED_WIDTHS)
    cache.floats[width] = type;
  return type;
}

const Type *type_function(Types inputs, Types results) {
  Type pattern = {.kind = TYPE_FUNCTION, .width = inputs.count, .types = inputs};
  pattern.types.capacity = 0;
  VEC_FOR_EACH (result, results)
    vec_push(&pattern.types, result);
  return type_get(pattern);
}

const Type *type_opaque(const char *text) {
  return type_get((Type){.kind = TYPE_OPAQUE, .name = text});
}

Types function_inputs(const Type *function) {
  return (Types){.items = function->types.items, .count = (int)function->width};
}

Types function_results(const Type *function) {
  return (Types){.items = function->types.items + function->width,
                 .count = function->types.count - (int)function->width};
}
