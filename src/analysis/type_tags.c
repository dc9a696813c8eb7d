// Accessed types form trees. Two accesses are apart if their types lie in one tree and neither is
// an ancestor of the other.
#include "analysis/type_tags.h"

#include "ir/parse.h"

#include <string.h>

static const Attr *tag_of(const Op *op) {
  const Attr *tags = op_attr(op, FIELD_tbaa);
  return tags && tags->elements.count == 1 ? tags->elements.items[0] : NULL;
}

// A scalar type's descriptor ends in `members = {<parent, 0>}>`.
static const Attr *parent_of(const Attr *type) {
  static const char opening[] = "members = {<";
  const char *start = type->text ? strstr(type->text, opening) : NULL;
  if (!start)
    return NULL;
  start += strlen(opening);
  int length = (int)(strrchr(start, ',') - start);
  return opaque_field(attr_opaque(format("#gw.member<type = %.*s>", length, start)), "type");
}

// The root above `type`, or NULL if `stop` is met on the way.
static const Attr *root_of(const Attr *type, const Attr *stop) {
  while (type && type != stop) {
    const Attr *parent = parent_of(type);
    if (!parent)
      return type;
    type = parent;
  }
  return NULL;
}

bool type_tags_may_alias(const Op *a, const Op *b) {
  if (!tag_of(a) || !tag_of(b) || tag_of(a) == tag_of(b))
    return true;
  const Attr *type_a = opaque_field(tag_of(a), "access_type");
  const Attr *type_b = opaque_field(tag_of(b), "access_type");
  const Attr *root = root_of(type_a, type_b);
  return !root || root != root_of(type_b, type_a);
}

bool has_fortran_tag(const Op *op) {
  const Attr *root = tag_of(op) ? root_of(opaque_field(tag_of(op), "access_type"), NULL) : NULL;
  return root && root->text && strstr(root->text, "\"Flang ");
}
