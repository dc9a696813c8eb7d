// A carried value is a reduction, or is only assigned, or is a recurrence. One that is only
// assigned lives in memory outside the loop. The last iteration stores it if all assign it, and any
// may if all assign the same value. Otherwise reductions find the last assignment.
#include "passes/parallel/carried.h"

#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "analysis/reduction_chain.h"
#include "analysis/results.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/last_assignment.h"
#include "passes/scalar/scalar.h"

// How one iteration arrives at the value that it yields.
typedef struct {
  Op *loop;
  Map merges; // the values that may still be the carried one
  Map seen;
  Values assigned;
  bool is_uniform; // all iterations assign, or none does
  bool is_read, passes_while;
} Assignments;

static Values sources_of(const Value *merge) {
  Op *op = merge->op ? merge->op : merge->block->region->op;
  Values sources = {0};
  int index = merge->index;
  if (op->code == OP_LLVM_SELECT) {
    vec_push(&sources, op_operand(op, 1));
    vec_push(&sources, op_operand(op, 2));
  } else if (op->code == OP_SCF_IF) {
    vec_push(&sources, op_operand(op_body(op, 0)->last, index));
    vec_push(&sources, op_operand(op_body(op, 1)->last, index));
  } else if (op->code == OP_SCF_FOR) {
    vec_push(&sources, for_init(op, index - !merge->op));
    vec_push(&sources, for_yielded(op, index - !merge->op));
  }
  return sources;
}

static void trace_assignments(Assignments *a, Value *value) {
  if (!set_add(&a->seen, value))
    return;
  if (!set_has(&a->merges, value)) {
    vec_push(&a->assigned, value);
    return;
  }
  Op *op = value->op ? value->op : value->block->region->op;
  if (op == a->loop)
    return;
  a->passes_while |= op->code == OP_SCF_WHILE;
  a->is_uniform &=
      op->code != OP_SCF_WHILE &&
      is_loop_invariant(op_operand(op, op->code == OP_SCF_FOR ? FOR_UPPER : 0), a->loop);
  Values sources = sources_of(value);
  VEC_FOR_EACH (source, sources) {
    trace_assignments(a, source);
  }
}

static Assignments assignments_of(Op *loop, int index) {
  Assignments a = {.loop = loop, .is_uniform = true};
  a.is_read = !is_only_handed_on(loop, index, &a.merges);
  trace_assignments(&a, for_yielded(loop, index));
  return a;
}

static bool assigns_one_value(const Assignments *a) {
  return a->assigned.count == 1 && is_loop_invariant(a->assigned.items[0], a->loop);
}

// As in `if (a[i] < 0) at = i`.
static bool needs_last_assignment(const Assignments *a) {
  return !a->is_uniform && a->assigned.count > 0 && !assigns_one_value(a);
}

static bool is_reduction(const Op *loop, int index, Chain *chain) {
  return match_carried_chain(loop, index, chain) && chain->kind != REDUCE_NONE;
}

static const char *name_in(Value *value, int depth) {
  const char *name = value->op ? op_text_attr(value->op, GW_NAME) : NULL;
  Values sources = value->op && depth > 0 ? sources_of(value) : (Values){0};
  for (int i = sources.count - 1; !name && i >= 0; i--)
    name = name_in(sources.items[i], depth - 1);
  return name;
}

static const char *name_of_carried(const Op *loop, int index) {
  enum { MAX_DEPTH = 8 };
  const char *name = name_in(for_yielded(loop, index), MAX_DEPTH);
  if (!name && defined_by(for_init(loop, index), OP_LLVM_LOAD))
    name = pointer_name(for_init(loop, index));
  return quoted_name(name, "a scalar");
}

static bool depends_on(const Value *value, const Map *sources, const Op *loop, Map *seen) {
  if (set_has(sources, value))
    return true;
  if (!value->op || !value_is_inside(value, loop) || !set_add(seen, value))
    return false;
  Values inputs = value->op->regions.count > 0 ? sources_of(value) : op_operands(value->op);
  VEC_FOR_EACH (input, inputs) {
    if (depends_on(input, sources, loop, seen))
      return true;
  }
  return false;
}

