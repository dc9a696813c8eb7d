// Turns the DO loops of device code, and the loops that Flang makes of array expressions, into
// acc.loop. Flang's lowering would leave only branches of them, and forget which are independent.
#include "frontend/fortran/passes/loops.h"

#include "dialect/acc/acc.h"
#include "dialect/omp/omp.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"
#include "ir/print.h"

#include <assert.h>
#include <string.h>

Op *build_do_loop(Builder *b) {
  Op *loop = build(b, OP_ACC_LOOP, NO_VALUES, NO_TYPES);
  region_add_block(op_region(loop, 0));
  acc_add_clause(loop, ACC_CLAUSE_SEQ, ACC_DEVICE_NONE, NO_VALUES);
  op_set_attr(loop, UNDIRECTED_LOOP, attr_unit());
  return loop;
}

Value *add_loop_index(Op *loop, Control control) {
  op_add_to_group(loop, FIELD_lowerbound, control.first);
  op_add_to_group(loop, FIELD_upperbound, control.last);
  op_add_to_group(loop, FIELD_step, control.step);
  Attrs inclusive = {0};
  while (inclusive.count < op_group(loop, FIELD_step).count)
    vec_push(&inclusive, attr_bool(true));
  op_set_attr(loop, FIELD_inclusiveUpperbound,
              attr_get((Attr){.kind = ATTR_DENSE_ARRAY, .type = I1, .elements = inclusive}));
  return block_add_arg(op_body(loop, 0), control.first->type);
}

void store_final_index(Builder *b, Control control, Value *variable) {
  Value *span = llvm_add(b, llvm_sub(b, control.last, control.first), control.step);
  Value *trips =
      llvm_max(b, llvm_binary(b, OP_LLVM_SDIV, span, control.step), llvm_int(b, span->type, 0));
  Value *value = llvm_add(b, control.first, llvm_mul(b, trips, control.step));
  op_set_attr(fir_store(b, fir_convert(b, value, fir_unwrap(variable->type)), variable),
              INDEX_STORE, attr_unit());
}

static Control control_of(Builder *b, Value *first, Value *last, Value *step, const Type *type) {
  return (Control){fir_convert(b, first, type), fir_convert(b, last, type),
                   fir_convert(b, step, type)};
}

static bool has_type(Value *bound, const Type *type) {
  int64_t constant;
  return match_int(without_converts(bound), &constant)
             ? constant == (int32_t)constant && type == I32
             : without_converts(bound)->type == type;
}

// Flang counts in `index`, and converts that to the source's type. Counting in the source's type
// lets the analysis see that subscripts do not wrap.
static void move_index(Op *loop, Value *index, Control old) {
  const Type *type = I64;
  FOR_EACH_USE (use, index) {
    const Type *narrow = is_op(use->user, "fir.convert") ? op_result(use->user, 0)->type : I64;
    if (narrow == I32 && has_type(old.first, narrow) && has_type(old.last, narrow))
      type = narrow;
  }
  Builder b = builder_before(loop);
  Value *counter = add_loop_index(loop, control_of(&b, old.first, old.last, old.step, type));
  FOR_EACH_USE (use, index)
    if (is_op(use->user, "fir.convert") && op_result(use->user, 0)->type == type)
      value_replace(op_result(use->user, 0), counter);
  b = builder_at_start(op_body(loop, 0), loop->loc);
  value_replace(index, fir_convert(&b, counter, index->type));
}

// Moves all but the terminator of `body` to the end of the loop, and ends the loop.
static void move_body(Block *body, Op *loop, bool has_terminator) {
  Builder b = builder_at_end(op_body(loop, 0), loop->loc);
  ops_move(body->first, has_terminator ? body->last : NULL, b.block, NULL);
  build(&b, OP_ACC_YIELD, NO_VALUES, NO_TYPES);
}

// ---- fir.do_loop

// MAXVAL and MINVAL of reals skip NaNs by comparisons that hide the reduction.
static void simplify_extremum(Op *select, Value *carried) {
  const Op *either = made_by(op_operand(select, 0), "arith.ori");
  const Op *compare = either ? made_by(op_operand(either, 0), "arith.cmpf") : NULL;
  Value *element = op_operand(select, 1);
  if (!compare || op_operand(select, 2) != carried || op_operand(compare, 0) != element ||
      op_operand(compare, 1) != carried)
    return;
  int64_t predicate = op_int_attr(compare, FIELD_predicate, 0);
  if (predicate != FCMP_OGT && predicate != FCMP_OLT)
    return;
  Builder b = builder_before(select);
  const char *name = predicate == FCMP_OGT ? "llvm.intr.maxnum" : "llvm.intr.minnum";
  value_replace(op_result(select, 0), llvm_intrinsic(&b, name, VALUES(carried, element)));
}

