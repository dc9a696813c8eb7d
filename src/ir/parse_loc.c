// Locations. One keeps its text, and is read again for the file, line and column that it gives.
#include "ir/parser.h"

#include <string.h>

const Attr *parse_location(Parser *p) {
  const char *start = p->at;
  parse_token(p, "loc");
  if (*p->at != '(')
    expected(p, "'(' in location");
  return attr_opaque(parse_bracketed(p, start));
}

static bool is_location(const Attr *attr) {
  return attr && attr->kind == ATTR_OPAQUE && starts_with(attr->text, "loc");
}

static Loc parse_place(Parser *p);

static Loc parse_file_or_name(Parser *p) {
  size_t length = 0;
  Loc loc = {.file = parse_string_bytes(p, &length)};
  if (accept_char(p, '(')) {
    loc = parse_place(p);
    parse_char(p, ')', "')'");
    return loc;
  }
  if (!accept_char(p, ':'))
    return NO_LOC;
  loc.line = (uint32_t)parse_integer(p);
  loc.column = accept_char(p, ':') ? (uint32_t)parse_integer(p) : 0;
  if (accept_token(p, "to")) {
    if (*p->at != ':')
      parse_integer(p);
    parse_char(p, ':', "':'");
    parse_integer(p);
  }
  return loc;
}

static Loc parse_fused(Parser *p) {
  Loc first = NO_LOC;
  if (*p->at == '<')
    parse_bracketed(p, p->at);
  parse_char(p, '[', "'['");
  while (!accept_char(p, ']')) {
    Loc loc = parse_place(p);
    first = first.file ? first : loc;
    accept_char(p, ',');
  }
  return first;
}

static Loc parse_call_site(Parser *p) {
  parse_char(p, '(', "'('");
  Loc callee = parse_place(p);
  parse_token(p, "at");
  Loc caller = parse_place(p);
  parse_char(p, ')', "')'");
  return callee.file ? callee : caller;
}

static Loc parse_place(Parser *p) {
  enter_nesting(p);
  Loc loc = NO_LOC;
  if (*p->at == '#') {
    // Aliases are placed in the order of their definitions, so a long chain needs no recursion.
    const Loc *known = map_get(&text_extras.places, parse_attr_of_type(p, I64));
    loc = known ? *known : NO_LOC;
  } else if (*p->at == '"') {
    loc = parse_file_or_name(p);
  } else if (accept_token(p, "fused")) {
    loc = parse_fused(p);
  } else if (accept_token(p, "callsite")) {
    loc = parse_call_site(p);
  } else {
    parse_token(p, "unknown");
  }
  p->depth--;
  return loc;
}

// NULL if the text is not a location's.
static const Loc *place_of(const Attr *attr) {
  const Loc *known = map_get(&text_extras.places, attr);
  if (known || !is_location(attr))
    return known;
  Parser p = {.is_quiet = true};
  if (setjmp(p.escape))
    return NULL;
  parser_start(&p, attr->text, strlen(attr->text), NULL);
  parse_token(&p, "loc");
  parse_token(&p, "(");
  Loc loc = parse_place(&p);
  parse_token(&p, ")");
  loc.full = attr;
  map_put(&text_extras.places, attr, arena_copy(&loc, sizeof loc));
  return map_get(&text_extras.places, attr);
}

Loc loc_from_attr(const Attr *attr) {
  const Loc *loc = place_of(attr);
  return loc ? *loc : NO_LOC;
}

static const Attr *parse_scope(Parser *p) {
  parse_token(p, "loc");
  parse_token(p, "(");
  if (accept_token(p, "callsite"))
    parse_token(p, "(");
  if (*p->at == '#')
    return parse_attr(p);
  parse_token(p, "fused");
  parse_token(p, "<");
  return parse_attr(p);
}

static const Attr *scope_or_callee(const Attr *location) {
  Parser p = {.is_quiet = true};
  if (setjmp(p.escape))
    return NULL;
  parser_start(&p, location->text, strlen(location->text), NULL);
  return parse_scope(&p);
}

const Attr *loc_scope(Loc loc) {
  const Attr *attr = loc.full;
  for (int i = 0; i < MAX_NESTING && is_location(attr); i++)
    attr = scope_or_callee(attr);
  return attr;
}

void parse_trailing_location(Parser *p, Op *op) {
  if (!next_is(p, "loc"))
    return;
  PendingLocation pending = {.op = op, .position = p->at};
  const char *end = starts_with(p->at, "loc(#") ? alias_name_end(p->at + 4) : NULL;
  if (end) {
    pending.alias = mention_alias(p, intern_bytes(p->at + 4, (size_t)(end - p->at - 4)));
    advance_to(p, end);
    parse_char(p, ')', "')' in location");
  } else {
    pending.attr = parse_location(p);
  }
  vec_push(&p->pending_locations, pending);
}

void resolve_locations(Parser *p, int first_alias) {
  for (int i = first_alias; i < text_extras.aliases.count; i++)
    if (text_extras.aliases.items[i]->attr)
      place_of(text_extras.aliases.items[i]->attr);
  VEC_FOR_EACH (pending, p->pending_locations) {
    const Attr *attr = pending.alias ? pending.alias->attr : pending.attr;
    if (!attr)
      parse_error_at(p, pending.position, "operation location alias was never defined");
    const Loc *loc = place_of(attr);
    if (!loc)
      parse_error_at(p, pending.position, "expected location instance");
    if (pending.op)
      pending.op->loc = *loc;
    else
      map_put(&text_extras.argument_locations, pending.argument, attr);
  }
}
