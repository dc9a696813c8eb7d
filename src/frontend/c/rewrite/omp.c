// Rewrites `target` and the OpenMP directives in device code. All the leaves of one directive but
// `target` share a marker and an outlined body.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"

static const char *const FENCE = "__atomic_thread_fence(5);"; // sequentially consistent

bool is_rewritten_as_openmp(const Directive *directive) {
  return directive->leaves & ~(unsigned)(LEAF_DATA | MOTION_LEAVES);
}

static bool is_section(const Token *token) {
  return token->directive && equals(token->directive->info->name, "section");
}

// The sections are the iterations of a loop.
static Token *rewrite_sections(Rewriter *r, Directive *directive) {
  Tokens block = governed_statement(directive);
  if (!opens(block.begin, "{")) {
    directive_error(directive, "expected a block after '%s'", directive->info->name);
    return block.end;
  }
  TokenLists sections = {0};
  Tokens body = inside(block.begin);
  vec_push(&sections, body);
  for (Token *at = body.begin; at < body.end; at = skip(at))
    if (is_section(at)) {
      vec_last(&sections).end = at;
      sections.count -= is_empty(vec_last(&sections));
      vec_push(&sections, (Tokens){at + 1, body.end});
    }
  Marker marker = {.directive = directive, .part = PART_LOOP};
  directive->loops.count = 0;
  vec_push(&directive->loops, (ForLoop){.keyword = block.begin,
                                        .comparison = "<",
                                        .slot = add_constant_bounds(&marker, sections.count)});
  emit_at(r, directive->pragma, "{");
  emit_marker(r, &marker);
  begin_outlined(r, directive, PART_LOOP);
  VEC_FOR_EACH (section, sections) {
    emit_at(r, section.begin, "if (" MARK_INDEX "(0) == %d) {", section_index);
    rewrite_range(r, section);
    emit_at(r, section.end, "}");
  }
  end_outlined(r, body.end);
  emit_at(r, body.end, "}");
  return block.end;
}

static void keep_index(Directive *directive, Token *name) {
  Variable index = {.tokens = {name, name + 1}, .base = {name, name + 1}};
  if (clause_naming(directive, CLAUSE_PRIVATE, &index) ||
      clause_naming(directive, CLAUSE_OMP_LASTPRIVATE, &index) ||
      clause_naming(directive, CLAUSE_OMP_LINEAR, &index))
    return;
  Clause *clause = add_clause(directive, CLAUSE_OMP_LASTPRIVATE, lex_line("simd", name).begin);
  unsigned wrappers = directive->leaves & WRAPPER_LEAVES;
  clause->leaves = wrappers & -wrappers;
  vec_push(&clause->variables, arena_copy(&index, sizeof index));
}

// Handing an index back costs a store, which nothing sees if the target's own copy just ends.
static bool may_be_read(const Rewriter *r, const Directive *directive, const Token *name) {
  if (!r->compute || !r->compute->leaves)
    return true;
  Tokens after = {scan_statement(directive->pragma + 1).tokens.end,
                  scan_statement(r->compute->pragma + 1).tokens.end};
  return mentions(after, name) || mentions(r->compute->tokens, name) ||
         omp_clause(r->compute, "defaultmap", LEAF_TARGET);
}

// The indices of `simd` and `loop` are left with their last values.
static void keep_indices(const Rewriter *r, Directive *directive) {
  const Clause *collapse = find_clause(directive, CLAUSE_COLLAPSE);
  Nest nest = scan_nest(directive, collapse ? (int)collapse->constant : 1);
  VEC_FOR_EACH (loop, nest.loops)
    if (loop.index && is_empty(loop.declaration) &&
        (directive->leaves == LEAF_SIMD || may_be_read(r, directive, loop.index)))
      keep_index(directive, loop.index);
}

static Token *rewrite_leaves(Rewriter *r, Directive *directive) {
  if (directive->leaves & LEAF_SECTIONS)
    return rewrite_sections(r, directive);
  if (directive->leaves & LOOP_LEAVES) {
    if (directive->leaves & (LEAF_SIMD | LEAF_LOOP) && !(directive->leaves & LEAF_TARGET) &&
        !omp_clause(directive, COLLAPSED_CLAUSE, LEAF_LOOP))
      keep_indices(r, directive);
    return rewrite_loop(r, directive);
  }
  Tokens body = governed_statement(directive);
  emit_at(r, directive->pragma, "{");
  emit_marker(r, &(Marker){.directive = directive, .part = PART_LOOP});
  begin_outlined(r, directive, PART_LOOP);
  rewrite_range(r, body);
  end_outlined(r, body.end - 1);
  emit_at(r, body.end - 1, "}");
  return body.end;
}