// The store by which a DO statement's loop gives its carried index to the variable, or NULL.
static Op *index_store(const Op *old) {
  const Block *body = op_body(old, 0);
  Op *store = body->first;
  bool is_do = body->args.count == 2 && is_op(store, "fir.store") &&
               op_operand(store, 0) == block_arg(body, 1) && !block_arg(body, 0)->uses;
  return is_do && fir_type_of(block_arg(body, 1))->kind == FIR_INTEGER ? store : NULL;
}

static void raise_do_statement(Op *old, Op *store) {
  Builder b = builder_before(old);
  Control control = control_of(&b, op_operand(old, 0), op_operand(old, 1), op_operand(old, 2),
                               op_operand(store, 0)->type);
  Op *loop = build_do_loop(&b);
  op_set_operand(store, 0, add_loop_index(loop, control));
  move_body(op_body(old, 0), loop, true);
  store_final_index(&b, control, op_operand(store, 1));
  Value *final = op_operand(old->prev, 0);
  op_erase(old->prev);
  FOR_EACH_USE (use, vec_last(&old->results)) {
    if (is_op(use->user, "fir.store"))
      op_set_attr(use->user, INDEX_STORE, attr_unit());
    use_set(use, final);
  }
  op_erase(old);
}

// Carried values go through variables, where the analysis looks for reductions.
static void raise_expression_loop(Op *old) {
  Builder b = builder_before(old);
  Block *body = op_body(old, 0);
  Values inits = fir_segment(old, 4), variables = {0};
  VEC_FOR_EACH (init, inits) {
    if (made_by(op_operand(body->last, init_index), "arith.select"))
      simplify_extremum(op_operand(body->last, init_index)->op, block_arg(body, 1 + init_index));
    vec_push(&variables, fir_local(&b, init->type, NULL));
    fir_store(&b, init, vec_last(&variables));
  }
  Op *loop = build_do_loop(&b);
  op_set_attr(loop, EXPRESSION_LOOP, attr_unit());
  if (op_attr(old, FIELD_unordered) && !inits.count)
    op_set_attr(loop, UNORDERED_LOOP, attr_unit());
  Builder start = builder_at_end(op_body(loop, 0), old->loc), end = builder_before(body->last);
  move_index(loop, block_arg(body, 0),
             (Control){op_operand(old, 0), op_operand(old, 1), op_operand(old, 2)});
  VEC_FOR_EACH (variable, variables) {
    value_replace(block_arg(body, 1 + variable_index), fir_load(&start, variable));
    fir_store(&end, op_operand(body->last, variable_index), variable);
    value_replace(op_result(old, variable_index), fir_load(&b, variable));
  }
  move_body(body, loop, true);
  op_erase(old);
}

static void raise_do_loop(Op *old) {
  Values inits = fir_segment(old, 4);
  if (old->results.count != inits.count)
    return;
  VEC_FOR_EACH (init, inits)
    if (!fir_is_number(fir_type_of(init)))
      return;
  if (index_store(old))
    raise_do_statement(old, index_store(old));
  else
    raise_expression_loop(old);
}

// ---- do concurrent

bool is_concurrent_loop(const Op *loop) {
  return op_attr(loop, UNORDERED_LOOP) && op_attr(loop, UNORDERED_LOOP) != attr_unit();
}

static ReductionKind operator_of(const Attr *reduce) {
  static const char *const names[REDUCE_NONE] = {
      [REDUCE_ADD] = "add",  [REDUCE_MUL] = "multiply",    [REDUCE_MAX] = "max",
      [REDUCE_MIN] = "min",  [REDUCE_AND] = "iand",        [REDUCE_OR] = "ior",
      [REDUCE_XOR] = "ieor", [REDUCE_LOGICAL_AND] = "and", [REDUCE_LOGICAL_OR] = "or",
      [REDUCE_EQV] = "eqv",  [REDUCE_NEQV] = "neqv"};
  ReductionKind kind = 0;
  while (kind < REDUCE_NONE &&
         !(names[kind] && ends_with(attr_to_text(reduce), format("<%s>", names[kind]))))
    kind++;
  assert(kind < REDUCE_NONE);
  return kind;
}

