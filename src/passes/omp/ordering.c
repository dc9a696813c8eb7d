// Loops whose iterations depend on earlier ones: `ordered`, `scan`, and those that a front end has
// marked. The threads of a team take turns at `ordered`; one thread runs all of the others.
#include "passes/omp/lowering.h"

#include "dialect/scf/build.h"

static bool scans(const Op *leaf) {
  return enum_value(&omp_reduction_modifiers, op_attr(leaf, FIELD_reduction_mod), 0) ==
         OMP_REDUCTION_INSCAN;
}

static bool is_ordered(const Op *leaf) {
  return op_attr(leaf, FIELD_ordered);
}

static bool is_marked(const Op *leaf) {
  return op_attr(leaf, OMP_IN_ORDER);
}

static bool has_leaf(Chain chain, bool (*test)(const Op *leaf)) {
  VEC_FOR_EACH (leaf, chain.leaves)
    if (test(leaf))
      return true;
  return false;
}

const char *why_ordered(Chain chain) {
  if (has_leaf(chain, scans))
    return "it holds 'scan', so one thread runs the loop";
  if (has_leaf(chain, is_marked))
    return "any iteration may be the last to set a lastprivate variable, so one thread runs the "
           "loop";
  return has_leaf(chain, is_ordered) ? "it is 'ordered'" : NULL;
}

// The ops of that kind that bind to the loop.
static Ops own_ops(const Op *nest, OpCode code) {
  Ops all = ops_with_code(nest, code), own = {0};
  VEC_FOR_EACH (op, all)
    if (op_enclosing(op, OP_OMP_LOOP_NEST) == nest)
      vec_push(&own, op);
  return own;
}

// ---- ordered

static Value *start_turns(Place place, Op *wrapper) {
  Builder b = builder_before(wrapper);
  Value *next = team_variable(place, I64, 1), *zero = llvm_i64(&b, 0);
  build_team_barrier(&b, place);
  Builder first = builder_in(scf_if(&b, llvm_icmp(&b, EQ, place.thread, zero), NO_TYPES), 0);
  llvm_store(&first, zero, next);
  build_team_barrier(&b, place);
  return next;
}

static void call_before(Op *op, const char *routine, Values args) {
  Builder b = builder_before(op);
  llvm_call(&b, routine, NULL, args);
}

// An iteration of a doacross loop that waits for any earlier one waits for them all to end.
static void take_turns(Place place, Chain chain) {
  Op *wrapper = chain.leaves.items[0], *nest = chain.nest;
  Builder outside = builder_before(wrapper), b = builder_at_start(op_body(nest, 0), nest->loc);
  Value *trips = NULL;
  Ranges ranges = ranges_of_nest(&outside, nest, &trips);
  Values turn =
      VALUES(start_turns(place, wrapper), iteration_number(&b, ranges, op_body(nest, 0)->args));
  Ops regions = own_ops(nest, OP_OMP_ORDERED_REGION), waits = own_ops(nest, OP_OMP_ORDERED),
      exits = region_exits(op_region(nest, 0));
  VEC_FOR_EACH (region, regions) {
    call_before(region, "__gw_omp_await_turn", turn);
    call_before(region->next, "__gw_omp_pass_turn", turn);
  }
  VEC_FOR_EACH (wait, waits)
    if (enum_value(&omp_doacross_kinds, op_attr(wait, FIELD_doacross_depend_type), 0) ==
        OMP_DOACROSS_SINK)
      call_before(wait, "__gw_omp_await_turn", turn);
  VEC_FOR_EACH (exit, exits)
    call_before(exit, "__gw_omp_pass_turn", turn);
}

static bool can_take_turns(Place place, Chain chain) {
  return place.team_loop && place.threads && place.threading != THREADS_IN_TURN &&
         !has_leaf(chain, scans) && !has_leaf(chain, is_marked) &&
         !holds_asking_call(place.facts, chain.nest);
}

static void drop_ordered_directives(const Op *nest) {
  Ops regions = own_ops(nest, OP_OMP_ORDERED_REGION), waits = own_ops(nest, OP_OMP_ORDERED);
  VEC_FOR_EACH (region, regions)
    dissolve_construct(region);
  VEC_FOR_EACH (wait, waits)
    op_erase(wait);
}

