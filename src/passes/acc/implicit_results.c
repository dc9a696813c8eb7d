// By the standard, what a `parallel` or `serial` construct stores in a scalar of no clause is lost.
// Programs written for NVIDIA's compilers count on getting back their sums, maxima and flags, and
// whatever a routine stores in a global. Such a scalar is copied instead of firstprivate, and
// gw-carry-results sees to it that the copy ends with the sequential value.
#include "passes/acc/implicit_data.h"

#include "analysis/effects.h"
#include "analysis/results.h"
#include "dialect/llvm/build.h"
#include "passes/acc/address_flow.h"
#include "passes/acc/loops.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

// How many branches back a store may be from the test that guards it, as in `a || b || c`.
enum { MAX_GUARD_DISTANCE = 3 };

typedef struct {
  Ops loads, stores; // also those of the file's functions that take the address
  Map calls;         // by such an access, the construct's call that leads to it
  Map aliases;       // the values that may hold the address
  bool leaves_construct, has_other_use;
} Accesses;

static void follow_address(const Value *address, Op *call, Accesses *accesses) {
  FOR_EACH_USE (use, address) {
    Op *op = use->user;
    Aliases aliases;
    map_put(&accesses->calls, op, call);
    if (find_aliases(use, &aliases)) {
      VEC_FOR_EACH (alias, aliases)
        if (set_add(&accesses->aliases, alias.address))
          follow_address(alias.address, call ? call : alias.call, accesses);
    } else if (op->code == OP_LLVM_LOAD) {
      vec_push(&accesses->loads, op);
    } else if (op->code == OP_LLVM_STORE && use_index(use) == 1) {
      vec_push(&accesses->stores, op);
    } else if (!parameter_for(use)) {
      accesses->has_other_use |= !acc_is_compute(op) && op->code != OP_ACC_REDUCTION &&
                                 !only_names_private(op) && !is_annotation(op);
    } else if (set_add(&accesses->aliases, parameter_for(use))) {
      follow_address(parameter_for(use), call ? call : op, accesses);
    }
    accesses->leaves_construct |= call != NULL;
  }
}

static Accesses accesses_of(const Op *clause) {
  Accesses accesses = {0};
  follow_address(op_result(clause, 0), NULL, &accesses);
  return accesses;
}

static bool is_in_cycle(const Block *block) {
  Map reached = {0};
  VEC_FOR_EACH (next, block->last->successors)
    find_reached(next, &(Map){0}, &reached);
  return set_has(&reached, block);
}

// A search stores what it has found on its way out, in a block that only its own test leads to.
static bool is_in_plain_loop(const Block *block) {
  int entries = 0;
  const Block *before = NULL;
  FOR_EACH_BLOCK (other, block->region)
    VEC_FOR_EACH (next, other->last->successors) {
      entries += next == block;
      before = next == block ? other : before;
    }
  return is_in_cycle(block) ||
         (entries == 1 && block->last->successors.count && is_in_cycle(before));
}

bool is_single_gang(const Op *construct) {
  return is_serial_construct(construct) || (!acc_entries(construct, ACC_CLAUSE_NUM_GANGS).count &&
                                            !ops_with_code(construct, OP_ACC_LOOP).count);
}

const Op *outermost_loop(const Op *op) {
  const Op *outermost = NULL;
  for (; !acc_is_compute(op) && !acc_is_compute(op_parent(op)); op = op_parent(op))
    outermost = op_parent(op)->code == OP_ACC_LOOP ? op_parent(op) : outermost;
  if (outermost || acc_is_compute(op) || !op->block->prev)
    return outermost;
  return is_single_gang(op_parent(op)) && is_in_plain_loop(op->block) ? op_parent(op) : NULL;
}

static const Op *loop_around(const Accesses *accesses, const Op *op) {
  return outermost_loop(map_get(&accesses->calls, op) ? map_get(&accesses->calls, op) : op);
}

// ---- Scalars that are only accumulated into

// What follows from the loads: values, and blocks with the number of branches left to follow.
typedef struct {
  Map values, guarded;
  Values worklist;
} Influence;

static void add_value(Influence *influence, Value *value) {
  if (set_add(&influence->values, value))
    vec_push(&influence->worklist, value);
}

