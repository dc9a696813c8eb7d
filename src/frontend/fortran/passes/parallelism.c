// Chooses how the loops of a construct run that have no directive: DO, DO CONCURRENT and those of
// array statements.
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/passes/clause.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"

#include <stdlib.h>

static bool has_clause(const Op *loop, AccClause clause) {
  return acc_entries(loop, clause).count > 0;
}

// Whether the loops around leave the vector level unused, and at least one is shared among gangs.
static bool has_idle_lanes(const Op *loop) {
  bool is_in_gang = false;
  for (const Op *op = loop; (op = op_enclosing(op, OP_ACC_LOOP));) {
    bool is_coarse = has_clause(op, ACC_CLAUSE_GANG) || has_clause(op, ACC_CLAUSE_WORKER);
    if (has_clause(op, ACC_CLAUSE_VECTOR) || (!is_coarse && !has_clause(op, ACC_CLAUSE_SEQ)))
      return false;
    is_in_gang |= is_coarse;
  }
  return is_in_gang || op_attr(loop, UNORDERED_LOOP);
}

static bool is_short(const Op *loop) {
  enum { FEW_ITERATIONS = 8 };
  int64_t first, last;
  return op_body(loop, 0)->args.count == 1 && match_int(op_value(loop, FIELD_lowerbound), &first) &&
         match_int(op_value(loop, FIELD_upperbound), &last) && llabs(last - first) < FEW_ITERATIONS;
}

bool runs_in_order(const Op *op) {
  while ((op = op_enclosing(op, OP_ACC_LOOP)))
    if (!has_clause(op, ACC_CLAUSE_SEQ) && !has_clause(op, ACC_CLAUSE_AUTO))
      return false;
  return true;
}

// ---- Array statements that every gang would run

static bool is_gang_redundant(const Op *op) {
  while ((op = op_enclosing(op, OP_ACC_LOOP)))
    if (is_concurrent_loop(op) || !has_clause(op, ACC_CLAUSE_SEQ))
      return false;
  return true;
}

static bool is_private_to(const Op *directive, const Op *declare) {
  Values operands = clause_operands(directive);
  VEC_FOR_EACH (operand, operands)
    if (is_private_copy(operand->op) && place_of(acc_var(operand->op)).declare == declare)
      return true;
  return false;
}

static bool is_shared(Access access, const Op *construct) {
  const Op *declare = access.place.declare;
  for (const Op *loop = access.op; (loop = op_enclosing(loop, OP_ACC_LOOP));)
    if (is_private_to(loop, declare))
      return false;
  return !op_is_inside(declare, construct) && !is_private_to(construct, declare);
}

static bool is_in_array_expression(const Op *op) {
  const Op *loop = op_enclosing(op, OP_ACC_LOOP);
  return loop && op_attr(loop, EXPRESSION_LOOP);
}

static bool changes_shared_array(Access access, const Op *construct) {
  return access.writes && is_in_array_expression(access.op) && is_gang_redundant(access.op) &&
         is_shared(access, construct);
}

// Whether the gangs can be told apart, other than by the iterations that they take.
static bool has_gang_state(const Op *construct) {
  Values operands = clause_operands(construct);
  VEC_FOR_EACH (operand, operands)
    if (is_private_copy(operand->op) &&
        (operand->op->code == OP_ACC_REDUCTION || !fir_is_number(fir_data(fir_type_of(operand)))))
      return true;
  Ops ops = ops_named(construct, "fir.call acc.atomic.update acc.atomic.capture");
  VEC_FOR_EACH (op, ops)
    if (is_gang_redundant(op) && !fir_calls_pure(op) && !fir_calls_runtime(op))
      return true;
  return false;
}

static Op *statement_of(const Op *op) {
  Op *loop = op_enclosing(op, OP_ACC_LOOP);
  while (op_attr(op_parent(loop), EXPRESSION_LOOP))
    loop = op_parent(loop);
  return loop;
}