static AccData locality_data(Value *variable) {
  return clause_data(variable, place_name(place_of(variable)));
}

static void raise_concurrent(Op *old) {
  Op *wrapper = op_parent(old);
  ops_move(op_body(wrapper, 0)->first, NULL, wrapper->block, wrapper);
  op_erase(wrapper);
  Builder b = builder_before(old);
  Block *body = op_body(old, 0);
  Values first = fir_segment(old, 0), last = fir_segment(old, 1), step = fir_segment(old, 2);
  Op *loop = build_do_loop(&b);
  op_set_attr(loop, UNORDERED_LOOP, attr_string("concurrent"));
  for (int k = 0; k < first.count; k++)
    move_index(loop, block_arg(body, k), (Control){first.items[k], last.items[k], step.items[k]});
  Values locals = fir_segment(old, 3), reductions = fir_segment(old, 4);
  VEC_FOR_EACH (local, locals) {
    const Attr *symbol = op_attr(old, FIELD_local_syms)->elements.items[local_index];
    const Op *localizer = symbol_lookup(op_root(old), symbol->text);
    bool is_copied =
        strstr(attr_to_text(op_attr(localizer, FIELD_locality_specifier_type)), "init");
    add_private_copy(loop, is_copied ? OP_ACC_FIRSTPRIVATE : OP_ACC_PRIVATE, locality_data(local));
    value_replace(block_arg(body, first.count + local_index), local);
  }
  VEC_FOR_EACH (reduction, reductions) {
    add_reduction(loop, locality_data(reduction),
                  operator_of(op_attr(old, FIELD_reduce_attrs)->elements.items[reduction_index]));
    value_replace(block_arg(body, first.count + locals.count + reduction_index), reduction);
  }
  move_body(body, loop, false);
  op_erase(old);
}

bool is_do_statement(const Op *op) {
  return is_op(op, "fir.do_concurrent") || (is_op(op, "fir.do_loop") && index_store(op));
}

void raise_structured_do(Op *op) {
  if (is_op(op, "fir.do_loop"))
    raise_do_statement(op, index_store(op));
  else
    raise_concurrent(op_body(op, 0)->last);
}

// ---- DO variables

static void drop_private_clause(Op *loop, const Value *variable) {
  Values clauses = op_group(loop, FIELD_privateOperands), kept = {0};
  VEC_FOR_EACH (clause, clauses)
    if (acc_var(clause->op) != variable)
      vec_push(&kept, clause);
  op_set_group(loop, FIELD_privateOperands, kept);
  VEC_FOR_EACH (clause, clauses)
    if (!clause->uses)
      op_erase(clause->op);
}

static bool is_only_read(const Value *variable, const Op *directive) {
  bool is_read = false;
  FOR_EACH_USE (use, variable) {
    if (!op_is_inside(use->user, directive) || use->user->code == OP_ACC_PRIVATE)
      continue;
    if (!is_op(use->user, "fir.load"))
      return false;
    is_read = true;
  }
  return is_read;
}

// Real programs list an enclosing loop's index as private, and expect it to keep its value.
static void keep_unset_privates(Op *directive) {
  Values clauses = op_group(directive, FIELD_privateOperands);
  VEC_FOR_EACH (clause, clauses) {
    Value *variable = clause->op->block ? acc_var(clause->op) : NULL;
    if (!variable || !fir_is_number(fir_type_of(variable)->target) ||
        !is_only_read(variable, directive))
      continue;
    diag_warning(clause->op->loc, "'%s' is private but never set here, so it keeps its value",
                 op_text_attr(clause->op, FIELD_name));
    drop_private_clause(directive, variable);
  }
}

const char *do_variable_name(const Value *variable) {
  const char *name = variable->op ? op_text_attr(variable->op, FIELD_uniq_name) : NULL;
  return name ? source_name(name) : NULL;
}

// The store that gives the index to its DO variable, which comes before any other effect.
static Op *store_of(const Value *index) {
  FOR_EACH_OP (op, index->block) {
    if (is_op(op, "fir.store") && without_converts(op_operand(op, 0)) == index)
      return op;
    if (op->regions.count || is_op(op, "fir.call"))
      break;
  }
  return NULL;
}

