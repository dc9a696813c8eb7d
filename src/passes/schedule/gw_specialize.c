// Gives a GPU region versions for what the host knows before a launch: that its inner loops have
// their threads, and the radius of its stencil.
#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/strides.h"
#include "passes/schedule/tile.h"
#include "passes/schedule/versions.h"

#include <stdlib.h>

enum { RADII = 4, MAX_STENCIL_WEIGHT = 400 };

// ---- A choice between a parallel loop and the same loop in one thread, as for num_threads(n)

static bool holds_loop(const Op *branch, int side, bool is_asserted) {
  FOR_EACH_OP (op, op_body(branch, side))
    if (is_loop(op) && is_asserted_loop(op) == is_asserted)
      return true;
  return false;
}

static Ops choices_of_threads(const Op *region) {
  Ops branches = ops_with_code(region, OP_SCF_IF), choices = {0};
  VEC_FOR_EACH (branch, branches)
    if (is_in_parallel_loop(branch) && op_body(branch, 1) && holds_loop(branch, 0, true) &&
        loops_in(branch).count > 1 && !holds_loop(branch, 1, true) &&
        is_host_computable(region, op_operand(branch, 0)))
      vec_push(&choices, branch);
  return choices;
}

static void settle(Op *region, Ops choices, bool outcome) {
  VEC_FOR_EACH (choice, choices) {
    Builder b = builder_before(choice);
    op_set_operand(choice, 0, llvm_int(&b, I1, outcome));
  }
  simplify_region(region);
}

// Returns the region that will mostly run.
static Op *assume_threads(Op *region) {
  Ops choices = choices_of_threads(region);
  if (!choices.count)
    return region;
  Builder b = builder_before(region);
  Value *holds = llvm_int(&b, I1, 1);
  Map conditions = {0};
  VEC_FOR_EACH (choice, choices)
    if (set_add(&conditions, op_operand(choice, 0)))
      holds = llvm_and(&b, holds, compute_on_host(region, op_operand(choice, 0)));
  if (match_int(holds, NULL))
    return region;
  Op *version = copy_region(region);
  settle(version, choices_of_threads(version), true);
  if (conditions.count == 1)
    settle(region, choices, false);
  diag_remark(region->loc,
              "gpu: a second version of the region runs if an inner loop is left with one thread");
  choose_usual_version(holds, version, region);
  return version;
}

// ---- Stencils

// An inner loop of `slope * size + offset` iterations.
typedef struct {
  Value *size; // an argument of the region
  int64_t slope, offset;
  bool goes_both_ways;
} Window;

static bool follows_parallel_loop(const Op *load, const Op *loop) {
  for (const Op *outer = op_parent(loop); outer->code != OP_ACC_COMPUTE_REGION;
       outer = op_parent(outer))
    if (is_parallel_loop(outer) &&
        llabs(stride_in(accessed_address(load), outer)) == llvm_size_of(accessed_type(load)))
      return true;
  return false;
}

// Whether neighbouring iterations of a loop around it read nearly the same elements in the loop.
static bool slides(const Op *loop, Window *window) {
  bool forwards = false, backwards = false;
  Ops loads = ops_with_code(loop, OP_LLVM_LOAD);
  VEC_FOR_EACH (load, loads) {
    int64_t stride = stride_in(accessed_address(load), loop);
    if (llabs(stride) == llvm_size_of(accessed_type(load)) && follows_parallel_loop(load, loop))
      *(stride > 0 ? &forwards : &backwards) = true;
  }
  window->goes_both_ways = forwards && backwards;
  return forwards || backwards;
}

static bool match_window(Op *loop, Window *window) {
  *window = (Window){0};
  Polynomial trips = polynomial_of(op_operand(loop, FOR_UPPER));
  VEC_FOR_EACH (term, trips.terms) {
    if (!term.atoms.count)
      window->offset = term.coefficient;
    else if (term.atoms.count > 1 || window->size)
      return false;
    else
      window->size = term.atoms.items[0], window->slope = term.coefficient;
  }
  return window->size && compute_operand_of(window->size) &&
         (window->slope == 1 || window->slope == 2) && llabs(window->offset) <= 1 &&
         !(op_int_attr(loop, GW_LEVELS, 0) && is_asserted_loop(loop)) && !writes_memory(loop) &&
         slides(loop, window);
}

// The loop counts the radius itself, or else the width.
static int64_t size_for_radius(Window window, int radius) {
  if (window.slope == 2)
    return radius;
  return (window.goes_both_ways ? radius : 2 * radius + 1) - window.offset;
}

static void specialize_radius(Op *region, Window window) {
  Value *size = compute_operand_of(window.size);
  for (int radius = 1; radius <= RADII; radius++) {
    Builder host = builder_before(region);
    int64_t constant = size_for_radius(window, radius);
    Value *matches = llvm_icmp(&host, EQ, size, llvm_int(&host, size->type, constant));
    Op *version = copy_region(region);
    Builder b = builder_at_start(op_body(version, 0), region->loc);
    value_replace(block_arg(op_body(version, 0), window.size->index),
                  llvm_int(&b, size->type, constant));
    clean_region(version);
    choose_version(matches, version, region);
  }
}

static void specialize_stencil(Op *region) {
  if (holds_team(region) || weight_of(region) > MAX_STENCIL_WEIGHT)
    return;
  Ops loops = ops_with_code(region, OP_SCF_FOR);
  VEC_FOR_EACH (loop, loops) {
    Window window;
    if (!match_window(loop, &window) || match_int(compute_operand_of(window.size), NULL))
      continue;
    diag_remark(loop->loc,
                "gpu: the region has versions in which this loop is unrolled, for a "
                "radius of 1 to %d",
                RADII);
    specialize_radius(region, window);
    return;
  }
}

void pass_gw_specialize(Op *root, const PassOptions *options) {
  Ops regions = option_bool(options, "enable") ? usual_gpu_regions(root) : (Ops){0};
  VEC_FOR_EACH (region, regions)
    specialize_stencil(assume_threads(region));
}