static bool is_in_statement(const Op *op, const Op *statement) {
  return is_in_array_expression(op) && statement_of(op)->loc.line == statement->loc.line;
}

// The first loop of the store's statement that reads what it writes, or NULL.
static const Op *reader_of(Access store, Accesses accesses) {
  const Op *loop = statement_of(store.op);
  VEC_FOR_EACH (access, accesses)
    if (access.reads && places_overlap(access.place, store.place) &&
        is_in_statement(access.op, loop))
      return statement_of(access.op);
  return NULL;
}

static bool may_have_several_gangs(const Op *construct) {
  Value *gangs = op_value(construct, FIELD_numGangs);
  Ops loops = ops_with_code(construct, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops)
    if (!gangs && (is_concurrent_loop(loop) || !has_clause(loop, ACC_CLAUSE_SEQ)))
      return true;
  return gangs && (!is_int(gangs, 1) || op_group(construct, FIELD_numGangs).count > 1);
}

static bool can_be_shared(const Op *reader, Access store) {
  return reader == statement_of(store.op) && op_attr(reader, UNORDERED_LOOP);
}

static bool is_array_data(Access access) {
  return !access.is_descriptor &&
         (*access.place.components ||
          !fir_is_number(fir_data(fir_type_of(op_result(access.place.declare, 0)))) ||
          fir_rank(fir_type_of(op_result(access.place.declare, 0))));
}

// Whether the statement uses an array that `store` changes.
static bool depends_on(const Op *statement, Access store, Accesses accesses) {
  VEC_FOR_EACH (access, accesses)
    if (places_overlap(access.place, store.place) && is_in_statement(access.op, statement))
      return true;
  return false;
}

// Whether a gang that is ahead of another could spoil the store's statement, or miss its result. A
// gang may read what it has itself stored, in a statement that all repeat.
static bool needs_barrier(Access store, Accesses accesses, const Op *construct) {
  const Op *statement = statement_of(store.op), *reader = reader_of(store, accesses);
  bool has_stored = false;
  VEC_FOR_EACH (other, accesses) {
    has_stored |= other.op == store.op;
    if (is_in_statement(other.op, statement) || !is_array_data(other) ||
        !is_shared(other, construct))
      continue;
    if (other.writes ? depends_on(statement, other, accesses)
                     : (reader || !has_stored) && places_overlap(other.place, store.place))
      return true;
  }
  return reader && !can_be_shared(reader, store);
}

// Only the threads of one gang can wait for one another.
static bool keep_to_one_gang(Op *construct, Accesses accesses) {
  if (!may_have_several_gangs(construct))
    return false;
  VEC_FOR_EACH (store, accesses) {
    if (!changes_shared_array(store, construct) || !needs_barrier(store, accesses, construct))
      continue;
    diag_remark(store.op->loc,
                "the construct runs in one gang, as gangs cannot wait for this assignment to '%s'; "
                "give it a construct of its own",
                place_name(store.place));
    Builder b = builder_before(construct);
    acc_set_entries(construct, ACC_CLAUSE_NUM_GANGS, (AccEntries){0});
    acc_add_clause(construct, ACC_CLAUSE_NUM_GANGS, ACC_DEVICE_NONE, VALUES(llvm_i32(&b, 1)));
    return true;
  }
  return false;
}

static void share_unless_repeatable(Map *shared, Access store, Accesses accesses) {
  const Op *reader = reader_of(store, accesses), *construct = acc_enclosing_compute(store.op);
  if (!reader || !may_have_several_gangs(construct))
    return;
  if (can_be_shared(reader, store))
    set_add(shared, reader);
  else
    diag_error(store.op->loc,
               "the gangs cannot wait for one another between reading and writing '%s'; "
               "give this statement a construct of its own",
               place_name(store.place));
}