// ---- scan

static void copy_elements(Elements elements, Value *to, Value *from, Op *anchor) {
  Builder b = builder_before(anchor);
  if (is_int(elements.count, 1) && !is_llvm_aggregate(elements.type))
    llvm_store(&b, llvm_load(&b, elements.type, from), to);
  else
    llvm_memcpy(&b, to, from,
                llvm_mul(&b, elements.count, llvm_i64(&b, llvm_size_of(elements.type))));
}

// Gives the copy the running value: by combining where bytes will not do.
static void start_scan_phase(Elements elements, Value *copy, Value *running, Op *anchor) {
  if (!elements.variable.is_by_reference) {
    copy_elements(elements, copy, running, anchor);
    return;
  }
  initialize_elements(elements, copy, anchor);
  combine_elements(elements, copy, running, anchor);
}

static void start_phase(Elements elements, bool is_input, Value *copy, Value *running, Op *anchor) {
  if (is_input)
    initialize_elements(elements, copy, anchor);
  else
    start_scan_phase(elements, copy, running, anchor);
}

static void end_phase(Elements elements, bool is_input, Value *copy, Value *running, Op *anchor) {
  if (is_input)
    combine_elements(elements, running, copy, anchor);
  destroy_elements(elements, copy, anchor);
}

// The thread keeps the running value of a number to itself until the loop ends.
static Value *running_value(Elements elements, Op *wrapper, Value *runs) {
  if (elements.variable.is_by_reference || !is_int(elements.count, 1))
    return elements.original;
  Builder b = builder_before(wrapper);
  Value *running = llvm_alloca(&b, elements.type, NULL);
  copy_elements(elements, running, elements.original, op_body(scf_if(&b, runs, NO_TYPES), 0)->last);
  b = builder_after(wrapper);
  copy_elements(elements, elements.original, running, op_body(scf_if(&b, runs, NO_TYPES), 0)->last);
  return running;
}

static void scan_variable(Chain chain, Shared variable, Op *scan, Value *runs) {
  Op *wrapper = chain.leaves.items[0];
  bool is_inclusive = op_value(scan, FIELD_inclusive_vars);
  Builder b = builder_before(wrapper);
  Elements elements = elements_of(&b, variable);
  Value *running = running_value(elements, wrapper, runs), *copy = give_copy(&b, elements);
  start_phase(elements, is_inclusive, copy, running, op_body(chain.nest, 0)->first);
  end_phase(elements, is_inclusive, copy, running, scan);
  start_phase(elements, !is_inclusive, copy, running, scan);
  Ops exits = region_exits(op_region(chain.nest, 0));
  VEC_FOR_EACH (exit, exits)
    end_phase(elements, !is_inclusive, copy, running, exit);
}

static void expand_scan(Chain chain, Value *runs) {
  Ops directives = own_ops(chain.nest, OP_OMP_SCAN);
  if (directives.count != 1) {
    diag_error(chain.nest->loc, "a loop with an 'inscan' reduction must hold one 'scan' directive");
    return;
  }
  SharedList reductions = merged_reductions(chain);
  VEC_FOR_EACH (variable, reductions)
    scan_variable(chain, variable, directives.items[0], runs);
  op_erase(directives.items[0]);
}

// ---- Either

static Value *is_first_sharer(Place place, Chain chain) {
  Builder b = builder_before(chain.leaves.items[0]);
  Value *team = or_else(&b, binds_to(chain, OMP_BIND_TEAMS) ? place.team : NULL, 0);
  Value *thread = or_else(&b, binds_to(chain, OMP_BIND_PARALLEL) ? place.thread : NULL, 0);
  return llvm_icmp(&b, EQ, llvm_or(&b, team, thread), llvm_i64(&b, 0));
}

Value *order_iterations(Place place, Chain chain) {
  Value *runs = NULL;
  if (why_ordered(chain) && can_take_turns(place, chain))
    take_turns(place, chain);
  else if (why_ordered(chain))
    runs = is_first_sharer(place, chain);
  drop_ordered_directives(chain.nest);
  if (has_leaf(chain, scans))
    expand_scan(chain, runs);
  return runs;
}
