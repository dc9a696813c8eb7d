// The directive parser, driven by directives.def and clauses.def. Functions are named for what they
// parse, and return false after reporting an error.
#include "frontend/directive/directive.h"

#include "frontend/directive/expression.h"
#include "support/spelling.h"

#include <string.h>
#include <strings.h>

static const DirectiveInfo directive_table[] = {
#define DIRECTIVE(id, ...) {DIRECTIVE_##id, __VA_ARGS__},
#include "frontend/directive/directives.def"
#undef DIRECTIVE
};

const ClauseInfo clause_table[] = {
#define CLAUSE(id, names, takes, ...) {.spellings = names, .syntax = takes, __VA_ARGS__},
#include "frontend/directive/clauses.def"
#undef CLAUSE
};

static const unsigned EVERY_DEVICE = 1U << ACC_DEVICE_NONE;

bool directive_error(const Directive *directive, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  diag_error(directive->loc, "%s", vformat(pattern, args));
  va_end(args);
  return false;
}

void directive_warning(const Directive *directive, const char *pattern, ...) {
  va_list args;
  va_start(args, pattern);
  const char *message = intern(vformat(pattern, args));
  va_end(args);
  Token *pragma = directive->pragma;
  if (!pragma->warnings)
    pragma->warnings = NEW(Map);
  if (set_add(pragma->warnings, message))
    diag_warning(directive->loc, "%s", message);
}

Clause *find_clause(const Directive *directive, ClauseKind kind) {
  VEC_FOR_EACH (clause, directive->clauses)
    if (clause->kind == kind)
      return clause;
  return NULL;
}

Clause *add_clause(Directive *directive, ClauseKind kind, const Token *name) {
  Clause *clause = NEW(Clause);
  *clause = (Clause){.kind = kind, .name = name, .devices = EVERY_DEVICE};
  DirectiveForm form = directive->info->form;
  clause->is_on_loop =
      form == FORM_LOOP || (form == FORM_COMPUTE_LOOP && has_trait(clause, ON_LOOP));
  vec_push(&directive->clauses, clause);
  return clause;
}

const char *bind_target(const Clause *bind) {
  const char *name = bind->keyword;
  return *name == '"' ? intern_bytes(name + 1, strlen(name) - 2) : name;
}

bool names_element(const Variable *variable) {
  VEC_FOR_EACH (subscript, variable->subscripts)
    if (!subscript.is_element)
      return false;
  return variable->subscripts.count;
}

bool stands_alone(const Directive *directive) {
  return directive->info->form == FORM_EXECUTABLE || directive->info->form == FORM_DECLARE ||
         !is_empty(directive->routine_name);
}

static bool expected(const Directive *directive, const Clause *clause, const char *what) {
  return directive_error(directive, "expected %s in '%s'", what, token_text(clause->name));
}

static bool is_keyword(const Directive *directive, const Clause *clause, const Token *word) {
  const char *allowed = clause_info(clause)->keywords;
  return (allowed && is_any(word, allowed)) ||
         directive_error(directive, "'%s' has no '%s' modifier", token_text(clause->name),
                         token_text(word));
}

// Takes `word :` from the front of the tokens. The word must be one of the clause's keywords.
static bool keyword(const Directive *directive, const Clause *clause, Tokens *tokens,
                    const char **word) {
  Token *first = tokens->begin;
  if (is_empty(*tokens) || first->kind != TOKEN_WORD || !is(first + 1, ":"))
    return true;
  if (!is_keyword(directive, clause, first))
    return false;
  *word = token_text(first);
  tokens->begin += 2;
  return true;
}

static bool argument(const Directive *directive, Clause *clause, const char *word, Tokens value) {
  Argument *argument = NEW(Argument);
  *argument = (Argument){.keyword = word, .value = value};
  bool takes_star = clause->kind == CLAUSE_TILE || (word && equals(word, "static"));
  if (is_empty(value) || find_outer(value, ": ;") || (is_star(argument) && !takes_star))
    return expected(directive, clause, "an expression");
  vec_push(&clause->arguments, argument);
  return true;
}

static bool integers(const Directive *directive, Clause *clause, Tokens tokens) {
  TokenLists list = split_list(tokens, ",");
  if (list.count > clause_info(clause)->max_count)
    return directive_error(directive, "too many values in '%s'", token_text(clause->name));
  VEC_FOR_EACH (item, list) {
    const char *word = NULL;
    if (!keyword(directive, clause, &item, &word) || !argument(directive, clause, word, item))
      return false;
  }
  return true;
}