static bool is_conditional_temporary(Op *loop, int index) {
  Assignments a = assignments_of(loop, index);
  if (op_result(loop, index)->uses || !set_has(&a.merges, for_yielded(loop, index)))
    return false;
  VEC_FOR_EACH (value, a.assigned) {
    if (!depends_on(value, &a.merges, loop, &(Map){0}))
      return true;
  }
  return a.passes_while;
}

bool drop_conditional_temporaries(Op *loop) {
  bool changed = false;
  for (int i = loop->results.count - 1; i >= 0; i--) {
    Chain chain;
    if (is_reduction(loop, i, &chain) || !is_conditional_temporary(loop, i))
      continue;
    value_replace(for_carried(loop, i), for_init(loop, i));
    for_erase_carried(loop, i);
    changed = true;
  }
  return changed;
}

// Whether the loop reads the variable only after code that may have assigned it afresh. If the user
// calls the loop independent, that code has run.
static bool reads_own_assignments(Op *loop, int index, const Assignments *a) {
  FOR_EACH_USE (use, for_carried(loop, index)) {
    const Op *user = use->user;
    if (!op_has_trait(user, TERMINATOR) && !is_loop(user) && user->code != OP_LLVM_SELECT)
      return false;
  }
  VEC_FOR_EACH (value, a->assigned) {
    if (depends_on(value, &a->merges, loop, &(Map){0}))
      return false;
  }
  return is_independent(loop) && !a->is_uniform;
}

static bool is_zero_or_one(const Value *value) {
  const Op *op = value->op ? value->op : value->block->region->op;
  if (op_attr(op, GW_REDUCTIONS) && value != for_index(op) && !value->op)
    return is_zero_or_one(for_init(op, value->index - 1));
  return is_int(value, 0) || is_int(value, 1) || value->type == I1 ||
         (defined_by(value, OP_LLVM_ZEXT) && op_operand(op, 0)->type == I1) ||
         (defined_by(value, OP_GW_COMBINE) && is_logical(reduction_of(op)));
}

// Any step of `&&` or `||` turns a true value into 1, but a loop that makes none must not.
static bool may_lose_first_value(const Op *loop, int index, Chain chain) {
  return is_logical(chain.kind) && for_init(loop, index)->type->kind == TYPE_INTEGER &&
         !is_zero_or_one(for_init(loop, index));
}

// A loop that needs to be parallel has to do without the sequential answer for such steps.
static bool must_keep_order(const Op *loop, Chain chain) {
  return chain.restarts_after_nan && !is_independent(loop) &&
         (!has_directive(loop) || is_in_parallel_loop(loop));
}

const char *carried_obstacle(Op *loop, bool allows_only_reductions) {
  for (int i = 0; i < loop->results.count; i++) {
    Chain chain;
    if (is_reduction(loop, i, &chain) && must_keep_order(loop, chain))
      return format("the %s of %s would depend on the order if a term were NaN",
                    reduction_spelling(chain.kind), name_of_carried(loop, i));
    Assignments a = assignments_of(loop, i);
    if (is_reduction(loop, i, &chain) && !(a.passes_while && may_lose_first_value(loop, i, chain)))
      continue;
    if (a.is_read && !reads_own_assignments(loop, i, &a))
      return format("%s carries a value from one iteration to the next", name_of_carried(loop, i));
    bool finds_last = is_independent(loop) && can_reduce_last_assignment(for_init(loop, i)->type);
    if (allows_only_reductions || a.passes_while ||
        !(a.is_uniform || assigns_one_value(&a) || finds_last))
      return format("the last value assigned to %s is used after the loop",
                    name_of_carried(loop, i));
  }
  return NULL;
}

static bool is_touched(Op *op, MemoryAccess place) {
  MemoryAccesses accesses = memory_accesses(op);
  VEC_FOR_EACH (access, accesses) {
    if (accesses_may_alias(place, access))
      return true;
  }
  return false;
}

static bool is_result(const Op *store) {
  const Op *clause = clause_behind(pointer_base(accessed_address(store)));
  return clause && op_attr(clause, GW_RESULT);
}

