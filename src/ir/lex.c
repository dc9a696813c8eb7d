// The parser's tokens, positions and errors.
#include "ir/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool continues_id(char c) {
  return is_letter(c) || is_digit(c) || c == '.' || c == '$';
}

const char *bare_id_end(const char *at) {
  if (is_letter(*at))
    while (continues_id(*at))
      at++;
  return at;
}

const char *suffix_id_end(const char *at) {
  if (is_digit(*at))
    while (is_digit(*at))
      at++;
  else
    while (continues_id(*at) || *at == '-')
      at++;
  return at;
}

void advance_to(Parser *p, const char *end) {
  p->token_end = end;
  for (;;) {
    while (*end == ' ' || *end == '\n' || *end == '\t' || *end == '\r')
      end++;
    if (end[0] != '/' || end[1] != '/')
      break;
    end += strcspn(end, "\n\r");
  }
  p->at = end;
}

void parser_start(Parser *p, const char *text, size_t length, const char *file) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  p->end = text + length;
  if (starts_with(text, byte_order_mark))
    text += strlen(byte_order_mark);
  p->start = p->released = p->line_start = p->line_cursor = text;
  p->line = 1 + (uint32_t)p->options.lines_before;
  p->file = file ? intern(file) : NULL;
  advance_to(p, text);
}

Loc loc_at(Parser *p, const char *position) {
  while (position < p->line_start) {
    p->line--;
    do
      p->line_start--;
    while (p->line_start > p->start && p->line_start[-1] != '\n');
    p->line_cursor = p->line_start;
  }
  while (p->line_cursor < position) {
    const char *newline = memchr(p->line_cursor, '\n', (size_t)(position - p->line_cursor));
    p->line_cursor = newline ? newline + 1 : position;
    if (newline) {
      p->line++;
      p->line_start = newline + 1;
    }
  }
  return (Loc){
      .file = p->file, .line = p->line, .column = (uint32_t)(position - p->line_start) + 1};
}

static _Noreturn void fail(Parser *p, const char *position, const char *message) {
  if (!p->is_quiet)
    diag_error(loc_at(p, position), "%s", message);
  longjmp(p->escape, 1);
}

void parse_error(Parser *p, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  const char *message = vformat(pattern, args);
  va_end(args);
  fail(p, p->at, message);
}

void parse_error_at(Parser *p, const char *position, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  const char *message = vformat(pattern, args);
  va_end(args);
  fail(p, position, message);
}

void expected(Parser *p, const char *what) {
  fail(p, p->token_end, format("expected %s", what));
}

void enter_nesting(Parser *p) {
  if (++p->depth > p->deepest)
    p->deepest = p->depth;
  if (p->depth > MAX_NESTING)
    parse_error(p, "nesting is deeper than the limit of %d", MAX_NESTING);
}

const char *parser_position(Parser *p) {
  return p->at;
}

Op *parser_op(const Parser *p) {
  return p->op;
}

// NULL if the token does not come next.
static const char *token_end(const Parser *p, const char *token) {
  const char *at = p->at;
  for (const char *c = token; *c; c++, at++)
    if (*c != *at)
      return NULL;
  bool goes_on = is_letter(*token) ? continues_id(*at) : *token == '-' && !token[1] && *at == '>';
  return goes_on ? NULL : at;
}

bool next_is(Parser *p, const char *token) {
  return token_end(p, token) != NULL;
}

bool accept_token(Parser *p, const char *token) {
  const char *end = token_end(p, token);
  if (end)
    advance_to(p, end);
  return end != NULL;
}

void parse_token(Parser *p, const char *token) {
  if (accept_token(p, token))
    return;
  if (is_letter(*token))
    parse_error(p, "expected '%s'", token);
  expected(p, format("'%s'", token));
}

const char *accept_keyword(Parser *p) {
  const char *start = p->at;
  const char *end = bare_id_end(start);
  if (end == start)
    return NULL;
  advance_to(p, end);
  return intern_bytes(start, (size_t)(end - start));
}

const char *parse_keyword(Parser *p) {
  const char *keyword = accept_keyword(p);
  if (!keyword)
    parse_error(p, "expected valid keyword");
  return keyword;
}