static bool constant(const Directive *directive, Clause *clause, Tokens tokens) {
  if (!keyword(directive, clause, &tokens, &clause->keyword))
    return false;
  int64_t value;
  if (!evaluate_constant(tokens, &value))
    return argument(directive, clause, NULL, tokens);
  clause->constant = value;
  return (value >= 1 && value <= MAX_LOOP_NEST) ||
         expected(directive, clause, format("a constant from 1 to %d", MAX_LOOP_NEST));
}

// [devnum : expression :] [queues :] expression, ...
static bool queues(const Directive *directive, Clause *clause, Tokens tokens) {
  if (is(tokens.begin, "devnum") && is(tokens.begin + 1, ":")) {
    Token *colon = find_outer((Tokens){tokens.begin + 2, tokens.end}, ":");
    if (!argument(directive, clause, "devnum",
                  (Tokens){tokens.begin + 2, colon ? colon : tokens.end}))
      return false;
    tokens.begin = colon ? colon + 1 : tokens.end;
  }
  if (!keyword(directive, clause, &tokens, &clause->keyword))
    return false;
  if (is_empty(tokens))
    return expected(directive, clause, "a queue");
  TokenLists list = split_list(tokens, ",");
  VEC_FOR_EACH (item, list)
    if (!argument(directive, clause, NULL, item))
      return false;
  return true;
}

static Subscript subscript(Token *open) {
  Tokens tokens = inside(open);
  if (is(tokens.begin, "::") && tokens.begin[1].kind == TOKEN_NUMBER)
    return (Subscript){.stride = {tokens.begin + 1, tokens.end}};
  Token *colon = find_outer(tokens, ":");
  if (!colon)
    return (Subscript){.lower = tokens, .is_element = true};
  Token *second = find_outer((Tokens){colon + 1, tokens.end}, ":");
  return (Subscript){.lower = {tokens.begin, colon},
                     .length = {colon + 1, second ? second : tokens.end},
                     .stride = {second ? second + 1 : tokens.end, tokens.end}};
}

// The subscripts at the end. Those before the first section only choose the array, unless the
// region must find that array again by its name.
static Token *first_subscript(const Clause *clause, Tokens tokens) {
  Token *first = tokens.end, *section = NULL;
  while (first > tokens.begin && is(first - 1, "]")) {
    first += first[-1].partner - 1;
    if (!subscript(first).is_element)
      section = first;
  }
  return section && !has_trait(clause, REBINDS) ? section : first;
}

static bool is_variable(Tokens base) {
  const Token *choice = split_binary(base).symbol;
  if (choice && is(choice, "?"))
    return true;
  if (is_empty(base) || (base.begin->kind != TOKEN_WORD && !is_any(base.begin, "( * ::")) ||
      find_outer(base, ": ;") || split_binary(base).precedence < BINDS_SUM)
    return false;
  for (Token *at = base.begin; at < base.end; at = skip(at))
    if (at->kind == TOKEN_WORD && at + 1 < base.end && at[1].kind == TOKEN_WORD &&
        !is(at, "template"))
      return false;
  return true;
}

static bool variable(const Directive *directive, Clause *clause, Tokens tokens) {
  Variable *variable = NEW(Variable);
  variable->tokens = tokens;
  variable->base = (Tokens){tokens.begin, first_subscript(clause, tokens)};
  if (!is_variable(variable->base))
    return expected(directive, clause, "a variable");
  for (Token *at = tokens.begin; at < variable->base.end; at = skip(at))
    if (opens(at, "[") && !subscript(at).is_element)
      return directive_error(directive,
                             "'%s' takes a member of a section; name each element's member",
                             spell_compact(tokens));
  for (Token *at = variable->base.end; at < tokens.end; at = skip(at)) {
    Subscript next = subscript(at);
    bool may_skip = clause->kind == CLAUSE_OMP_MAP && !is(clause->name, "map");
    if ((next.is_element && is_empty(next.lower)) || find_outer(next.stride, ":") ||
        (!is_empty(next.stride) && !may_skip) || variable->subscripts.count == MAX_SUBSCRIPTS)
      return expected(directive, clause, "a section of the form [start:length]");
    vec_push(&variable->subscripts, next);
  }
  vec_push(&clause->variables, variable);
  return true;
}

