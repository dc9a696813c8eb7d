// Rewrites a `loop` construct. The headers of its nest become the marker's bounds, and the body
// becomes a function that declares each index anew:
//
//   { int first = LOWER; marker(first, UPPER, STEP);
//     outlined { int i = index(0); do { BODY } while (0); } }
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"

static Token *skip_foreign_pragmas(Token *at) {
  while (at->kind == TOKEN_PRAGMA && !at->directive)
    at++;
  return at;
}

static int nest_depth(const Directive *directive) {
  int64_t depth = 1;
  VEC_FOR_EACH (clause, directive->clauses) {
    int64_t count = clause->kind == CLAUSE_COLLAPSE ? clause->constant
                    : clause->kind == CLAUSE_TILE   ? clause->arguments.count
                                                    : 1;
    depth = count > depth ? count : depth;
  }
  return (int)depth;
}

// OpenMP lets code between collapsed loops run any number of times.
static bool is_forced(const Directive *directive) {
  if (directive->leaves)
    return true;
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->kind == CLAUSE_COLLAPSE && clause->keyword)
      return true;
  return false;
}

// The only `for` among the statements, through any braces; else NULL.
static Token *inner_for(Tokens body, bool *has_other_code) {
  Token *found = NULL;
  for (Token *at = skip_foreign_pragmas(body.begin); at < body.end; at = skip_foreign_pragmas(at)) {
    if (is_any(at, "{ } ;")) {
      at++;
      continue;
    }
    Token *end = scan_statement(at).tokens.end;
    if (end == at || (found && is(at, "for")))
      return NULL;
    if (is(at, "for"))
      found = at;
    else
      *has_other_code = true;
    at = end;
  }
  return found;
}

static bool depends_on(const ForLoop *inner, const ForLoop *outer) {
  Tokens header = inside(inner->keyword + 1);
  const Token *name = outer->index ? outer->index : outer->declaration.end - 1;
  return mentions(header, name);
}

static bool check_loop(const Directive *directive, const ForLoop *loop) {
  const char *problem = loop->problem;
  if (!problem && index_change(loop) == INDEX_CHANGES)
    problem = format("its body changes '%s'", token_text(loop->index));
  if (problem) {
    diag_error(token_loc(loop->keyword), "the loop of '%s' cannot be counted: %s",
               directive->info->name, problem);
    return false;
  }
  VEC_FOR_EACH (outer, directive->loops) {
    if (depends_on(loop, &outer)) {
      diag_error(token_loc(loop->keyword),
                 "a collapsed or tiled loop cannot depend on the index of a loop around it");
      return false;
    }
  }
  return check_jumps(directive, &loop->body, true);
}

static bool scan_nest(Directive *directive, ForLoop loop) {
  int depth = nest_depth(directive);
  for (;;) {
    if (!check_loop(directive, &loop))
      return false;
    vec_push(&directive->loops, loop);
    if (directive->loops.count == depth)
      return true;
    bool has_other_code = false;
    Token *next = inner_for(loop.body.tokens, &has_other_code);
    if (!next)
      return directive_error(directive,
                             "expected %d nested loops with no directives of their own, "
                             "but found %d",
                             depth, directive->loops.count);
    if (has_other_code && !is_forced(directive))
      return directive_error(directive,
                             "the %d loops must be tightly nested, or collapsed with "
                             "'collapse(force:%d)'",
                             depth, depth);
    loop = scan_for(next);
  }
}

static bool names_own_index(const Directive *directive, const Variable *variable) {
  VEC_FOR_EACH (loop, directive->loops)
    if (loop.index && same_tokens(variable->tokens, (Tokens){loop.index, loop.index + 1}))
      return true;
  return false;
}