// A gang that put back what it had loaded could undo another's store.
static bool is_there_already(const Op *store, const Value *value) {
  Op *load = value->op;
  if (!load || !is_plain_load(load) || load->block != store->block ||
      !is_same_address(accessed_address(load), accessed_address(store)))
    return false;
  MemoryAccess place = memory_accesses(load).items[0];
  for (Op *op = load; op != store; op = op->next)
    if (is_clobbered(place, memory_accesses(op)))
      return false;
  return true;
}

// The store of the result that could as well happen during the loop, or NULL.
static Op *final_store(Op *loop, const Value *result) {
  bool is_alone = is_kernels_region(op_enclosing(loop, OP_ACC_COMPUTE_REGION));
  FOR_EACH_USE (use, result) {
    Op *store = use->user;
    if (!is_plain_store(store) || use_index(use) != 0 || store->block != loop->block ||
        !is_visible_at(accessed_address(store), loop) || !(is_alone || is_result(store)))
      continue;
    Op *op = loop;
    while (op != store && !is_touched(op, memory_accesses(store).items[0]))
      op = op->next;
    if (op == store)
      return store;
  }
  return NULL;
}

Value *move_result_to_memory(Op *loop, int index) {
  Value *result = op_result(loop, index);
  Op *store = final_store(loop, result);
  Value *home = store ? accessed_address(store) : slot_before(loop, for_init(loop, index));
  if (store) {
    op_move_before(store, loop);
    op_set_operand(store, 0, for_init(loop, index));
    if (is_there_already(store, for_init(loop, index)))
      op_erase(store);
  }
  Builder b = builder_after(loop);
  value_replace(result, llvm_load(&b, result->type, home));
  return home;
}

// Whether the iteration has assigned the value: an i1 that follows the same merges.
static Value *build_is_assigned(const Assignments *a, Value *value, Map *flags) {
  Builder top = builder_before(a->loop);
  Op *op = value->op ? value->op : value->block->region->op;
  if (!set_has(&a->merges, value) || op == a->loop)
    return llvm_int(&top, I1, !set_has(&a->merges, value));
  if (map_get(flags, value))
    return map_get(flags, value);
  Values sources = sources_of(value);
  Value *first = build_is_assigned(a, sources.items[0], flags);
  if (op->code == OP_SCF_FOR) {
    int index = value->index - !value->op;
    int added = for_add_carried(op, first);
    map_put(flags, for_carried(op, index), for_carried(op, added));
    map_put(flags, op_result(op, index), op_result(op, added));
    op_set_operand(op_body(op, 0)->last, added, build_is_assigned(a, sources.items[1], flags));
    return map_get(flags, value);
  }
  Value *second = build_is_assigned(a, sources.items[1], flags);
  if (op->code == OP_SCF_IF) {
    op_add_operand(op_body(op, 0)->last, first);
    op_add_operand(op_body(op, 1)->last, second);
    map_put(flags, value, op_add_result(op, I1));
  } else {
    Builder b = builder_before(op);
    map_put(flags, value, llvm_select(&b, op_operand(op, 0), first, second));
  }
  return map_get(flags, value);
}

// The inner loop that does all the assigning, and can store the value itself; or NULL.
static Op *inner_assigner(const Op *loop, int index) {
  Value *next = for_yielded(loop, index);
  Op *inner = defined_by(next, OP_SCF_FOR);
  return inner && inner->block == op_body(loop, 0) && value_has_one_use(next) &&
                 for_init(inner, next->index) == for_carried(loop, index) &&
                 value_has_one_use(for_carried(loop, index))
             ? inner
             : NULL;
}

