// Replaces OpenACC's executable directives with markers; see markers.h. No statement is parsed: a
// block construct ends at its `end` directive, and the IR shows where a loop does.
#include "frontend/fortran/directives/markers.h"
#include "frontend/fortran/directives/words.h"
#include "frontend/fortran/openmp/steps.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

typedef struct {
  SourceDirectives *directives;
  VEC(Marker *) open; // block constructs
  bool has_changed;
} Rewriter;

static void keep_line(Rewriter *rewriter, Loc loc, const char *text) {
  vec_push(&rewriter->directives->lines, (Line){text, loc});
}

// ---- Items

static int add_item(Marker *marker, const char *text) {
  vec_push(&marker->items, text);
  return marker->items.count - 1;
}

int add_value(Marker *marker, const char *text) {
  return *text ? add_item(marker, format("(%s)", text)) : NO_SLOT;
}

// The parts of a list that are not in parentheses.
static Strings split_outer(const char *text, char separator) {
  Strings parts = {0};
  int depth = 0;
  for (const char *at = text;; at++) {
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    if (*at && (depth || *at != separator))
      continue;
    vec_push(&parts, arena_string(text, (size_t)(at - text)));
    if (!*at)
      return parts;
    text = at + 1;
  }
}

// Where the last subscripts begin, or the end of the text.
static const char *last_subscripts(const char *text) {
  const char *end = text + strlen(text), *at = end;
  for (int depth = 0; ends_with(text, ")") && at > text;) {
    at--;
    depth += (*at == ')') - (*at == '(');
    if (depth == 0)
      return at;
  }
  return end;
}

static bool is_designator(const char *text) {
  int depth = 0;
  for (const char *at = text; *at; at++) {
    depth += (*at == '(') - (*at == ')');
    if (depth == 0 && !is_name_character(*at) && !strchr(")%", *at))
      return false;
  }
  return isalpha((unsigned char)*text);
}

static bool has_stride(Strings subscripts) {
  VEC_FOR_EACH (subscript, subscripts) {
    Strings parts = split_outer(subscript, ':');
    if (parts.count > 2 && !equals(parts.items[2], "1"))
      return true;
  }
  return false;
}

// A section with a stride is a variable of its own, which Flang describes.
static void add_designator(Marker *marker, Object *object) {
  const char *text = object->text, *open = last_subscripts(text);
  Strings subscripts =
      *open ? split_outer(arena_string(open + 1, strlen(open) - 2), ',') : (Strings){0};
  if (has_stride(subscripts) && !has_trait(object->clause, REBINDS)) {
    object->slot = add_item(marker, text);
    return;
  }
  object->slot = add_item(marker, arena_string(text, (size_t)(open - text)));
  VEC_FOR_EACH (subscript, subscripts) {
    Strings parts = split_outer(subscript, ':');
    int lower = add_value(marker, parts.items[0]);
    vec_push(&object->subscripts,
             (Range){lower, parts.count > 1 ? add_value(marker, parts.items[1]) : lower});
  }
}

void add_object(Marker *marker, const Clause *clause, const Variable *variable) {
  Object object = {.clause = clause, .text = spell_compact(variable->tokens), .slot = NO_SLOT};
  size_t length = strlen(object.text);
  if (length > 2 && *object.text == '/' && ends_with(object.text, "/"))
    object.common_block = arena_string(object.text + 1, length - 2);
  else if (is_designator(object.text))
    add_designator(marker, &object);
  else
    directive_error(marker->directive, "expected a variable in '%s'", token_text(clause->name));
  vec_push(&marker->objects, object);
}

// Other compilers let a directive ask ALLOCATED of a pointer too.
const char *expression_text(const Argument *argument) {
  const char *text = is_star(argument) ? "-1" : spell_compact(argument->value);
  Text respelt = {0};
  for (const char *at = text; *at; at++) {
    if (starts_with(at, "allocated(") && !starts_with(at, "allocated(array=") &&
        !starts_with(at, "allocated(scalar=") &&
        (at == text || (!is_name_character(at[-1]) && at[-1] != '%')))
      text_add(&respelt, "gw__");
    text_add_char(&respelt, *at);
  }
  return text_string(&respelt);
}

// The marker of an executable directive stands under its condition.
static const Clause *guard_of(const Directive *directive) {
  return directive && directive->info->form == FORM_EXECUTABLE ? find_clause(directive, CLAUSE_IF)
                                                               : NULL;
}

static void add_items(Marker *marker) {
  VEC_FOR_EACH (clause, marker->directive->clauses) {
    if (clause->is_on_loop != marker->is_loop || clause == guard_of(marker->directive))
      continue;
    VEC_FOR_EACH (argument, clause->arguments)
      argument->slot = add_value(marker, expression_text(argument));
    VEC_FOR_EACH (variable, clause->variables)
      add_object(marker, clause, variable);
  }
}

// ---- Markers

