// The restrictions on one directive's clauses. Some that other compilers let pass are mended here,
// with a warning.
#include "frontend/directive/directive.h"

#include "frontend/directive/expression.h"

static bool is_among(const Clause *clause, const char *names) {
  return is_any(clause->name, names);
}

static bool exclude_each_other(const Directive *directive, const Clause *a, const Clause *b) {
  const char *levels = "gang worker vector";
  if (directive->info->form == FORM_ROUTINE)
    return is_level(a) && is_level(b);
  if (is_among(a, "read write update capture") && is_among(b, "read write update capture"))
    return true;
  if (is_among(a, "seq auto independent") && is_among(b, "seq auto independent"))
    return true;
  return (a->kind == CLAUSE_SEQ && is_among(b, levels)) ||
         (b->kind == CLAUSE_SEQ && is_among(a, levels));
}

static bool check_pair(const Directive *directive, const Clause *a, const Clause *b) {
  if (!(a->devices & b->devices))
    return true;
  if (a->kind == b->kind && has_trait(a, ONCE))
    return directive_error(directive, "clause '%s' appears twice", token_text(b->name));
  if (exclude_each_other(directive, a, b))
    return directive_error(directive, "clauses '%s' and '%s' exclude each other",
                           token_text(a->name), token_text(b->name));
  return true;
}

static bool check_pairs(const Directive *directive) {
  VEC(const Clause *) earlier = {0};
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->variables.count || clause->kind == CLAUSE_WAIT ||
        clause->kind == CLAUSE_DEVICE_TYPE)
      continue;
    VEC_FOR_EACH (other, earlier)
      if (!check_pair(directive, other, clause))
        return false;
    vec_push(&earlier, clause);
  }
  return true;
}

static bool check_level_arguments(const Directive *directive, Clause *clause) {
  Map seen = {0};
  VEC_FOR_EACH (argument, clause->arguments) {
    const char *keyword = argument->keyword ? argument->keyword : intern("num");
    bool is_dimension = equals(keyword, "dim");
    if (!set_add(&seen, keyword))
      return directive_error(directive, "'%s' appears twice in 'gang'", keyword);
    if (directive->info->form == FORM_ROUTINE && !is_dimension)
      return directive_error(directive, "'%s' takes no size on 'routine'",
                             token_text(clause->name));
    if (!is_dimension)
      continue;
    bool is_known = evaluate_constant(argument->value, &clause->constant);
    if (is_known ? clause->constant < 1 || clause->constant > 3
                 : directive->info->form == FORM_ROUTINE)
      return directive_error(directive, "a gang dimension must be 1, 2 or 3");
  }
  return true;
}

static bool check_required_clauses(Directive *directive) {
  bool has_data = false, has_level = false;
  VEC_FOR_EACH (clause, directive->clauses) {
    has_data |= clause->variables.count || is_among(clause, "default default_async device_num") ||
                (clause->kind == CLAUSE_DEVICE_TYPE && directive->info->kind == DIRECTIVE_SET);
    has_level |= is_level(clause);
  }
  switch (directive->info->kind) {
  case DIRECTIVE_ROUTINE:
    if (!has_level) {
      directive_warning(directive, "'routine' names no level; taking 'seq'");
      add_clause(directive, CLAUSE_SEQ, lex_line("seq", directive->pragma).begin);
    }
    return true;
  case DIRECTIVE_SET:
    return has_data ||
           directive_error(directive, "'set' needs 'default_async', 'device_num' or 'device_type'");
  case DIRECTIVE_DATA:
    if (!has_data)
      directive_warning(directive, "'data' has no data clause, and so no effect");
    return true;
  case DIRECTIVE_HOST_DATA:
  case DIRECTIVE_ENTER_DATA:
  case DIRECTIVE_EXIT_DATA:
  case DIRECTIVE_UPDATE:
  case DIRECTIVE_DECLARE:
    return has_data ||
           directive_error(directive, "'%s' needs a clause that names data", directive->info->name);
  default:
    return true;
  }
}

static void remove_variable(Clause *clause, const Variable *unwanted) {
  int kept = 0;
  VEC_FOR_EACH (variable, clause->variables)
    if (variable != unwanted)
      clause->variables.items[kept++] = variable;
  clause->variables.count = kept;
}

typedef struct {
  Clause *clause;
  Variable *variable;
} Mention;

static bool copies_in(ClauseKind kind) {
  return kind == CLAUSE_COPY || kind == CLAUSE_COPYIN;
}