// `loops` is the nest down to the one that carries the value at `index`.
static void store_when_assigned(Ops loops, int index, Value *home, bool is_uniform) {
  Op *loop = vec_last(&loops);
  Value *next = for_yielded(loop, index);
  Op *inner = inner_assigner(loop, index);
  Assignments a = assignments_of(loop, index);

  Assignments within = inner ? assignments_of(inner, next->index) : a;
  if (inner && (!is_uniform || within.is_uniform) &&
      (!within.is_read || reads_own_assignments(inner, next->index, &within))) {
    op_set_operand(op_body(loop, 0)->last, index, for_init(loop, index));
    vec_push(&loops, inner);
    store_when_assigned(loops, next->index, home, is_uniform);
  } else {
    Value *stores = build_is_assigned(&a, next, &(Map){0});
    Builder b = builder_in(loop, 0);
    for (int i = 0; is_uniform && i < loops.count; i++) {
      Value *last = llvm_sub(&b, op_operand(loops.items[i], FOR_UPPER), llvm_i64(&b, 1));
      stores = llvm_and(&b, stores, llvm_icmp(&b, EQ, for_index(loops.items[i]), last));
    }
    b = builder_in(scf_if(&b, stores, NO_TYPES), 0);
    bool is_flag = a.assigned.count == 1 && !value_is_inside(a.assigned.items[0], loop);
    Op *store = llvm_store(&b, is_flag ? a.assigned.items[0] : next, home);
    op_set_attr(store, GW_LAST_VALUE, is_uniform ? attr_unit() : NULL);
  }
  value_replace(for_carried(loop, index), for_init(loop, index));
  for_erase_carried(loop, index);
}

static void keep_unless_stepped(Op *loop, int index) {
  Assignments a = assignments_of(loop, index);
  Value *has_stepped = build_is_assigned(&a, for_yielded(loop, index), &(Map){0});
  Builder b = builder_before(loop);
  Value *first = for_init(loop, index);
  Value *zero = llvm_int(&b, first->type, 0);
  op_set_operand(loop, FOR_INITS + index,
                 llvm_cast(&b, OP_LLVM_ZEXT, llvm_icmp(&b, NE, first, zero), first->type));
  int any = for_add_carried(loop, zero);
  b = builder_in(loop, 0);
  op_set_operand(op_body(loop, 0)->last, any,
                 build_combine(&b, REDUCE_OR, for_carried(loop, any),
                               llvm_cast(&b, OP_LLVM_ZEXT, has_stepped, first->type)));
  b = builder_after(loop);
  Value *total = op_result(loop, index);
  Value *chosen = llvm_select(&b, llvm_icmp(&b, NE, op_result(loop, any), zero), total, first);
  value_replace(total, chosen);
  op_set_operand(chosen->op, 1, total);
}

bool carries_only_declared_reductions(const Op *loop) {
  for (int i = 0; i < loop->results.count; i++) {
    Chain chain;
    if (!is_reduction(loop, i, &chain) || !is_combined_already(chain))
      return false;
  }
  return true;
}

static bool is_stored_as_result(const Value *value) {
  FOR_EACH_USE (use, value)
    if (is_plain_store(use->user) && is_result(use->user))
      return true;
  return false;
}

bool has_last_assignment_result(Op *loop) {
  for (int i = 0; i < loop->results.count; i++) {
    Assignments a = assignments_of(loop, i);
    if (!is_reduction(loop, i, &(Chain){0}) && needs_last_assignment(&a) &&
        is_stored_as_result(op_result(loop, i)))
      return true;
  }
  return false;
}

static void lower_assigned(Op *loop, int index) {
  Assignments a = assignments_of(loop, index);
  if (needs_last_assignment(&a)) {
    reduce_last_assignment(loop, index, build_is_assigned(&a, for_yielded(loop, index), &(Map){0}));
    value_replace(for_carried(loop, index), for_init(loop, index));
    for_erase_carried(loop, index);
    return;
  }
  Ops nest = {0};
  vec_push(&nest, loop);
  store_when_assigned(nest, index, move_result_to_memory(loop, index), a.is_uniform);
}

void lower_carried(Op *loop, bool reports_reductions) {
  Chain chain;
  for (int i = loop->results.count - 1; i >= 0; i--) {
    if (is_reduction(loop, i, &chain)) {
      if (may_lose_first_value(loop, i, chain))
        keep_unless_stepped(loop, i);
      continue;
    }
    lower_assigned(loop, i);
  }
  Attrs kinds = {0};
  for (int i = 0; i < loop->results.count; i++) {
    is_reduction(loop, i, &chain);
    if (reports_reductions && !is_combined_already(chain))
      diag_remark(loop->loc, "implicit reduction(%s) on %s", reduction_spelling(chain.kind),
                  name_of_carried(loop, i));
    combine_steps(chain);
    vec_push(&kinds, reduction_attr(chain.exact_kind));
  }
  op_set_attr(loop, GW_REDUCTIONS, attr_array(kinds));
}
