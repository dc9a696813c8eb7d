// gw-carry-results: gives the sequential value to a scalar that the loops of a `parallel` region
// update in shared memory. A flag can stay there. Anything else becomes a value that the loop
// carries: a reduction is accumulated afterwards, and gw-parallelize decides about the rest.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "analysis/observation.h"
#include "analysis/reduction_chain.h"
#include "analysis/results.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/omp/omp.h"
#include "dialect/scf/build.h"
#include "passes/acc/variables.h"
#include "passes/parallel/callee_updates.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/races.h"
#include "passes/parallel/shared_scalars.h"
#include "passes/scalar/scalar.h"

typedef struct {
  Op *region, *clause;
  Value *arg;
  Ops loops;                 // the outermost ones with a directive that store it
  bool is_used_elsewhere;    // outside those
  ReductionKind kind;        // REDUCE_NONE unless each of them reduces it so
  bool is_flag, has_variety; // all loops only set it; or they differ in what they do
} Result;

// Fails if the scalar is used other than by plain loads, stores and accumulations.
static bool find_loops(Result *r) {
  Ops accesses = scalar_accesses(r->arg, r->region);
  Map found = {0};
  if (!find_all_pointer_users(r->arg, NULL))
    return false;
  VEC_FOR_EACH (op, accesses) {
    Op *loop = outermost_directed_loop(op, r->region);
    int64_t offset = 0;
    bool is_plain = is_plain_load(op) || is_plain_store(op) || op->code == OP_GW_ACCUMULATE;
    if (!is_plain || is_in_threads_loop(op) ||
        strip_constant_offsets(accessed_address(op), &offset) != r->arg)
      return false;
    if (loop && is_plain_store(op) && set_add(&found, loop))
      vec_push(&r->loops, loop);
  }
  VEC_FOR_EACH (op, accesses)
    r->is_used_elsewhere |= !set_has(&found, outermost_directed_loop(op, r->region));
  return r->loops.count > 0;
}

// A scalar that the user shares is left alone unless the loop does nothing but update it.
static bool is_only_updated(const Result *r) {
  if (op_attr(r->region, OMP_TAKES_LOCKS))
    return false;
  VEC_FOR_EACH (loop, r->loops)
    if (!is_independent(loop) || !is_read_in(loop, r->arg) || is_flag_in(loop, r->arg) ||
        is_observed_in(op_body(loop, 0), r->arg, CALLS_OBSERVE))
      return false;
  return true;
}

static bool is_run_by_each_gang(const Op *loop, const Op *region) {
  int64_t levels = op_int_attr(loop, GW_LEVELS, 0);
  return (!is_independent(loop) || (levels && !(levels & LEVEL_ANY_GANG))) &&
         loops_in(region).count > loops_in(loop).count + 1;
}

// As `at` is by `if (a[i] < 0) at = i`. That is worth a second kernel, but not the loss of gangs.
static bool is_only_assigned(const Result *r) {
  VEC_FOR_EACH (loop, r->loops)
    if (is_read_in(loop, r->arg) || is_flag_in(loop, r->arg) ||
        is_run_by_each_gang(loop, r->region) || may_take_turns(loop))
      return false;
  return r->loops.count == 1 && !r->is_used_elsewhere && has_origin(r->region, "acc.parallel") &&
         can_run_as_kernels(r->region);
}

static void copy_parts(Builder *b, const Type *type, Value *from, Value *to, Ops *stores) {
  bool is_complex = is_llvm_aggregate(type);
  for (int64_t i = 0; i < (is_complex ? llvm_member_count(type) : 1); i++) {
    int64_t offset = is_complex ? llvm_member_offset(type, i) : 0;
    Value *part =
        llvm_load(b, is_complex ? llvm_member_type(type, i) : type, llvm_offset(b, from, offset));
    vec_push(stores, llvm_store(b, part, llvm_offset(b, to, offset)));
  }
}

