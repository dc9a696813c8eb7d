// Rewrites an `atomic` construct. Everything but the access itself is evaluated outside it:
//
//   { T *target = &X; operand = EXPRESSION; T captured;
//     marker(target, &captured, ...); *target = *target OP operand; updated(); V = captured; }
#include "frontend/c/rewrite/rewrite.h"

#include "frontend/directive/expression.h"

typedef struct {
  Tokens target, captured;
  Tokens operand;
  const char *constant; // what the operand starts with, or NULL
  const char *symbol;   // NULL unless it updates
  bool is_reversed;     // the target is the right operand
  bool is_postfix;
} Atomic;

static const char *const ATOMIC_OPERATORS = "+ - * / & | ^ << >> %";

static bool parse_increment(Atomic *atomic, Tokens tokens) {
  atomic->is_postfix = !is_any(tokens.begin, "++ --");
  const Token *symbol = atomic->is_postfix ? tokens.end - 1 : tokens.begin;
  atomic->target = (Tokens){tokens.begin + !atomic->is_postfix, tokens.end - atomic->is_postfix};
  atomic->symbol = is(symbol, "++") ? "+" : "-";
  atomic->constant = "1";
  return is_any(symbol, "++ --") && !is_empty(atomic->target);
}

// `x OP a OP b`, where regrouping as `x OP (a OP b)` is the same in exact arithmetic.
static bool parse_chain(Atomic *atomic, Binary last) {
  bool is_sum = last.precedence == BINDS_SUM;
  if (!is_sum && !is_any(last.symbol, "* & | ^"))
    return false;
  Binary first = last;
  while (!same_expression(first.left, atomic->target)) {
    if (is(first.left.begin, "(") && skip(first.left.begin) == first.left.end)
      return false;
    first = split_binary(first.left);
    if (first.precedence != last.precedence || (!is_sum && !same_token(first.symbol, last.symbol)))
      return false;
  }
  const char *target_type = format("(__typeof__(%s))", spell(atomic->target));
  const char *identity = is(last.symbol, "*") ? "1" : is(last.symbol, "&") ? "-1" : "0";
  atomic->symbol = is_sum ? "+" : token_text(last.symbol);
  atomic->constant = format("%s%s", target_type, identity);
  atomic->operand = (Tokens){first.symbol, last.right.end};
  return true;
}

static bool parse_operation(Atomic *atomic, Tokens value) {
  Binary binary = split_binary(value);
  if (!binary.symbol || !is_any(binary.symbol, ATOMIC_OPERATORS))
    return false;
  atomic->symbol = token_text(binary.symbol);
  if (same_expression(binary.left, atomic->target)) {
    atomic->operand = binary.right;
  } else if (same_expression(binary.right, atomic->target)) {
    atomic->operand = binary.left;
    atomic->is_reversed = true;
  } else {
    return parse_chain(atomic, binary);
  }
  return true;
}

static bool parse_update(Atomic *atomic, Tokens tokens) {
  tokens = without_parentheses(tokens);
  Binary assignment = split_binary(tokens);
  if (!assignment.symbol)
    return !is_empty(tokens) && parse_increment(atomic, tokens);
  if (assignment.precedence != BINDS_ASSIGNMENT || is(assignment.symbol, "?"))
    return false;
  atomic->target = assignment.left;
  if (is(assignment.symbol, "="))
    return parse_operation(atomic, assignment.right);
  atomic->symbol = arena_string(assignment.symbol->text, (size_t)assignment.symbol->length - 1);
  atomic->operand = assignment.right;
  return true;
}

static bool parse_assignment(Tokens tokens, Tokens *left, Tokens *right) {
  Binary assignment = split_binary(tokens);
  *left = assignment.left;
  *right = assignment.right;
  return assignment.symbol && is(assignment.symbol, "=");
}

static bool parse_write(Atomic *atomic, Tokens tokens) {
  Tokens value;
  *atomic = (Atomic){0};
  if (!parse_assignment(tokens, &atomic->target, &value))
    return false;
  atomic->operand = value;
  return true;
}

// `{ v = x; UPDATE; }`, `{ UPDATE; v = x; }` or `{ v = x; x = expression; }`
static bool parse_capture_block(Directive *directive, Atomic *atomic, Tokens block) {
  TokenLists statements = split_list(block, ";");
  if (statements.count != 3 || !is_empty(statements.items[2]))
    return false;
  for (int reader = 0; reader < 2; reader++) {
    Tokens captured, source, other = statements.items[1 - reader];
    *atomic = (Atomic){0};
    if (!parse_assignment(statements.items[reader], &captured, &source) ||
        !(parse_update(atomic, other) || (reader == 0 && parse_write(atomic, other))) ||
        !same_expression(source, atomic->target))
      continue;
    atomic->captured = captured;
    directive->atomic_capture = reader == 0 ? CAPTURES_OLD : CAPTURES_NEW;
    return true;
  }
  return false;
}

