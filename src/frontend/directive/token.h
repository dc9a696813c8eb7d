// The tokens of preprocessed C and C++. Each knows its place in the user's source, and a bracket
// knows its partner. A `#pragma` line is one token.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_TOKEN_H
#define GANGWAY_FRONTEND_DIRECTIVE_TOKEN_H

#include "support/diag.h"
#include "support/map.h"
#include "support/vec.h"

#include <stdbool.h>

typedef enum {
  TOKEN_END,
  TOKEN_WORD,
  TOKEN_NUMBER,
  TOKEN_LITERAL, // a string or a character
  TOKEN_PUNCTUATOR,
  TOKEN_PRAGMA,
} TokenKind;

typedef struct {
  const char *name;     // interned
  const char *spelling; // in quotes, as a line marker writes it
  bool is_system;
} SourceFile;

typedef struct Token {
  const char *text; // points into the source
  int length;
  TokenKind kind;
  const SourceFile *file;
  uint32_t line, column;
  int partner;                 // a bracket's distance to the other of its pair; else 0
  struct Directive *directive; // for a pragma that is ours, once parsed
  Map *warnings;               // those given about a pragma, which may be parsed many times
} Token;

// A half-open range. The token at `end` always exists.
typedef struct {
  Token *begin, *end;
} Tokens;

// A `#define` or `#undef` line, and how many tokens come before it.
typedef struct {
  const char *line;
  const char *name; // interned
  int position;
} MacroLine;

typedef struct {
  Tokens tokens; // with a TOKEN_END before and after them
  VEC(MacroLine) macros;
} Lexed;

// Reads the output of `clang -E -dD`. Blanks the macro lines in `text`, and the nesting flags of
// its line markers, so that any stretch of it can be copied elsewhere.
Lexed lex_source(char *text, const char *path);
// Reads one line, which counts as standing at `place`.
Tokens lex_line(const char *text, const Token *place);
// What follows `#pragma`.
Tokens pragma_tokens(const Token *pragma);

bool is(const Token *token, const char *text);
// Whether the token is among the space-separated `choices`.
bool is_any(const Token *token, const char *choices);

bool same_token(const Token *a, const Token *b);
bool same_tokens(Tokens a, Tokens b);
const char *token_text(const Token *token); // interned
Loc token_loc(const Token *token);

static inline bool is_empty(Tokens tokens) {
  return tokens.begin >= tokens.end;
}
// The token after this one, or after the bracketed group that it opens.
static inline Token *skip(Token *token) {
  return token + (token->partner > 0 ? token->partner : 0) + 1;
}
// What stands between an opening bracket and its partner.
static inline Tokens inside(Token *open) {
  return (Tokens){open + 1, open + open->partner};
}
// Whether the token is that opening bracket, and is closed.
static inline bool opens(const Token *token, const char *bracket) {
  return token->partner > 0 && is(token, bracket);
}

// The tokens on one line: as code, and without spaces for messages.
const char *spell(Tokens tokens);
const char *spell_compact(Tokens tokens);

#endif