// In `all = all && test(i)`, an iteration that depends on no other makes its test in any case.
static void undo_short_circuit(Op *loop, int index) {
  Op *widening = defined_by(for_yielded(loop, index), OP_LLVM_ZEXT);
  Value *outcome = widening ? op_operand(widening, 0) : NULL;
  Op *branch = outcome ? defined_by(outcome, OP_SCF_IF) : NULL;
  if (!branch || branch->results.count > 1 || writes_memory(branch) || outcome->type != I1 ||
      tested_for_truth(op_operand(branch, 0)) != for_carried(loop, index))
    return;
  for (int side = 0; side < 2; side++) {
    const Op *skipped = op_body(branch, side)->first;
    if (skipped->next || !is_int(op_operand(skipped, 0), !side))
      continue;
    Builder b = builder_after(branch);
    Value *total = op_operand(branch, 0);
    Value *test = op_operand(op_body(branch, !side)->last, 0);
    op_set_operand(widening, 0, llvm_binary(&b, side ? OP_LLVM_AND : OP_LLVM_OR, total, test));
    replace_with_body(branch, !side, NO_VALUES);
    return;
  }
}

// Returns the stores after the loop.
static Ops carry_through(const Result *r, Op *loop) {
  const Type *type = op_type_attr(r->clause, FIELD_varType);
  Builder b = builder_before(loop);
  Value *slot = llvm_alloca(&b, type, NULL);
  op_set_attr(slot->op, GW_NAME, op_attr(r->clause, FIELD_name));
  copy_parts(&b, type, r->arg, slot, &(Ops){0});
  Ops accesses = scalar_accesses(r->arg, loop);
  VEC_FOR_EACH (op, accesses) {
    int64_t offset = 0;
    strip_constant_offsets(accessed_address(op), &offset);
    op_set_operand(op, op->code != OP_LLVM_LOAD, llvm_offset(&b, slot, offset));
  }
  Ops stores = {0};
  b = builder_after(loop);
  copy_parts(&b, type, slot, r->arg, &stores);
  clean_region(r->region);
  for (int i = 0; loop->block && is_independent(loop) && i < loop->results.count; i++)
    undo_short_circuit(loop, i);
  simplify_region(r->region);
  return stores;
}

static ReductionKind accumulate_if_reduced(Op *store, Op *loop) {
  Value *total = op_operand(store, 0);
  Chain chain;
  if (total->op != loop || !match_carried_chain(loop, total->index, &chain) ||
      chain.kind == REDUCE_NONE)
    return REDUCE_NONE;
  combine_steps(chain);
  Builder b = builder_before(loop);
  Value *first = for_init(loop, total->index);
  op_set_operand(loop, FOR_INITS + total->index, build_identity(&b, chain.exact_kind, total->type));
  b = builder_before(store);
  build_accumulate(&b, chain.exact_kind, total, accessed_address(store));
  FOR_EACH_USE (use, total) {
    b = builder_before(use->user);
    if (use->user != store && use->user->code != OP_GW_ACCUMULATE)
      use_set(use, build_combine(&b, chain.exact_kind, first, total));
  }
  op_erase(store);
  return chain.kind;
}

static void settle_in(Result *r, Op *loop, bool is_first) {
  bool is_flag = is_flag_in(loop, r->arg);
  Ops stores = is_flag ? (Ops){0} : carry_through(r, loop);
  ReductionKind kind = REDUCE_NONE;
  VEC_FOR_EACH (store, stores)
    if (op_is_inside(store, r->region))
      kind = accumulate_if_reduced(store, loop);
  remove_dead_code(r->region);
  bool is_alike = is_flag ? r->is_flag : kind != REDUCE_NONE && kind == r->kind;
  r->has_variety |= !is_first && !is_alike;
  r->kind = kind;
  r->is_flag = is_flag;
}

