// `!$acc routine(name)` for an external procedure with no interface, which Flang reads and forgets.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir.h"
#include "frontend/fortran/passes.h"

#include <stdlib.h>
#include <string.h>

#define EXTERNAL_PREFIX "_QP"

bool calls_unknown_procedure(const Op *module) {
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops calls = ops_named(scope, "fir.call fir.address_of");
    VEC_FOR_EACH (call, calls) {
      const Attr *symbol = op_attr(call, is_op(call, "fir.call") ? "callee" : "symbol");
      if (symbol && starts_with(symbol->text, EXTERNAL_PREFIX) &&
          !op_attr(symbol_lookup(module, symbol->text), ACC_ROUTINE_INFO_ATTR))
        return true;
    }
  }
  return false;
}

// A name, or a string without its quotes.
static const char *word_at(const char *text) {
  text += strspn(text, "'\"");
  return arena_string(text, strcspn(text, ")'\""));
}

static void add_clauses(Op *routine, const char *clauses) {
  static const AccClause levels[] = {ACC_CLAUSE_GANG, ACC_CLAUSE_WORKER, ACC_CLAUSE_VECTOR};
  const char *bind = strstr(clauses, "bind(");
  if (bind) {
    const char *name = word_at(bind + strlen("bind("));
    bool is_string = strchr("'\"", bind[strlen("bind(")]);
    acc_add_entry(routine, ACC_CLAUSE_BIND,
                  (AccEntry){.constant = attr_string(is_string ? name : format("%s_", name))});
    clauses = format("%.*s%s", (int)(bind - clauses), clauses, bind + strcspn(bind, ")"));
  }
  const char *dimension = strstr(clauses, "dim:");
  AccEntry entry = {0};
  if (dimension)
    entry.constant = attr_int(I64, strtol(dimension + strlen("dim:"), NULL, 10));
  AccClause level = ACC_CLAUSE_SEQ;
  for (int i = COUNT_OF(levels) - 1; i >= 0; i--)
    level = strstr(clauses, acc_clause_name(levels[i])) ? levels[i] : level;
  acc_add_entry(routine, level, entry);
}

static void add_routine(Op *module, const char *directive) {
  const char *symbol = format(EXTERNAL_PREFIX "%s", word_at(directive));
  Op *function = symbol_lookup(module, symbol);
  if (!function || op_attr(function, ACC_ROUTINE_INFO_ATTR))
    return;
  const char *name = symbol_unique_name(module, "acc_external_routine");
  Builder b = builder_before(function);
  Op *routine = build(&b, OP_ACC_ROUTINE, NO_VALUES, NO_TYPES);
  op_set_attr(routine, "sym_name", attr_string(name));
  op_set_attr(routine, "func_name", attr_symbol(symbol));
  add_clauses(routine, directive + strcspn(directive, ")"));
  acc_add_routine_info(function, name);
}

void add_external_routines(Op *module, const char *source) {
  const char *start = "!$accroutine(";
  for (const char *at = source; (at = strstr(at, "!$acc"));) {
    Text line = {0};
    for (; *at && *at != '\n'; at++)
      if (*at != ' ')
        text_add_char(&line, *at);
    if (starts_with(text_string(&line), start))
      add_routine(module, text_string(&line) + strlen(start));
  }
}
