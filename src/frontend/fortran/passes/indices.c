// The value that a DO variable has after its loop, in a compute construct. The variable is private
// to the construct, unless the program goes on to use what the construct left in it.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"

// ---- Whether a value may come from a construct

typedef struct {
  const Value *variable;
  Map setters;      // the constructs that have it as a DO variable, and the ops around them
  Map predecessors; // from blocks to their Blocks
  Map seen;
} Search;

static bool stores(const Op *op, const Value *variable) {
  return is_op(op, "fir.store") && op_operand(op, 1) == variable;
}

static Blocks predecessors_of(Search *search, const Block *block) {
  if (!map_get(&search->predecessors, block)) {
    FOR_EACH_BLOCK (each, block->region)
      map_put(&search->predecessors, each, NEW(Blocks));
    FOR_EACH_BLOCK (each, block->region)
      VEC_FOR_EACH (next, each->last->successors)
        vec_push((Blocks *)map_get(&search->predecessors, next), each);
  }
  return *(Blocks *)map_get(&search->predecessors, block);
}

static void push_predecessors(Search *search, const Block *block, Ops *starts) {
  Op *parent = block->region->op;
  Blocks predecessors = predecessors_of(search, block);
  VEC_FOR_EACH (predecessor, predecessors)
    vec_push(starts, predecessor->last);
  if (block != block->region->first || parent->code == OP_FUNC_FUNC)
    return;
  if (is_op(parent, "fir.do_loop fir.iterate_while acc.loop"))
    vec_push(starts, block->region->last->last);
  vec_push(starts, parent);
}

// Searches backwards from the op, as far as the stores.
static bool may_follow_setter(Search *search, Op *reader) {
  Ops starts = {0};
  vec_push(&starts, reader);
  VEC_FOR_EACH (start, starts) {
    const Op *op = start->prev;
    if (!set_add(&search->seen, start))
      continue;
    while (op && !stores(op, search->variable) && !set_has(&search->setters, op))
      op = op->prev;
    if (op && set_has(&search->setters, op))
      return true;
    if (!op)
      push_predecessors(search, start->block, &starts);
  }
  return false;
}

static bool is_read_after_constructs(const Value *variable, Ops final_stores) {
  Search search = {.variable = variable};
  VEC_FOR_EACH (store, final_stores)
    if (op_operand(store, 1) == variable)
      for (const Op *op = acc_enclosing_compute(store); op && set_add(&search.setters, op);)
        op = op_parent(op);
  FOR_EACH_USE (use, variable) {
    Op *user = use->user;
    if (!stores(user, variable) && user->code != OP_ACC_PRIVATE && !acc_is_data_entry(user) &&
        may_follow_setter(&search, user))
      return true;
  }
  return false;
}

// ---- Deciding

static bool is_named_by(const Op *directive, const Value *variable) {
  VEC_FOR_EACH (use, directive->operands)
    if (acc_is_data_entry(use.value->op) && acc_var(use.value->op) == variable)
      return true;
  return false;
}

static bool is_named_around(const Op *op, const Value *variable) {
  while ((op = op_enclosing(op, OP_ACC_DATA)))
    if (is_named_by(op, variable))
      return true;
  return false;
}

static bool is_dummy(const Value *variable) {
  const Op *declare = made_by(variable, "fir.declare");
  return declare && !op_operand(declare, 0)->op;
}

typedef struct {
  Ops stores;
  Map judged, is_observed;
} FinalValues;

// Within a parallel loop the threads have a variable each.
static bool is_shared(FinalValues *finals, const Op *construct, const Op *store) {
  const Value *variable = op_operand(store, 1);
  if (construct->code == OP_ACC_PARALLEL || !runs_in_order(store))
    return false;
  if (is_named_around(construct, variable))
    return true;
  if (set_add(&finals->judged, variable) &&
      (is_dummy(variable) || is_read_after_constructs(variable, finals->stores)))
    set_add(&finals->is_observed, variable);
  return set_has(&finals->is_observed, variable);
}

static void privatize(Op *construct, Value *variable) {
  Builder outside = builder_before(construct);
  Builder b = builder_at_start(op_body(construct, 0), construct->loc);
  Value *local = fir_local(&b, fir_unwrap(variable->type), do_variable_name(variable));
  value_replace_inside(variable, local, construct);
  fir_store(&b, fir_load(&outside, variable), local);
}

static Ops final_stores_in(const Op *scope) {
  Ops all = ops_named(scope, "fir.store"), found = {0};
  VEC_FOR_EACH (store, all)
    if (op_attr(store, INDEX_STORE) && acc_enclosing_compute(store))
      vec_push(&found, store);
  return found;
}

static void settle_construct(Op *construct, const Map *shared) {
  Ops ops = ops_preorder(construct), own = final_stores_in(construct);
  Map is_read = {0}, done = {0};
  VEC_FOR_EACH (op, ops)
    for (int i = 0; !op_attr(op, INDEX_STORE) && i < op->operands.count; i++)
      set_add(&is_read, op_operand(op, i));
  VEC_FOR_EACH (store, own)
    if (set_has(shared, store))
      set_add(&done, op_operand(store, 1));
  VEC_FOR_EACH (store, own) {
    Value *variable = op_operand(store, 1);
    if (value_is_inside(variable, construct) || is_named_by(construct, variable) ||
        set_has(shared, store))
      continue;
    if (!set_has(&is_read, variable))
      op_erase(store);
    else if (set_add(&done, variable))
      privatize(construct, variable);
  }
}

void pass_fortran_settle_final_indices(Op *module, const PassOptions *options) {
  (void)options;
  FOR_EACH_OP (function, op_body(module, 0)) {
    FinalValues finals = {.stores = final_stores_in(function)};
    Map shared = {0};
    VEC_FOR_EACH (store, finals.stores)
      if (is_shared(&finals, acc_enclosing_compute(store), store))
        set_add(&shared, store);
    Ops constructs = ops_named(function, "acc.parallel acc.kernels acc.serial");
    VEC_FOR_EACH (construct, constructs) {
      settle_construct(construct, &shared);
      fir_erase_dead_code(construct);
    }
  }
}