static Token *rewrite_inner_leaves(Rewriter *r, Directive *directive) {
  emit_at(r, directive->pragma, "{");
  define_reductions(r, directive);
  Token *end = rewrite_leaves(r, directive);
  emit_at(r, end - 1, "}");
  return end;
}

// The host evaluates the expressions of all the leaves' clauses, and an `if` of several only once.
static void evaluate_on_host(Rewriter *r, Directive *directive) {
  Map names = {0};
  VEC_FOR_EACH (clause, directive->clauses)
    VEC_FOR_EACH (argument, clause->arguments) {
      if (evaluate_constant(argument->value, &(int64_t){0}) || clause->kind == CLAUSE_OMP_ALLOCATE)
        continue;
      const char *name = map_get(&names, argument->value.begin);
      if (!name) {
        name = helper_name(r, directive, format("value%zu", names.count));
        map_put(&names, argument->value.begin, name);
        emit_at(r, directive->pragma,
                clause->kind == CLAUSE_OMP_IF ? "long %s = !!(%s);" : "long %s = (%s) * 1;", name,
                spell(argument->value));
      }
      argument->value = lex_line(name, directive->pragma);
    }
}

static Token *rewrite_target(Rewriter *r, Directive *directive) {
  Token *end;
  emit_at(r, directive->pragma, "{");
  evaluate_on_host(r, directive);
  emit_marker(r, &(Marker){.directive = directive});
  begin_outlined(r, directive, PART_CONSTRUCT);
  r->compute = directive;
  if (directive->leaves == LEAF_TARGET) {
    Tokens body = governed_statement(directive);
    rewrite_range(r, body);
    end = body.end;
  } else {
    end = rewrite_inner_leaves(r, directive);
  }
  r->compute = NULL;
  end_outlined(r, end - 1);
  emit_at(r, end - 1, "}");
  return end;
}

static Token *rewrite_ordered_atomic(Rewriter *r, Directive *directive) {
  bool is_relaxed = omp_clause(directive, "relaxed", LEAF_ATOMIC);
  const char *fence = r->unit->orders_atomics && !is_relaxed ? FENCE : "";
  VEC_FOR_EACH (clause, directive->clauses)
    if (is_any(clause->name, "seq_cst acq_rel acquire release"))
      fence = FENCE;
  emit_at(r, directive->pragma, "{ %s", fence);
  Token *end = rewrite_atomic(r, directive);
  emit_at(r, end - 1, "%s }", fence);
  return end;
}

static bool check_place(const Rewriter *r, const Directive *directive) {
  const char *name = directive->info->name;
  if (r->depth > MAX_STATEMENT_DEPTH)
    return directive_error(directive, "constructs may nest at most %d deep", MAX_STATEMENT_DEPTH);
  if (is_section(directive->pragma))
    return directive_error(directive, "'section' must stand directly in the block of 'sections'");
  if (directive->is_global && !(directive->leaves & (LEAF_NOTHING | LEAF_MAPPER)))
    return directive_error(directive, "'%s' must be inside a function", name);
  if (r->compute && directive->leaves & LEAF_TARGET)
    return directive_error(directive, "'%s' is not allowed inside the '%s' construct of line %u",
                           name, r->compute->info->name, r->compute->loc.line);
  bool is_strictly_nested = r->compute && r->compute->leaves == LEAF_TARGET &&
                            nested_directive(r->compute) == directive->pragma->directive;
  return !(directive->leaves & LEAF_TEAMS) || directive->leaves & LEAF_TARGET ||
         is_strictly_nested ||
         directive_error(directive, "'%s' must be all that its 'target' construct holds", name);
}

static Token *rewrite_by_leaves(Rewriter *r, Directive *directive) {
  if (directive->leaves & LEAF_TARGET)
    return rewrite_target(r, directive);
  if (directive->leaves == LEAF_ATOMIC)
    return rewrite_ordered_atomic(r, directive);
  if (directive->leaves == LEAF_NOTHING)
    emit_block_edge(r, directive);
  else if (directive->leaves == LEAF_FLUSH)
    emit_at(r, directive->pragma, "%s", FENCE);
  else if (directive->leaves == LEAF_MAPPER)
    rewrite_mapper(r, directive);
  else if (directive->leaves & POINT_LEAVES)
    emit_marker(r, &(Marker){.directive = directive, .part = PART_LOOP});
  else
    return rewrite_inner_leaves(r, directive);
  return directive->pragma + 1;
}

Token *rewrite_openmp(Rewriter *r, Directive *directive) {
  if (!check_place(r, directive))
    return directive->pragma + 1;
  directive->outer = r->openmp;
  r->openmp = directive;
  Token *end = rewrite_by_leaves(r, directive);
  r->openmp = directive->outer;
  return end;
}
