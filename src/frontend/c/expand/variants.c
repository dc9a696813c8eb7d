// `begin declare variant` becomes functions with names of their own, and `dispatch` leaves marks
// around its call. import/variants.c chooses among the functions.
#include "frontend/c/expand/expand.h"

#include "frontend/c/markers.h"
#include "frontend/c/scan/declaration.h"

// ---- begin declare variant

static int block_edge(const Token *token) {
  Tokens line = openmp_line(token);
  if (!line.begin || !is_any(line.begin + 1, "begin end") ||
      !match_name(line.begin + 2, "declare variant"))
    return 0;
  return is(line.begin + 1, "begin") ? 1 : -1;
}

// The `end declare variant` that goes with the pragma, or NULL.
static Token *block_end(Token *pragma) {
  int depth = 0;
  for (Token *at = pragma; at->kind != TOKEN_END; at++)
    if (!(depth += block_edge(at)))
      return at;
  return NULL;
}

static bool holds_block(Tokens tokens) {
  for (const Token *at = tokens.begin; at < tokens.end; at++)
    if (block_edge(at))
      return true;
  return false;
}

static bool is_declared_before(const Expansion *e, Token *name) {
  for (Token *at = e->x->source.begin; at < name;
       at = is(at, "{") && opens_namespace(at) ? at + 1 : skip(at))
    if (same_token(at, name) && is(at + 1, "("))
      return true;
  return false;
}

static void write_function(const Expansion *e, const char *selector, Tokens definition,
                           Token *body) {
  Token *place = attribute_place(definition.begin), *name = place ? function_name(place) : NULL;
  if (!name || is(definition.begin, "template") || is_any(name, "operator") || is(name - 1, "::")) {
    diag_error(token_loc(definition.begin),
               "'begin declare variant' cannot hold a template, an operator or a member function");
    return;
  }
  Expansion here = {.x = e->x, .pragma = name};
  if (!is_declared_before(e, name))
    write_code(&here, "%s;", spell((Tokens){definition.begin, body}));
  const char *own_name = format("%s_variant_%u", token_text(name), name->line);
  write_source(e, (Tokens){definition.begin, name});
  write_code(&here, "%s", own_name);
  write_source(e, (Tokens){name + 1, definition.end});
  write_directive(&here, "declare variant(%s : %s) match(%s)", token_text(name), own_name,
                  selector);
}

// An inner block has the outer one's selector too.
static Token *write_inner_block(const Expansion *e, const char *selector, Token *pragma) {
  Expansion inner = expansion_at(e->x, pragma);
  const Word *match = find_clause_word(&inner, "match");
  Token *end = block_end(pragma) + 1;
  write_directive(&inner, "begin declare variant match(%s, %s)", selector,
                  match ? spell(match->argument) : "");
  write_source(e, (Tokens){pragma + 1, end});
  return end;
}

static void write_declarations(const Expansion *e, const char *selector, Tokens block) {
  for (Token *first = block.begin, *at = first; at < block.end;) {
    bool is_scope = is(at, "{") && opens_namespace(at);
    Token *next = is_scope ? at + 1 : skip(at);
    if (block_edge(at) > 0) {
      first = next = write_inner_block(e, selector, at);
    } else if (is(at, "{") && !is_scope && !opens_class(at) && function_name(first) &&
               !find_outer((Tokens){first, at}, "=")) {
      write_function(e, selector, (Tokens){first, next}, at);
      first = next;
    } else if (is_scope || at->kind == TOKEN_PRAGMA || is_any(at, "; }") || next == block.end) {
      write_source(e, (Tokens){first, next});
      first = next;
    }
    at = next;
  }
}

Token *expand_variant_block(Expansion *e) {
  const Word *match = find_clause_word(e, "match");
  Token *end = block_end(e->pragma);
  Selector selector;
  if (e->pragma->file->is_system || !match || !end)
    return NULL;
  Tokens block = {e->pragma + 1, end};
  if (!parse_selector(&e->x->compilation, e->pragma, match->argument, &selector))
    return end + 1;
  if (selector.processors && is_neutral(&selector) && !holds_block(block))
    return NULL;
  if (selector.processors)
    write_declarations(e, spell(match->argument), block);
  return end + 1;
}

