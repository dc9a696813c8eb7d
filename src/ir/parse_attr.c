// Parsing attributes, but for numbers and locations. Those that the IR does not take apart keep
// their text, and a dialect's enums get their one spelling.
#include "ir/parser.h"
#include "ir/print.h"

#include <stdlib.h>
#include <string.h>

// Interns an attribute whose elements are on the stack from `base` on.
static const Attr *pop_attr(Parser *p, int base, Attr pattern) {
  int count = p->attrs.count - base;
  pattern.elements = (Attrs){.items = count ? p->attrs.items + base : NULL, .count = count};
  p->attrs.count = base;
  return attr_get(pattern);
}

static const Attr *parse_array(Parser *p) {
  int base = p->attrs.count;
  if (*p->at != ']')
    do
      vec_push(&p->attrs, parse_attr(p));
    while (accept_char(p, ','));
  parse_char(p, ']', "',' or ']'");
  return pop_attr(p, base, (Attr){.kind = ATTR_ARRAY});
}

static int compare_entries(const void *a, const void *b) {
  return strcmp((*(const Attr *const *)a)->text, (*(const Attr *const *)b)->text);
}

static const Attr *parse_key(Parser *p) {
  const char *start = p->at;
  if (is_letter(*start)) {
    advance_to(p, bare_id_end(start));
    return attr_bytes(start, (size_t)(p->token_end - start));
  }
  const Attr *key = *start == '"' ? parse_string(p) : NULL;
  if (!key || !*key->text || strlen(key->text) != (size_t)key->integer)
    expected(p, key ? "valid attribute name" : "attribute name");
  return key;
}

void parse_entries(Parser *p) {
  int base = p->attrs.count;
  const char *start = p->at;
  parse_char(p, '{', "'{' in attribute dictionary");
  if (accept_char(p, '}'))
    return;
  do {
    vec_push(&p->attrs, parse_key(p));
    vec_push(&p->attrs, accept_char(p, '=') ? parse_attr(p) : attr_unit());
  } while (accept_char(p, ','));
  parse_char(p, '}', "'}' in attribute dictionary");

  const Attr **entries = p->attrs.items + base;
  int count = p->attrs.count - base;
  qsort((void *)entries, (size_t)count / 2, 2 * sizeof(const Attr *), compare_entries);
  for (int i = 2; i < count; i += 2)
    if (entries[i] == entries[i - 2])
      parse_error_at(p, start, "duplicate key '%s' in dictionary attribute", entries[i]->text);
}

static const Attr *parse_symbol(Parser *p) {
  int base = p->attrs.count;
  const char *root = parse_symbol_name(p);
  while (accept_token(p, "::"))
    vec_push(&p->attrs, attr_symbol(parse_symbol_name(p)));
  return pop_attr(p, base, (Attr){.kind = ATTR_SYMBOL, .text = root});
}

const Attr *parse_scalar(Parser *p, const Type *type) {
  if (type == I1 && (next_is(p, "true") || next_is(p, "false")))
    return parse_attr(p);
  return parse_number(p, type);
}

const Attr *parse_dense_values(Parser *p, const Type *type) {
  int base = p->attrs.count;
  if (*p->at != '>' && *p->at != ']')
    do
      vec_push(&p->attrs, parse_scalar(p, type));
    while (accept_char(p, ','));
  return pop_attr(p, base, (Attr){.kind = ATTR_DENSE_ARRAY, .type = type});
}

static const Attr *parse_dense_array(Parser *p) {
  parse_char(p, '<', "'<' after 'array'");
  const Type *type = parse_type(p);
  if (type->kind != TYPE_INTEGER && type->kind != TYPE_FLOAT)
    parse_error(p, "expected integer or float type, got: '%s'", type_to_text(type));
  if (*p->at != '>')
    parse_char(p, ':', "':' after dense array type");
  const Attr *array = parse_dense_values(p, type);
  parse_char(p, '>', "'>' to close an array attribute");
  return array;
}

static _Noreturn void bad_enum_case(Parser *p, const char *position, const EnumDef *def) {
  Text names = {0};
  for (int i = 0; i < def->count; i++)
    text_format(&names, "%s%s", i ? ", " : "", def->cases[i].name);
  if (!def->class_name)
    parse_error_at(p, position, "expected one of: %s", text_string(&names));
  if (!p->is_quiet)
    diag_error(loc_at(p, position), "expected %s to be one of: %s", def->class_name,
               text_string(&names));
  parse_error(p, "failed to parse %s parameter 'value' which is to be a `%s`", def->attr_name,
              def->class_name);
}

const Attr *parse_enum(Parser *p, const EnumDef *def) {
  int64_t bits = 0;
  do {
    const char *start = p->at;
    const char *name = *start == '"' ? parse_string(p)->text : accept_keyword(p);
    int64_t value = name ? enum_named(def, name) : ENUM_INVALID;
    if (value == ENUM_INVALID)
      bad_enum_case(p, start, def);
    bits |= value;
  } while (def->separator && accept_char(p, def->separator[strspn(def->separator, " ")]));
  return enum_attr(def, bits);
}

// Parses the tokens that a piece of an enum's spelling consists of.
static void parse_spelled(Parser *p, const char *text, size_t length) {
  for (const char *end = text + length; (text += strspn(text, " ")) < end;) {
    size_t size = is_letter(*text) ? (size_t)(bare_id_end(text) - text) : 1;
    if (size > 1 || !accept_char(p, *text))
      parse_token(p, intern_bytes(text, size));
    text += size;
  }
}

const Attr *parse_enum_body(Parser *p, const EnumDef *def) {
  EnumSpelling spelling = enum_spelling(def);
  parse_spelled(p, spelling.opener, strlen(spelling.opener));
  const Attr *attr = parse_enum(p, def);
  if (spelling.closer_length)
    parse_spelled(p, def->suffix, spelling.closer_length);
  return attr;
}

