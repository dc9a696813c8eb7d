// Squeezes the blanks out of statements, and takes them apart; see statements.h.
#include "frontend/fortran/cuda/statements.h"

#include "frontend/fortran/directives/words.h"
#include "support/arena.h"

#include <string.h>

enum { SENTINEL_LENGTH = 5 };

static void squeeze(Statement *statement, const char *code) {
  Text bare = {0};
  VEC(const char *) sources = {0};
  int end = 0;
  Words words = read_words(code, &end);
  VEC_FOR_EACH (word, words) {
    if (equals(word.text, "!")) {
      end = word.start;
      break;
    }
    bool is_string = *word.text == '\'' || *word.text == '"';
    for (int i = 0; word.text[i]; i++) {
      vec_push(&sources, code + word.start + i);
      text_add_char(&bare, is_string && word.text[i] != *word.text ? '_' : word.text[i]);
    }
  }
  vec_push(&sources, code + end);
  statement->bare = text_string(&bare);
  statement->sources = sources.items;
}

Statement *squeeze_statement(Line line) {
  Statement *statement = NEW(Statement);
  const char *start = line.text + strspn(line.text, " ");
  size_t digits = strspn(start, "0123456789");
  *statement = (Statement){.line = line, .label = arena_string(start, digits)};
  squeeze(statement, start + digits);
  return statement;
}

static const char *code_of(const char *line) {
  return strncasecmp(line, "!@cuf", SENTINEL_LENGTH) ? line : line + SENTINEL_LENGTH;
}

// Flang leaves a statement in pieces if only some of its lines are conditional.
static bool join_pieces(Line *line, const char *next) {
  const char *code = code_of(line->text), *mark = strrchr(code, '&'), *rest = code_of(next);
  if (!mark || mark[1 + strspn(mark + 1, " ")] || (code == line->text && rest == next))
    return false;
  if (rest[strspn(rest, " ")] == '&')
    rest = strchr(rest, '&') + 1;
  line->text = format("!@cuf%.*s%s", (int)(mark - code), code, rest);
  return true;
}

static void add_statements(Statements *statements, Line line) {
  bool is_conditional = code_of(line.text) != line.text;
  line.text = code_of(line.text);
  for (bool is_first = true;; is_first = false) {
    Statement *statement = squeeze_statement(line);
    const char *end = statement->sources[strlen(statement->bare)];
    if (is_conditional || !is_first || *end == ';')
      change_statement(statement, source_text(statement, whole_of(statement)));
    statement->is_changed = is_conditional;
    vec_push(statements, statement);
    if (*end != ';')
      return;
    line.text = end + 1;
  }
}

Statements squeeze_statements(Lines lines) {
  Statements statements = {0};
  for (int i = 0; i < lines.count;) {
    Line line = lines.items[i++];
    while (i < lines.count && join_pieces(&line, lines.items[i].text))
      i++;
    add_statements(&statements, line);
  }
  return statements;
}

// What is written must be right in both source forms.
static void add_lines(Lines *lines, Loc loc, Strings texts) {
  VEC_FOR_EACH (text, texts)
    vec_push(lines, (Line){*text == '!' ? text : format("      %s", text), loc});
}

Lines write_program(const Program *program) {
  Lines lines = {0};
  VEC_FOR_EACH (statement, program->statements) {
    add_lines(&lines, statement->line.loc, statement->before);
    vec_push(&lines, statement->line);
    add_lines(&lines, statement->line.loc, statement->after);
    add_lines(&lines, statement->line.loc, statement->notes);
  }
  return lines;
}

void change_statement(Statement *statement, const char *text) {
  statement->line.text = *text == '!' ? text : format("%-5s %s", statement->label, text);
  statement->is_changed = true;
}

// ---- Pieces

Piece whole_of(const Statement *statement) {
  return (Piece){statement->bare, statement->bare + strlen(statement->bare)};
}

const char *bare_text(Piece piece) {
  return intern_bytes(piece.start, (size_t)(piece.end - piece.start));
}

const char *source_text(const Statement *statement, Piece piece) {
  const char *start = statement->sources[piece.start - statement->bare];
  return arena_string(start, (size_t)(statement->sources[piece.end - statement->bare] - start));
}

const char *find_outside(Piece piece, const char *text) {
  int depth = 0;
  for (const char *at = piece.start; at < piece.end; at++) {
    if (depth == 0 && starts_with(at, text))
      return at;
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
  }
  return NULL;
}

Piece within(const char *open) {
  Piece rest = {open + 1, open + strlen(open)};
  const char *close = find_outside(rest, ")");
  return (Piece){rest.start, close ? close : rest.end};
}

const char *after_parentheses(const char *at) {
  if (*at != '(')
    return at;
  const char *close = within(at).end;
  return close + (*close != 0);
}

Pieces items_of(Piece list) {
  Pieces items = {0};
  while (list.start < list.end) {
    const char *comma = find_outside(list, ",");
    vec_push(&items, (Piece){list.start, comma ? comma : list.end});
    list.start = comma ? comma + 1 : list.end;
  }
  return items;
}

Piece leading_name(const char *bare) {
  const char *end = bare;
  while (is_name_character(*end))
    end++;
  return (Piece){bare, end};
}

// ---- Kinds of statement

bool is_assignment(const Statement *statement) {
  Piece whole = whole_of(statement);
  const char *equal = find_outside(whole, "=");
  Piece left = {whole.start, equal};
  return equal && !find_outside(left, ",") && !find_outside(left, ":");
}

// NULL if no type begins there.
static const char *after_type(const char *at) {
  static const char *const keywords[] = {"integer", "real",    "doubleprecision", "doublecomplex",
                                         "complex", "logical", "character",       "byte"};
  if (starts_with(at, "type(") || starts_with(at, "class("))
    return after_parentheses(strchr(at, '('));
  for (int i = 0; i < COUNT_OF(keywords); i++) {
    if (!starts_with(at, keywords[i]))
      continue;
    at += strlen(keywords[i]);
    return after_parentheses(*at == '*' ? at + 1 + strspn(at + 1, "0123456789") : at);
  }
  return NULL;
}

Declaration read_declaration(const Statement *statement) {
  Piece whole = whole_of(statement);
  const char *rest = is_assignment(statement) ? NULL : after_type(whole.start);
  if (!rest || (statement->scope && statement == statement->scope->head))
    return (Declaration){0};
  Declaration declaration = {.type = {whole.start, rest}};
  const char *colons = find_outside(whole, "::");
  if (colons && *rest == ',')
    declaration.attributes = items_of((Piece){rest + 1, colons});
  else if (colons ? colons != rest : find_outside(whole, ":") != NULL) // the name of a construct
    return (Declaration){0};
  declaration.entities = items_of((Piece){colons ? colons + 2 : rest, whole.end});
  return declaration;
}
