// The tokenizer. Its input has been through the preprocessor, so it has no comments or continued
// lines, and whatever is wrong with it is left for clang to report.
#include "frontend/directive/token.h"

#include "support/arena.h"
#include "support/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *at, *line_start;
  const SourceFile *file;
  uint32_t line;
  VEC(Token) tokens;
  VEC(int) open_brackets;
  Lexed result;
} Lexer;

// Like has_word(), for a word that is not terminated.
static bool has_span(const char *words, const char *word, size_t length) {
  char copy[32];
  if (!length || length >= sizeof copy)
    return false;
  memcpy(copy, word, length);
  copy[length] = '\0';
  return has_word(words, copy);
}

static bool is_word_char(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '\\' || (unsigned char)c >= 0x80;
}

static char *word_end(char *at) {
  while (is_word_char(*at))
    at++;
  return at;
}

static char *number_end(char *at) {
  for (at++;; at++) {
    bool is_exponent_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
    bool is_separator = *at == '\'' && is_word_char(at[1]);
    if (!is_word_char(*at) && *at != '.' && !is_exponent_sign && !is_separator)
      return at;
  }
}

static char *quoted_end(char *at) {
  char quote = *at++;
  while (*at && *at != quote && *at != '\n')
    at += *at == '\\' && at[1] ? 2 : 1;
  return *at == quote ? at + 1 : at;
}

static char *raw_string_end(char *quote) {
  int delimiter = (int)strcspn(quote + 1, "(\n");
  const char *closing = format(")%.*s\"", delimiter, quote + 1);
  char *found = strstr(quote + 1 + delimiter, closing);
  return found ? found + strlen(closing) : quoted_end(quote);
}

static char *punctuator_end(char *at) {
  if (strchr("()[]{};,", *at))
    return at + 1;
  if (at[1] && at[2] && has_span("<<= >>= ... ->* <=>", at, 3))
    return at + 3;
  if (at[1] && has_span(":: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= .*", at, 2))
    return at + 2;
  return at + 1;
}

static char *token_end(char *at, TokenKind *kind) {
  if (isdigit((unsigned char)*at) || (*at == '.' && isdigit((unsigned char)at[1]))) {
    *kind = TOKEN_NUMBER;
    return number_end(at);
  }
  char *end = word_end(at);
  size_t length = (size_t)(end - at);
  *kind = TOKEN_LITERAL;
  if (*end == '"' && has_span("R LR uR UR u8R", at, length))
    return word_end(raw_string_end(end));
  if ((*end == '"' || *end == '\'') && (!length || has_span("L u U u8", at, length)))
    return word_end(quoted_end(end));
  *kind = length ? TOKEN_WORD : TOKEN_PUNCTUATOR;
  return length ? end : punctuator_end(at);
}

static void pair_bracket(Lexer *lexer) {
  int index = lexer->tokens.count - 1;
  char c = *lexer->tokens.items[index].text;
  if (strchr("([{", c)) {
    vec_push(&lexer->open_brackets, index);
  } else if (strchr(")]}", c) && lexer->open_brackets.count) {
    int open = vec_last(&lexer->open_brackets);
    if (*lexer->tokens.items[open].text != (c == ')' ? '(' : c == ']' ? '[' : '{'))
      return;
    lexer->open_brackets.count--;
    lexer->tokens.items[open].partner = index - open;
    lexer->tokens.items[index].partner = open - index;
  }
}

static void add_token(Lexer *lexer, TokenKind kind, char *end) {
  vec_push(&lexer->tokens, (Token){.text = lexer->at,
                                   .length = (int)(end - lexer->at),
                                   .kind = kind,
                                   .file = lexer->file,
                                   .line = lexer->line,
                                   .column = (uint32_t)(lexer->at - lexer->line_start) + 1});
  if (kind == TOKEN_PUNCTUATOR)
    pair_bracket(lexer);
  for (; lexer->at < end; lexer->at++)
    lexer->line += *lexer->at == '\n';
}

static const char *unescape_file_name(const char *at, const char *end) {
  Text name = {0};
  for (; at < end; at++) {
    char c = *at;
    if (c == '\\' && isdigit((unsigned char)at[1]) && end - at > 3) {
      c = (char)strtol(arena_string(at + 1, 3), NULL, 8);
      at += 3;
    } else if (c == '\\') {
      c = (char)(*++at == 't' ? '\t' : *at == 'n' ? '\n' : *at);
    }
    text_add_char(&name, c);
  }
  return intern(text_string(&name));
}