// modifier, ... :
static bool modifiers(const Directive *directive, Clause *clause, Tokens *tokens) {
  Token *last = tokens->begin;
  while (last->kind == TOKEN_WORD && is(last + 1, ","))
    last += 2;
  if (last >= tokens->end || last->kind != TOKEN_WORD || !is(last + 1, ":"))
    return true;
  for (; tokens->begin <= last; tokens->begin += 2) {
    if (!is_keyword(directive, clause, tokens->begin))
      return false;
    clause->modifiers |= (int)enum_named(&acc_modifiers, token_text(tokens->begin));
  }
  return true;
}

bool clause_variables(const Directive *directive, Clause *clause, Tokens tokens) {
  if (!modifiers(directive, clause, &tokens))
    return false;
  if (is_empty(tokens))
    return expected(directive, clause, "a variable");
  TokenLists list = split_list(tokens, ",");
  VEC_FOR_EACH (item, list)
    if (!variable(directive, clause, item))
      return false;
  return true;
}

static bool reduction(const Directive *directive, Clause *clause, Tokens tokens) {
  // A subtracting loop adds up its negative parts.
  const char *symbol = is(tokens.begin, "-") ? "+" : token_text(tokens.begin);
  clause->reduction = 0;
  while (clause->reduction < REDUCE_NONE && !equals(reduction_spelling(clause->reduction), symbol))
    clause->reduction++;
  if (clause->reduction == REDUCE_NONE || !is(tokens.begin + 1, ":"))
    return expected(directive, clause, "one of + * max min & | ^ && ||, then a colon,");
  return clause_variables(directive, clause, (Tokens){tokens.begin + 2, tokens.end});
}

static int64_t device_type(const Token *name) {
  const char *text = token_text(name);
  if (starts_with(text, "acc_device_"))
    text += strlen("acc_device_");
  if (is(name, "*"))
    return ACC_DEVICE_STAR;
  for (AccDeviceType type = ACC_DEVICE_DEFAULT; type <= ACC_DEVICE_RADEON; type++)
    if (!strcasecmp(text, enum_name(&acc_device_types, type)))
      return type;
  return ENUM_INVALID;
}

static bool devices(const Directive *directive, Clause *clause, Tokens tokens) {
  clause->devices = 0;
  TokenLists list = split_list(tokens, ",");
  VEC_FOR_EACH (item, list) {
    if (item.end != item.begin + 1 || (item.begin->kind != TOKEN_WORD && !is(item.begin, "*")))
      return expected(directive, clause, "a device type or '*'");
    int64_t type = device_type(item.begin);
    if (type != ENUM_INVALID)
      clause->devices |= 1U << type;
    else
      directive_warning(directive, "unknown device type '%s'; what is said for it has no effect",
                        token_text(item.begin));
  }
  return true;
}

bool clause_arguments(const Directive *directive, Clause *clause, Tokens tokens) {
  const ClauseInfo *info = clause_info(clause);
  bool is_one_token = tokens.end == tokens.begin + 1;
  if (is_empty(tokens))
    return expected(directive, clause, "an argument");
  switch (info->syntax) {
  case TAKES_CONDITION:
    return argument(directive, clause, NULL, tokens);
  case TAKES_INTEGERS:
    return integers(directive, clause, tokens);
  case TAKES_CONSTANT:
    return constant(directive, clause, tokens);
  case TAKES_QUEUES:
    return queues(directive, clause, tokens);
  case TAKES_VARIABLES:
    return clause_variables(directive, clause, tokens);
  case TAKES_REDUCTION:
    return reduction(directive, clause, tokens);
  case TAKES_DEVICES:
    return devices(directive, clause, tokens);
  case TAKES_WORD:
    clause->keyword = token_text(tokens.begin);
    return (is_one_token && is_any(tokens.begin, info->keywords)) ||
           expected(directive, clause, format("one of '%s'", info->keywords));
  case TAKES_NAME:
    clause->keyword = token_text(tokens.end - 1);
    return tokens.end[-1].kind == TOKEN_WORD ||
           (is_one_token && *clause->keyword == '"' && ends_with(clause->keyword + 1, "\"")) ||
           expected(directive, clause, "a name or a string");
  case TAKES_NOTHING:
    break;
  }
  return directive_error(directive, "'%s' takes no argument", token_text(clause->name));
}

static const char clause_names[] =
#define CLAUSE(id, spellings, ...) spellings " "
#include "frontend/directive/clauses.def"
#undef CLAUSE
    ;

