// Replaces the device directives of a source with markers, by recursive descent over its lines.
#include "frontend/fortran/openmp/openmp.h"

#include <string.h>

#define SECTION_INDEX "gw__section"

typedef struct {
  OpenmpSource *source;
  const Line *next, *end;
  Lines out;
  Nesting nesting;
  int errors; // that the source had before
  bool offloads, is_in_target;
  int *sections;    // how many the innermost construct has so far, if that is `sections`
  bool is_iterated; // the next construct has had clauses with iterators
  int statements;   // and constructs, directly in the innermost construct
  const Directive *last;
} Rewriter;

static void rewrite_next(Rewriter *r);

static bool goes_on(const Rewriter *r) {
  return r->next < r->end && diag_error_count() == r->errors;
}

static void emit(Rewriter *r, Loc loc, const char *text) {
  vec_push(&r->out, (Line){text, loc});
}

// ---- Markers

// A construct's markers are numbered once its end is known, so that is not the source's order.
static const char *text_for(Rewriter *r, Marker *marker) {
  vec_push(&r->source->markers, marker);
  return marker_text(marker, marker_number(r->source->markers.count - 1));
}

static void emit_end(Rewriter *r, Construct *construct, Loc loc) {
  construct->marker->end = NEW(Marker);
  construct->marker->end->loc = loc;
  emit(r, loc, text_for(r, construct->marker->end));
}

static void emit_gathering(Rewriter *r, Loc loc, Part part) {
  Construct *construct = NEW(Construct);
  *construct = (Construct){.part = part, .marker = NEW(Marker)};
  vec_push(&r->source->constructs, construct);
  emit(r, loc, text_for(r, construct->marker));
}

// A false condition leaves nothing to do, not even to evaluate the sections.
static void rewrite_standalone(Rewriter *r, const Line *line, Construct *construct) {
  const Clause *guard = find_clause(construct->directive, CLAUSE_IF);
  if (guard)
    emit(r, line->loc,
         format("      block; use gangway_markers; if (%s) then",
                expression_text(guard->arguments.items[0])));
  vec_push(&r->source->constructs, construct);
  emit(r, line->loc, text_for(r, construct->marker));
  if (guard)
    emit(r, line->loc, "      end if; end block");
}

// ---- Names

static bool is_name_word(const Token *token) {
  return is_any(token, "target teams distribute parallel for simd loop data sections single master "
                       "masked critical task taskloop taskgroup ordered workshare scope") &&
         (is(token, "critical") || !is(token + 1, "("));
}

// `ordered` is also a clause of loops.
static Token *after_name(Token *first) {
  Token *at = first;
  while (is_name_word(at) && !(at > first && is(at, "ordered")))
    at++;
  return at;
}

static const char *name_at(Token *first) {
  return spell((Tokens){first, after_name(first)});
}

// As the source spells it.
static const char *written_name(const Line *line, Token *first) {
  const char *text = text_between(line, first, after_name(first));
  size_t length = strlen(text);
  while (length && strchr(" ,", text[length - 1]))
    length--;
  return arena_string(text, length);
}

static bool has_loop(Token *first) {
  for (const Token *at = first; at < after_name(first); at++)
    if (is_any(at, "distribute for simd loop taskloop"))
      return true;
  return false;
}

static bool is_standalone(Token *first) {
  if (is(first, "ordered"))
    return is_any(first + 1, "depend doacross");
  return is(first, "target") ? is_any(first + 1, "enter exit update") : !is_name_word(first);
}

// The first word after `end`, if the next line is such a directive; else NULL.
static Token *next_end(const Rewriter *r) {
  if (r->next == r->end || !has_sentinel(r->next, "omp"))
    return NULL;
  Token *first = lex_openmp(r->next).begin + 1;
  return is(first, "end") && is_name_word(first + 1) ? first + 1 : NULL;
}

// ---- Bodies

static void rewrite_loop_or_block(Rewriter *r) {
  int depth = r->nesting.count;
  do
    rewrite_next(r);
  while (goes_on(r) && r->nesting.count > depth);
}

// Programs mix up the spellings of a loop's `end`. One that a block construct needs is left.
static Token *rewrite_loop(Rewriter *r, const Line *line, Token *name) {
  while (goes_on(r) && *r->next->text == '!' && !has_sentinel(r->next, "omp") &&
         !begins_loop(r->next))
    rewrite_next(r);
  if (r->next == r->end || !begins_loop(r->next)) {
    diag_error(line->loc, "a DO loop with bounds must follow '%s'", written_name(line, name));
    return NULL;
  }
  rewrite_loop_or_block(r);
  Token *end = next_end(r);
  return end && has_loop(end) ? end : NULL;
}

