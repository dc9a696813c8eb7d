// Writes a directive's marker call. Clang evaluates the clauses' expressions as its arguments, and
// answers through constant arguments what we need to know of each variable's type.
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"
#include "frontend/directive/omp.h"

static const char *const NO_ADDRESS = "(void *)0";

int marker_add(Marker *marker, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  text_format(&marker->values, ", %s", vformat(pattern, args));
  va_end(args);
  return MARKER_VALUES + marker->count++;
}

// A cast alone would also take a pointer for a number.
static int add_integer(const Rewriter *r, Marker *marker, Tokens value, int fallback) {
  if (is_empty(value))
    return marker_add(marker, "%dL", fallback);
  return marker_add(marker, "(long)((%s) * 1)", respell(r, value));
}

static void add_subscripted_kind(const Rewriter *r, Marker *marker, const char *object) {
  if (r->is_cxx)
    marker_add(marker, "__is_pointer(__typeof__(%s)) ? %d : __is_array(__typeof__(%s)) ? %d : %d",
               object, OF_POINTER, object, OF_ARRAY, OF_CLASS);
  else
    marker_add(marker, "__builtin_types_compatible_p(__typeof__(%s), __typeof__(&%s[0])) ? %d : %d",
               object, object, OF_POINTER, OF_ARRAY);
}

// `this` and the results of calls, casts and arithmetic have no address.
static bool is_object(Tokens base) {
  base = without_parentheses(base);
  if (base.end == base.begin + 1)
    return !is(base.begin, "this");
  bool is_cast = opens(base.begin, "(") && !is_any(skip(base.begin), ". -> [");
  return !split_binary(base).symbol && !is_cast && !is(base.begin, "&") &&
         (is(base.begin, "*") || !is(base.end - 1, ")"));
}

static bool needs_size(const Clause *clause, const Variable *variable) {
  return has_trait(clause, REBINDS) || !variable->subscripts.count ||
         is_empty(variable->subscripts.items[0].length);
}

static void add_variable(const Rewriter *r, Marker *marker, const Clause *clause,
                         Variable *variable) {
  bool is_this = r->is_cxx && variable->base.end == variable->base.begin + 1 &&
                 is(variable->base.begin, "this") && !variable->subscripts.count;
  const char *base = is_this ? "(*this)" : format("(%s)", respell(r, variable->base));
  const char *element = base;
  for (int i = 0; i < variable->subscripts.count; i++)
    element = format("%s[0]", element);

  bool has_address = !variable->subscripts.count || is_object(variable->base);
  variable->slot = marker_add(marker, "%s", has_address ? address_of(r, base) : NO_ADDRESS);
  marker_add(marker, "%s",
             variable->subscripts.count ? address_of(r, format("%s[0]", base)) : NO_ADDRESS);
  marker_add(marker, "%s", needs_size(clause, variable) ? format("sizeof %s", base) : "-1L");
  marker_add(marker, "%s", type_probe(element));
  marker_add(marker, "sizeof %s", element);
  if (clause->kind == CLAUSE_REDUCTION) {
    const char *probe = format(MARKER_PREFIX "element_%d", variable->slot);
    text_format(&marker->declarations, "__typeof__(%s) *%s;", element, probe);
    marker_add(marker, "&%s", probe);
  } else {
    marker_add(marker, "%s", NO_ADDRESS);
  }
  VEC_FOR_EACH (subscript, variable->subscripts) {
    add_subscripted_kind(r, marker, base);
    add_integer(r, marker, subscript.lower, 0);
    add_integer(r, marker, subscript.length, 1);
    base = format("%s[0]", base);
    marker_add(marker, "sizeof %s", base);
    add_integer(r, marker, subscript.stride, 1);
  }
}

enum { SOME_ADDRESS = 4096 };

// The call keeps the subscripts' loads in place, where they can be matched with the body's.
static void add_private_values(const Rewriter *r, Marker *marker, const Clause *clause,
                               Variable *variable) {
  const char *base = spell(variable->base);
  variable->extra_slot =
      clause->kind == CLAUSE_OMP_LINEAR ? marker_add(marker, "(long)((__typeof__(%s))%d + 1) - %d",
                                                     base, SOME_ADDRESS, SOME_ADDRESS)
      : names_element(variable)
          ? marker_add(marker, "((void)" MARK_ANY "(), %s)", address_of(r, spell(variable->tokens)))
          : marker_add(marker, "%s", NO_ADDRESS);
  if (r->is_cxx && marker->directive->leaves && clause->kind != CLAUSE_REDUCTION)
    add_object_functions(marker, clause, variable, address_of(r, base));
}

static void add_clause_values(const Rewriter *r, Marker *marker, const Clause *clause) {
  // An `allocate` clause speaks of the copies that other clauses make.
  bool has_own = clause->kind != CLAUSE_OMP_ALLOCATE || clause->leaves == LEAF_ALLOCATE;
  for (int i = 0; has_own && i < clause->variables.count; i++) {
    Variable *variable = clause->variables.items[i];
    add_variable(r, marker, clause, variable);
    if (has_trait(clause, PRIVATIZES) || clause->kind == CLAUSE_OMP_COPYPRIVATE)
      add_private_values(r, marker, clause, variable);
  }
  VEC_FOR_EACH (argument, clause->arguments) {
    if (clause_info(clause)->syntax == TAKES_CONDITION)
      argument->slot = marker_add(marker, "(long)!!(%s)", spell(argument->value));
    else
      argument->slot =
          add_integer(r, marker, is_star(argument) ? (Tokens){0} : argument->value, -1);
  }
}

void emit_marker(Rewriter *r, Marker *marker) {
  const Directive *directive = marker->directive;
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->is_on_loop == (marker->part == PART_LOOP) && !has_trait(clause, ONLY_NAMES))
      add_clause_values(r, marker, clause);
  const char *call = format(MARK_DIRECTIVE "(%d, %d%s);", directive_number(r, directive),
                            marker->part, text_string(&marker->values));
  // Declarations stay in the enclosing block, so that no cleanup parts the marker from its body.
  emit_at(r, directive->pragma, "%s %s", text_string(&marker->declarations), call);
}