static void add_guarded(Influence *influence, const Op *branch, int distance) {
  VEC_FOR_EACH (block, branch->successors) {
    set_add(&influence->guarded, block);
    VEC_FOR_EACH (arg, block->args)
      add_value(influence, arg);
    if (distance > 1)
      add_guarded(influence, block->last, distance - 1);
  }
}

// As the list in `std::max({m, x, y})` is.
static bool is_local(Value *address) {
  return defined_by(address_root(address), OP_LLVM_ALLOCA);
}

static Influence influence_of(Ops loads) {
  Influence influence = {0};
  VEC_FOR_EACH (load, loads)
    add_value(&influence, op_result(load, 0));
  VEC_FOR_EACH (value, influence.worklist)
    FOR_EACH_USE (use, value) {
      VEC_FOR_EACH (result, use->user->results)
        add_value(&influence, result);
      if (use->user->code == OP_LLVM_STORE && is_local(accessed_address(use->user)))
        add_value(&influence, address_root(accessed_address(use->user)));
      add_guarded(&influence, use->user, MAX_GUARD_DISTANCE);
    }
  return influence;
}

static bool follows_store(const Op *load, const Map *stores) {
  for (const Op *op = load; !acc_is_compute(op) && !is_function(op); op = op_parent(op))
    for (const Op *earlier = op->prev; earlier; earlier = earlier->prev)
      if (set_has(stores, earlier))
        return true;
  return false;
}

// A temporary has a store that owes nothing to its earlier value.
static bool only_updates(Accesses accesses) {
  Map stores = {0};
  Ops first_reads = {0};
  VEC_FOR_EACH (store, accesses.stores)
    set_add(&stores, store);
  VEC_FOR_EACH (load, accesses.loads)
    if (!follows_store(load, &stores))
      vec_push(&first_reads, load);
  Influence influence = influence_of(accesses.loads);
  VEC_FOR_EACH (store, accesses.stores)
    if (!set_has(&influence.values, op_operand(store, 0)) &&
        !set_has(&influence.guarded, store->block))
      return false;
  return first_reads.count > 0;
}

// As in `if (gap) run = 0; else run++`: a store builds on what an earlier iteration has left.
static bool carries_over(Accesses accesses) {
  Map stores = {0}, reached = {0};
  Ops exposed = {0};
  VEC_FOR_EACH (store, accesses.stores)
    set_add(&stores, store);
  VEC_FOR_EACH (store, accesses.stores)
    find_reached(op_body(loop_around(&accesses, store), 0), &stores, &reached);
  VEC_FOR_EACH (load, accesses.loads)
    if (set_has(&reached, load))
      vec_push(&exposed, load);
  Influence influence = influence_of(exposed);
  VEC_FOR_EACH (store, accesses.stores)
    if (set_has(&influence.values, op_operand(store, 0)))
      return !accesses.leaves_construct;
  return false;
}

// ---- Scalars that are only set

static bool is_conditional(const Op *op) {
  return op->block != op->block->region->first;
}

// LLVM has replaced the loads of a temporary with the value that was stored.
static bool is_read_again(const Op *store) {
  const Value *value = op_operand(store, 0);
  if (value->op && op_has_trait(value->op, CONSTANT_LIKE))
    return false;
  // `if (...) { at = i; a[i] = 0; }` records a value that has uses of its own.
  if (is_conditional(store) && (value->op ? value->op->block : value->block) != store->block)
    return false;
  FOR_EACH_USE (use, value) {
    const Op *user = op_ancestor_in(use->user, store->block);
    if (use->user != store && (user ? op_comes_before(store, user) : !is_conditional(store)))
      return true;
  }
  return false;
}

static bool only_sets(Accesses accesses) {
  VEC_FOR_EACH (store, accesses.stores)
    if (is_read_again(store))
      return false;
  return accesses.loads.count == 0;
}

// With a number of gangs, each runs the whole of any other loop, and means to have its own scalars.
bool runs_once(const Op *loop) {
  const Op *construct = acc_enclosing_compute(loop);
  return acc_is_compute(loop) || construct->code != OP_ACC_PARALLEL || may_span_gangs(loop) ||
         !acc_entries(construct, ACC_CLAUSE_NUM_GANGS).count;
}

static bool is_read_outside(const Accesses *accesses, const Map *loops) {
  VEC_FOR_EACH (load, accesses->loads)
    if (!set_has(loops, loop_around(accesses, load)))
      return true;
  return false;
}

