// A few long sums, such as those of a tall matrix's columns, cannot fill a GPU with a block for
// each. If the host finds the trip counts to be so, two kernels run in the region's place. In the
// first, many threads take a part of each sum. The second is the region itself, adding up the
// parts.
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/sizes.h"
#include "passes/schedule/strides.h"
#include "passes/schedule/versions.h"

enum {
  LEAST_WORK = 1 << 18,   // iterations; below this, a second launch costs more than it gains
  LEAST_TERMS = 32,       // in each part
  LEAST_PARTS = 4,        //
  THREADS_PER_COLUMN = 8, // what one kernel can give a sum, with its loads still coalesced
  THREADS_PER_ROW = 1024, // likewise, allowing for the loads that a thread has in flight
};

typedef struct {
  Op *region, *outer, *inner;
} Nest;

typedef struct {
  bool by_columns; // neighbouring sums read neighbouring memory
  Value *sums, *parts;
  Values buffers; // one for each reduction
} Plan;

static bool only_starts_sums(const Op *op, const Op *inner) {
  VEC_FOR_EACH (result, op->results)
    FOR_EACH_USE (use, result)
      if (use->user != inner || use_index(use) < FOR_INITS)
        return false;
  return true;
}

// The first kernel leaves out what comes before the inner loop and writes, such as `sums[j] = 0`.
static bool terms_need_no_writes(Nest nest) {
  MemoryAccesses writes = {0};
  for (Op *op = nest.outer->prev; op; op = op->prev)
    if (writes_memory(op))
      return false;
  for (Op *op = op_body(nest.outer, 0)->first;; op = op->next) {
    MemoryAccesses accesses = memory_accesses(op);
    bool is_needed = op == nest.inner || !only_starts_sums(op, nest.inner);
    VEC_FOR_EACH (access, accesses) {
      if (is_needed && (access.writes || is_clobbered(access, writes)))
        return false;
      if (access.writes)
        vec_push(&writes, access);
    }
    if (op == nest.inner)
      return true;
  }
}

static bool match_nest(Op *region, Nest *nest) {
  Ops loops = loops_in(region);
  if (loops.count != 2 || !is_for_target(region, "gpu") || op_attr(region, GW_FALLBACK) ||
      is_serial_region(region) || is_routine_region(region) ||
      has_requested_size(region, LEVEL_GANG))
    return false;
  Op *outer = loops.items[0], *inner = loops.items[1];
  *nest = (Nest){region, outer, inner};
  return op_parent(outer) == region && op_parent(inner) == outer && is_parallel_loop(outer) &&
         is_parallel_loop(inner) && inner->results.count > 0 && !op_attr(inner, GW_COLLAPSED) &&
         !has_ordered_sum(inner) && !has_private_memory(region) && terms_need_no_writes(*nest) &&
         !continues_reductions(outer, inner) &&
         is_host_computable(region, op_operand(outer, FOR_UPPER)) &&
         is_host_computable(region, op_operand(inner, FOR_UPPER));
}

static Nest clone_nest(Builder *b, Nest nest) {
  Op *region = copy_region(nest.region);
  op_move_before(region, b->before);
  Ops loops = loops_in(region);
  return (Nest){region, loops.items[0], loops.items[1]};
}

static Value *part_address(Builder *b, Nest nest, const Plan *plan, int reduction, Value *part) {
  Value *sum = for_index(nest.outer);
  Value *index =
      plan->by_columns
          ? llvm_add(b, llvm_mul(b, part, compute_pass_in(nest.region, plan->sums)), sum)
          : llvm_add(b, llvm_mul(b, sum, compute_pass_in(nest.region, plan->parts)), part);
  return llvm_element(b, op_result(nest.inner, reduction)->type,
                      compute_pass_in(nest.region, plan->buffers.items[reduction]), index);
}

static void erase_after(const Op *op) {
  while (op->next->next)
    op_erase(op->block->last->prev);
}

static void drop_all_but_sums(Nest nest) {
  Builder b = builder_before(nest.outer);
  Values identities = loop_identities(&b, nest.outer);
  erase_after(nest.outer);
  VEC_FOR_EACH (identity, identities) {
    value_replace(for_carried(nest.outer, 0), identity);
    for_erase_carried(nest.outer, 0);
  }
  erase_after(nest.inner);
  op_set_attr(nest.outer, GW_REDUCTIONS, NULL);
  op_set_attr(nest.outer, GW_LEVELS, NULL);
}

