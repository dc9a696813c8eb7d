// gw-version-regions: where only what the host can test keeps a loop from being parallel, the host
// tests it and runs one of two copies of the region. The tests are that arrays do not overlap, and
// that rows are no longer than their stride.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/carried.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/overlap.h"
#include "passes/scalar/scalar.h"

#include <stdlib.h>

typedef struct {
  Op *region;
  Conditions conditions;
  Ops tested;     // the loops that the conditions free
  bool is_foiled; // some outermost loop stays sequential whatever the host finds
} Plan;

// How many bytes further the access lies in the loop's next iteration; -1 if that is not constant.
static int64_t stride_in(const Op *loop, MemoryAccess access) {
  Prover prover = {.scope = op_enclosing(loop, OP_ACC_COMPUTE_REGION),
                   .assumed = &(Polynomials){0}};
  Value *base = NULL;
  Polynomial factor;
  Polynomial rest;
  int64_t stride = 0;
  Polynomial offset = unwrapped(&prover, polynomial_of_address(access.address, &base));
  return polynomial_split(offset, for_index(loop), &factor, &rest) &&
                 polynomial_is_constant(factor, &stride)
             ? llabs(stride)
             : -1;
}

// A loop with no directive gains if lanes can share its stores, or if it keeps updating one place,
// which can then stay in a register.
static bool would_gain(Op *loop) {
  enum { FEW_TRIPS = 16 };
  int64_t trips = 0;
  Op *outer = op_parent(loop);
  if (!is_loop(outer) || (match_int(op_operand(loop, FOR_UPPER), &trips) && trips < FEW_TRIPS))
    return false;
  bool can_take_lanes =
      is_for_target(loop, "gpu") && loops_in(outer).count == loops_in(loop).count + 1;
  MemoryAccesses accesses = memory_accesses(loop);
  VEC_FOR_EACH (access, accesses) {
    if (is_plain_store(access.op) && compute_operand_of(pointer_base(access.address)) &&
        (value_is_inside(access.address, loop)
             ? can_take_lanes && stride_in(loop, access) == access.size
             : op_parent(access.op) == loop))
      return true;
  }
  return false;
}

// In a nest, it is the innermost loop that shows the gain.
static bool is_candidate(Op *loop) {
  if (loop->code != OP_SCF_FOR || op_attr(loop, GW_SEQUENTIAL) || is_independent(loop))
    return false;
  Op *last = op_body(loop, 0)->last->prev;
  return has_directive(loop) || would_gain(loop) ||
         (last && is_loop(op_parent(loop)) && is_candidate(last));
}

static bool try_loop(Plan *plan, Op *loop) {
  Conditions before = plan->conditions;
  bool succeeds = !carried_obstacle(loop, false) && !find_dependence(loop, NULL, &plan->conditions);
  for (int i = before.separate.count; succeeds && i < plan->conditions.separate.count; i++)
    succeeds = can_test_overlap(plan->region, plan->conditions.separate.items[i]);
  if (succeeds) {
    vec_push(&plan->tested, loop);
  } else {
    plan->conditions.separate.count = before.separate.count;
    plan->conditions.nonnegative.count = before.nonnegative.count;
  }
  return succeeds;
}

static void plan_loops(Plan *plan, const Op *scope, bool is_in_parallel) {
  VEC_FOR_EACH (region, scope->regions) {
    FOR_EACH_OP (op, region->first) {
      bool is_parallel = is_loop(op) && is_independent(op);
      if (is_candidate(op)) {
        is_parallel = try_loop(plan, op);
        plan->is_foiled |= !is_parallel && !is_in_parallel && has_directive(op);
      }
      plan_loops(plan, op, is_in_parallel || is_parallel);
    }
  }
}

static Plan plan_for(Op *region) {
  Plan plan = {.region = region};
  plan_loops(&plan, region, false);
  return plan;
}

// Bounds and pointers that the region reads from the device's memory as it starts.
static bool read_entry_values(Op *region) {
  bool changed = false;
  FOR_EACH_OP (op, op_body(region, 0)) {
    int64_t offset = 0;
    MemoryAccesses accesses = memory_accesses(op);
    VEC_FOR_EACH (access, accesses) {
      if (access.writes)
        return changed;
    }
    if (!is_plain_load(op) ||
        (accessed_type(op)->kind != TYPE_INTEGER && !is_llvm_ptr(accessed_type(op))))
      continue;
    const Op *clause = clause_behind(strip_constant_offsets(accessed_address(op), &offset));
    if (clause && clause->code != OP_ACC_DEVICEPTR && clause->code != OP_ACC_FIRSTPRIVATE_MAP) {
      read_device_value_on_host(region, op);
      changed = true;
    }
  }
  return changed;
}

static void report(const Plan *plan) {
  Text names = {0};
  VEC_FOR_EACH (array, plan->conditions.separate) {
    text_format(&names, "%s%s%s", array_index ? ", " : "", array.is_table ? "the rows of " : "",
                quoted_name(pointer_name(array.arg), "an array"));
  }
  diag_remark(plan->region->loc, "%s; a second version of the region runs if the test fails",
              names.length ? format("tested at run time: %s do not overlap", text_string(&names))
                           : "tested at run time: subscripts stay within their strides");
}

static void version_region(Op *region) {
  if (is_single_thread_region(region) || !op_enclosing(region, OP_ACC_KERNEL_ENVIRONMENT))
    return;
  Plan plan = plan_for(region);
  if (plan.is_foiled && read_entry_values(region)) {
    simplify_region(region);
    plan = plan_for(region);
  }
  if (plan.conditions.separate.count == 0 && plan.conditions.nonnegative.count == 0)
    return;
  report(&plan);
  Builder b = builder_before(region);
  Value *holds = all_nonnegative_on_host(region, plan.conditions.nonnegative);
  holds = llvm_and(&b, holds, build_overlap_test(region, plan.conditions.separate));
  Op *choice = scf_if(&b, holds, NO_TYPES);
  b = builder_in(choice, 1);
  op_set_attr(build_clone(&b, region, &(Map){0}), GW_FALLBACK, attr_unit());
  op_move_before(region, op_body(choice, 0)->last);

  erase_unused_host_values(choice->block);
  mark_as_disjoint(region, plan.conditions.separate);
  VEC_FOR_EACH (loop, plan.tested) {
    op_set_attr(loop, GW_SUBSCRIPTS_TESTED, attr_unit());
  }
  simplify_region(region);
}

void pass_gw_version_regions(Op *root, const PassOptions *options) {
  if (option_bool(options, "enable"))
    for_each_compute_region(root, version_region);
}
