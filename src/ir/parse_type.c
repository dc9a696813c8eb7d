// Parsing types: the builtin ones, and handing the rest to their dialect or keeping their text.
#include "ir/parser.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INTEGER_WIDTH = 16777215 };

static void push_types(Parser *p) {
  do
    vec_push(&p->types, parse_type(p));
  while (accept_char(p, ','));
}

static void push_parenthesized_types(Parser *p) {
  parse_char(p, '(', "'('");
  if (*p->at != ')')
    push_types(p);
  parse_char(p, ')', "')'");
}

static void push_result_types(Parser *p) {
  if (*p->at == '(')
    push_parenthesized_types(p);
  else
    vec_push(&p->types, parse_type(p));
}

Types pop_types(Parser *p, int base) {
  int count = p->types.count - base;
  p->types.count = base;
  return (Types){.items = count ? p->types.items + base : NULL, .count = count};
}

static Types keep_types(Parser *p, void (*push)(Parser *)) {
  int base = p->types.count;
  push(p);
  Types types = pop_types(p, base);
  types.items = (const Type **)arena_copy((const void *)types.items,
                                          sizeof(const Type *) * (size_t)types.count);
  return types;
}

Types parse_types(Parser *p) {
  return keep_types(p, push_types);
}

Types parse_result_types(Parser *p) {
  return keep_types(p, push_result_types);
}

int push_function_type(Parser *p) {
  push_parenthesized_types(p);
  int first_result = p->types.count;
  if (!accept_token(p, "->"))
    expected(p, "'->' in function type");
  push_result_types(p);
  return first_result;
}

static const Type *parse_function_type(Parser *p) {
  int base = p->types.count;
  int inputs = push_function_type(p) - base;
  return type_get((Type){.kind = TYPE_FUNCTION, .width = inputs, .types = pop_types(p, base)});
}

static const Type *parse_wrapper(Parser *p, TypeKind kind) {
  int base = p->types.count;
  parse_char(p, '<', "'<'");
  const char *start = p->at;
  if (kind == TYPE_COMPLEX || *p->at != '>')
    push_types(p);
  parse_char(p, '>', "'>'");
  Types types = pop_types(p, base);
  if (kind == TYPE_COMPLEX && (types.count != 1 || (types.items[0]->kind != TYPE_INTEGER &&
                                                    types.items[0]->kind != TYPE_FLOAT)))
    parse_error_at(p, start, "invalid element type for complex");
  return type_get((Type){.kind = kind, .types = types});
}

static int64_t parse_extent(Parser *p) {
  if (accept_char(p, '?'))
    return DYNAMIC_SIZE;
  char *end = NULL;
  int64_t extent = strtoll(p->at, &end, 10);
  if (extent == INT64_MAX)
    parse_error(p, "invalid dimension");
  advance_to(p, end);
  return extent;
}

static void check_shaped(Parser *p, const Type *type, const char *start) {
  TypeKind element = type->types.items[0]->kind;
  if (type->kind == TYPE_MEMREF && (element == TYPE_FUNCTION || element == TYPE_NONE ||
                                    element == TYPE_TUPLE || element == TYPE_TENSOR))
    parse_error_at(p, start, "invalid memref element type");
  for (int i = 0; type->kind == TYPE_VECTOR && i < type->dims.count; i++)
    if (type->dims.items[i] <= 0)
      parse_error_at(p, start, "vector types must have positive constant sizes");
}

static const Type *parse_shaped(Parser *p, TypeKind kind) {
  const char *start = p->at;
  int64_t usual_dims[4];
  Type type = {.kind = kind, .dims = {.items = usual_dims, .capacity = COUNT_OF(usual_dims)}};
  parse_char(p, '<', "'<'");
  if (kind != TYPE_VECTOR && accept_char(p, '*')) {
    type.flags = SHAPE_UNRANKED;
    parse_char(p, 'x', "'x' in dimension list");
  }
  while (!type.flags && (*p->at == '?' || is_digit(*p->at))) {
    vec_push(&type.dims, parse_extent(p));
    parse_char(p, 'x', "'x' in dimension list");
  }
  const Type *element = parse_type(p);
  type.types = TYPES(element);
  while (kind != TYPE_VECTOR && !type.memory_space && accept_char(p, ',')) {
    const Attr *attr = parse_attr(p);
    bool is_layout = attr->kind == ATTR_OPAQUE &&
                     (starts_with(attr->text, "strided") || starts_with(attr->text, "affine_map"));
    *(is_layout || kind == TYPE_TENSOR ? &type.layout : &type.memory_space) = attr;
  }
  if (type.memory_space && type.memory_space->kind == ATTR_INTEGER && !type.memory_space->integer)
    type.memory_space = NULL;
  parse_char(p, '>', "'>'");
  check_shaped(p, &type, start);
  return type_get(type);
}

