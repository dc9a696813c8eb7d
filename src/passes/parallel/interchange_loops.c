// gw-interchange-loops: on a GPU, a sequential loop around a parallel one costs a launch or a
// barrier for each iteration. If no iteration of the inner loop ever touches what another does,
// whatever the outer index, the two change places and each thread runs the sequential loop itself.
#include "analysis/alias.h"
#include "analysis/dependence.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

// An inner loop shorter than this has too few iterations to share.
enum { FEW_TRIPS = 32 };

// The loop that ends the body, if all before it may run again in each of its iterations.
static Op *perfectly_nested(Op *outer) {
  Op *inner = op_body(outer, 0)->last->prev;
  int64_t trips = FEW_TRIPS;
  if (!inner || inner->code != OP_SCF_FOR || outer->results.count + inner->results.count > 0 ||
      value_is_inside(op_operand(inner, FOR_UPPER), outer) || op_attr(inner, GW_SEQUENTIAL) ||
      op_attr(outer, GW_COLLAPSED) ||
      (match_int(op_operand(inner, FOR_UPPER), &trips) && trips < FEW_TRIPS))
    return NULL;
  MemoryAccesses accesses = memory_accesses(inner);
  for (Op *op = inner->prev; op; op = op->prev) {
    if (!is_pure(op) &&
        (!is_plain_load(op) || is_clobbered(memory_accesses(op).items[0], accesses)))
      return NULL;
  }
  return inner;
}

static Op *empty_copy(Builder *b, const Op *loop, Map *mapping) {
  b->loc = loop->loc;
  Value *zero = llvm_i64(b, 0);
  Op *copy = scf_for(b, zero, op_operand(loop, FOR_UPPER), llvm_i64(b, 1), NO_VALUES);
  copy_loop_attributes(loop, copy);
  op_set_attr(copy, GW_SUBSCRIPTS_TESTED, NULL);
  op_set_attr(copy, GW_COLLAPSED, NULL);
  map_put(mapping, for_index(loop), for_index(copy));
  *b = builder_in(copy, 0);
  return copy;
}

// Returns the sequential loop in its new place, or NULL.
static Op *interchange(Op *outer) {
  Op *inner = perfectly_nested(outer);
  if (!inner || is_independent(outer) || !has_directive(inner) || is_threads_loop(inner) ||
      (!op_attr(outer, GW_SEQUENTIAL) && !find_dependence(outer, NULL, NULL)))
    return NULL;
  Builder b = builder_before(outer);
  Map mapping = {0};
  Op *new_outer = empty_copy(&b, inner, &mapping);
  Op *new_inner = empty_copy(&b, outer, &mapping);
  for (Op *op = op_body(outer, 0)->first; op != inner; op = op->next)
    build_clone(&b, op, &mapping);
  for (Op *op = op_body(inner, 0)->first; op->next; op = op->next)
    build_clone(&b, op, &mapping);
  bool is_legal = !find_dependence(new_outer, NULL, NULL);
  if (is_legal)
    diag_remark(outer->loc, "gpu: loop moves inside the loop at line %u, which can be parallel",
                inner->loc.line);
  op_erase(is_legal ? outer : new_outer);
  return is_legal ? new_inner : NULL;
}

static bool interchange_within(const Op *scope) {
  bool changed = false;
  VEC_FOR_EACH (region, scope->regions) {
    FOR_EACH_OP (op, region->first) {
      Op *moved = op->code == OP_SCF_FOR ? interchange(op) : NULL;
      changed |= interchange_within(moved ? op_parent(moved) : op) || moved;
    }
  }
  return changed;
}

static void interchange_loops(Op *region) {
  if (is_for_target(region, "gpu") && !is_single_thread_region(region) &&
      !op_attr(region, GW_FALLBACK) && interchange_within(region))
    simplify_region(region);
}

void pass_gw_interchange_loops(Op *root, const PassOptions *options) {
  if (option_bool(options, "enable"))
    for_each_compute_region(root, interchange_loops);
}
