// Flang spells a derived type out in full at every mention, which can be nine tenths of the text.
// It reads each alias only once.
#include "frontend/fortran/fir/fir_type.h"

#include "ir/alias.h"

#include <string.h>

static void add_alias(const Type *type, Map *seen) {
  enum { LONG_TEXT = 200 };
  if (!type || !set_add(seen, type))
    return;
  VEC_FOR_EACH (part, type->types)
    add_alias(part, seen);
  if (type->kind != TYPE_OPAQUE || strlen(type->name) < LONG_TEXT ||
      map_get(&text_extras.alias_by_target, type))
    return;
  Alias *alias = NEW(Alias);
  *alias = (Alias){.name = intern(format("!gw_type%d", text_extras.aliases.count)),
                   .type = type,
                   .serial = text_extras.aliases.count};
  vec_push(&text_extras.aliases, alias);
  map_put(&text_extras.alias_by_target, type, alias);
}

void alias_long_types(const Op *module) {
  Map seen = {0};
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    VEC_FOR_EACH (result, op->results)
      add_alias(result->type, &seen);
    VEC_FOR_EACH (use, op->operands)
      add_alias(use.value->type, &seen);
    VEC_FOR_EACH (attr, op->attrs)
      add_alias(attr.value->type, &seen);
  }
}
