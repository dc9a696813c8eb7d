// Takes loops' headers apart. What their bodies change is for clang to show; see raise/loop.c.
#include "frontend/c/scan/loop.h"

#include "frontend/directive/expression.h"

static bool is_index(const ForLoop *loop, Tokens expression) {
  return same_expression(expression, (Tokens){loop->index, loop->index + 1});
}

// `int i = 0, end = n` may declare more than the index.
static bool for_start(ForLoop *loop, Tokens clause) {
  Token *equals_sign = find_outer(clause, "=");
  Token *comma = find_outer((Tokens){equals_sign ? equals_sign : clause.begin, clause.end}, ",");
  if (is_empty(clause) || (comma && (!equals_sign || equals_sign - clause.begin < 2 ||
                                     mentions((Tokens){comma, clause.end}, equals_sign - 1))))
    return false;
  Binary assignment = split_binary(clause);
  Tokens target = without_parentheses(assignment.left);
  if (assignment.symbol && is(assignment.symbol, "=") && target.end - target.begin == 1) {
    loop->index = target.begin;
    loop->first = assignment.right;
  } else {
    Token *last = clause.end - 1;
    loop->index = (equals_sign ? equals_sign : last + last->partner) - 1;
    loop->declaration = clause;
    if (loop->index <= clause.begin || (comma && is(clause.begin, "(")) ||
        is_any(loop->index - 1, ". -> :: , &") || is(clause.begin, "*") ||
        (!equals_sign && !last->partner))
      return false;
  }
  return loop->index->kind == TOKEN_WORD;
}

static Tokens without_cast(Tokens expression) {
  expression = without_parentheses(expression);
  Token *last = expression.end - 1;
  if (expression.end - expression.begin < 2)
    return expression;
  if (opens(expression.begin, "(") && skip(expression.begin) == last)
    return (Tokens){last, expression.end};
  bool is_cast = is_any(expression.begin, "static_cast int long unsigned size_t") &&
                 is(last, ")") &&
                 skip_operand(expression.begin, expression.end) == last + last->partner;
  return is_cast ? inside(last + last->partner) : expression;
}

// Whether the expression rises with the index, by as much: `(long)i + 1`, or `1 + i`.
static bool follows_index(const ForLoop *loop, Tokens expression) {
  Binary sum = split_binary(expression);
  if (!sum.symbol)
    return is_index(loop, without_cast(expression));
  if (sum.precedence != BINDS_SUM)
    return false;
  return mentions(sum.right, loop->index)
             ? is(sum.symbol, "+") && !mentions(sum.left, loop->index) &&
                   follows_index(loop, sum.right)
             : follows_index(loop, sum.left);
}

static bool for_test(ForLoop *loop, Tokens clause) {
  enum { MAX_TESTED_TOKENS = 200 };
  Binary test = split_binary(clause);
  if (!test.symbol || !is_any(test.symbol, "< <= > >= !="))
    return false;
  loop->test = test.symbol;
  loop->comparison = token_text(test.symbol);
  loop->is_limit_first = !mentions(test.left, loop->index);
  if (loop->is_limit_first && !is(test.symbol, "!="))
    loop->comparison = format("%c%s", *loop->comparison == '<' ? '>' : '<', loop->comparison + 1);
  loop->limit = loop->is_limit_first ? test.left : test.right;
  Tokens tested = loop->is_limit_first ? test.right : test.left;
  if (!is_index(loop, tested))
    loop->tested = tested;
  return !is_empty(loop->limit) && !mentions(loop->limit, loop->index) &&
         tested.end - tested.begin < MAX_TESTED_TOKENS && follows_index(loop, tested);
}

// The right side of `i = i + a - b` or `i = a + i`. The former's step keeps its sign.
static bool for_sum(ForLoop *loop, Tokens sum) {
  sum = without_parentheses(sum);
  Binary binary = split_binary(sum);
  if (binary.precedence != BINDS_SUM)
    return false;
  if (is_index(loop, binary.left)) {
    loop->subtracts = is(binary.symbol, "-");
    loop->step = binary.right;
  } else if (same_token(sum.begin, loop->index) && is(sum.begin + 1, "+")) {
    loop->step = (Tokens){sum.begin + 2, sum.end};
  } else if (is(binary.symbol, "+") && is_index(loop, binary.right)) {
    loop->step = binary.left;
  }
  return !is_empty(loop->step);
}

static bool for_step(ForLoop *loop, Tokens clause) {
  clause = without_parentheses(clause);
  if (is_empty(clause))
    return false;
  Binary assignment = split_binary(clause);
  if (!assignment.symbol) {
    bool is_prefix = is_any(clause.begin, "++ --");
    Token *symbol = is_prefix ? clause.begin : clause.end - 1;
    loop->subtracts = is(symbol, "--");
    return is_any(symbol, "++ --") &&
           is_index(loop, (Tokens){clause.begin + is_prefix, clause.end - !is_prefix});
  }
  if (!is_index(loop, assignment.left) || !is_any(assignment.symbol, "= += -="))
    return false;
  loop->subtracts = is(assignment.symbol, "-=");
  if (!is(assignment.symbol, "="))
    loop->step = assignment.right;
  else if (!for_sum(loop, assignment.right))
    return false;
  return !mentions(loop->step, loop->index);
}