// The construct may give it a first value, unless it goes on to use the result itself.
static const char *result_of_loops(Accesses accesses) {
  Ops all = accesses.stores;
  Map loops = {0};
  accesses.stores = (Ops){0};
  VEC_FOR_EACH (store, all) {
    const Op *loop = loop_around(&accesses, store);
    if (!loop)
      continue;
    if (!runs_once(loop))
      return NULL;
    set_add(&loops, loop);
    vec_push(&accesses.stores, store);
  }
  if (!accesses.stores.count || accesses.has_other_use ||
      (accesses.stores.count < all.count && is_read_outside(&accesses, &loops)))
    return NULL;
  return only_sets(accesses)                                ? RESULT_SET
         : only_updates(accesses) || carries_over(accesses) ? RESULT_UPDATED
                                                            : NULL;
}

// ---- Globals

static bool was_inlined(const Op *op) {
  return op->loc.full && starts_with(op->loc.full->text, "loc(callsite");
}

static bool is_set_by_inlined_routine(Accesses accesses) {
  VEC_FOR_EACH (store, accesses.stores)
    if (was_inlined(store))
      return true;
  return false;
}

static bool is_set_by_routine(Accesses accesses) {
  VEC_FOR_EACH (store, accesses.stores)
    if (map_get(&accesses.calls, store))
      return true;
  return is_set_by_inlined_routine(accesses);
}

static void await_result(Op *construct, Op *copy) {
  Op *last = construct;
  while (acc_is_data_exit(last->next))
    last = last->next;
  op_set_attr(copy, GW_IMPLIES_RESULTS, attr_unit());
  Builder b = builder_after(last);
  acc_set_entries(build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES), ACC_CLAUSE_WAIT,
                  acc_entries(construct, ACC_CLAUSE_ASYNC));
}

void copy_instead(Op *construct, Op *clause, const char *reason) {
  Values kept = {0}, all = op_group(construct, FIELD_firstprivateOperands);
  VEC_FOR_EACH (value, all)
    if (value->op != clause)
      vec_push(&kept, value);
  op_set_group(construct, FIELD_firstprivateOperands, kept);
  Op *copy = add_implicit_copy(construct, acc_read_data(clause), true);
  op_set_attr(copy, GW_RESULT, reason ? attr_string(reason) : NULL);
  op_replace(clause, copy->results);
  if (op_attr(construct, GW_IMPLIES_RESULTS))
    await_result(construct, copy);
}

// As in `{ set_size(); for (i = 0; i < size; i++) ... }`, with the routine in another file.
static bool is_read_after_leading_call(Accesses accesses, const CalleeEffects *callees) {
  const Op *call = callees->leading_call;
  VEC_FOR_EACH (load, accesses.loads)
    if (call && (load->block != call->block || op_comes_before(call, load)))
      return true;
  return false;
}

static bool is_shared_with_callee(const Op *construct, const Op *global, Accesses accesses,
                                  const CalleeEffects *callees) {
  bool is_written = accesses.stores.count > 0 || accesses.has_other_use;
  // With several threads, sharing it with another file's routine is a race, and a copy is dear.
  return set_has(&callees->written, global) || (is_written && set_has(&callees->named, global)) ||
         (callees->calls_unknown_code &&
          (is_serial_construct(construct) || is_read_after_leading_call(accesses, callees)) &&
          !is_constant_global(global));
}

// The host neither sets nor reads it, and no two iterations run at once.
static bool is_scratch(const Op *construct, const Op *clause) {
  FOR_EACH_USE (use, acc_var(clause))
    if (use->user != clause && !is_annotation(use->user))
      return false;
  Ops loops = ops_with_code(construct, OP_ACC_LOOP);
  VEC_FOR_EACH (loop, loops)
    if (!acc_entries(loop, ACC_CLAUSE_SEQ).count)
      return false;
  return defined_by(acc_var(clause), OP_LLVM_ALLOCA);
}

