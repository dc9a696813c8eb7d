// gw-parallelize: decides each loop, outermost first. The user's word settles what happens in
// memory; for any other loop that takes a proof. Either way it may carry only reductions and values
// that are just assigned.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "analysis/results.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/accumulations.h"
#include "passes/parallel/carried.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/races.h"
#include "passes/scalar/scalar.h"

// Outside `kernels`, gangs could not bring together a value that no clause reduces.
static bool may_carry_anything(const Op *loop) {
  return is_independent(loop) || is_in_parallel_loop(loop) ||
         is_kernels_region(op_enclosing(loop, OP_ACC_COMPUTE_REGION));
}

static const char *obstacle_to(Op *loop, Updates updates) {
  if (loop->code != OP_SCF_FOR)
    return "its trip count is not known on entry";
  const char *reason = carried_obstacle(loop, !has_directive(loop));
  if (!reason && has_directive(loop) && !may_carry_anything(loop) &&
      !carries_only_declared_reductions(loop))
    return "it computes a value that is private to each gang and in no reduction clause";
  if (reason)
    return reason;
  Map excused = {0};
  VEC_FOR_EACH (update, updates) {
    set_add(&excused, update.load);
    set_add(&excused, update.store);
  }
  return is_independent(loop) ? find_race(loop, &excused) : find_dependence(loop, &excused, NULL);
}

static void make_parallel(Op *loop, Op *region, Updates updates) {
  bool is_directed = has_directive(loop);
  op_set_attr(loop, GW_INDEPENDENT, attr_unit());
  VEC_FOR_EACH (update, updates) {
    diag_remark(loop->loc, "implicit reduction(%s) on %s", reduction_spelling(update.chain.kind),
                quoted_name(pointer_name(accessed_address(update.store)), "an element"));
    replace_with_accumulation(update);
  }
  if (hoist_accumulations(loop))
    promote_allocas(region);
  lower_carried(loop, is_directed);
  op_set_attr(loop, GW_PARALLEL, attr_unit());
  op_set_attr(loop, GW_PROVED, is_directed ? NULL : attr_unit());
  remove_dead_code(region);
}

// Whether gangs were meant to share the loop, so that they must not all run the whole of it.
static bool was_for_gangs(const Op *loop) {
  int64_t levels = op_int_attr(loop, GW_LEVELS, 0);
  return is_independent(loop) && !is_in_parallel_loop(loop) &&
         (levels == 0 || (levels & LEVEL_ANY_GANG));
}

static void forget_requests(Op *loop) {
  op_set_attr(loop, GW_INDEPENDENT, NULL);
  op_set_attr(loop, GW_AUTO, NULL);
  op_set_attr(loop, GW_SUBSCRIPTS_TESTED, NULL);
}

// What a loop asks of the gangs of a `parallel` region, from least to most.
typedef enum { GANGS_RUN_APART, GANGS_MUST_MEET, ONE_GANG } GangNeed;

static GangNeed decide(Op *loop, Op *region) {
  bool is_counted = loop->code == OP_SCF_FOR;
  if (is_counted && is_independent(loop) && drop_conditional_temporaries(loop))
    remove_dead_code(region);
  if (!op_is_inside(loop, region))
    return GANGS_RUN_APART;
  // Within another parallel loop, a sum in memory is better left to one thread.
  bool seeks_updates = is_independent(loop) || (has_directive(loop) && !is_in_parallel_loop(loop));
  Updates updates = is_counted && seeks_updates ? find_updates(loop) : (Updates){0};
  const char *reason = obstacle_to(loop, updates);
  if (!reason) {
    bool must_meet = !is_kernels_region(region) && has_last_assignment_result(loop);
    make_parallel(loop, region, updates);
    return must_meet ? GANGS_MUST_MEET : GANGS_RUN_APART;
  }
  op_set_attr(loop, GW_SEQUENTIAL, attr_string(reason));
  if (is_counted && is_in_parallel_loop(loop) && !loops_in(loop).count &&
      !carried_obstacle(loop, true))
    op_set_attr(loop, GW_HELD_BY_MEMORY, attr_unit());
  if (is_independent(loop))
    diag_warning(loop->loc, "the loop runs sequentially, since %s", reason);
  return was_for_gangs(loop) && !is_kernels_region(region) ? ONE_GANG : GANGS_RUN_APART;
}

static void parallelize(Op *region) {
  Ops loops = loops_in(region);
  GangNeed need = op_attr(region, GW_ONE_GANG) ? ONE_GANG : GANGS_RUN_APART;
  op_set_attr(region, GW_ONE_GANG, NULL);
  VEC_FOR_EACH (loop, loops) {
    if (!op_is_inside(loop, region))
      continue;
    if (is_single_thread_region(region) && !op_attr(loop, GW_SEQUENTIAL))
      op_set_attr(loop, GW_SEQUENTIAL, attr_string("the region has one thread"));
    GangNeed own = op_attr(loop, GW_SEQUENTIAL) ? GANGS_RUN_APART : decide(loop, region);
    need = own > need ? own : need;
    forget_requests(loop);
  }
  if (need == GANGS_MUST_MEET && can_run_as_kernels(region))
    op_set_attr(region, FIELD_origin, attr_string("acc.kernels"));
  else if (need != GANGS_RUN_APART)
    confine_to_one_gang(region);
  simplify_region(region);
}

// Makes a wrong decision show even where threads happen to run in order.
static void reverse_parallel_loops(Op *region) {
  Ops loops = loops_in(region);
  VEC_FOR_EACH (loop, loops) {
    if (!op_attr(loop, GW_PARALLEL))
      continue;
    Builder b = builder_at_start(op_body(loop, 0), loop->loc);
    Value *last = llvm_sub(&b, op_operand(loop, FOR_UPPER), llvm_i64(&b, 1));
    Op *reversed = build(&b, OP_LLVM_SUB, VALUES(last, last), TYPES(I64));
    value_replace(for_index(loop), op_result(reversed, 0));
    op_set_operand(reversed, 1, for_index(loop));
  }
}

void pass_gw_parallelize(Op *root, const PassOptions *options) {
  for_each_compute_region(root, parallelize);
  if (option_bool(options, "reverse"))
    for_each_compute_region(root, reverse_parallel_loops);
}
