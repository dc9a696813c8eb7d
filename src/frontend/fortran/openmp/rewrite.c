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

static void add_own_directive(Rewriter *r, const Line *line, Token *name) {
  Construct *construct = parse_own_directive(name);
  vec_push(&r->source->constructs, construct);
  emit(r, line->loc, text_for(r, construct->marker));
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

// ---- Bodies

// The passes decide by themselves what to unroll in device code.
static bool has_no_effect(const Rewriter *r, const Token *name) {
  const Token *word = is(name, "end") ? name + 1 : name;
  return name->kind == TOKEN_END || is_any(word, "nothing assume assumes") ||
         (r->is_in_target && is(word, "unroll"));
}

static Token *next_end(const Rewriter *r) {
  return r->next < r->end ? ended_name(r->next) : NULL;
}

static void rewrite_loop_or_block(Rewriter *r) {
  int depth = r->nesting.count;
  do
    rewrite_next(r);
  while (goes_on(r) && r->nesting.count > depth);
}

// Programs mix up the spellings of a loop's `end`. One that a block construct needs is left.
static Token *rewrite_loop(Rewriter *r, const Line *line, Token *name) {
  while (goes_on(r) && *r->next->text == '!' && !begins_loop(r->next) &&
         (!has_sentinel(r->next, "omp") || has_no_effect(r, name_of_directive(r->next))))
    rewrite_next(r);
  if (r->next == r->end || !begins_loop(r->next)) {
    diag_error(line->loc, "a DO loop with bounds must follow '%s'", written_name(line, name));
    return NULL;
  }
  rewrite_loop_or_block(r);
  while (goes_on(r) && has_sentinel(r->next, "omp") &&
         match_name(name_of_directive(r->next), "end unroll"))
    r->next++;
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
  if (end && has_same_name(end, name))
    return end;
  if (needs_end && diag_error_count() == r->errors)
    diag_error(line->loc, "'%s' has no 'end' directive", written_name(line, name));
  return NULL;
}

// Returns the name in the `end` directive, which is the next line; or NULL if there is none.
static Token *rewrite_body(Rewriter *r, const Line *line, Token *name) {
  Rewriter outer = *r;
  int sections = 0;
  r->is_in_target |= is_target_construct(name);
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

static void rewrite_directive(Rewriter *r, const Line *line);

static void rewrite_texts(Rewriter *r, Loc loc, Strings texts) {
  VEC_FOR_EACH (text, texts) {
    Line line = {text, loc};
    if (has_sentinel(&line, "omp"))
      rewrite_directive(r, &line);
    else
      emit(r, loc, text);
  }
}

// Where a part of a construct goes, once its directive is parsed.
typedef struct {
  int line, number;
} Room;

static Room leave_room(Rewriter *r, Loc loc) {
  emit(r, loc, "");
  vec_push(&r->source->constructs, NULL);
  return (Room){r->out.count - 1, r->source->constructs.count - 1};
}

static void adopt_directives(const Rewriter *r, Room room, const Directive *outer) {
  for (int i = room.number + 1; i < r->source->constructs.count; i++) {
    const Construct *inner = r->source->constructs.items[i];
    if (inner && inner->directive && !inner->directive->outer)
      inner->directive->outer = outer;
  }
}

static void rewrite_construct(Rewriter *r, const Line *line, Tokens tokens) {
  Token *name = tokens.begin + 1;
  bool is_iterated = r->is_iterated;
  r->is_iterated = false;
  if (is(after_name(name) - 1, "sections"))
    emit(r, line->loc, "      block; integer :: " SECTION_INDEX);
  Room outer = leave_room(r, line->loc);
  rewrite_texts(r, line->loc, reduction_definitions(r->source->declarations, line));
  Room inner = leave_room(r, line->loc);
  LineRange body = {.begin = r->next};
  Token *end = rewrite_body(r, line, name);
  body.end = r->next;
  Line whole = whole_directive(line, tokens, r->next, end);
  Loc end_loc = end ? r->next++->loc : r->next[-1].loc;
  Constructs parts = diag_error_count() == r->errors ? parse_construct(&whole) : (Constructs){0};
  for (int i = parts.count - 1; i >= 0; i--) {
    Construct *part = parts.items[i];
    Room room = part->part == PART_TARGET || part->part == PART_DATA ? outer : inner;
    adopt_directives(r, inner, part->directive);
    r->source->constructs.items[room.number] = part;
    part->nested = r->last;
    part->body = body;
    part->attaches = is_iterated;
    r->out.items[room.line].text = text_for(r, part->marker);
    if (!applies_to_loop(part->directive))
      emit_end(r, part, end_loc);
  }
  r->last = parts.count ? parts.items[0]->directive : NULL;
}

static void rewrite_statement(Rewriter *r) {
  if (goes_on(r))
    rewrite_next(r);
  Token *next = r->next < r->end ? name_of_directive(r->next) : NULL;
  r->next += next && match_name(next, "end dispatch");
}

static void replace(Rewriter *r, const Line *line, Token *name, Replacement replacement) {
  rewrite_texts(r, line->loc, replacement.before);
  r->is_iterated = replacement.rest && (r->is_iterated || replacement.attaches);
  if (replacement.rest)
    rewrite_directive(r, &(Line){replacement.rest, line->loc});
  else if (replacement.covers_statement)
    rewrite_statement(r);
  else if (!is_standalone(name) && rewrite_body(r, line, name))
    r->next++;
  rewrite_texts(r, line->loc, replacement.after);
}

static void rewrite_compare(Rewriter *r, const Line *line) {
  LineRange rest = {r->next, r->end};
  Strings texts = replace_compare(line, &rest);
  r->next = rest.begin;
  rewrite_texts(r, line->loc, texts);
}

static int requirements_of(const Compilation *compilation) {
  int64_t requirements = 0;
  VEC_FOR_EACH (name, compilation->requirements)
    if (enum_named(&omp_requirements, name) != ENUM_INVALID)
      requirements |= enum_named(&omp_requirements, name);
  return (int)requirements;
}

static bool is_left_to_flang(const Rewriter *r, const Token *name) {
  const Token *word = is(name, "end") ? name + 1 : name;
  if (!r->offloads)
    return true;
  return r->is_in_target ? is_any(word, "atomic flush declare threadprivate") : !is(word, "target");
}

// The parser, or Flang, says what is wrong with any other.
static bool has_whole_arguments(Tokens tokens) {
  for (Token *at = tokens.begin; at < tokens.end; at = skip(at))
    if (is(at, "(") && (!opens(at, "(") || is_empty(inside(at))))
      return false;
  return true;
}

// Returns false for a directive that needs nothing special.
static bool rewrite_special(Rewriter *r, const Line *line, Tokens tokens) {
  Token *name = tokens.begin + 1;
  Replacement replacement;
  if (!has_whole_arguments(tokens))
    return false;
  if (is_any(name, "gw_call gw_assign " DEFINITION) && opens(name + 1, "("))
    add_own_directive(r, line, name);
  else if (is(name, END_DEFINITION))
    emit_end(r, vec_last(&r->source->constructs), line->loc);
  else if (is(name, "allocate"))
    check_allocate_directive(line);
  else if (is(name, "atomic") && find_outer(tokens, "compare"))
    rewrite_compare(r, line);
  else if (((!r->is_in_target || is(name, "dispatch")) &&
            replace_host_directive(line, &replacement)) ||
           (is(name, "target") &&
            (replace_iterators(line, &replacement) || replace_allocators(line, &replacement))))
    replace(r, line, name, replacement);
  else
    return false;
  return true;
}

static void rewrite_directive(Rewriter *r, const Line *line) {
  Tokens tokens = lex_openmp(line);
  Token *name = tokens.begin + 1;
  if (has_no_effect(r, name) || (r->offloads && rewrite_special(r, line, tokens)))
    return;
  if (is_left_to_flang(r, name)) {
    emit(r, line->loc, respell_for_flang(line, (LineRange){r->next, r->end}));
  } else if (is(name, "end")) {
    diag_error(line->loc, "no construct is open that 'end %s' could close",
               written_name(line, name + 1));
  } else if (is(name, "section")) {
    begin_section(r, line);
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

static bool opens_block_construct(const Line *line) {
  Token *name = name_of_directive(line);
  return name && (is(name, "section") || (!is_standalone(name) && !has_loop(name)));
}

// A marker is a BLOCK, which Flang would take for all of a host construct that begins with one.
static Lines finished_lines(Lines written, bool offloads) {
  Lines lines = {0};
  VEC_FOR_EACH (line, written) {
    bool is_ours = has_sentinel(&line, "acc") || (strstr(line.text, "gw__") && begins_block(&line));
    if (is_ours && lines.count && opens_block_construct(&vec_last(&lines)))
      vec_push(&lines, (Line){"      continue", line.loc});
    if (*line.text && !(offloads && is_unused_reduction(&line, written)))
      vec_push(&lines, line);
  }
  return lines;
}

static bool has_changed(Lines old, Lines new) {
  for (int i = 0; old.count == new.count && i < old.count; i++)
    if (old.items[i].text != new.items[i].text)
      return true;
  return old.count != new.count;
}

// Any call in the file may then be of a base procedure.
static bool has_variants(Declarations declarations) {
  VEC_FOR_EACH (declaration, declarations)
    if (match_name(name_of_directive(&declaration.line), "declare variant"))
      return true;
  return false;
}

bool write_openmp_markers(const Source *source, Strings module_folders,
                          SourceDirectives *directives, Lines *lines) {
  OpenmpSource *openmp = directives->openmp = NEW(OpenmpSource);
  Rewriter r = {.source = openmp, .errors = diag_error_count(), .offloads = source->openmp_offload};
  Lines old = *lines;
  if (r.offloads) {
    openmp->declarations = take_declarations(lines, module_folders);
    openmp->compilation = compilation_of(openmp->declarations);
    openmp->requirements = requirements_of(&openmp->compilation);
    *lines = resolve_metadirectives(&openmp->compilation, *lines);
  }
  for (r.next = lines->items, r.end = r.next + lines->count; goes_on(&r);)
    rewrite_next(&r);
  *lines = finished_lines(r.out, r.offloads);
  return has_changed(old, *lines) || has_variants(openmp->declarations);
}
