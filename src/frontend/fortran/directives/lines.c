// Flang's -E writes text that is valid in both source forms: it breaks a line with `&` in column
// 73, and goes on after `&` in column 6. See lines.h.
#include "frontend/fortran/directives/lines.h"

#include "support/arena.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CONTINUED_COLUMN = 73, CONTINUATION_COLUMN = 6, SENTINEL_LENGTH = 5 };

// `#line N` or `#line "FILE" N`.
static void read_line_marker(const char *marker, Loc *loc) {
  const char *open = strchr(marker, '"'), *close = strrchr(marker, '"');
  if (open < close) {
    open += starts_with(open, "\"./") ? 3 : 1;
    loc->file = intern_bytes(open, (size_t)(close - open));
  }
  loc->line = (uint32_t)strtoul(close ? close + 1 : marker + strlen("#line"), NULL, 10);
}

static bool is_continued(const char *line, const char *next) {
  return next && strlen(line) >= CONTINUED_COLUMN && ends_with(line, "&") &&
         strcspn(next, "&\n") == CONTINUATION_COLUMN - 1 && next[CONTINUATION_COLUMN - 1] == '&';
}

const char *conditional_code(const char *line) {
  if (starts_with(line, "!$") && !isalpha((unsigned char)line[2]))
    return line + 2;
  return starts_with(line, "!@") ? line + SENTINEL_LENGTH : NULL;
}

// Flang leaves such lines continued as the source has them.
static bool join_conditional(Line *last, const char *line) {
  const char *code = conditional_code(line);
  if (!code || !conditional_code(last->text))
    return false;
  size_t length = strlen(last->text);
  while (last->text[length - 1] == ' ')
    length--;
  bool is_open = last->text[length - 1] == '&', resumes = code[strspn(code, " ")] == '&';
  if (is_open || resumes)
    last->text = format("%.*s%s", (int)(length - is_open), last->text,
                        resumes ? strchr(code, '&') + 1 : code);
  return is_open || resumes;
}

Lines split_lines(char *preprocessed, const char *path) {
  Lines lines = {0};
  Loc loc = {.file = intern(path), .line = 1, .column = 1};
  for (char *rest = preprocessed; rest;) {
    const char *line = strsep(&rest, "\n");
    if (starts_with(line, "#line")) {
      read_line_marker(line, &loc);
      continue;
    }
    Text text = {0};
    Loc start = loc;
    for (text_add(&text, line), loc.line++; is_continued(line, rest); loc.line++) {
      line = strsep(&rest, "\n");
      text.length--;
      text_add(&text, line + CONTINUATION_COLUMN);
    }
    line = text_string(&text);
    if (line[strspn(line, " ")] && !(lines.count && join_conditional(&vec_last(&lines), line)))
      vec_push(&lines, (Line){line, start});
  }
  return lines;
}

// A comment's sentinel is repeated.
static const char *continuation_of(const char *line) {
  return format("%-5.*s&",
                *line == '!' ? (int)strcspn(arena_string(line, SENTINEL_LENGTH), " ") : 0, line);
}

void write_line(LineWriter *writer, Loc loc, const char *text) {
  if (loc.file != writer->next.file || loc.line != writer->next.line)
    text_format(&writer->text, "#line %u \"%s\"\n", loc.line, loc.file);
  writer->next = loc;
  const char *rest = text;
  size_t left = strlen(text);
  for (size_t room = writer->width; writer->width > CONTINUATION_COLUMN && left > room;
       room = writer->width - CONTINUATION_COLUMN) {
    text_format(&writer->text, "%.*s&\n%s", (int)room, rest, continuation_of(text));
    rest += room;
    left -= room;
    writer->next.line++;
  }
  text_format(&writer->text, "%s\n", rest);
  writer->next.line++;
}

const char *text_of_lines(Lines lines) {
  LineWriter writer = {0};
  VEC_FOR_EACH (line, lines)
    write_line(&writer, line.loc, line.text);
  return text_string(&writer.text);
}

bool has_sentinel(const Line *line, const char *family) {
  return starts_with(line->text, "!$") && !strncasecmp(line->text + 2, family, strlen(family));
}

// ---- Tokens

typedef struct {
  VEC(Token) tokens;
  const char *line;
  Token place;
} Lexer;

static void add_token(Lexer *lexer, TokenKind kind, const char *text) {
  Token token = lexer->place;
  token.kind = kind;
  token.text = text;
  token.length = (int)strlen(text);
  vec_push(&lexer->tokens, token);
}

static bool is_keyword(const char *word) {
  static const char *const lists[] = {
#define CLAUSE(id, spellings, ...) spellings,
#include "frontend/directive/clauses.def"
#undef CLAUSE
#define DIRECTIVE(id, family, name, ...) name,
#include "frontend/directive/directives.def"
#undef DIRECTIVE
      "end"};
  for (int i = 0; i < COUNT_OF(lists); i++)
    if (has_word(lists[i], word))
      return true;
  return false;
}