// The nest's own indices are private already. Code that lists an enclosing loop's index expects it
// to keep its value.
void mend_private_indices(Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->kind != CLAUSE_PRIVATE)
      continue;
    int kept = 0;
    VEC_FOR_EACH (variable, clause->variables) {
      if (names_own_index(directive, variable))
        continue;
      Token *name = variable->tokens.begin;
      if (variable->tokens.end != name + 1 || !is_enclosing_index(directive->pragma, name)) {
        clause->variables.items[kept++] = variable;
        continue;
      }
      diag_warning(directive->loc,
                   "private '%s' is the index of an enclosing loop; it keeps its value",
                   token_text(name));
      Clause *copied = add_clause(directive, CLAUSE_FIRSTPRIVATE, clause->name);
      copied->is_on_loop = clause->is_on_loop;
      copied->leaves = clause->leaves;
      vec_push(&copied->variables, variable);
    }
    clause->variables.count = kept;
  }
}

typedef struct {
  const char *first, *origin;
} LoopNames;

static LoopNames loop_names(const Rewriter *r, const Directive *directive, int depth) {
  return (LoopNames){helper_name(r, directive, format("first%d", depth)),
                     helper_name(r, directive, format("origin%d", depth))};
}

// C's counterpart of the C++ origin: `pointer` if the index is one, and else zero.
static const char *if_pointer(const char *index, const char *pointer) {
  return format(
      "__builtin_choose_expr(__builtin_classify_type(%s) == __builtin_classify_type((void "
      "*)0), %s, 0L)",
      index, pointer);
}

static const char *count_of(const Rewriter *r, LoopNames names, const char *value) {
  if (r->is_cxx)
    return format("%s.count((%s))", names.origin, value);
  return format("(%s) - %s", value, if_pointer(names.first, names.first));
}

// Declares the first value and the origin. Returns the limit.
static const char *emit_start(Rewriter *r, const ForLoop *loop, LoopNames names) {
  const char *limit = spell(loop->limit);
  if (!loop->index) {
    emit_at(r, loop->keyword, "auto &&%s_range = %s; auto %s = __gw_begin(%s_range);", names.first,
            spell(loop->range), names.first, names.first);
    limit = format("__gw_end(%s_range)", names.first);
  } else if (is_empty(loop->declaration)) {
    emit_at(r, loop->keyword, "__typeof__(%s) %s = (%s);", token_text(loop->index), names.first,
            spell(loop->first));
  } else {
    emit_at(r, loop->keyword, "%s %s %s;", spell((Tokens){loop->declaration.begin, loop->index}),
            names.first, spell((Tokens){loop->index + 1, loop->declaration.end}));
  }
  emit_at(
      r, loop->keyword,
      "_Static_assert(__builtin_classify_type(%s) != __builtin_classify_type(0.0), \"" STATIC_ERROR
      "the index of a loop construct must be an integer, a pointer or an iterator\");",
      names.first);
  if (r->is_cxx)
    emit_at(r, loop->keyword, "__gw_origin<decltype(%s)> %s(%s);", names.first, names.origin,
            names.first);
  else
    emit_at(r, loop->keyword, "__auto_type %s = %s;", names.origin,
            if_pointer(names.first, names.first));
  return limit;
}

static void add_bounds(Rewriter *r, Marker *marker, ForLoop *loop, LoopNames names) {
  const char *limit = emit_start(r, loop, names);
  emit_at(r, loop->keyword, "typedef __typeof__(%s) %s_type;", names.first, names.first);
  loop->slot = marker_add(marker, "%s", count_of(r, names, names.first));
  const char *lead = is_empty(loop->lead) ? "" : format(" - (0L %s)", spell(loop->lead));
  marker_add(marker, "%s%s", count_of(r, names, limit), lead);
  marker_add(marker, "%s(long)(%s)", loop->subtracts ? "-" : "",
             is_empty(loop->step) ? "1" : spell(loop->step));
  marker_add(marker,
             r->is_cxx
                 ? "__is_same(%s_type, unsigned long) || __is_same(%s_type, unsigned long long)"
                 : "__builtin_types_compatible_p(%s_type, unsigned long) || "
                   "__builtin_types_compatible_p(%s_type, unsigned long long)",
             names.first, names.first);
}