static Token *rewrite_block(Rewriter *r, const Line *line, Token *name) {
  bool needs_end =
      r->next == r->end || !begins_block(r->next) || r->sections || is(name + 1, "data");
  if (!needs_end)
    rewrite_loop_or_block(r);
  while (needs_end && goes_on(r) && !next_end(r))
    rewrite_next(r);
  Token *end = next_end(r);
  if (end && equals(name_at(end), name_at(name)))
    return end;
  if (needs_end && diag_error_count() == r->errors)
    diag_error(line->loc, "'%s' has no 'end' directive", written_name(line, name));
  return NULL;
}

// Returns the name in the `end` directive, which is the next line; or NULL if there is none.
static Token *rewrite_body(Rewriter *r, const Line *line, Token *name) {
  Rewriter outer = *r;
  int sections = 0;
  r->is_in_target |= is(name, "target") && !is(name + 1, "data");
  r->sections = is(after_name(name) - 1, "sections") ? &sections : NULL;
  r->statements = 0;
  r->last = NULL;
  int first = r->out.count;
  if (r->sections)
    emit(r, line->loc, "");
  Token *end = has_loop(name) ? rewrite_loop(r, line, name) : rewrite_block(r, line, name);
  if (r->sections) {
    r->out.items[first].text =
        format("      do " SECTION_INDEX " = 0, %d; if (" SECTION_INDEX " == 0) then", sections);
    emit(r, line->loc, "      end if; end do; end block");
  }
  r->last = r->statements == 1 && !r->sections ? r->last : NULL;
  r->is_in_target = outer.is_in_target;
  r->sections = outer.sections;
  r->statements = outer.statements;
  return end;
}

// The first section needs no directive.
static void begin_section(Rewriter *r, const Line *line) {
  if (!r->sections)
    diag_error(line->loc, "'section' must stand directly in 'sections'");
  else if (r->statements > 1)
    emit(r, line->loc, format("      else if (" SECTION_INDEX " == %d) then", ++*r->sections));
}

// ---- Constructs

// With the clauses of its `end` directive. One thread may do all the work of `workshare`.
static Line whole_directive(const Line *line, Tokens tokens, const Line *last, Token *end) {
  Token *name = tokens.begin + 1, *rest = after_name(name), *extra = end ? after_name(end) : NULL;
  const char *words = text_between(line, name, rest);
  if (is(rest - 1, "workshare"))
    words = format("%s%s ", text_between(line, name, rest - 1),
                   rest - 1 == name ? "single" : " masked");
  Token *stop = extra = extra && opens(extra, "(") ? skip(extra) : extra;
  while (stop && stop->kind != TOKEN_END)
    stop++;
  return (Line){format("!$omp %s %s %s", words, text_between(line, rest, tokens.end),
                       extra ? text_between(last, extra, stop) : ""),
                line->loc};
}

enum { MAX_PARTS = 2 };

static void rewrite_construct(Rewriter *r, const Line *line, Tokens tokens) {
  Token *name = tokens.begin + 1;
  bool is_iterated = r->is_iterated;
  r->is_iterated = false;
  if (is(after_name(name) - 1, "sections"))
    emit(r, line->loc, "      block; integer :: " SECTION_INDEX);
  int first_line = r->out.count, first_part = r->source->constructs.count;
  for (int i = 0; i < MAX_PARTS; i++) {
    emit(r, line->loc, "");
    vec_push(&r->source->constructs, NULL);
  }
  Token *end = rewrite_body(r, line, name);
  Line whole = whole_directive(line, tokens, r->next, end);
  Loc end_loc = end ? r->next++->loc : r->next[-1].loc;
  Constructs parts = diag_error_count() == r->errors ? parse_construct(&whole) : (Constructs){0};
  for (int i = parts.count - 1; i >= 0; i--) {
    Construct *part = r->source->constructs.items[first_part + i] = parts.items[i];
    part->nested = r->last;
    part->attaches = is_iterated;
    r->out.items[first_line + i].text = text_for(r, part->marker);
    if (!applies_to_loop(part->directive))
      emit_end(r, part, end_loc);
  }
  r->last = parts.count ? parts.items[0]->directive : NULL;
}

