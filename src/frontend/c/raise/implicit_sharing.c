// The variables that are private without a clause: under `default(private)` or
// `default(firstprivate)`, and in a task. The next attempt writes the clauses, so that clang can
// supply their constructors. A variable that the region only reads needs no copy.
#include "frontend/c/raise/raise.h"

#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "frontend/directive/omp.h"
#include "frontend/openmp/build.h"
#include "passes/omp/writes.h"

// The op that has the variable's name and type, or NULL if the value is no variable's address.
static const Op *definition_of(const Site *site, const Value *address) {
  const Op *op = address->op;
  if (op && op->code == OP_LLVM_ADDRESSOF)
    op = symbol_lookup(site->raiser->module, op_text_attr(op, FIELD_global_name));
  return op && op_attr(op, GW_NAME) ? op : NULL;
}

static bool is_local_scalar(const Op *definition) {
  return definition->code != OP_LLVM_GLOBAL &&
         !is_llvm_aggregate(op_type_attr(definition, FIELD_elem_type)) &&
         (definition->code != OP_LLVM_ALLOCA || is_int(op_operand(definition, 0), 1));
}

static bool names(const Clause *clause, const Token *name) {
  VEC_FOR_EACH (variable, clause->variables)
    if (variable->base.end == variable->base.begin + 1 && same_token(variable->base.begin, name))
      return true;
  return false;
}

static bool has_clause_for(const Site *site, const Token *name, bool (*test)(const Clause *)) {
  VEC_FOR_EACH (clause, site->directive->clauses)
    if (is_at_site(site, clause) && test(clause) && names(clause, name))
      return true;
  return false;
}

static bool privatizes(const Clause *clause) {
  return has_trait(clause, PRIVATIZES);
}

static bool settles_sharing(const Clause *clause) {
  return privatizes(clause) || clause->kind == CLAUSE_OMP_SHARED;
}

static bool maps(const Clause *clause) {
  return clause->kind == CLAUSE_OMP_MAP || clause->kind == CLAUSE_OMP_HAS_DEVICE_ADDR;
}

// Whether all the threads of the team around the site's task have the same variable.
static bool is_shared_around(const Site *task, const Value *address, const Token *name) {
  for (const Site *site = task->outer; site && site->region; site = site->outer) {
    if (value_is_inside(address, site->region) || has_clause_for(site, name, privatizes))
      return false;
    if (site->part == PART_CONSTRUCT)
      return has_clause_for(site, name, maps) || !is_local_scalar(definition_of(site, address));
    if (site->directive->leaves & (LEAF_PARALLEL | LEAF_TEAMS))
      return true;
  }
  return definition_of(task, address)->code == OP_LLVM_GLOBAL;
}

// NULL if the variable is shared.
static const char *implicit_clause(const Site *site, const Value *address, const Token *name) {
  const Directive *directive = site->directive;
  const Clause *choice = omp_clause(directive, "default", (Leaf)directive->leaves);
  if (has_clause_for(site, name, settles_sharing))
    return NULL;
  if (choice)
    return has_word("private firstprivate", choice->keyword) ? choice->keyword : NULL;
  return directive->leaves & LEAF_PARALLEL || is_shared_around(site, address, name)
             ? NULL
             : "firstprivate";
}

void note_implicit_clauses(const Site *site) {
  const Directive *directive = site->directive;
  if (!(directive->leaves & TASK_LEAVES) &&
      !omp_clause(directive, "default", (Leaf)directive->leaves))
    return;
  Findings *findings = site->raiser->import->unit->findings;
  Tokens body = scan_statement(directive->pragma + 1).tokens;
  Values live_ins = op_live_ins(site->region);
  VEC_FOR_EACH (value, live_ins) {
    const Op *definition = definition_of(site, value);
    const Token *name =
        definition ? lex_line(op_text_attr(definition, GW_NAME), directive->pragma).begin : NULL;
    const char *clause =
        name && !is(name, "this") && mentions(body, name) && is_written_in(value, site->region)
            ? implicit_clause(site, value, name)
            : NULL;
    const char *earlier = map_get(&findings->implicit_clauses, directive->pragma);
    const char *added = clause ? format(" %s(%s)", clause, token_text(name)) : NULL;
    if (!added || (earlier && has_word(earlier, added + 1)))
      continue;
    map_put(&findings->implicit_clauses, directive->pragma,
            format("%s%s", earlier ? earlier : "", added));
    findings->has_news = true;
  }
}

// ---- default(none) and defaultmap(none)

static bool is_index_of(const Directive *directive, const Token *name) {
  VEC_FOR_EACH (loop, directive->loops)
    if (loop.index && same_token(loop.index, name))
      return true;
  return false;
}

// Of an inner directive, only `private` and its loops make the outer variable needless.
static bool is_listed(const Directive *directive, Tokens body, const Token *name) {
  VEC_FOR_EACH (clause, directive->clauses)
    VEC_FOR_EACH (variable, clause->variables)
      if (mentions(variable->base, name))
        return true;
  for (const Token *at = body.begin; at < body.end; at++) {
    if (!at->directive)
      continue;
    VEC_FOR_EACH (clause, at->directive->clauses)
      if (clause->kind == CLAUSE_PRIVATE && names(clause, name))
        return true;
    if (is_index_of(at->directive, name))
      return true;
  }
  return is_index_of(directive, name);
}

// The address may be NULL, for any variable.
static const Clause *demand_for(const Site *site, Value *address) {
  VEC_FOR_EACH (clause, site->directive->clauses)
    if (site->part != PART_CONSTRUCT
            ? is_none_clause(clause, "default")
            : is_none_clause(clause, "defaultmap") &&
                  (!address || !clause->keyword ||
                   equals(clause->keyword, category_names[category_at(address)])))
      return clause;
  return NULL;
}

void check_listed_variables(const Site *site) {
  const Directive *directive = site->directive;
  if (!demand_for(site, NULL))
    return;
  Tokens body = scan_statement(directive->pragma + 1).tokens;
  Values live_ins = op_live_ins(site->region);
  VEC_FOR_EACH (value, live_ins) {
    const Op *definition = definition_of(site, value);
    const Clause *demand = definition ? demand_for(site, value) : NULL;
    if (!demand || op_attr(definition, OMP_DECLARE_TARGET) || op_attr(definition, FIELD_constant))
      continue;
    const Token *name = lex_line(op_text_attr(definition, GW_NAME), directive->pragma).begin;
    if (!is(name, "this") && !starts_with(token_text(name), MARKER_PREFIX) &&
        mentions(body, name) && !is_listed(directive, body, name))
      report_unlisted(directive, demand, token_text(name));
  }
}