static bool parse_capture(Directive *directive, Atomic *atomic, Tokens tokens) {
  Tokens update;
  if (!parse_assignment(tokens, &atomic->captured, &update) || !parse_update(atomic, update))
    return false;
  directive->atomic_capture = atomic->is_postfix ? CAPTURES_OLD : CAPTURES_NEW;
  return true;
}

// Returns the forms that the statement should have had, or NULL if it has one.
static const char *parse_atomic(Directive *directive, Atomic *atomic, Tokens statement) {
  bool captures = find_clause(directive, CLAUSE_CAPTURE);
  if (opens(statement.begin, "{")) {
    statement = inside(statement.begin);
    if (captures && parse_capture_block(directive, atomic, statement))
      return NULL;
  }
  bool is_single = !is_empty(statement) && find_outer(statement, ";") == statement.end - 1;
  statement.end = is_single ? statement.end - 1 : statement.begin;
  if (captures)
    return parse_capture(directive, atomic, statement)
               ? NULL
               : "'v = ' before an update of x, or a block of 'v = x;' and an update of x";
  if (find_clause(directive, CLAUSE_READ))
    return parse_assignment(statement, &atomic->captured, &atomic->target) ? NULL : "'v = x'";
  if (find_clause(directive, CLAUSE_WRITE))
    return parse_write(atomic, statement) ? NULL : "'x = expression'";
  return parse_update(atomic, statement)
             ? NULL
             : "'x++', 'x--', 'x OP= expression', 'x = x OP expression' or 'x = expression OP x'";
}

// NULL for a read.
static const char *operand_text(const Rewriter *r, const Atomic *atomic) {
  const char *text =
      format("%s%s", atomic->constant ? atomic->constant : "", respell(r, atomic->operand));
  return *text ? text : NULL;
}

static void emit_atomic(Rewriter *r, Directive *directive, const Atomic *atomic,
                        const Token *place) {
  const char *target = respell(r, atomic->target), *keyword = auto_keyword(r);
  const char *operand = operand_text(r, atomic);
  emit_at(r, place,
          "{ %s __gw_target = %s; typedef __typeof_unqual__(*__gw_target) __gw_type;"
          "__gw_type __gw_captured;",
          keyword, address_of(r, target));
  if (r->is_cxx)
    emit_at(r, place,
            "static_assert(!__is_class(__gw_type), \"" STATIC_ERROR
            "'atomic' cannot apply to an object of a class\");");
  if (operand)
    emit_at(r, place, "%s __gw_operand = (%s);", atomic->symbol ? keyword : "__gw_type",
            atomic->symbol ? format("+(%s)", operand) : operand);
  Marker marker = {.directive = directive};
  marker_add(&marker, "__gw_target");
  marker_add(&marker, is_empty(atomic->captured) ? "(void *)0" : "&__gw_captured");
  marker_add(&marker, operand && !atomic->symbol ? "&__gw_operand" : "(void *)0");
  marker_add(&marker, "%s", type_probe("*__gw_target"));
  emit_marker(r, &marker);
  if (atomic->symbol) {
    const char *old = "*(__gw_type *)__gw_target";
    // Otherwise a complex product would branch, to look for infinities.
    emit_at(r, place, "{\n#pragma STDC CX_LIMITED_RANGE ON");
    emit_at(r, place, "%s = %s %s %s; } " MARK_UPDATED "();", old,
            atomic->is_reversed ? "__gw_operand" : old, atomic->symbol,
            atomic->is_reversed ? old : "__gw_operand");
  }
  if (!is_empty(atomic->captured))
    emit_at(r, place, "%s = __gw_captured;", respell(r, atomic->captured));
  emit_at(r, place, "}");
}

Token *rewrite_atomic(Rewriter *r, Directive *directive) {
  // Code for both models marks the statement twice.
  Token *first = skip_foreign_pragmas(directive->pragma + 1);
  Tokens statement = scan_statement(first).tokens;
  Atomic atomic = {0};
  const char *forms = parse_atomic(directive, &atomic, statement);
  if (forms) {
    diag_error(token_loc(first), "the statement of this 'atomic' must have the form %s", forms);
    return first;
  }
  directive->atomic_action = atomic.symbol              ? ATOMIC_UPDATES
                             : operand_text(r, &atomic) ? ATOMIC_WRITES
                                                        : ATOMIC_READS;
  emit_atomic(r, directive, &atomic, first);
  return statement.end;
}