// `# LINE "FILE" FLAGS`
static void line_marker(Lexer *lexer, char *at, char *end) {
  lexer->line = (uint32_t)strtoul(at, &at, 10) - 1;
  char *quote = memchr(at, '"', (size_t)(end - at));
  if (!quote)
    return;
  char *flags = quoted_end(quote);
  SourceFile *file = NEW(SourceFile);
  file->name = unescape_file_name(quote + 1, flags - 1);
  file->spelling = arena_string(quote, (size_t)(flags - quote));
  for (; flags < end; flags++) {
    file->is_system |= *flags == '3';
    if (*flags == '1' || *flags == '2')
      *flags = ' ';
  }
  lexer->file = file;
}

static void macro_line(Lexer *lexer, char *keyword, char *end) {
  char *name = word_end(keyword) + 1;
  size_t length = (size_t)(end - lexer->at);
  vec_push(&lexer->result.macros,
           (MacroLine){.line = arena_string(lexer->at, length),
                       .name = intern_bytes(name, (size_t)(word_end(name) - name)),
                       .position = lexer->tokens.count - 1});
  memset(lexer->at, ' ', length);
}

static void hash_line(Lexer *lexer) {
  char *end = lexer->at + strcspn(lexer->at, "\n");
  char *keyword = lexer->at + 1 + strspn(lexer->at + 1, " \t");
  if (isdigit((unsigned char)*keyword))
    line_marker(lexer, keyword, end);
  else if (starts_with(keyword, "define ") || starts_with(keyword, "undef "))
    macro_line(lexer, keyword, end);
  else if (starts_with(keyword, "pragma"))
    add_token(lexer, TOKEN_PRAGMA, end);
  lexer->at = end;
}

static Lexed lex(Lexer *lexer, bool has_hash_lines) {
  lexer->line_start = lexer->at;
  add_token(lexer, TOKEN_END, lexer->at);
  bool starts_line = true;
  while (*lexer->at) {
    if (*lexer->at == '\n') {
      lexer->line++;
      lexer->line_start = ++lexer->at;
      starts_line = true;
    } else if (isspace((unsigned char)*lexer->at)) {
      lexer->at++;
    } else if (*lexer->at == '#' && starts_line && has_hash_lines) {
      hash_line(lexer);
    } else {
      TokenKind kind;
      char *end = token_end(lexer->at, &kind);
      add_token(lexer, kind, end);
      starts_line = false;
    }
  }
  add_token(lexer, TOKEN_END, lexer->at);
  lexer->result.tokens = (Tokens){lexer->tokens.items + 1, &vec_last(&lexer->tokens)};
  return lexer->result;
}

Lexed lex_source(char *text, const char *path) {
  SourceFile *file = NEW(SourceFile);
  *file = (SourceFile){.name = intern(path), .spelling = ""};
  return lex(&(Lexer){.at = text, .file = file, .line = 1}, true);
}

Tokens lex_line(const char *text, const Token *place) {
  Lexer lexer = {.at = arena_string(text, strlen(text)), .file = place->file, .line = place->line};
  Tokens tokens = lex(&lexer, false).tokens;
  for (Token *token = tokens.begin; token <= tokens.end; token++)
    token->column = place->column;
  return tokens;
}

Tokens pragma_tokens(const Token *pragma) {
  const char *line = arena_string(pragma->text, (size_t)pragma->length);
  return lex_line(strstr(line, "pragma") + strlen("pragma"), pragma);
}

bool is(const Token *token, const char *text) {
  return !strncmp(token->text, text, (size_t)token->length) && !text[token->length];
}

bool is_any(const Token *token, const char *choices) {
  return has_span(choices, token->text, (size_t)token->length);
}

bool same_token(const Token *a, const Token *b) {
  return a->length == b->length && !memcmp(a->text, b->text, (size_t)a->length);
}

bool same_tokens(Tokens a, Tokens b) {
  if (a.end - a.begin != b.end - b.begin)
    return false;
  for (; !is_empty(a); a.begin++, b.begin++)
    if (!same_token(a.begin, b.begin))
      return false;
  return true;
}

const char *token_text(const Token *token) {
  return intern_bytes(token->text, (size_t)token->length);
}

Loc token_loc(const Token *token) {
  return (Loc){.file = token->file->name, .line = token->line, .column = token->column};
}

static const char *join(Tokens tokens, bool is_compact) {
  Text text = {0};
  for (const Token *token = tokens.begin; token < tokens.end; token++) {
    if (token > tokens.begin &&
        (!is_compact || (token->kind != TOKEN_PUNCTUATOR && token[-1].kind != TOKEN_PUNCTUATOR)))
      text_add_char(&text, ' ');
    text_append(&text, token->text, (size_t)token->length);
  }
  return text_string(&text);
}

const char *spell(Tokens tokens) {
  return join(tokens, false);
}

const char *spell_compact(Tokens tokens) {
  return join(tokens, true);
}