static Clause *clause_name(Directive *directive, const Token *name) {
  bool exists = false;
  for (int kind = 0; kind < COUNT_OF(clause_table); kind++) {
    const char *spellings = clause_table[kind].spellings;
    if (!is_any(name, spellings))
      continue;
    exists = true;
    if (has_word(directive->info->clauses, arena_string(spellings, strcspn(spellings, " "))))
      return add_clause(directive, (ClauseKind)kind, name);
  }
  if (exists)
    directive_error(directive, "clause '%s' is not allowed on '%s'", token_text(name),
                    directive->info->name);
  else
    directive_error(directive, "unknown clause '%s' on '%s'%s", token_text(name),
                    directive->info->name,
                    did_you_mean(token_text(name),
                                 format("%s loop %s", directive->info->clauses, clause_names)));
  return NULL;
}

// What follows the clause's name. Returns the token after it, or NULL.
static Token *clause_rest(const Directive *directive, Clause *clause, Token *at) {
  if (opens(at, "("))
    return clause_arguments(directive, clause, inside(at)) ? skip(at) : NULL;
  if (has_trait(clause, MAY_BE_BARE))
    return at;
  directive_error(directive, "expected '(' after '%s'", token_text(clause->name));
  return NULL;
}

static bool clauses(Directive *directive, Token *at) {
  // Elsewhere device_type is an argument of the directive, and selects nothing.
  bool selects_devices = !has_word(directive->info->clauses, "device_num");
  const Clause *selector = NULL;
  while (at && at->kind != TOKEN_END) {
    if (is(at, ",")) {
      at++;
      continue;
    }
    Clause *clause = clause_name(directive, at);
    if (!clause)
      return false;
    if (selector && !has_trait(clause, BY_DEVICE))
      return directive_error(directive, "clause '%s' may not follow 'device_type'", token_text(at));
    if (selector)
      clause->devices = selector->devices;
    at = clause_rest(directive, clause, at + 1);
    if (clause->kind == CLAUSE_DEVICE_TYPE && selects_devices)
      selector = clause;
  }
  return at;
}

// The parentheses right after the name. Returns the token after them, or NULL.
static Token *directive_argument(Directive *directive, Token *at) {
  DirectiveKind kind = directive->info->kind;
  if (kind == DIRECTIVE_WAIT || kind == DIRECTIVE_CACHE) {
    Clause *clause =
        add_clause(directive, kind == DIRECTIVE_WAIT ? CLAUSE_WAIT : CLAUSE_CACHE, at - 1);
    return clause_rest(directive, clause, at);
  }
  if (kind != DIRECTIVE_ROUTINE || !opens(at, "("))
    return at;
  directive->routine_name = inside(at);
  if (directive->routine_name.end[-1].kind == TOKEN_WORD)
    return skip(at);
  directive_error(directive, "expected a function's name in 'routine'");
  return NULL;
}

Token *match_name(Token *at, const char *name) {
  for (; *name; at++) {
    size_t length = strcspn(name, " ");
    if ((size_t)at->length != length || memcmp(at->text, name, length) != 0)
      return NULL;
    name += length + (name[length] == ' ');
  }
  return at;
}

bool is_well_formed(const Directive *directive, Tokens tokens) {
  if (tokens.end - tokens.begin > MAX_DIRECTIVE_TOKENS)
    return directive_error(directive, "a directive may have at most %d tokens",
                           MAX_DIRECTIVE_TOKENS);
  for (const Token *at = tokens.begin; at < tokens.end; at++)
    if (is_any(at, "( ) [ ] { }") && !at->partner)
      return directive_error(directive, "unmatched '%s' in directive", token_text(at));
  return true;
}

Directive *parse_directive(Token *pragma, Tokens tokens) {
  Directive *directive = NEW(Directive);
  directive->pragma = pragma;
  directive->tokens = tokens;
  directive->loc = token_loc(pragma);
  if (!is_well_formed(directive, tokens))
    return NULL;
  for (int i = 0; i < COUNT_OF(directive_table); i++) {
    const DirectiveInfo *info = &directive_table[i];
    Token *at = is(tokens.begin, info->family) ? match_name(tokens.begin + 1, info->name) : NULL;
    if (!at)
      continue;
    directive->info = info;
    at = directive_argument(directive, at);
    return at && clauses(directive, at) && check_directive(directive) ? directive : NULL;
  }
#define DIRECTIVE(id, family, name, ...) name " "
  const char *names =
#include "frontend/directive/directives.def"
      ;
#undef DIRECTIVE
  if (tokens.end - tokens.begin < 2)
    directive_error(directive, "expected a directive after '%s'", token_text(tokens.begin));
  else
    directive_error(directive, "unknown directive '%s %s'%s", token_text(tokens.begin),
                    token_text(tokens.begin + 1),
                    did_you_mean(token_text(tokens.begin + 1), names));
  return NULL;
}
