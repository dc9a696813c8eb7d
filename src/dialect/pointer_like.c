// Classifies the types of clause variables.
#include "dialect/pointer_like.h"

#include "dialect/llvm/types.h"
#include "ir/dialect.h"
#include "ir/parse.h"

#include <string.h>

static bool is_foreign(const Type *type) {
  return type->kind == TYPE_OPAQUE && type->name[0] == '!' && !dialect_of(type->name + 1);
}

// What follows the `<` of one of Flang's reference types, or NULL.
static const char *fir_pointee_text(const Type *type) {
  static const char *const references[] = {"!fir.ref<", "!fir.ptr<", "!fir.heap<",
                                           "!fir.llvm_ptr<"};
  for (int i = 0; type->kind == TYPE_OPAQUE && i < COUNT_OF(references); i++)
    if (starts_with(type->name, references[i]))
      return type->name + strlen(references[i]);
  return NULL;
}

bool is_pointer_like(const Type *type) {
  return is_foreign(type) || is_plain_pointer(type);
}

bool is_mappable(const Type *type) {
  return is_foreign(type);
}

bool is_plain_pointer(const Type *type) {
  bool is_ranked_memref = type->kind == TYPE_MEMREF && !(type->flags & SHAPE_UNRANKED);
  return is_ranked_memref || is_llvm_ptr(type) || fir_pointee_text(type);
}

const Type *pointee_type(const Type *type) {
  if (type->kind == TYPE_MEMREF)
    return type->types.items[0];
  const char *text = fir_pointee_text(type);
  if (!text)
    return NULL;
  size_t suffix = strlen(ends_with(text, ", volatile>") ? ", volatile>" : ">");
  return strlen(text) > suffix ? type_from_text(arena_string(text, strlen(text) - suffix)) : NULL;
}