static bool copies_out(ClauseKind kind) {
  return kind == CLAUSE_COPY || kind == CLAUSE_COPYOUT;
}

static bool allocates(ClauseKind kind) {
  return copies_in(kind) || copies_out(kind) || kind == CLAUSE_CREATE;
}

// Leaves one mention, in `first`, that does all that the two ask for.
static void merge_mentions(Directive *directive, Mention *first, Mention second) {
  ClauseKind a = first->clause->kind, b = second.clause->kind;
  bool in = copies_in(a) || copies_in(b), out = copies_out(a) || copies_out(b);
  ClauseKind kind = in && out ? CLAUSE_COPY : in ? CLAUSE_COPYIN : out ? CLAUSE_COPYOUT : a;
  int modifiers = (first->clause->modifiers | second.clause->modifiers) &
                  (ACC_MODIFIER_ALWAYS | ACC_MODIFIER_CAPTURE | (in ? 0 : ACC_MODIFIER_ZERO));
  remove_variable(second.clause, second.variable);
  if (kind == a && modifiers == first->clause->modifiers)
    return;
  remove_variable(first->clause, first->variable);
  first->clause = add_clause(directive, kind, second.clause->name);
  first->clause->modifiers = modifiers;
  vec_push(&first->clause->variables, first->variable);
}

static bool is_private_and_reduced(ClauseKind a, ClauseKind b) {
  return (a == CLAUSE_PRIVATE && b == CLAUSE_REDUCTION) ||
         (a == CLAUSE_REDUCTION && b == CLAUSE_PRIVATE);
}

static void keep_reduction(const Directive *directive, Mention *first, Mention second) {
  Mention dropped = second;
  if (second.clause->kind == CLAUSE_REDUCTION) {
    dropped = *first;
    *first = second;
  }
  directive_warning(directive, "'%s' is in both 'private' and 'reduction'; it is reduced",
                    spell_compact(dropped.variable->tokens));
  remove_variable(dropped.clause, dropped.variable);
}

static bool check_mention(Directive *directive, Map *mentions, Mention mention) {
  Clause *clause = mention.clause;
  const char *name = spell_compact(mention.variable->tokens);
  const char *role = !has_trait(clause, PRIVATIZES) ? "data" : clause->is_on_loop ? "loop" : "gang";
  const char *key = intern(format("%s %s", role, name));
  Mention *first = map_get(mentions, key);
  if (!first) {
    map_put(mentions, key, arena_copy(&mention, sizeof mention));
    return true;
  }
  if (is_private_and_reduced(first->clause->kind, clause->kind)) {
    keep_reduction(directive, first, mention);
    return true;
  }
  if (has_trait(clause, PRIVATIZES) &&
      (first->clause->kind != clause->kind || first->clause->reduction != clause->reduction))
    return directive_error(directive, "'%s' is in both '%s' and '%s'", name,
                           token_text(first->clause->name), token_text(clause->name));
  if (first->clause->kind == clause->kind ||
      (allocates(first->clause->kind) && allocates(clause->kind))) {
    directive_warning(directive, "'%s' is named more than once; the clauses are merged", name);
    merge_mentions(directive, first, mention);
  }
  return true;
}

static bool check_mentions(Directive *directive) {
  VEC(Mention) all = {0};
  VEC_FOR_EACH (clause, directive->clauses)
    VEC_FOR_EACH (variable, clause->variables)
      vec_push(&all, (Mention){clause, variable});
  Map mentions = {0};
  VEC_FOR_EACH (mention, all)
    if (!check_mention(directive, &mentions, mention))
      return false;
  return true;
}

// `kernels` gives its scalars their sequential values, which is what the clause would ask for.
static void drop_reduction(const Directive *directive, Clause *clause) {
  directive_warning(directive,
                    "'kernels' takes no 'reduction' clause; it finds its own reductions");
  clause->variables.count = 0;
}

bool check_directive(Directive *directive) {
  VEC_FOR_EACH (clause, directive->clauses) {
    if (clause->kind == CLAUSE_REDUCTION && directive->info->kind == DIRECTIVE_KERNELS)
      drop_reduction(directive, clause);
    if (is_among(clause, "gang worker vector") && !check_level_arguments(directive, clause))
      return false;
    if (clause->kind == CLAUSE_DEVICE_TYPE && directive->info->kind == DIRECTIVE_SET &&
        __builtin_popcount(clause->devices) != 1)
      return directive_error(directive, "'set' needs exactly one known device type");
  }
  return check_pairs(directive) && check_required_clauses(directive) && check_mentions(directive);
}
