// `default(none)` and `defaultmap(none)`: the variables that a construct uses must be in clauses.
// The IR tells which variables those are, and the text which of them the region itself names.
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/fortran/directives/statements.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/passes/carriers.h"

typedef struct {
  const Construct *construct;
  Map named, settled; // names
  bool lists_common_block;
  Map seen;
} Check;

// The clause that asks for the variable to be listed, or NULL. Any will do if `declare` is NULL.
static const Clause *demand_for(const Construct *construct, const Op *declare) {
  VEC_FOR_EACH (clause, construct->directive->clauses) {
    if (construct->part == PART_LEAVES && is_none_clause(clause, "default"))
      return clause;
    if (construct->part == PART_TARGET && is_none_clause(clause, "defaultmap") &&
        (!declare || !clause->keyword ||
         equals(clause->keyword, map_category_names[map_category_of(declare)])))
      return clause;
  }
  return NULL;
}

// ---- The text

// The indices of DO loops, implied ones too, are private without a clause.
static bool is_index(const Statement *statement, int at) {
  return has_words_at(statement, at + 1, "=") && !has_words_at(statement, at + 2, "=") &&
         (statement->words.items[at].depth || has_words_at(statement, 0, "do") ||
          has_words_at(statement, 1, ": do"));
}

static void read_statement(Check *check, const Statement *statement) {
  bool is_directive = has_words_at(statement, 0, "!"), is_in_private = false;
  VEC_FOR_EACH (word, statement->words) {
    if (!word.depth && !equals(word.text, "("))
      is_in_private = is_directive && equals(word.text, "private");
    if (is_in_private || is_index(statement, word_index))
      set_add(&check->settled, word.text);
    else if (!is_directive && !equals(statement_word(statement, word_index - 1), "%"))
      set_add(&check->named, word.text);
  }
}

static void read_text(Check *check) {
  Lines lines = {0};
  for (const Line *line = check->construct->body.begin; line < check->construct->body.end; line++) {
    vec_push(&lines, *line);
    if (do_variable_in(line))
      set_add(&check->settled, intern(do_variable_in(line)));
  }
  Statements statements = split_statements(lines);
  VEC_FOR_EACH (statement, statements)
    read_statement(check, &statement);
}

static void read_clauses(Check *check) {
  VEC_FOR_EACH (variable, check->construct->listed) {
    check->lists_common_block |= *token_text(variable) == '/';
    set_add(&check->settled, intern(token_text(variable)));
  }
}

// ---- The variables

static bool is_associate_name(const Op *declare) {
  const Value *storage = op_operand(declare, 0);
  return place_of(op_result(declare, 0)).declare != declare ||
         made_by(storage, "hlfir.associate") ||
         (made_by(storage, "fir.alloca") && !op_attr(storage->op, FIELD_uniq_name) &&
          !fir_segment_value(declare, DECLARE_SCOPE));
}

static bool is_assumed_size(const Op *declare) {
  const Value *shape = hlfir_shape(declare);
  return shape && made_by(vec_last(&shape->op->operands).value, "fir.assumed_size_extent");
}

static bool needs_no_clause(const Check *check, const Op *declare) {
  const Op *global = global_of(declare);
  return fir_declares(declare, "parameter") || is_associate_name(declare) ||
         is_assumed_size(declare) ||
         (check->lists_common_block && fir_segment_value(declare, DECLARE_STORAGE)) ||
         (check->construct->part == PART_TARGET && global && op_attr(global, OMP_DECLARE_TARGET));
}

static void check_variable(Check *check, const Op *declare) {
  const char *name = intern(source_name(op_text_attr(declare, FIELD_uniq_name)));
  const Clause *demand = demand_for(check->construct, declare);
  if (demand && set_has(&check->named, name) && !needs_no_clause(check, declare) &&
      set_add(&check->settled, name))
    report_unlisted(check->construct->directive, demand, name);
}

// The bounds of the construct's loop are worked out before its carrier.
static void check_value(Check *check, const Value *value) {
  const Op *op = value->op;
  if (!op || !set_add(&check->seen, op))
    return;
  if (is_op(op, "hlfir.declare"))
    check_variable(check, op);
  else if (op->loc.line > check->construct->directive->loc.line)
    VEC_FOR_EACH (use, op->operands)
      check_value(check, use.value);
}

void check_none_clauses(const Construct *construct, const Op *carrier) {
  if (!demand_for(construct, NULL))
    return;
  Check check = {.construct = construct};
  read_text(&check);
  read_clauses(&check);
  Values outside = op_live_ins(carrier);
  VEC_FOR_EACH (value, outside)
    check_value(&check, value);
}