static void copy_if_result(Op *construct, Op *clause, const CalleeEffects *callees) {
  if (is_scratch(construct, clause))
    return;
  Accesses accesses = accesses_of(clause);
  const char *reason = result_of_loops(accesses);
  const Op *global = addressed_symbol(acc_var(clause)->op);
  // Nothing but the construct could have seen the copy that `volatile` was meant to expose.
  FOR_EACH_USE (use, op_result(clause, 0))
    if (reason)
      op_set_attr(use->user, FIELD_volatile_, NULL);
  bool is_routines_result = !reason && is_set_by_routine(accesses) && is_single_gang(construct);
  if (global && is_shared_with_callee(construct, global, accesses, callees))
    copy_instead(construct, clause, NULL);
  else if (is_routines_result || (global && is_set_by_inlined_routine(accesses)))
    copy_instead(construct, clause, RESULT_OF_ROUTINE);
  else if (reason)
    copy_instead(construct, clause, reason);
}

void copy_results(Op *construct, const CalleeEffects *callees) {
  Ops clauses = private_clauses(construct);
  VEC_FOR_EACH (clause, clauses) {
    if (clause->code != OP_ACC_FIRSTPRIVATE || !acc_is_implicit(clause))
      continue;
    const Type *type = op_type_attr(clause, FIELD_varType);
    if (is_scalar_type(type) && !is_llvm_ptr(type))
      copy_if_result(construct, clause, callees);
  }
}

void mark_unwritten_scalars(const Op *construct, const CalleeEffects *callees) {
  Ops clauses = data_clauses(construct);
  VEC_FOR_EACH (clause, clauses) {
    const Type *type = op_type_attr(clause, FIELD_varType);
    const Op *global = addressed_symbol(acc_var(clause)->op);
    if (clause->code == OP_ACC_COPYIN && acc_is_implicit(clause) && is_scalar_type(type) &&
        !op_group(clause, FIELD_bounds).count && callees->has_calls &&
        !(global ? acc_declared_clause(global) || set_has(&callees->written, global) ||
                       is_read_after_leading_call(accesses_of(clause), callees)
                 : callees->writes_through_memory))
      op_set_attr(clause, GW_NO_KNOWN_WRITER, attr_unit());
  }
}

// ---- Pointers

Value *add_pointer_result(Op *construct, AccData data) {
  Op *copy = add_implicit_copy(construct, data, true);
  op_set_attr(copy, GW_RESULT, attr_string(RESULT_POINTER));
  return op_result(copy, 0);
}

static void store_at_exits(Op *construct, Value *pointer, Value *result) {
  Ops exits = region_exits(op_region(construct, 0));
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    llvm_store(&b, llvm_load(&b, PTR, pointer), result);
  }
}

static void repeat_stores(Ops stores, Value *result) {
  VEC_FOR_EACH (store, stores) {
    Builder b = builder_after(store);
    llvm_store(&b, op_operand(store, 0), result);
  }
}

// As in `if (a[i] == wanted) found = &a[i]`.
static bool is_found_by_loops(Accesses accesses) {
  VEC_FOR_EACH (store, accesses.stores)
    if (!is_conditional(store))
      return false;
  return !accesses.loads.count && result_of_loops(accesses);
}

// The pointer stays firstprivate, which is what translates its first value.
static void copy_out_pointer(Op *construct, const Op *clause, const CalleeEffects *callees) {
  Accesses accesses = accesses_of(clause);
  const Op *global = addressed_symbol(acc_var(clause)->op);
  if (!accesses.stores.count || (global && set_has(&callees->named, global)))
    return;
  bool is_result = (global && is_set_by_inlined_routine(accesses)) || is_found_by_loops(accesses);
  // Loops that build on it, as `*end++ = x` does, run in order.
  bool is_carried = accesses.loads.count && result_of_loops(accesses);
  if (construct->code == OP_ACC_KERNELS || is_carried)
    store_at_exits(construct, op_result(clause, 0),
                   add_pointer_result(construct, acc_read_data(clause)));
  else if (is_result && !accesses.leaves_construct)
    repeat_stores(accesses.stores, add_pointer_result(construct, acc_read_data(clause)));
}

void copy_out_pointers(Op *construct, const CalleeEffects *callees) {
  Ops clauses = private_clauses(construct);
  VEC_FOR_EACH (clause, clauses)
    if (clause->code == OP_ACC_FIRSTPRIVATE && acc_is_implicit(clause) &&
        is_llvm_ptr(op_type_attr(clause, FIELD_varType)))
      copy_out_pointer(construct, clause, callees);
}