// Blanks between keywords are optional, as in `enddata`. No keyword is this long.
static bool add_keywords(Lexer *lexer, const char *word) {
  enum { LONGEST_KEYWORD = 24, LONGEST_RUN = 100 };
  size_t whole = strlen(word);
  for (size_t length = whole < LONGEST_KEYWORD ? whole : LONGEST_KEYWORD;
       length > 0 && whole < LONGEST_RUN; length--) {
    if (!is_keyword(arena_string(word, length)))
      continue;
    add_token(lexer, TOKEN_WORD, arena_string(word, length));
    if (length == whole || add_keywords(lexer, word + length))
      return true;
    lexer->tokens.count--;
  }
  return false;
}

const char *operator_in_c(const char *name) {
  static const char *const names[][2] = {{".and.", "&&"}, {".or.", "||"}, {"iand", "&"},
                                         {"ior", "|"},    {"ieor", "^"},  {".xor.", ".neqv."}};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (equals(name, names[i][0]))
      return names[i][1];
  return name;
}

static void add_item(Lexer *lexer, const char *item, bool is_operator) {
  size_t length = strlen(item);
  if (is_operator)
    add_token(lexer, TOKEN_PUNCTUATOR, operator_in_c(item));
  else if (length > 1 && strchr("'\"", *item) && strchr(item + 1, *item) == item + length - 1)
    add_token(lexer, TOKEN_LITERAL, format("\"%.*s\"", (int)length - 2, item + 1));
  else if (length)
    add_token(lexer, *item != '0' && !item[strspn(item, "0123456789")] ? TOKEN_NUMBER : TOKEN_WORD,
              item);
}

// Reads up to the next comma, colon or parenthesis that is not nested or quoted.
static const char *read_item(const char **at) {
  Text item = {0};
  char quote = 0;
  for (int depth = 0; **at && (quote || depth || !strchr(",:)", **at)); ++*at) {
    char c = **at;
    if (quote || !isspace((unsigned char)c))
      text_add_char(&item, quote ? c : (char)tolower((unsigned char)c));
    if (quote ? c == quote : c == '\'' || c == '"')
      quote = quote ? 0 : c;
    else if (!quote)
      depth += (c == '(' || c == '[') - (c == ')' || c == ']');
  }
  return text_string(&item);
}

static const char *lex_arguments(Lexer *lexer, const char *at) {
  int open = lexer->tokens.count;
  bool is_operator = is(&vec_last(&lexer->tokens), "reduction");
  add_token(lexer, TOKEN_PUNCTUATOR, "(");
  while (*at && *at != ')') {
    at++;
    add_item(lexer, read_item(&at), is_operator);
    is_operator = false;
    lexer->place.column = (uint32_t)(at - lexer->line + 1);
    if (*at)
      add_token(lexer, TOKEN_PUNCTUATOR, arena_string(at, 1));
  }
  if (!*at)
    return at;
  lexer->tokens.items[open].partner = lexer->tokens.count - 1 - open;
  vec_last(&lexer->tokens).partner = -lexer->tokens.items[open].partner;
  return at + 1;
}

static const char *lex_word(Lexer *lexer, const char *at, bool is_openacc) {
  Text word = {0};
  for (; isalnum((unsigned char)*at) || *at == '_'; at++)
    text_add_char(&word, (char)tolower((unsigned char)*at));
  if (!is_openacc || !add_keywords(lexer, text_string(&word)))
    add_token(lexer, TOKEN_WORD, text_string(&word));
  return at;
}

Tokens lex_directive(const Line *line) {
  SourceFile *file = NEW(SourceFile);
  *file = (SourceFile){.name = line->loc.file, .spelling = format("\"%s\"", line->loc.file)};
  Lexer lexer = {.line = line->text, .place = {.file = file, .line = line->loc.line, .column = 1}};
  bool is_openacc = has_sentinel(line, "acc");
  add_token(&lexer, TOKEN_END, "");
  add_token(&lexer, TOKEN_WORD, is_openacc ? "acc" : "omp");
  for (const char *at = line->text + SENTINEL_LENGTH; *at && *at != '!';) {
    lexer.place.column = (uint32_t)(at - line->text + 1);
    if (isalpha((unsigned char)*at))
      at = lex_word(&lexer, at, is_openacc);
    else if (*at == '(')
      at = lex_arguments(&lexer, at);
    else if (!isspace((unsigned char)*at++))
      add_token(&lexer, TOKEN_PUNCTUATOR, arena_string(at - 1, 1));
  }
  add_token(&lexer, TOKEN_END, "");
  return (Tokens){lexer.tokens.items + 1, &vec_last(&lexer.tokens)};
}