static const EnumDef *find_enum(const Dialect *dialect, const char *mnemonic) {
  size_t skipped = strlen(dialect->name) + 2;
  size_t length = strlen(mnemonic);
  for (const AttrConstraint *row = dialect->attr_constraints; row && row->name; row++) {
    const EnumDef *def = row->enumeration;
    if (def && def->prefix && strncmp(def->prefix + skipped, mnemonic, length) == 0 &&
        bare_id_end(def->prefix + skipped) == def->prefix + skipped + length)
      return def;
  }
  return NULL;
}

// Returns NULL, having read nothing, for one that the dialect leaves opaque.
static const Attr *accept_dialect_attr(Parser *p, const Dialect *dialect) {
  const char *start = p->at;
  const char *separator = start + 1 + strlen(dialect->name);
  if (*separator != '.' && *separator != '<')
    return NULL;
  advance_to(p, separator + 1);
  const char *mnemonic = accept_keyword(p);
  const EnumDef *def = mnemonic ? find_enum(dialect, mnemonic) : NULL;
  const Attr *attr = NULL;
  if (def && *separator == '.' && !*enum_spelling(def).opener && accept_char(p, '<')) {
    attr = parse_enum(p, def); // main's `#acc.data_clause<acc_copy>`
    parse_char(p, '>', "'>'");
  } else if (def) {
    attr = parse_enum_body(p, def);
  } else if (mnemonic && dialect->parse_attr) {
    attr = dialect->parse_attr(p, mnemonic);
  }
  if (!attr)
    p->at = start;
  else if (*separator == '<')
    parse_char(p, '>', "'>'");
  return attr;
}

static const Attr *typed_opaque(const char *text, const Type *type) {
  return attr_get((Attr){.kind = ATTR_OPAQUE,
                         .type = type,
                         .text = intern(format("%s : %s", text, type_to_text(type)))});
}

static const Attr *parse_extended_attr(Parser *p, const Type *type) {
  const Alias *alias = accept_alias(p);
  if (alias)
    return alias->attr;
  const char *start = p->at;
  const char *end = suffix_id_end(start + 1);
  if (end == start + 1)
    parse_error(p, "invalid attribute name");
  const Dialect *dialect = dialect_of(start + 1);
  const Attr *attr = dialect ? accept_dialect_attr(p, dialect) : NULL;
  if (attr)
    return attr;
  advance_to(p, end);
  const char *text =
      *end == '<' ? parse_bracketed(p, start) : intern_bytes(start, (size_t)(end - start));
  return !type && accept_char(p, ':') ? typed_opaque(text, parse_type(p)) : attr_opaque(text);
}

static const char *parse_angled(Parser *p, const char *start) {
  if (*p->at != '<')
    expected(p, "'<'");
  return parse_bracketed(p, start);
}

static const Attr *accept_keyword_attr(Parser *p, const Type *type) {
  const char *start = p->at;
  if (accept_token(p, "true") || accept_token(p, "false"))
    return attr_bool(*start == 't');
  if (accept_token(p, "array"))
    return parse_dense_array(p);
  if (accept_token(p, "unit"))
    return attr_unit();
  if (next_is(p, "loc"))
    return parse_location(p);
  if (accept_token(p, "distinct")) {
    parse_char(p, '[', "'[' after 'distinct'");
    long long number = parse_integer(p);
    parse_char(p, ']', "']' to close distinct ID");
    return attr_opaque(format("distinct[%lld]%s", number, parse_angled(p, p->at)));
  }
  if (accept_token(p, "affine_map") || accept_token(p, "affine_set") || accept_token(p, "strided"))
    return attr_opaque(parse_angled(p, start));
  if (!accept_token(p, "dense") && !accept_token(p, "dense_resource") && !accept_token(p, "sparse"))
    return NULL;
  const char *angle = p->at;
  const char *text = parse_angled(p, start);
  if (!type) {
    parse_char(p, ':', "':'");
    type = parse_type(p);
  }
  const char *respelled = starts_with(text, "dense<") ? respell_dense(p, angle, type) : NULL;
  return typed_opaque(respelled ? respelled : text, type);
}

static const Attr *parse_string_attr(Parser *p, const Type *type) {
  const Attr *string = parse_string(p);
  if (type || !accept_char(p, ':'))
    return string;
  Attr typed = *string;
  typed.type = parse_type(p);
  return attr_get(typed);
}

static const Attr *accept_any_attr(Parser *p, const Type *type) {
  int base = p->attrs.count;
  switch (*p->at) {
  case '#':
    return parse_extended_attr(p, type);
  case '"':
    return parse_string_attr(p, type);
  case '@':
    return parse_symbol(p);
  case '{':
    parse_entries(p);
    return pop_attr(p, base, (Attr){.kind = ATTR_DICTIONARY});
  default:
    break;
  }
  if (accept_char(p, '['))
    return parse_array(p);
  if (is_digit(*p->at) || *p->at == '-')
    return parse_number(p, type);
  const Attr *attr = accept_keyword_attr(p, type);
  const Type *written = attr ? NULL : accept_type(p);
  return written ? attr_type(written) : attr;
}

const Attr *accept_attr(Parser *p, const Type *type) {
  enter_nesting(p);
  const Attr *attr = accept_any_attr(p, type);
  p->depth--;
  return attr;
}

const Attr *parse_attr_of_type(Parser *p, const Type *type) {
  const Attr *attr = accept_attr(p, type);
  if (!attr)
    expected(p, "attribute value");
  return attr;
}

const Attr *parse_attr(Parser *p) {
  return parse_attr_of_type(p, NULL);
}
