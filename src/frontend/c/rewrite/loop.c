// Rewrites a `loop` construct. The headers of its nest become the marker's bounds, and the body
// becomes a function that declares each index anew:
//
//   { int first = LOWER; marker(first, UPPER, STEP);
//     outlined { int i = index(0); do { BODY } while (0); } }
//
// A sequential loop stays as it is written, and the passes count it if they can prove that right.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"

static int nest_depth(const Directive *directive) {
  int64_t depth = 1;
  VEC_FOR_EACH (clause, directive->clauses) {
    int64_t count = clause->kind == CLAUSE_COLLAPSE ? clause->constant
                    : is(clause->name, "ordered")   ? clause->constant
                    : clause->kind == CLAUSE_TILE   ? clause->arguments.count
                                                    : 1;
    depth = count > depth ? count : depth;
  }
  return (int)depth;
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
      directive_warning(directive,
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

// ---- Loops that stay as they are written

static bool has_level(const Directive *directive) {
  return find_clause(directive, CLAUSE_GANG) || find_clause(directive, CLAUSE_WORKER) ||
         find_clause(directive, CLAUSE_VECTOR);
}

static bool is_in(const Rewriter *r, DirectiveKind construct, DirectiveKind combined) {
  return r->compute && (r->compute->info->kind == construct || r->compute->info->kind == combined);
}

static bool is_sequential(const Rewriter *r, const Directive *directive) {
  return !directive->leaves &&
         (is_in(r, DIRECTIVE_SERIAL, DIRECTIVE_SERIAL_LOOP) ||
          (find_clause(directive, CLAUSE_SEQ) && !find_clause(directive, CLAUSE_DEVICE_TYPE)));
}

// Whether the directive leaves it to the compiler to run the loop in parallel or not.
static bool may_be_sequential(const Rewriter *r, const Directive *directive) {
  if (directive->leaves || find_clause(directive, CLAUSE_INDEPENDENT))
    return false;
  return find_clause(directive, CLAUSE_AUTO) ||
         is_in(r, DIRECTIVE_KERNELS, DIRECTIVE_KERNELS_LOOP) ||
         ((r->counted_loops || !r->compute) && !has_level(directive));
}

static void make_sequential(Directive *directive) {
  int kept = 0;
  VEC_FOR_EACH (clause, directive->clauses)
    if (!clause->is_on_loop || has_trait(clause, PRIVATIZES))
      directive->clauses.items[kept++] = clause;
  directive->clauses.count = kept;
  add_clause(directive, CLAUSE_SEQ, lex_line("seq", directive->pragma).begin);
}

// Null unless the loop starts by giving the index a value that does not depend on its old one.
static const char *fresh_index_address(const Rewriter *r, Token *keyword) {
  ForLoop loop = is(keyword, "for") ? scan_for(keyword) : (ForLoop){0};
  return index_address(
      r, loop.index && !loop.problem && !mentions(loop.first, loop.index) ? &loop : &(ForLoop){0});
}

static Token *rewrite_as_written(Rewriter *r, Directive *directive) {
  Token *keyword = governed_loop(directive);
  Statement loop = scan_statement(skip_foreign_pragmas(directive->pragma + 1));
  if (is_empty(loop.tokens) || !is_any(keyword, "for while do")) {
    directive_error(directive, "expected a loop after '%s'", directive->info->name);
    return keyword;
  }
  make_sequential(directive);
  // A function could not jump out; with `seq` alone, none is needed.
  if (directive->info->form == FORM_LOOP && loop.jump && directive->clauses.count == 1) {
    rewrite_range(r, loop.tokens);
    return loop.tokens.end;
  }
  check_problem(jump_problem(directive, &loop, false));
  mend_private_indices(directive);
  emit_at(r, directive->pragma, "{");
  Marker marker = {.directive = directive, .part = PART_LOOP};
  marker_add(&marker, "%s", fresh_index_address(r, keyword));
  emit_marker(r, &marker);
  begin_outlined(r, directive, PART_LOOP);
  rewrite_range(r, loop.tokens);
  end_outlined(r, loop.tokens.end - 1);
  emit_at(r, loop.tokens.end - 1, "}");
  return loop.tokens.end;
}

// ---- Counted loops

// Code between collapsed loops runs in every iteration.
static void emit_body(Rewriter *r, const Directive *directive, int depth) {
  const ForLoop *loop = &directive->loops.items[depth];
  Tokens body = loop->body.tokens;
  begin_iteration(r, directive, depth);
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
  end_iteration(r, directive, depth);
}

// Any other variable's last value may come from before the last outer iteration.
static bool names_only_indices(const Directive *directive, const Clause *clause) {
  VEC_FOR_EACH (variable, clause->variables)
    if (!names_own_index(directive, variable))
      return false;
  return true;
}

// Loops whose bounds vary within the nest run inside each iteration of those around them.
static bool keep_rectangular_part(Directive *directive, const Nest *nest) {
  const Token *inner = nest->loops.items[nest->rectangular].keyword;
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->kind == CLAUSE_COLLAPSE && clause->constant > nest->rectangular) {
      clause->constant = nest->rectangular;
      directive->uncollapsed = inner;
    }
    if ((clause->kind == CLAUSE_TILE && clause->arguments.count > nest->rectangular) ||
        clause->kind == CLAUSE_OMP_LINEAR)
      return check_problem(
          (Problem){format("with '%s', a loop's bounds cannot depend on a loop of the same nest",
                           token_text(clause->name)),
                    inner});
    if (clause->kind == CLAUSE_OMP_LASTPRIVATE && !clause->keyword &&
        !names_only_indices(directive, clause))
      clause->keyword = "in order";
  }
  directive->loops.count = nest->rectangular;
  return true;
}

