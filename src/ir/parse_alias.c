// Alias definitions and uses. The limits on nesting and size hold through aliases, so that a short
// file cannot stand for a huge attribute.
#include "ir/parser.h"

enum { MAX_EXPANSION = 1 << 20 };

static bool is_defined(const Alias *alias) {
  return alias && (alias->attr || alias->type);
}

Alias *mention_alias(Parser *p, const char *name) {
  Alias *alias = map_get(&p->aliases, name);
  if (alias)
    return alias;
  alias = NEW(Alias);
  alias->name = name;
  for (size_t n = text_extras.alias_by_name.count; map_get(&text_extras.alias_by_name, alias->name);
       n++)
    alias->name = intern(format("%c_%s_%zu", *name, name + 1, n));
  map_put(&text_extras.alias_by_name, alias->name, alias);
  map_put(&p->aliases, name, alias);
  return alias;
}

const Alias *accept_alias(Parser *p) {
  const char *end = alias_name_end(p->at);
  if (!end)
    return NULL;
  const char *name = intern_bytes(p->at, (size_t)(end - p->at));
  const Alias *alias = map_get(p->reads_module ? &p->aliases : &text_extras.alias_by_name, name);
  if (!is_defined(alias))
    parse_error(p, "undefined symbol alias id '%s'", name + 1);
  p->depth += alias->depth;
  enter_nesting(p);
  p->depth -= alias->depth + 1;
  p->expansion += alias->length + alias->expansion;
  advance_to(p, end);
  return alias;
}

// Other aliases are written out in full, as MLIR does.
static bool is_printed_by_name(const Alias *alias) {
  if (alias->type)
    return alias->type->kind == TYPE_TUPLE;
  if (alias->attr->kind != ATTR_OPAQUE)
    return false;
  const Dialect *dialect = dialect_of(alias->attr->text + 1);
  return !dialect || !dialect->is_complete;
}

void parse_alias_definition(Parser *p, bool is_trailing) {
  const char *start = p->at;
  const char *kind = *start == '#' ? "attribute" : "type";
  const char *end = alias_name_end(start);
  if (!end)
    parse_error(p, "%s names with a '.' are reserved for dialect-defined names", kind);
  const char *name = intern_bytes(start, (size_t)(end - start));
  if (is_defined(map_get(&p->aliases, name)))
    parse_error(p, "redefinition of %s alias id '%s'", kind, name + 1);
  advance_to(p, end);
  parse_char(p, '=', "'=' in alias definition");

  p->deepest = 0;
  p->expansion = 0;
  const Attr *attr = *start == '#' ? parse_attr(p) : NULL;
  const Type *type = attr ? NULL : parse_type(p);
  if (p->expansion > MAX_EXPANSION)
    parse_error_at(p, start, "alias expands past the limit of %d bytes", MAX_EXPANSION);
  Alias *alias = mention_alias(p, name);
  *alias = (Alias){.name = alias->name,
                   .attr = attr,
                   .type = type,
                   .serial = text_extras.aliases.count,
                   .is_trailing = is_trailing,
                   .depth = p->deepest,
                   .expansion = p->expansion};
  vec_push(&text_extras.aliases, alias);
  if (is_printed_by_name(alias))
    map_put(&text_extras.alias_by_target, attr ? (const void *)attr : (const void *)type, alias);
  else
    alias->length = (size_t)(p->token_end - end);
}