const char *marker_text(const Marker *marker, int number) {
  Text text = {0};
  text_add(&text, "      block; use gangway_markers; ");
  VEC_FOR_EACH (item, marker->items)
    text_format(&text, "call gw__item(%s); ", item);
  text_format(&text, "call gw__mark(%d_4); end block", number);
  return text_string(&text);
}

static Marker *write_marker(Rewriter *rewriter, Loc loc, Directive *directive, bool is_loop) {
  Marker *marker = NEW(Marker);
  *marker = (Marker){.directive = directive, .is_loop = is_loop, .loc = loc};
  const Clause *guard = guard_of(directive);
  if (directive)
    add_items(marker);
  const char *text = marker_text(marker, rewriter->directives->markers.count);
  if (guard)
    text = format("      block; use gangway_markers; if (%s) then; %s; end if; end block",
                  expression_text(guard->arguments.items[0]), text);
  keep_line(rewriter, loc, text);
  vec_push(&rewriter->directives->markers, marker);
  return marker;
}

// A jump to the label of a DO statement must not pass its directive.
static void move_label(Rewriter *rewriter, Loc loc, Line *next) {
  size_t length = strspn(next->text, " 0123456789");
  const char *statement = next->text + length;
  if (strspn(next->text, " ") == length || strncasecmp(statement, "do", 2) != 0)
    return;
  keep_line(rewriter, loc, format("%.*s continue", (int)length, next->text));
  next->text = format("      %s", statement);
}

static void open_construct(Rewriter *rewriter, Directive *directive, Line *next) {
  DirectiveForm form = directive->info->form;
  if (next && (form == FORM_LOOP || form == FORM_COMPUTE_LOOP))
    move_label(rewriter, directive->loc, next);
  Marker *marker = write_marker(rewriter, directive->loc, directive, form == FORM_LOOP);
  if (form == FORM_COMPUTE_LOOP)
    marker->end = write_marker(rewriter, directive->loc, directive, true);
  else if (form == FORM_COMPUTE || form == FORM_HOST_REGION)
    vec_push(&rewriter->open, marker);
}

// The `end` of a loop or a combined construct is optional, and programs mix up its spellings.
static void close_construct(Rewriter *rewriter, Loc loc, const Token *name) {
  Marker *last = rewriter->open.count ? vec_last(&rewriter->open) : NULL;
  bool ends_loop = is(name, "loop") || (name->kind != TOKEN_END && is(name + 1, "loop"));
  if (last && is(name, last->directive->info->name))
    vec_pop(&rewriter->open)->end = write_marker(rewriter, loc, NULL, false);
  else if (!ends_loop && !is_any(name, "parallel kernels serial"))
    diag_error(loc, "no construct is open that 'end %s' could close", token_text(name));
}

static bool is_left_to_flang(const Token *first) {
  return is_any(first, "atomic declare routine") || (is(first, "end") && is(first + 1, "atomic"));
}

static void rewrite_openacc(Rewriter *rewriter, const Line *line, Line *next) {
  Tokens tokens = lex_directive(line);
  const Token *first = tokens.begin + 1;
  if (is_left_to_flang(first)) {
    if (is(first, "routine") && is(first + 1, "("))
      vec_push(&rewriter->directives->routines, *line);
    keep_line(rewriter, line->loc, line->text);
    return;
  }
  rewriter->has_changed = true;
  if (is(first, "end")) {
    close_construct(rewriter, line->loc, first + 1);
    return;
  }
  // Other compilers take a sentinel with nothing after it for a comment.
  Directive *directive = first < tokens.end ? parse_directive(tokens.begin, tokens) : NULL;
  if (directive)
    open_construct(rewriter, directive, next);
}

Rewritten rewrite_directives(const Source *source, Strings module_folders, char *preprocessed,
                             bool saves_locals) {
  Rewriter rewriter = {.directives = NEW(SourceDirectives)};
  Lines lines = split_lines(preprocessed, source->path);
  int errors = diag_error_count();
  rewriter.has_changed =
      source->openmp && write_openmp_markers(source, module_folders, rewriter.directives, &lines);
  for (Line *line = lines.items, *end = line + lines.count; line < end; line++) {
    const char *respelt = saves_locals ? exempt_if_pure(line) : NULL;
    rewriter.has_changed |= respelt != NULL;
    if (source->openacc && has_sentinel(line, "acc"))
      rewrite_openacc(&rewriter, line, line + 1 < end ? line + 1 : NULL);
    else
      keep_line(&rewriter, line->loc, respelt ? respelt : line->text);
    if (diag_error_count() != errors)
      return (Rewritten){0};
  }
  VEC_FOR_EACH (marker, rewriter.open)
    diag_error(marker->loc, "'%s' has no 'end' directive", marker->directive->info->name);
  if (rewriter.open.count)
    return (Rewritten){0};
  return (Rewritten){rewriter.directives,
                     rewriter.has_changed ? text_of_lines(rewriter.directives->lines) : NULL};
}