static const Type *accept_integer_type(Parser *p) {
  const char *at = p->at;
  Signedness signedness = *at == 's' ? SIGNED : *at == 'u' ? UNSIGNED : SIGNLESS;
  at += signedness != SIGNLESS;
  if (*at != 'i' || !is_digit(at[1]))
    return NULL;
  int width = 0;
  for (at++; is_digit(*at); at++)
    if ((width = width * 10 + (*at - '0')) > MAX_INTEGER_WIDTH)
      parse_error(p, "integer bitwidth is limited to %d bits", MAX_INTEGER_WIDTH);
  if (bare_id_end(p->at) != at)
    return NULL;
  advance_to(p, at);
  if (signedness == SIGNLESS)
    return type_int(width);
  return type_get((Type){.kind = TYPE_INTEGER, .width = width, .flags = (int)signedness});
}

static const Type *accept_float_type(Parser *p) {
  static const struct {
    const char *name;
    int width;
  } floats[] = {{"f64", 64},     {"f32", 32},         {"f16", 16},       {"bf16", 16},
                {"f80", 80},     {"f128", 128},       {"tf32", 19},      {"f8E5M2", 8},
                {"f8E4M3", 8},   {"f8E4M3FN", 8},     {"f8E5M2FNUZ", 8}, {"f8E4M3FNUZ", 8},
                {"f8E3M4", 8},   {"f8E8M0FNU", 8},    {"f6E2M3FN", 6},   {"f6E3M2FN", 6},
                {"f4E2M1FN", 4}, {"f8E4M3B11FNUZ", 8}};
  for (int i = 0; i < COUNT_OF(floats); i++)
    if (accept_token(p, floats[i].name))
      return i < 2 ? type_float(floats[i].width)
                   : type_get((Type){.kind = TYPE_FLOAT,
                                     .width = floats[i].width,
                                     .name = intern(floats[i].name)});
  return NULL;
}

static bool is_scalable_vector(const char *angle) {
  return *angle == '<' && angle[1 + strspn(angle + 1, "0123456789x ")] == '[';
}

static const Type *accept_builtin_type(Parser *p) {
  const char *start = p->at;
  const Type *type = accept_integer_type(p);
  if (type)
    return type;
  if (accept_token(p, "index"))
    return type_index();
  if (accept_token(p, "memref"))
    return parse_shaped(p, TYPE_MEMREF);
  if (accept_token(p, "tensor"))
    return parse_shaped(p, TYPE_TENSOR);
  if (accept_token(p, "vector"))
    return is_scalable_vector(p->at) ? type_opaque(parse_bracketed(p, start))
                                     : parse_shaped(p, TYPE_VECTOR);
  if (accept_token(p, "complex"))
    return parse_wrapper(p, TYPE_COMPLEX);
  if (accept_token(p, "tuple"))
    return parse_wrapper(p, TYPE_TUPLE);
  if (accept_token(p, "none"))
    return type_get((Type){.kind = TYPE_NONE});
  return accept_float_type(p);
}

const Type *parse_dialect_type(Parser *p, const Dialect *dialect) {
  const char *start = p->at;
  const char *mnemonic = parse_keyword(p);
  enter_nesting(p);
  const Type *type = dialect->parse_type(p, mnemonic);
  p->depth--;
  if (type)
    return type;
  const char *text = *p->token_end == '<' ? parse_bracketed(p, start) : mnemonic;
  return type_opaque(format("!%s.%s", dialect->name, text));
}

static const Type *parse_extended_type(Parser *p) {
  const Alias *alias = accept_alias(p);
  if (alias)
    return alias->type;
  const char *start = p->at;
  const char *end = suffix_id_end(start + 1);
  if (end == start + 1)
    parse_error(p, "invalid type identifier");
  const Dialect *dialect = dialect_of(start + 1);
  const char *dot = dialect ? start + 1 + strlen(dialect->name) : NULL;
  if (dialect && dialect->parse_type && *dot == '.') {
    p->at = dot + 1;
    return parse_dialect_type(p, dialect);
  }
  advance_to(p, end);
  return type_opaque(*end == '<' ? parse_bracketed(p, start)
                                 : intern_bytes(start, (size_t)(end - start)));
}

const Type *accept_type(Parser *p) {
  enter_nesting(p);
  const Type *type = *p->at == '!'   ? parse_extended_type(p)
                     : *p->at == '(' ? parse_function_type(p)
                                     : accept_builtin_type(p);
  p->depth--;
  return type;
}

const Type *parse_type(Parser *p) {
  const Type *type = accept_type(p);
  if (!type)
    expected(p, "non-function type");
  return type;
}