static const char *string_end(Parser *p, const char *quote) {
  const char *end = skip_string_literal(quote);
  if (!end)
    parse_error_at(p, quote, "expected '\"' in string literal");
  return end;
}

static char unescape(Parser *p, const char **at) {
  const char *escape = *at;
  if (isxdigit((unsigned char)escape[1]) && isxdigit((unsigned char)escape[2])) {
    *at += 3;
    return (char)strtol((char[]){escape[1], escape[2], '\0'}, NULL, 16);
  }
  static const char written[] = "\"\\nt";
  const char *found = strchr(written, escape[1]);
  if (!found)
    parse_error_at(p, escape, "unknown escape in string literal");
  *at += 2;
  return "\"\\\n\t"[found - written];
}

const char *parse_string_bytes(Parser *p, size_t *length) {
  if (*p->at != '"')
    parse_error(p, "expected string");
  const char *start = p->at + 1;
  const char *quote = string_end(p, p->at) - 1;
  advance_to(p, quote + 1);
  *length = (size_t)(quote - start);
  if (!memchr(start, '\\', *length))
    return intern_bytes(start, *length);
  char *bytes = arena_alloc(*length);
  *length = 0;
  for (const char *at = start; at < quote;)
    bytes[(*length)++] = (char)(*at == '\\' ? unescape(p, &at) : *at++);
  return intern_bytes(bytes, *length);
}

const Attr *parse_string(Parser *p) {
  size_t length = 0;
  const char *bytes = parse_string_bytes(p, &length);
  return attr_bytes(bytes, length);
}

const char *parse_symbol_name(Parser *p) {
  if (*p->at != '@' || (p->at[1] != '"' && !is_letter(p->at[1])))
    parse_error(p, "expected valid '@'-identifier for symbol name");
  size_t length = 0;
  return *++p->at == '"' ? parse_string_bytes(p, &length) : parse_keyword(p);
}

// Copies the text up to an alias whose unique name is not the written one.
static const char *rename_alias(Parser *p, const char *sigil, Text *text, const char **copied) {
  const char *end = p->aliases.count ? alias_name_end(sigil) : NULL;
  if (!end)
    return sigil + 1;
  const char *written = intern_bytes(sigil, (size_t)(end - sigil));
  const Alias *alias = map_get(&p->aliases, written);
  if (alias && alias->name != written) {
    text_append(text, *copied, (size_t)(sigil - *copied));
    text_add(text, alias->name);
    *copied = end;
  }
  return end;
}

const char *parse_bracketed(Parser *p, const char *start) {
  static const char brackets[] = "<>()[]{}";
  char closers[MAX_NESTING];
  int depth = 0;
  Text renamed = {0};
  const char *at = p->at;
  do {
    at += strcspn(at, "<>()[]{}\"#!");
    const char *bracket = *at ? strchr(brackets, *at) : NULL;
    if (*at == '"') {
      at = string_end(p, at);
    } else if (*at == '#' || *at == '!') {
      at = rename_alias(p, at, &renamed, &start);
    } else if (bracket && (bracket - brackets) % 2 == 0) {
      if (depth == MAX_NESTING)
        parse_error_at(p, at, "nesting is deeper than the limit of %d", MAX_NESTING);
      closers[depth++] = bracket[1];
      at++;
    } else if (depth && *at == '>' &&
               (at[-1] == '-' || (at[1] == '=' && closers[depth - 1] == ')'))) {
      at++; // `->`, or `>=` in an integer set
    } else if (depth && *at == closers[depth - 1]) {
      depth--;
      at++;
    } else {
      parse_error(p, "unbalanced '%c' character in pretty dialect name", *p->at);
    }
    // `<=` in an integer set opens nothing.
    if (depth > 1 && at[-1] == '<' && *at == '=')
      depth--;
  } while (depth);
  advance_to(p, at);
  if (!renamed.length)
    return intern_bytes(start, (size_t)(at - start));
  text_append(&renamed, start, (size_t)(at - start));
  return intern(text_string(&renamed));
}

void skip_character(Parser *p) {
  advance_to(p, p->at + 1);
}