static const char *for_header(ForLoop *loop, Tokens header) {
  TokenLists clauses = split_list(header, ";");
  Token *colon = find_outer(header, ":");
  if (clauses.count == 1 && colon) {
    loop->declaration = (Tokens){header.begin, colon};
    loop->range = (Tokens){colon + 1, header.end};
    loop->comparison = "<";
    return NULL;
  }
  if (clauses.count != 3 || !for_start(loop, clauses.items[0]))
    return "it must start by setting one index variable";
  if (!for_test(loop, clauses.items[1]))
    return format("its test must compare '%s' with a fixed limit", token_text(loop->index));
  if (!for_step(loop, clauses.items[2]))
    return format("it must step '%s' alone, by a fixed amount", token_text(loop->index));
  return NULL;
}

ForLoop scan_for(Token *keyword) {
  ForLoop loop = {.keyword = keyword, .problem = "it is incomplete"};
  if (opens(keyword + 1, "(")) {
    loop.body = scan_statement(skip(keyword + 1));
    if (!is_empty(loop.body.tokens))
      loop.problem = for_header(&loop, inside(keyword + 1));
  }
  return loop;
}

static bool is_mention(const Token *at, const Token *name) {
  return same_token(at, name) && !is_any(at - 1, ". -> ::");
}

static bool is_assigned(const Token *at) {
  if (is_any(at - 1, "++ --"))
    return !is_any(at + 1, ". -> [");
  return is_any(at + 1, "++ --") ||
         (!is(at - 1, "*") && precedence_of(at + 1) == BINDS_ASSIGNMENT && !is(at + 1, "?"));
}

static bool assigns(Tokens tokens, const Token *name) {
  for (const Token *at = tokens.begin; at < tokens.end; at++)
    if (is_mention(at, name) && is_assigned(at))
      return true;
  return false;
}

static bool may_be_declared(const Token *at) {
  if (at[-1].kind == TOKEN_WORD)
    return !is_any(at - 1, "else do return case");
  return is_any(at - 1, ", * & && >") && is_any(at + 1, "= ; , : { )");
}

bool is_enclosing_index(Token *token, const Token *name) {
  while (token) {
    Token *before = token - 1;
    while (before->kind == TOKEN_PRAGMA)
      before--;
    if (!is(before, ")") || !before->partner) {
      token = enclosing_brace(token);
      continue;
    }
    Token *open = before + before->partner;
    if (is(open - 1, "for") && assigns(inside(open), name))
      return true;
    token = open[-1].kind == TOKEN_END ? NULL : open - 1;
  }
  return false;
}

// ---- Nests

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

Token *governed_loop(const Directive *directive) {
  Token *first = skip_foreign_pragmas(directive->pragma + 1);
  bool has_other_code = false;
  Token *keyword = opens(first, "{") ? inner_for(inside(first), &has_other_code) : NULL;
  return keyword && !has_other_code ? keyword : first;
}

// To err here costs only parallelism.
static bool may_depend_on(const ForLoop *inner, const ForLoop *outer) {
  Tokens header = inside(inner->keyword + 1);
  if (mentions(header, outer->index ? outer->index : outer->declaration.end - 1))
    return true;
  Token *body = outer->body.tokens.begin;
  for (Token *at = body; at < inner->keyword; at++)
    if (at->kind == TOKEN_WORD && (may_be_declared(at) || is_assigned(at)) &&
        !is_any(at, "int long unsigned short char const") && mentions(header, at) &&
        !(inner->index && same_token(at, inner->index)))
      return true;
  return false;
}

static bool is_rectangular(const Nest *nest, const ForLoop *inner) {
  VEC_FOR_EACH (outer, nest->loops)
    if (may_depend_on(inner, &outer))
      return false;
  return nest->rectangular == nest->loops.count;
}

static Problem loop_problem(const Directive *directive, const ForLoop *loop) {
  if (!loop->problem)
    return jump_problem(directive, &loop->body, true);
  return (Problem){
      format("the loop of '%s' cannot be counted: %s", directive->info->name, loop->problem),
      loop->keyword};
}

static const char *next_loop(const Directive *directive, const Nest *nest, int depth,
                             Token **next) {
  bool has_other_code = false;
  *next = inner_for(vec_last(&nest->loops).body.tokens, &has_other_code);
  if (!*next)
    return format("expected %d nested loops with no directives of their own, but found %d", depth,
                  nest->loops.count);
  if (has_other_code && !is_forced(directive))
    return format("the %d loops must be tightly nested, or collapsed with 'collapse(force:%d)'",
                  depth, depth);
  return NULL;
}

Nest scan_nest(const Directive *directive, int depth) {
  Nest nest = {.problem.place = directive->pragma};
  Token *keyword = governed_loop(directive);
  if (!is(keyword, "for"))
    nest.problem.message = format("expected a 'for' loop after '%s'", directive->info->name);
  while (!nest.problem.message) {
    ForLoop loop = scan_for(keyword);
    nest.problem = loop_problem(directive, &loop);
    if (nest.problem.message)
      break;
    nest.rectangular += is_rectangular(&nest, &loop);
    vec_push(&nest.loops, loop);
    if (nest.loops.count == depth)
      break;
    nest.problem = (Problem){next_loop(directive, &nest, depth, &keyword), directive->pragma};
  }
  return nest;
}