// An array statement of `parallel` happens once, as in other compilers. To let what follows see all
// of its result, the construct runs as `kernels` does. If it cannot, the gangs share the statements
// that they cannot all repeat, or there is one gang. Returns the outermost loops of the statements
// to be shared.
static Map share_array_statements(Op *construct) {
  Map shared = {0};
  Accesses accesses = accesses_in(construct);
  bool can_split = !has_gang_state(construct);
  bool has_one_gang = !can_split && keep_to_one_gang(construct, accesses);
  VEC_FOR_EACH (access, accesses) {
    if (!changes_shared_array(access, construct))
      continue;
    if (can_split)
      op_set_attr(construct, SPLIT_CONSTRUCT, attr_unit());
    else if (has_one_gang)
      set_add(&shared, statement_of(access.op));
    else
      share_unless_repeatable(&shared, access, accesses);
  }
  Ops loops = ops_with_code(construct, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops)
    if (op_attr(loop, EXPRESSION_LOOP) && is_gang_redundant(loop) &&
        (op_attr(construct, SPLIT_CONSTRUCT) || set_has(&shared, op_parent(loop))))
      set_add(&shared, loop);
  return shared;
}

// ---- Choosing

static void choose(Op *loop, const Op *construct, bool is_for_all_gangs) {
  const Attr *unordered = op_attr(loop, UNORDERED_LOOP);
  bool is_free = construct->code == OP_ACC_KERNELS || is_concurrent_loop(loop) || is_for_all_gangs;
  bool suits_lanes = !ops_named(loop, "acc.loop fir.call").count && !is_short(loop);
  if (!is_free && !(suits_lanes && has_idle_lanes(loop)))
    return;
  acc_set_entries(loop, ACC_CLAUSE_SEQ, (AccEntries){0});
  acc_add_clause(loop, unordered ? ACC_CLAUSE_INDEPENDENT : ACC_CLAUSE_AUTO, ACC_DEVICE_NONE,
                 NO_VALUES);
  if (!is_free)
    acc_add_clause(loop, ACC_CLAUSE_VECTOR, ACC_DEVICE_NONE, NO_VALUES);
}

// If it stays sequential, the gangs must finish each loop in it before the next.
void leave_to_analysis(Op *loop) {
  Op *construct = acc_enclosing_compute(loop);
  if (!acc_find_entry(loop, ACC_CLAUSE_INDEPENDENT, ACC_DEVICE_NONE))
    return;
  acc_set_entries(loop, ACC_CLAUSE_INDEPENDENT, (AccEntries){0});
  acc_add_clause(loop, ACC_CLAUSE_AUTO, ACC_DEVICE_NONE, NO_VALUES);
  if (!construct || construct->code != OP_ACC_PARALLEL || !is_gang_redundant(loop))
    return;
  if (!has_gang_state(construct)) {
    op_set_attr(construct, SPLIT_CONSTRUCT, attr_unit());
    return;
  }
  Ops inner_loops = ops_with_code(loop, OP_ACC_LOOP);
  VEC_FOR_EACH (inner, inner_loops)
    if (is_concurrent_loop(inner) && op_attr(inner, UNDIRECTED_LOOP) &&
        has_clause(inner, ACC_CLAUSE_INDEPENDENT)) {
      acc_set_entries(inner, ACC_CLAUSE_INDEPENDENT, (AccEntries){0});
      acc_add_clause(inner, ACC_CLAUSE_SEQ, ACC_DEVICE_NONE, NO_VALUES);
    }
}

void pass_fortran_choose_parallelism(Op *module, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_named(module, "acc.parallel acc.kernels");
  VEC_FOR_EACH (construct, constructs) {
    Map shared = construct->code == OP_ACC_PARALLEL ? share_array_statements(construct) : (Map){0};
    Ops loops = ops_with_code(construct, OP_ACC_LOOP);
    VEC_FOR_EACH (loop, loops)
      if (op_attr(loop, UNDIRECTED_LOOP))
        choose(loop, construct, set_has(&shared, loop));
  }
}