// ---- dispatch

typedef struct {
  const Expansion *e;
  Tokens statement;
  Token *callee;
  TokenLists arguments;
} Dispatch;

static bool is_device_pointer(const Expansion *e, Tokens argument) {
  VEC_FOR_EACH (word, e->words) {
    TokenLists names =
        is(word.name, "is_device_ptr") ? split_list(word.argument, ",") : (TokenLists){0};
    VEC_FOR_EACH (name, names)
      if (same_expression(name, argument))
        return true;
  }
  return false;
}

static bool may_be_adjusted(const Dispatch *d, Variants variants, int position) {
  VEC_FOR_EACH (variant, variants)
    if (same_token(variant.name, d->callee) && adjusts(&variant, position))
      return !is_device_pointer(d->e, d->arguments.items[position]);
  return false;
}

static void write_call(const Dispatch *d, Variants variants, DispatchMode mode) {
  Token *written = d->statement.begin;
  write_code(d->e, "{ " MARK_DISPATCH "(%d, \"%s\");", mode, token_text(d->callee));
  VEC_FOR_EACH (argument, d->arguments) {
    if (!may_be_adjusted(d, variants, argument_index))
      continue;
    write_source(d->e, (Tokens){written, argument.begin});
    const char *text = spell(argument);
    write_code(d->e, MARK_ADJUSTS "(%d) ? (__typeof__((%s) + 0))__gw_omp_device_address(%s) : (%s)",
               argument_index, text, text, text);
    written = argument.end;
  }
  write_source(d->e, (Tokens){written, d->statement.end});
  write_code(d->e, MARK_DISPATCHED "(); }");
}

static void write_calls(const Dispatch *d) {
  static const struct {
    const char *clause;
    DispatchMode mode;
  } exceptions[] = {{"novariants", DISPATCH_NO_VARIANTS}, {"nocontext", DISPATCH_NO_CONTEXT}};
  Variants variants = find_variants(&d->e->x->compilation, d->e->x->source);
  for (int i = 0; i < COUNT_OF(exceptions); i++) {
    const Word *test = find_clause_word(d->e, exceptions[i].clause);
    if (!test)
      continue;
    write_code(d->e, "if (%s)", spell(test->argument));
    write_call(d, variants, exceptions[i].mode);
    write_code(d->e, "else");
  }
  write_call(d, variants, DISPATCH_IN_CONTEXT);
}

// The name before the parentheses that end the statement, or NULL.
static Token *callee_in(Tokens statement) {
  Token *close = statement.end - 2;
  if (close <= statement.begin || !is(close, ")") || !close->partner)
    return NULL;
  Token *name = close + close->partner - 1;
  for (int depth = 0; name > statement.begin && (depth || is_any(name, "> >>")); name--)
    depth += is(name, ">") + 2 * is(name, ">>") - is(name, "<");
  return name->kind == TOKEN_WORD ? name : NULL;
}

// The call is made at once, which `nowait` allows.
Token *expand_dispatch(Expansion *e) {
  VEC_FOR_EACH (word, e->words)
    if (!is_any(word.name, "dispatch device depend nowait novariants nocontext is_device_ptr"))
      return refuse(e, format("clause '%s' is not supported on 'dispatch'", token_text(word.name)));
  Dispatch d = {.e = e, .statement = scan_statement(e->pragma + 1).tokens};
  d.callee = callee_in(d.statement);
  if (!d.callee)
    return refuse(e, "expected a call, or the assignment of one, after 'dispatch'");
  d.arguments = split_list(inside(d.statement.end - 2 + d.statement.end[-2].partner), ",");
  const Word *device = find_clause_word(e, "device");
  const char *usual = new_name(e, "default");
  write_code(e, "{");
  await_dependences(e);
  if (device)
    write_code(e, "int %s = __gw_omp_get_default_device(); __gw_omp_set_default_device(%s);", usual,
               spell(device->argument));
  write_calls(&d);
  if (device)
    write_code(e, "__gw_omp_set_default_device(%s);", usual);
  write_code(e, "}");
  return d.statement.end;
}