static void rewrite_directive(Rewriter *r, const Line *line);

static void rewrite_texts(Rewriter *r, Loc loc, Strings texts) {
  VEC_FOR_EACH (text, texts)
    if (*text != '!')
      emit(r, loc, text);
    else if (equals(text, BEGIN_GATHERING) || equals(text, END_GATHERING))
      emit_gathering(r, loc,
                     equals(text, END_GATHERING) ? PART_END_GATHERING : PART_BEGIN_GATHERING);
    else
      rewrite_directive(r, &(Line){text, loc});
}

static void rewrite_iterated(Rewriter *r, const Line *line, Token *name, Iterated iterated) {
  rewrite_texts(r, line->loc, iterated.before);
  r->is_iterated = iterated.rest && !is_standalone(name);
  if (iterated.rest)
    rewrite_directive(r, &(Line){iterated.rest, line->loc});
  else if (!is_standalone(name) && rewrite_body(r, line, name))
    r->next++;
  rewrite_texts(r, line->loc, iterated.after);
}

static void note_requirements(Rewriter *r, Tokens tokens) {
  for (Token *at = tokens.begin + 2; at < tokens.end; at = skip(at))
    if (enum_named(&omp_requirements, token_text(at)) != ENUM_INVALID)
      r->source->requirements |= (int)enum_named(&omp_requirements, token_text(at));
}

static bool is_left_to_flang(const Rewriter *r, const Token *name) {
  const Token *word = is(name, "end") ? name + 1 : name;
  if (!r->offloads)
    return true;
  return r->is_in_target ? is_any(word, "atomic flush declare threadprivate") : !is(word, "target");
}

// A marker is a BLOCK, which Flang would take for all of a construct that begins with one.
static void leave_to_flang(Rewriter *r, const Line *line, Token *name) {
  emit(r, line->loc, respell_for_flang(line));
  if (r->next < r->end && (is(name, "section") || !is_standalone(name)) && !has_loop(name) &&
      (has_sentinel(r->next, "acc") ||
       (has_sentinel(r->next, "omp") && !is_left_to_flang(r, lex_openmp(r->next).begin + 1))))
    emit(r, line->loc, "      continue");
}

static void rewrite_directive(Rewriter *r, const Line *line) {
  Tokens tokens = lex_openmp(line);
  Token *name = tokens.begin + 1;
  Iterated iterated;
  if (is(name, "requires") && r->offloads)
    note_requirements(r, tokens);
  if (name == tokens.end || is_any(name, "nothing assume") || match_name(name, "end assume"))
    return;
  if (is_left_to_flang(r, name)) {
    leave_to_flang(r, line, name);
  } else if (is(name, "end")) {
    diag_error(line->loc, "no construct is open that 'end %s' could close",
               written_name(line, name + 1));
  } else if (is(name, "section")) {
    begin_section(r, line);
  } else if (expand_iterators(line, &iterated)) {
    rewrite_iterated(r, line, name, iterated);
  } else if (!is_standalone(name)) {
    rewrite_construct(r, line, tokens);
  } else {
    Constructs parts = parse_construct(line);
    if (parts.count)
      rewrite_standalone(r, line, parts.items[0]);
  }
}

static void rewrite_next(Rewriter *r) {
  const Line *line = r->next++;
  r->statements++;
  if (has_sentinel(line, "omp")) {
    rewrite_directive(r, line);
    return;
  }
  follow_nesting(&r->nesting, line);
  emit(r, line->loc, line->text);
}

static bool has_changed(Lines old, Lines new) {
  for (int i = 0; old.count == new.count && i < old.count; i++)
    if (old.items[i].text != new.items[i].text)
      return true;
  return old.count != new.count;
}

bool write_openmp_markers(const Source *source, SourceDirectives *directives, Lines *lines) {
  Rewriter r = {.source = directives->openmp = NEW(OpenmpSource),
                .next = lines->items,
                .end = lines->items + lines->count,
                .errors = diag_error_count(),
                .offloads = source->openmp_offload};
  while (goes_on(&r))
    rewrite_next(&r);
  Lines old = *lines;
  *lines = (Lines){0};
  VEC_FOR_EACH (line, r.out)
    if (*line.text)
      vec_push(lines, line);
  return has_changed(old, *lines) || r.source->requirements;
}
