// Recognises the statements that begin and end DO and BLOCK constructs. A directive that applies to
// one needs no `end` directive, so nothing else tells which lines it covers.
#include "frontend/fortran/openmp/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// The line's statements in lower case, without blanks, strings or what parentheses hold.
static Strings outlines_of(const Line *line) {
  const char *at = conditional_code(line->text) ? conditional_code(line->text) : line->text;
  Strings statements = {0};
  Text text = {0};
  char quote = 0;
  for (int depth = 0; *at && (quote || *at != '!'); at++) {
    if (quote || *at == '\'' || *at == '"') {
      quote = !quote ? *at : *at == quote ? 0 : quote;
    } else if (*at == ';') {
      vec_push(&statements, text_string(&text));
      text = (Text){0};
    } else {
      if (!depth && !isspace((unsigned char)*at))
        text_add_char(&text, (char)tolower((unsigned char)*at));
      depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
  }
  vec_push(&statements, text_string(&text));
  return statements;
}

static const char *after_digits(const char *text) {
  return text + strspn(text, "0123456789");
}

// What follows the label and the construct's name.
static const char *body_of(const char *statement) {
  statement = after_digits(statement);
  const char *colon = strchr(statement, ':');
  return colon && colon[1] != ':' ? colon + 1 : statement;
}

static bool is_do(const char *body) {
  if (!starts_with(body, "do") || strchr(body, ':'))
    return false;
  if (strchr(body, '='))
    return strchr(strchr(body, '='), ',') != NULL;
  const char *rest = after_digits(body + strlen("do"));
  rest += *rest == ',';
  return !*rest || starts_with(rest, "while(") || starts_with(rest, "concurrent(");
}

static void follow_statement(Nesting *nesting, const char *statement) {
  const char *body = body_of(statement);
  long label = strtol(statement, NULL, 10);
  if (label && nesting->count && vec_last(nesting) == label) {
    while (nesting->count && vec_last(nesting) == label)
      nesting->count--;
  } else if (is_do(body)) {
    vec_push(nesting, strtol(body + strlen("do"), NULL, 10));
  } else if (equals(body, "block")) {
    vec_push(nesting, 0);
  } else if ((starts_with(body, "enddo") || starts_with(body, "endblock")) && !strchr(body, '=')) {
    nesting->count -= nesting->count > 0;
  }
}

void follow_nesting(Nesting *nesting, const Line *line) {
  Strings statements = outlines_of(line);
  VEC_FOR_EACH (statement, statements)
    follow_statement(nesting, statement);
}

bool begins_block(const Line *line) {
  return equals(body_of(outlines_of(line).items[0]), "block");
}

bool begins_loop(const Line *line) {
  return is_do(body_of(outlines_of(line).items[0]));
}

const char *do_variable_in(const Line *line) {
  const char *body = body_of(outlines_of(line).items[0]);
  if (!is_do(body) || !strchr(body, '='))
    return NULL;
  body = after_digits(body + strlen("do"));
  body += *body == ',';
  return arena_string(body, strcspn(body, "="));
}

const Line *after_loop_or_block(LineRange rest) {
  Nesting nesting = {0};
  bool has_begun = false;
  while (rest.begin < rest.end && (nesting.count || !has_begun)) {
    has_begun = has_begun || *rest.begin->text != '!';
    follow_nesting(&nesting, rest.begin++);
  }
  return rest.begin;
}

const Line *after_construct(Token *name, LineRange rest) {
  if (is_standalone(name) || rest.begin == rest.end)
    return rest.begin;
  if (has_loop(name) || (begins_block(rest.begin) && !is(name + 1, "data"))) {
    const Line *next = after_loop_or_block(rest);
    Token *end = next < rest.end ? ended_name(next) : NULL;
    return next + (end && has_same_name(end, name));
  }
  while (rest.begin < rest.end && !ended_name(rest.begin)) {
    Token *inner = name_of_directive(rest.begin++);
    rest.begin = inner ? after_construct(inner, rest) : rest.begin;
  }
  return rest.begin + (rest.begin < rest.end);
}
