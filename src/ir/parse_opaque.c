// Parsing a piece of text on its own: a type, an attribute, or a part of an opaque attribute.
#include "ir/parser.h"

#include <stdlib.h>
#include <string.h>

typedef const void *Rule(Parser *p, const void *context);

static const void *parse_piece(const char *text, bool is_quiet, Rule *rule, const void *context) {
  Parser p = {.is_quiet = is_quiet};
  if (setjmp(p.escape))
    return NULL;
  parser_start(&p, text, strlen(text), NULL);
  return rule(&p, context);
}

static const void *whole_text(Parser *p, const void *wants_type) {
  const void *result = wants_type ? (const void *)parse_type(p) : (const void *)parse_attr(p);
  if (*p->at)
    parse_error(p, "found trailing characters: '%s'", p->at);
  return result;
}

const Type *type_from_text(const char *text) {
  return parse_piece(text, false, whole_text, text);
}

const Attr *attr_from_text(const char *text) {
  return parse_piece(text, false, whole_text, NULL);
}

static bool next_is_key(const Parser *p) {
  const char *end = bare_id_end(p->at);
  return end != p->at && end[strspn(end, " ")] == '=';
}

// Anything up to the next comma of this list.
static const Attr *parse_raw_value(Parser *p) {
  const char *start = p->at;
  while (*p->at && *p->at != ',' && *p->at != '>') {
    if (strchr("<([{", *p->at))
      parse_bracketed(p, p->at);
    else if (*p->at == '"')
      parse_string(p);
    else
      advance_to(p, p->at + 1);
  }
  return attr_opaque(intern_bytes(start, p->at == start ? 0 : (size_t)(p->token_end - start)));
}

static const void *whole_attr(Parser *p, const void *unused) {
  (void)unused;
  const Attr *attr = parse_attr(p);
  return *p->at ? NULL : attr;
}

static const void *field_values(Parser *p, const void *key) {
  p->at += strcspn(p->at, "<");
  parse_token(p, "<");
  Attrs values = {0};
  bool is_wanted = false;
  do {
    if (next_is_key(p)) {
      if (is_wanted)
        break;
      is_wanted = equals(parse_keyword(p), key);
      parse_token(p, "=");
    }
    const Attr *raw = parse_raw_value(p);
    const Attr *value = is_wanted ? parse_piece(raw->text, true, whole_attr, NULL) : NULL;
    if (is_wanted)
      vec_push(&values, value ? value : raw);
  } while (accept_char(p, ','));
  return attr_array(values);
}

Attrs opaque_list(const Attr *attr, const char *key) {
  const Attr *values =
      attr && attr->kind == ATTR_OPAQUE ? parse_piece(attr->text, true, field_values, key) : NULL;
  return values ? values->elements : (Attrs){0};
}

const Attr *opaque_field(const Attr *attr, const char *key) {
  Attrs values = opaque_list(attr, key);
  return values.count > 1 ? attr_array(values) : values.count ? values.items[0] : NULL;
}

static const void *dense_values(Parser *p, const void *vector) {
  const Type *type = vector;
  parse_token(p, "dense");
  parse_token(p, "<");
  if (*p->at == '"')
    return NULL;
  bool is_splat = !accept_char(p, '[');
  const Attr *values = parse_dense_values(p, type->types.items[0]);
  if (!is_splat || values->elements.count != 1)
    return values;
  Attrs repeated = {0};
  for (int64_t i = 0; i < type->dims.items[0] && i < UINT16_MAX; i++)
    vec_push(&repeated, values->elements.items[0]);
  return attr_array(repeated);
}

// Long constants are written as little-endian hexadecimal bytes.
static Attrs hex_values(const char *digits, const Type *element) {
  Attrs values = {0};
  int size = (int)(element->width + 7) / 8;
  size_t length = strspn(digits, "0123456789ABCDEFabcdef");
  for (size_t at = 0; size > 0 && size <= 8 && at + 2 * (size_t)size <= length;) {
    uint64_t bits = 0;
    for (int i = 0; i < size; i++, at += 2)
      bits |= strtoull((char[]){digits[at], digits[at + 1], '\0'}, NULL, 16) << (8 * i);
    vec_push(&values, attr_int(element, (int64_t)bits));
  }
  return values;
}

Attrs dense_integers(const Attr *attr) {
  const Type *type = attr && attr->kind == ATTR_OPAQUE ? attr->type : NULL;
  if (!type || type->dims.count != 1 || type->types.items[0]->kind != TYPE_INTEGER)
    return (Attrs){0};
  static const char hex_prefix[] = "dense<\"0x";
  if (starts_with(attr->text, hex_prefix))
    return hex_values(attr->text + strlen(hex_prefix), type->types.items[0]);
  const Attr *values = parse_piece(attr->text, true, dense_values, type);
  return values ? values->elements : (Attrs){0};
}
