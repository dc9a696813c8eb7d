// `atomic compare`, which Flang 22 refuses. Its statements work on a copy of the variable, and are
// repeated until that can be exchanged for the value that it started from.
#include "frontend/fortran/openmp/openmp.h"

#include "frontend/fortran/directives/statements.h"
#include "frontend/fortran/fir/fir.h"

#include <string.h>

#define COPY "gw__atomic"

// ---- The text

static bool ends_if(const Statement *statement) {
  return has_words_at(statement, 0, "end if") || has_words_at(statement, 0, "endif");
}

// Up to the `end` directive if there is one; else an IF statement or construct.
static Lines covered_lines(LineRange *rest) {
  const Line *at = rest->begin;
  while (at < rest->end && !has_sentinel(at, "omp"))
    at++;
  Token *next = at < rest->end ? name_of_directive(at) : NULL;
  bool has_end = next && match_name(next, "end atomic");
  Lines lines = {0};
  for (bool is_open = true; rest->begin < at && (has_end || is_open);) {
    vec_push(&lines, *rest->begin++);
    Statements statements = split_statements((Lines){.items = &vec_last(&lines), .count = 1});
    const Statement *last = statements.count ? &vec_last(&statements) : NULL;
    is_open = !last || (lines.count > 1 ? !ends_if(last)
                                        : has_words_at(last, last->words.count - 1, "then"));
  }
  rest->begin += has_end;
  return lines;
}

typedef struct {
  const Word *words;
  int count;
} Designator;

// The left side of the assignment that the condition guards.
static Designator find_variable(Statements statements) {
  VEC_FOR_EACH (statement, statements) {
    if (!has_words_at(&statement, 0, "if ("))
      continue;
    int first = 2;
    while (first < statement.words.count && statement.words.items[first].depth)
      first++;
    bool has_block = first + 2 == statement.words.count && statement_index + 1 < statements.count;
    const Statement *holder = &statements.items[statement_index + has_block];
    first = has_block ? 0 : first + 1;
    for (int end = first; end < holder->words.count; end++)
      if (!holder->words.items[end].depth && has_words_at(holder, end, "="))
        return (Designator){holder->words.items + first, end - first};
  }
  return (Designator){0};
}

static bool is_at(Designator variable, const Statement *statement, int first) {
  for (int i = 0; i < variable.count; i++)
    if (statement_word(statement, first + i) != variable.words[i].text)
      return false;
  return !has_words_at(statement, first - 1, "%");
}

static void use_copy(Statements statements, Designator variable) {
  Edits edits = {0};
  VEC_FOR_EACH (statement, statements)
    VEC_FOR_EACH (word, statement.words)
      if (is_at(variable, &statement, word_index))
        vec_push(&edits, (Edit){statement.line, word.start,
                                statement.words.items[word_index + variable.count - 1].end, COPY});
  apply_edits(edits);
}

static bool orders_memory(Token *first) {
  for (Token *at = first; at->kind != TOKEN_END; at++)
    if (is_any(at, "seq_cst acq_rel acquire release"))
      return true;
  return false;
}

Strings replace_compare(const Line *line, LineRange *rest) {
  Lines lines = covered_lines(rest);
  Statements statements = split_statements(lines);
  Designator variable = find_variable(statements);
  Strings out = {0};
  if (!variable.count) {
    diag_error(line->loc, "'atomic compare' needs an IF that assigns to the variable");
    return out;
  }
  Text name = {0};
  for (int i = 0; i < variable.count; i++)
    text_add(&name, variable.words[i].text);
  use_copy(statements, variable);
  const char *fence = orders_memory(name_of_directive(line)) ? "!$omp flush" : "      continue";
  vec_push(&out, fence);
  vec_push(&out, format("      block; logical(1) :: gw__done; associate (" COPY " => %s); do",
                        text_string(&name)));
  vec_push(&out, CALL(BEGIN_COMPARE "," COPY));
  VEC_FOR_EACH (covered, lines)
    vec_push(&out, covered.text);
  vec_push(&out, CALL(END_COMPARE "," COPY ",gw__done"));
  vec_push(&out, "      if (gw__done) exit; end do; end associate; end block");
  vec_push(&out, fence);
  return out;
}

// ---- The HLFIR

static Value *load_atomically(Builder *b, const Type *type, Value *address) {
  Value *value = llvm_load(b, type, address);
  op_set_attr(value->op, FIELD_ordering, attr_int(I64, ORDER_MONOTONIC));
  op_set_attr(value->op, FIELD_alignment, attr_int(I64, llvm_size_of(type)));
  return value;
}

static Op *begin_of(const Op *declare) {
  Ops calls = ops_named(op_parent(declare), "fir.call");
  VEC_FOR_EACH (call, calls)
    if (equals(fir_callee(call), BEGIN_COMPARE) &&
        without_converts(op_operand(call, 0))->op == declare)
      return call;
  return NULL;
}

// A value that has not changed needs no exchange: the load was all of the operation.
static void lower_compare(Op *end) {
  Op *declare = made_by(without_converts(op_operand(end, 0)), "hlfir.declare");
  Value *variable = declare ? op_operand(declare, 0) : NULL;
  const FirType *type = variable ? fir_type_of(variable)->target : NULL;
  if (!type || !fir_is_number(type) || llvm_size_of(type->llvm) > llvm_size_of(I64)) {
    diag_error(end->loc, "'atomic compare' needs a scalar number or logical of at most 8 bytes");
    return;
  }
  const Type *bits = type_int(8 * (int)llvm_size_of(type->llvm));
  Builder b = builder_before(declare);
  Value *copy = fir_temporary(&b, fir_unwrap(variable->type)), *old = fir_temporary(&b, bits);
  Op *begin = begin_of(declare);
  op_set_operand(declare, 0, fir_convert(&b, copy, variable->type));
  b = builder_before(begin);
  fir_store(&b, load_atomically(&b, bits, fir_convert(&b, variable, PTR)), old);
  llvm_store(&b, fir_load(&b, old), op_operand(begin, 0));
  op_erase(begin);

  b = builder_before(end);
  Value *before = fir_load(&b, old), *after = llvm_load(&b, bits, op_operand(end, 0));
  Value *done = op_operand(end, 1);
  llvm_store(&b, llvm_int(&b, I8, 1), done);
  b = fir_when(&b, llvm_icmp(&b, NE, before, after));
  Value *seen = llvm_compare_exchange(&b, fir_convert(&b, variable, PTR), before, after);
  llvm_store(&b, llvm_resize_unsigned(&b, llvm_icmp(&b, EQ, seen, before), I8), done);
  op_erase(end);
}

void lower_compares(Op *module) {
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls)
    if (call->block && equals(fir_callee(call), END_COMPARE))
      lower_compare(call);
}
