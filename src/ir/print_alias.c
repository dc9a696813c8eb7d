// Printing aliases and locations. Only the aliases in use are defined, in their original order, and
// after the ops where the original had them there.
#include "ir/printer.h"

static void need_alias(Printer *p, const Alias *alias, AliasNeed need) {
  if (!alias->is_trailing)
    need = ALIAS_FIRST;
  if (p->alias_needs[alias->serial] < need)
    p->alias_needs[alias->serial] = (unsigned char)need;
}

static const Alias *alias_for(const Printer *p, const void *target) {
  const Alias *alias = p->alias_needs ? map_get(&text_extras.alias_by_target, target) : NULL;
  return alias && alias->serial < p->alias_limit ? alias : NULL;
}

bool print_alias(Printer *p, const void *target) {
  const Alias *alias = alias_for(p, target);
  if (alias) {
    need_alias(p, alias, p->need);
    print_text(p, alias->name);
  }
  return alias != NULL;
}

void print_opaque(Printer *p, const char *text) {
  print_text(p, text);
  if (!p->alias_needs || (p->need == ALIAS_FIRST && !set_add(&p->scanned, text)))
    return;
  for (const char *at = text; at && *(at += strcspn(at, "\"#!"));) {
    const char *end = *at == '"' ? NULL : alias_name_end(at);
    const Alias *alias =
        end ? map_get(&text_extras.alias_by_name, intern_bytes(at, (size_t)(end - at))) : NULL;
    if (alias && (alias->attr || alias->type))
      need_alias(p, alias, p->need);
    at = *at == '"' ? skip_string_literal(at) : at + 1;
  }
}

void print_op_location(Printer *p, Loc loc) {
  const Alias *alias = loc.full ? alias_for(p, loc.full) : NULL;
  print_char(p, ' ');
  if (alias) {
    need_alias(p, alias, ALIAS_ANYWHERE);
    print_text(p, "loc(");
    print_text(p, alias->name);
    print_char(p, ')');
  } else if (loc.full) {
    print_opaque(p, loc.full->text);
  } else if (loc.file) {
    print_text(p, "loc(");
    print_string(p, loc.file, strlen(loc.file));
    print_format(p, ":%u:%u)", loc.line, loc.column);
  } else {
    print_text(p, "loc(unknown)");
  }
}

void print_argument_location(Printer *p, const Value *argument) {
  if (!p->options.debuginfo)
    return;
  const Attr *location = map_get(&text_extras.argument_locations, argument);
  // MLIR writes it out in full, and yet defines its alias.
  const Alias *alias = alias_for(p, location);
  if (alias)
    need_alias(p, alias, ALIAS_FIRST);
  print_char(p, ' ');
  print_opaque(p, location ? location->text : "loc(unknown)");
}

static void print_definition(Printer *p, const Alias *alias) {
  p->alias_limit = alias->serial;
  p->need = p->alias_needs[alias->serial];
  p->type_texts = (Map){0};
  print_text(p, alias->name);
  print_text(p, " = ");
  if (alias->attr && alias->attr->kind == ATTR_OPAQUE)
    print_opaque(p, alias->attr->text);
  else if (alias->attr)
    print_attr(p, alias->attr);
  else
    print_type(p, alias->type);
  print_char(p, '\n');
}

static void print_definitions(Printer *p, AliasNeed need) {
  VEC_FOR_EACH (alias, text_extras.aliases)
    if (p->alias_needs[alias->serial] == need)
      print_definition(p, alias);
}

size_t print_alias_definitions(Printer *p) {
  size_t end = p->length;
  if (!p->alias_needs)
    return end;
  // A trial from last to first finds the aliases that the definitions use.
  for (int i = text_extras.aliases.count - 1; i >= 0; i--)
    if (p->alias_needs[i]) {
      print_definition(p, text_extras.aliases.items[i]);
      p->length = end;
    }
  print_definitions(p, ALIAS_ANYWHERE);
  end = p->length;
  print_definitions(p, ALIAS_FIRST);
  return end;
}