static void declare_inner_indices(Rewriter *r, const Directive *directive, const Nest *nest) {
  for (int depth = nest->rectangular; depth < nest->loops.count; depth++) {
    const ForLoop *loop = &nest->loops.items[depth];
    if (loop->index && is_empty(loop->declaration) &&
        !clause_naming(directive, CLAUSE_OMP_LASTPRIVATE,
                       &(Variable){.base = {loop->index, loop->index + 1}}))
      emit_at(r, loop->keyword, "__typeof__(%s) %s;", token_text(loop->index),
              token_text(loop->index));
  }
}

static const Token *end_of_block(Token *at) {
  while (at->kind != TOKEN_END && !is(at, "}"))
    at = skip(at);
  return at;
}

// Whether the code after the loop may look at an index that is declared outside it.
static bool may_read_index(const Rewriter *r, const Directive *directive, Token *after) {
  const ForLoop *loop = &directive->loops.items[0];
  if (!loop->index || !is_empty(loop->declaration) ||
      (directive->leaves ? directive->leaves != LEAF_SIMD : directive->info->form != FORM_LOOP))
    return false;
  const Token *end =
      r->compute ? scan_statement(r->compute->pragma + 1).tokens.end : end_of_block(after);
  for (Token *at = after; at < end; at++)
    if (mentions((Tokens){at, at + 1}, loop->index))
      return !is(at + 1, "=");
  return false;
}

static Token *rewrite_counted(Rewriter *r, Directive *directive, const Nest *nest) {
  Token *end = scan_statement(directive->pragma + 1).tokens.end;
  directive->loops.items = nest->loops.items;
  directive->loops.count = nest->loops.count;
  mend_private_indices(directive);
  if (nest->rectangular < nest->loops.count && !keep_rectangular_part(directive, nest))
    return end;
  Marker marker = {.directive = directive, .part = PART_LOOP};
  emit_at(r, directive->pragma, "{");
  add_loop_bounds(r, &marker);
  emit_marker(r, &marker);
  begin_outlined(r, directive, PART_LOOP);
  declare_inner_indices(r, directive, nest);
  r->counted_loops++;
  emit_body(r, directive, 0);
  r->counted_loops--;
  end_outlined(r, end - 1);
  if (may_read_index(r, directive, end))
    emit_final_index(r, directive);
  emit_at(r, end - 1, "}");
  return end;
}

Token *rewrite_loop(Rewriter *r, Directive *directive) {
  if (is_sequential(r, directive))
    return rewrite_as_written(r, directive);
  Nest nest = scan_nest(directive, nest_depth(directive));
  // The further loops that `ordered` covers are not shared out.
  const Clause *collapse = find_clause(directive, CLAUSE_COLLAPSE);
  int shared = collapse ? (int)collapse->constant : 1;
  if (omp_clause(directive, "ordered", LEAF_FOR) && nest.rectangular > shared)
    nest.rectangular = shared;
  directive->may_be_sequential = may_be_sequential(r, directive);
  directive->is_uncounted =
      directive->may_be_sequential &&
      (!nest.loops.count || set_has(&r->unit->findings->uncounted_loops, directive->pragma));
  if (directive->is_uncounted)
    return rewrite_as_written(r, directive);
  return check_problem(nest.problem) ? rewrite_counted(r, directive, &nest) : directive->pragma + 1;
}

// ---- A count that only clang can evaluate. It may differ between a template's instances.

Clause *unknown_collapse(const Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->kind == CLAUSE_COLLAPSE && !clause->constant)
      return clause;
  return NULL;
}

static Directive *with_count(Rewriter *r, const Directive *directive, int count) {
  Directive *twin = parse_again(r, directive);
  const Clause *chosen = unknown_collapse(directive);
  for (int i = 0; i < directive->clauses.count; i++) {
    const Clause *model = directive->clauses.items[i];
    if (model->kind != CLAUSE_COLLAPSE || (model != chosen && !model->constant))
      continue;
    twin->clauses.items[i]->constant = model == chosen ? count : model->constant;
    twin->clauses.items[i]->arguments.count = 0;
  }
  return twin;
}

// Clang keeps only the branch that the count chooses.
Token *rewrite_each_depth(Rewriter *r, const Directive *directive) {
  Token *pragma = directive->pragma, *end = pragma + 1;
  const char *count = spell(unknown_collapse(directive)->arguments.items[0]->value);
  int most = scan_nest(directive, MAX_LOOP_NEST).loops.count, errors = diag_error_count();
  most += most == 0;
  emit_at(r, pragma,
          "{ _Static_assert((%s) >= 1 && (%s) <= %d, \"" STATIC_ERROR
          "'collapse' needs a count from 1 to %d, the number of loops in this nest\");",
          count, count, most, most);
  for (int depth = 1; depth <= most && diag_error_count() == errors; depth++) {
    emit_at(r, pragma, "if ((%s) == %d) {", count, depth);
    end = rewrite_directive(r, with_count(r, directive, depth));
    emit_at(r, end - 1, "}");
  }
  emit_at(r, end - 1, "}");
  return end;
}