Control loop_control(const Op *loop, int k) {
  return (Control){op_group(loop, FIELD_lowerbound).items[k],
                   op_group(loop, FIELD_upperbound).items[k], op_group(loop, FIELD_step).items[k]};
}

// A loop without a directive has its store already. In a routine, every thread would make one.
static bool keeps_final_index(const Op *loop, const Value *variable) {
  const Op *declare = made_by(variable, "fir.declare");
  return !op_attr(loop, UNDIRECTED_LOOP) && !is_concurrent_loop(loop) &&
         (acc_enclosing_compute(loop) || acc_find_entry(loop, ACC_CLAUSE_SEQ, ACC_DEVICE_NONE) ||
          !declare || made_by(op_operand(declare, 0), "fir.alloca"));
}

// Gives each iteration a variable of its own for each index that the source names.
static void privatize_indices(Op *loop) {
  Block *body = op_body(loop, 0);
  if (op_attr(loop, EXPRESSION_LOOP))
    return;
  VEC_FOR_EACH (index, body->args) {
    const Op *store = store_of(index);
    Value *variable = store ? op_operand(store, 1) : NULL;
    if (!variable || value_is_inside(variable, loop))
      continue;
    Ops inner_loops = ops_with_code(loop, OP_ACC_LOOP);
    VEC_FOR_EACH (inner, inner_loops)
      drop_private_clause(inner, variable);
    Builder b = builder_at_start(body, loop->loc);
    value_replace_inside(
        variable, fir_local(&b, fir_unwrap(variable->type), do_variable_name(variable)), loop);
    drop_private_clause(loop, variable);
    b = builder_after(loop);
    if (keeps_final_index(loop, variable))
      store_final_index(&b, loop_control(loop, index_index), variable);
  }
}

// A loop that a jump leaves runs in order, and what follows may ask how far it came.
static void share_index_of_search(Op *loop) {
  FOR_EACH_OP (op, op_body(loop, 0))
    if (op_attr(op, INDEX_STORE))
      drop_private_clause(loop, op_operand(op, 1));
}

static void raise_in(Op *scope) {
  bool is_construct = acc_is_compute(scope);
  Ops ops = ops_preorder(scope);
  if (is_construct)
    keep_unset_privates(scope);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_ACC_LOOP)
      keep_unset_privates(op);
    if (op->code == OP_ACC_LOOP && op_attr(op, FIELD_unstructured))
      share_index_of_search(op);
    // A routine's other loops may stay as they are, unless their variable is shared among lanes.
    if (is_op(op, "fir.do_loop") && (is_construct || op_enclosing(op, OP_ACC_LOOP)))
      raise_do_loop(op);
    else if (is_op(op, "fir.do_concurrent.loop") && is_construct)
      raise_concurrent(op);
  }
  Ops loops = ops_with_code(scope, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops)
    privatize_indices(loop);
  fir_erase_dead_code(scope);
}

// A procedure with no directive of its own may still be called on the device.
static bool has_only_orphaned_loops(const Op *function) {
  return function->code == OP_FUNC_FUNC && !op_attr(function, ACC_ROUTINE_INFO_ATTR) &&
         !op_attr(function, OMP_DECLARE_TARGET) && !device_scopes(function).count &&
         ops_with_code(function, OP_ACC_LOOP).count;
}

static Ops loop_scopes(const Op *module) {
  Ops scopes = device_scopes(module);
  FOR_EACH_OP (function, op_body(module, 0))
    if (has_only_orphaned_loops(function))
      vec_push(&scopes, function);
  return scopes;
}

void pass_fortran_raise_loops(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = loop_scopes(module);
  VEC_FOR_EACH (scope, scopes)
    raise_in(scope);
}

// Flang makes the promise only for subscripts, so that `k = i + n * j; a(k)` would hide its form.
void pass_fortran_promise_no_overflow(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops ops = ops_named(scope, "arith.addi arith.subi arith.muli");
    VEC_FOR_EACH (op, ops)
      if (op_result(op, 0)->type->width >= 32)
        op_set_attr(op, FIELD_overflowFlags, attr_opaque("#arith.overflow<nsw>"));
  }
}