static void emit_index(Rewriter *r, const ForLoop *loop, LoopNames names, int depth) {
  const char *type = format("%s_type", names.first);
  const char *value =
      r->is_cxx ? format("%s.at(" MARK_INDEX "(%d, __is_signed(%s)))", names.origin, depth, type)
                : format("(%s)(%s + " MARK_INDEX "(%d, (%s)-1 < (%s)0))", type,
                         if_pointer(format("(%s)0", type), names.origin), depth, type, type);
  if (loop->index)
    emit_at(r, loop->keyword, "%s %s = %s;", type, token_text(loop->index), value);
  else
    emit_at(r, loop->keyword, "%s = *%s;", spell(loop->declaration), value);
}

// Code between collapsed loops runs in every iteration.
static void emit_body(Rewriter *r, const Directive *directive, int depth) {
  const ForLoop *loop = &directive->loops.items[depth];
  Tokens body = loop->body.tokens;
  emit_at(r, loop->keyword, "do {");
  emit_index(r, loop, loop_names(r, directive, depth), depth);
  if (depth + 1 < directive->loops.count) {
    const ForLoop *inner = loop + 1;
    Token *before = inner->keyword;
    while (before > body.begin && before[-1].kind == TOKEN_PRAGMA && !before[-1].directive)
      before--;
    rewrite_range(r, (Tokens){body.begin, before});
    emit_body(r, directive, depth + 1);
    body.begin = inner->body.tokens.end;
  }
  rewrite_range(r, body);
  emit_at(r, body.end - 1, "} while (0);");
}

static bool is_always_sequential(const Directive *directive) {
  return find_clause(directive, CLAUSE_SEQ) && !find_clause(directive, CLAUSE_DEVICE_TYPE);
}

// `seq` asks nothing of the loop's form, so one that cannot be counted stays as it is written.
static bool stays_as_written(const Directive *directive, const ForLoop *loop) {
  return is_always_sequential(directive) &&
         (loop->problem || loop->body.break_out || loop->body.jump ||
          index_change(loop) != INDEX_UNCHANGED);
}

static Token *rewrite_uncounted(Rewriter *r, Directive *directive, Token *keyword) {
  Statement loop = scan_statement(keyword);
  if (is_empty(loop.tokens)) {
    directive_error(directive, "expected a loop after '%s'", directive->info->name);
    return keyword;
  }
  // A function could not jump out; with `seq` alone, none is needed.
  if (directive->info->form == FORM_LOOP && loop.jump && directive->clauses.count == 1) {
    rewrite_range(r, loop.tokens);
    return loop.tokens.end;
  }
  check_jumps(directive, &loop, false);
  mend_private_indices(directive);
  emit_at(r, directive->pragma, "{");
  alias_elements(r, directive, PART_LOOP);
  emit_marker(r, &(Marker){.directive = directive, .part = PART_LOOP});
  begin_outlined(r, directive, PART_LOOP);
  rewrite_range(r, loop.tokens);
  end_outlined(r, loop.tokens.end - 1);
  emit_at(r, loop.tokens.end - 1, "}");
  return loop.tokens.end;
}

Token *rewrite_loop(Rewriter *r, Directive *directive) {
  Token *keyword = skip_foreign_pragmas(directive->pragma + 1);
  if (is_any(keyword, "while do") && is_always_sequential(directive))
    return rewrite_uncounted(r, directive, keyword);
  if (!is(keyword, "for")) {
    directive_error(directive, "expected a 'for' loop after '%s'", directive->info->name);
    return keyword;
  }
  ForLoop outer = scan_for(keyword);
  if (stays_as_written(directive, &outer))
    return rewrite_uncounted(r, directive, keyword);
  if (!scan_nest(directive, outer))
    return keyword;
  mend_private_indices(directive);

  Token *end = outer.body.tokens.end;
  Marker marker = {.directive = directive, .part = PART_LOOP};
  emit_at(r, directive->pragma, "{");
  for (int depth = 0; depth < directive->loops.count; depth++)
    add_bounds(r, &marker, &directive->loops.items[depth], loop_names(r, directive, depth));
  alias_elements(r, directive, PART_LOOP);
  emit_marker(r, &marker);
  begin_outlined(r, directive, PART_LOOP);
  emit_body(r, directive, 0);
  end_outlined(r, end - 1);
  emit_at(r, end - 1, "}");
  return end;
}