static void warn_of_missing_clause(const Result *r) {
  const char *name = op_text_attr(r->clause, FIELD_name);
  name = name ? name : "a scalar";
  const char *clause = r->kind == REDUCE_NONE || r->has_variety
                           ? format("copy(%s)", name)
                           : format("reduction(%s:%s)", reduction_spelling(r->kind), name);
  diag_warning(r->region->loc, "'%s' is in no clause; taking %s, which other compilers need", name,
               clause);
}

static void settle(Result *r, bool is_implicit) {
  bool would_race = r->is_used_elsewhere;
  VEC_FOR_EACH (loop, r->loops) {
    if (!op_is_inside(loop, r->region))
      continue;
    would_race |= is_run_by_each_gang(loop, r->region);
    settle_in(r, loop, loop_index == 0);
  }
  if (is_implicit ? would_race || r->has_variety : r->kind == REDUCE_NONE)
    op_set_attr(r->region, GW_ONE_GANG, attr_unit());
  if (!is_implicit && r->kind != REDUCE_NONE)
    diag_remark(r->loops.items[0]->loc, "implicit reduction(%s) on %s", reduction_spelling(r->kind),
                quoted_name(op_text_attr(r->clause, FIELD_name), "a scalar"));
}

// What cannot be carried, as when a callee has its address, is updated in memory and in order.
static void order_updates(const Result *r) {
  const char *reason = format("it updates %s through a pointer",
                              quoted_name(op_text_attr(r->clause, FIELD_name), "a scalar"));
  Ops ops = ops_preorder(r->region);
  VEC_FOR_EACH (user, ops)
    VEC_FOR_EACH (use, user->operands)
      if ((!is_pure(user) || user->code == OP_LLVM_SELECT) && pointer_base(use.value) == r->arg)
        for (Op *op = op_parent(user); op != r->region; op = op_parent(op))
          keep_in_order(op, reason);
  op_set_attr(r->region, GW_ONE_GANG, attr_unit());
}

static void carry_result(Op *region, Value *arg, Op *clause) {
  Result r = {.region = region, .clause = clause, .arg = arg, .kind = REDUCE_NONE};
  const Attr *reason = op_attr(clause, GW_RESULT);
  store_first_value_once(region, arg);
  if (reason && reason != attr_string(RESULT_SET) && !find_all_pointer_users(arg, NULL))
    order_updates(&r);
  bool has_loops = !is_single_thread_region(region) && find_loops(&r);
  if (has_loops && !reason && is_only_assigned(&r))
    op_set_attr(clause, GW_RESULT, attr_string(RESULT_SET));
  if (has_loops && (op_attr(clause, GW_RESULT) || is_only_updated(&r)))
    settle(&r, op_attr(clause, GW_RESULT) != NULL);
  if ((reason == attr_string(RESULT_UPDATED) || reason == attr_string(RESULT_SET)) &&
      !op_attr(clause, GW_IMPLIES_RESULTS))
    warn_of_missing_clause(&r);
}

static bool is_whole_scalar(const Op *clause) {
  const Type *type = clause ? op_type_attr(clause, FIELD_varType) : NULL;
  return type && is_scalar_type(type) && (!is_llvm_ptr(type) || op_attr(clause, GW_RESULT)) &&
         !op_group(clause, FIELD_bounds).count && clause->code != OP_ACC_FIRSTPRIVATE_MAP &&
         (op_attr(clause, GW_RESULT) || op_attr(clause, GW_NOT_NULL) ||
          variable_at(acc_var(clause)).type == type);
}

static void carry_results(Op *region) {
  protect_callee_updates(region);
  Values args = {0};
  VEC_FOR_EACH (arg, op_body(region, 0)->args)
    if (!is_kernels_region(region) && is_whole_scalar(clause_behind(arg)))
      vec_push(&args, arg);
  VEC_FOR_EACH (arg, args)
    if (arg->uses)
      carry_result(region, arg, clause_behind(arg));
}

void pass_gw_carry_results(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, carry_results);
}