// Part p takes the terms p, p + parts and so on, so that neighbouring parts read together.
static void sum_parts(Nest nest, const Plan *plan) {
  drop_all_but_sums(nest);
  Op *inner = nest.inner;
  Builder b = builder_before(inner);
  Value *parts = compute_pass_in(nest.region, plan->parts);
  Op *each_part = scf_for(&b, llvm_i64(&b, 0), parts, llvm_i64(&b, 1), NO_VALUES);
  op_set_attr(each_part, GW_PARALLEL, attr_unit());
  op_set_attr(each_part, GW_COLLAPSED, attr_unit());
  op_move_before(inner, op_body(each_part, 0)->last);
  b = builder_before(inner);
  Value *part = for_index(each_part), *left = llvm_sub(&b, op_operand(inner, FOR_UPPER), part);
  Value *terms = llvm_ceil_div(&b, left, parts);
  Op *own = scf_for(&b, llvm_i64(&b, 0), terms, llvm_i64(&b, 1), loop_identities(&b, inner));
  Builder body = builder_in(own, 0);
  Value *index = llvm_add(&body, llvm_mul(&body, for_index(own), parts), part);
  scf_set_yield(own, 0,
                band_clone_body(&body, band_of(inner), VALUES(index), for_all_carried(own)));
  VEC_FOR_EACH (result, own->results)
    llvm_store(&b, result, part_address(&b, nest, plan, result_index, part));
  op_erase(inner);
  FOR_EACH_OP (op, each_part->block) {
    if (op != each_part && writes_memory(op))
      op_erase(op);
  }
  remove_dead_code(nest.region);
}

static void combine_parts(Nest nest, const Plan *plan) {
  Op *inner = nest.inner;
  op_set_operand(inner, FOR_UPPER, compute_pass_in(nest.region, plan->parts));
  Builder b = builder_in(inner, 0);
  Values totals = {0};
  VEC_FOR_EACH (result, inner->results) {
    Value *part =
        llvm_load(&b, result->type, part_address(&b, nest, plan, result_index, for_index(inner)));
    vec_push(&totals, build_combine(&b, loop_reduction(inner, result_index),
                                    for_carried(inner, result_index), part));
  }
  scf_set_yield(inner, 0, totals);
  remove_dead_code(nest.region);
}

// Returns whether the split pays. Half of the device's threads fit it at once, whatever registers
// they need.
static Value *plan_parts(Builder *b, Nest nest, Plan *plan) {
  plan->sums = compute_on_host(nest.region, op_operand(nest.outer, FOR_UPPER));
  Value *terms = compute_on_host(nest.region, op_operand(nest.inner, FOR_UPPER));
  Value *resident = resident_threads(b);
  Value *one = llvm_i64(b, 1), *sums = llvm_max(b, plan->sums, one);
  Value *threads_each = llvm_binary(b, OP_LLVM_SDIV, resident, sums);
  plan->parts = llvm_min(b, llvm_binary(b, OP_LLVM_SDIV, threads_each, llvm_i64(b, 2)),
                         llvm_binary(b, OP_LLVM_SDIV, terms, llvm_i64(b, LEAST_TERMS)));
  Value *is_starved = llvm_icmp(
      b, SGT, threads_each, llvm_i64(b, plan->by_columns ? THREADS_PER_COLUMN : THREADS_PER_ROW));
  Value *is_long =
      llvm_icmp(b, SGE, terms, llvm_binary(b, OP_LLVM_SDIV, llvm_i64(b, LEAST_WORK), sums));
  return llvm_and(b, llvm_and(b, is_starved, is_long),
                  llvm_icmp(b, SGE, plan->parts, llvm_i64(b, LEAST_PARTS)));
}

static void split(Nest nest) {
  Builder b = builder_before(nest.region);
  Plan plan = {.by_columns =
                   traffic_across(nest.outer, nest.inner) < traffic_across(nest.inner, nest.inner)};
  Op *choice = scf_if(&b, plan_parts(&b, nest, &plan), NO_TYPES);
  b = builder_in(choice, 0);
  Value *count = llvm_mul(&b, llvm_max(&b, plan.sums, llvm_i64(&b, 1)), plan.parts);
  VEC_FOR_EACH (result, nest.inner->results) {
    Value *bytes = llvm_mul(&b, count, llvm_i64(&b, llvm_size_of(result->type)));
    Op *buffer = build(&b, OP_LAUNCH_TEMPORARY, VALUES(bytes), TYPES(PTR));
    op_set_attr(buffer, GW_RESTRICT, attr_unit());
    vec_push(&plan.buffers, op_result(buffer, 0));
  }
  sum_parts(clone_nest(&b, nest), &plan);
  combine_parts(clone_nest(&b, nest), &plan);
  op_move_before(nest.region, op_body(choice, 1)->last);
  diag_remark(nest.inner->loc,
              "gpu: if the loop around it is short, gangs share this reduction too");
}

void pass_gw_split_reductions(Op *root, const PassOptions *options) {
  Ops regions =
      option_bool(options, "enable") ? ops_with_code(root, OP_ACC_COMPUTE_REGION) : (Ops){0};
  VEC_FOR_EACH (region, regions) {
    Nest nest;
    if (!holds_team(region) && match_nest(region, &nest))
      split(nest);
  }
}
