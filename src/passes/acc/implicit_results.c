// By the standard, what a `parallel` or `serial` construct stores in a scalar of no clause is lost.
// Programs written for NVIDIA's compilers count on getting back their sums, maxima and flags, and
// whatever a routine stores in a global. Such a scalar is copied instead of firstprivate, and
// gw-carry-results sees to it that the copy ends with the sequential value.
#include "passes/acc/implicit_data.h"

#include "analysis/effects.h"
#include "analysis/results.h"
#include "dialect/llvm/build.h"
#include "passes/acc/variables.h"

// How many branches back a store may be from the test that guards it, as in `a || b || c`.
enum { MAX_GUARD_DISTANCE = 3 };

typedef struct {
  Ops loads, stores;
  bool has_other_use;
} Accesses;

static void find_accesses(const Value *address, Accesses *accesses) {
  FOR_EACH_USE (use, address) {
    Op *op = use->user;
    if (op->code == OP_LLVM_GETELEMENTPTR)
      find_accesses(op_result(op, 0), accesses);
    else if (is_plain_load(op))
      vec_push(&accesses->loads, op);
    else if (is_plain_store(op) && use_index(use) == 1)
      vec_push(&accesses->stores, op);
    else if (!acc_is_compute(op) && !only_names_private(op))
      accesses->has_other_use = true;
  }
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

static Influence influence_of(Ops loads) {
  Influence influence = {0};
  VEC_FOR_EACH (load, loads)
    add_value(&influence, op_result(load, 0));
  VEC_FOR_EACH (value, influence.worklist)
    FOR_EACH_USE (use, value) {
      VEC_FOR_EACH (result, use->user->results)
        add_value(&influence, result);
      add_guarded(&influence, use->user, MAX_GUARD_DISTANCE);
    }
  return influence;
}

static bool follows_store(const Op *load, const Map *stores) {
  for (const Op *op = load; !acc_is_compute(op); op = op_parent(op))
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

// ---- Scalars that are only set

// LLVM has replaced the loads of a temporary with the value that was stored.
static bool is_read_again(const Op *store) {
  const Value *value = op_operand(store, 0);
  if (value->op && op_has_trait(value->op, CONSTANT_LIKE))
    return false;
  bool is_conditional = store->block != store->block->region->first;
  FOR_EACH_USE (use, value) {
    const Op *user = op_ancestor_in(use->user, store->block);
    if (use->user != store && (user ? op_comes_before(store, user) : !is_conditional))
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
static bool is_in_single_loop(const Op *op, const Op *construct) {
  const Op *outermost = NULL;
  for (; op != construct; op = op_parent(op))
    outermost = op->code == OP_ACC_LOOP ? op : outermost;
  return outermost && (construct->code != OP_ACC_PARALLEL || may_span_gangs(outermost) ||
                       !acc_entries(construct, ACC_CLAUSE_NUM_GANGS).count);
}

static bool is_result_of_loops(Accesses accesses, const Op *construct) {
  VEC_FOR_EACH (store, accesses.stores)
    if (!is_in_single_loop(store, construct))
      return false;
  return accesses.stores.count > 0 && !accesses.has_other_use &&
         (only_sets(accesses) || only_updates(accesses));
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

static void copy_instead(Op *construct, Op *clause, const char *reason) {
  Values kept = {0}, all = op_group(construct, "firstprivateOperands");
  VEC_FOR_EACH (value, all)
    if (value->op != clause)
      vec_push(&kept, value);
  op_set_group(construct, "firstprivateOperands", kept);
  Op *copy = add_implicit_copy(construct, acc_read_data(clause), true);
  op_set_attr(copy, GW_RESULT, reason ? attr_string(reason) : NULL);
  op_replace(clause, copy->results);
}

static void copy_if_result(Op *construct, Op *clause, const CalleeEffects *callees) {
  Accesses accesses = {0};
  find_accesses(op_result(clause, 0), &accesses);
  const Op *global = addressed_symbol(acc_var(clause)->op);
  bool is_written = accesses.stores.count > 0 || accesses.has_other_use;
  if (global &&
      (set_has(&callees->written, global) || (is_written && set_has(&callees->named, global))))
    copy_instead(construct, clause, NULL);
  else if (global && is_set_by_inlined_routine(accesses))
    copy_instead(construct, clause, RESULT_OF_ROUTINE);
  else if (is_result_of_loops(accesses, construct))
    copy_instead(construct, clause, RESULT_OF_LOOP);
}

void copy_results(Op *construct, const CalleeEffects *callees) {
  Ops clauses = private_clauses(construct);
  VEC_FOR_EACH (clause, clauses) {
    if (clause->code != OP_ACC_FIRSTPRIVATE || !acc_is_implicit(clause))
      continue;
    const Type *type = op_type_attr(clause, "varType");
    if (is_scalar_type(type) && !is_llvm_ptr(type))
      copy_if_result(construct, clause, callees);
  }
}

// ---- Pointers

static bool is_assigned(const Value *variable) {
  Accesses accesses = {0};
  find_accesses(variable, &accesses);
  return accesses.stores.count > 0;
}

// The pointer stays firstprivate, which is what translates its first value.
static void copy_out_pointer(Op *construct, const Op *clause) {
  Op *copy = add_implicit_copy(construct, acc_read_data(clause), true);
  op_set_attr(copy, GW_RESULT, attr_string(RESULT_POINTER));
  Ops exits = region_exits(op_region(construct, 0));
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    llvm_store(&b, llvm_load(&b, PTR, op_result(clause, 0)), op_result(copy, 0));
  }
}

void copy_out_pointers(Op *construct, const CalleeEffects *callees) {
  Ops clauses = private_clauses(construct);
  VEC_FOR_EACH (clause, clauses) {
    if (clause->code != OP_ACC_FIRSTPRIVATE || !acc_is_implicit(clause) ||
        !is_llvm_ptr(op_type_attr(clause, "varType")) || !is_assigned(op_result(clause, 0)))
      continue;
    const Op *global = addressed_symbol(acc_var(clause)->op);
    if (construct->code == OP_ACC_KERNELS && !(global && set_has(&callees->named, global)))
      copy_out_pointer(construct, clause);
  }
}
