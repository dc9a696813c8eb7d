// Unrolls short sequential loops of GPU regions completely, before the schedule is chosen. A
// stencil written with loops over its offsets then shows which loads neighbouring iterations share,
// and a small private array becomes scalars.
#include "analysis/loops.h"
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/schedule.h"

enum { MAX_TRIPS = 9, MAX_TRIPS_IN_LANE = 16, MAX_UNROLLED_OPS = 700 };

// Whether the loop is in one that a gang's lanes share, as in a small tensor contraction.
static bool is_in_lane_loop(const Op *loop) {
  int outer_loops = 0;
  bool has_lanes = false;
  for (const Op *op = op_parent(loop); op->code != OP_ACC_COMPUTE_REGION; op = op_parent(op)) {
    if (!is_asserted_loop(op) || op_attr(op, GW_COLLAPSED))
      continue;
    has_lanes |= !outer_loops++ && (op_int_attr(op, GW_LEVELS, 0) & LEVEL_VECTOR);
  }
  return has_lanes && outer_loops > 1;
}

// A directive that only allows a reduction asks for no threads.
static bool may_want_threads(Op *loop) {
  return is_asserted_loop(loop) &&
         (op_int_attr(loop, GW_LEVELS, 0) || op_attr(loop, GW_COLLAPSED) || writes_memory(loop) ||
          !is_in_parallel_loop(loop));
}

static bool is_short(Op *loop, int64_t *trips) {
  return match_int(op_operand(loop, FOR_UPPER), trips) &&
         *trips <= (is_in_lane_loop(loop) ? MAX_TRIPS_IN_LANE : MAX_TRIPS) &&
         !may_want_threads(loop) && !loops_in(loop).count &&
         !ops_with_code(loop, OP_LLVM_ALLOCA).count &&
         *trips * ops_preorder(loop).count <= MAX_UNROLLED_OPS;
}

static void unroll(Op *loop, int64_t trips) {
  Builder b = builder_before(loop);
  Band band = {.loops = {loop}, .depth = 1};
  Values carried = op_group(loop, FIELD_initArgs);
  for (int64_t i = 0; i < trips; i++)
    carried = band_clone_body(&b, band, VALUES(llvm_i64(&b, i)), carried);
  if (!op_attr(op_enclosing(loop, OP_ACC_COMPUTE_REGION), GW_UNREPORTED))
    diag_remark(loop->loc, "gpu: loop is sequential: it has %d iterations, and is unrolled",
                (int)trips);
  op_replace(loop, carried);
}

void pass_gw_unroll_short_loops(Op *root, const PassOptions *options) {
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    if (!is_for_target(region, "gpu") || !option_bool(options, "enable"))
      continue;
    Ops ops = ops_postorder(region);
    bool is_changed = false;
    VEC_FOR_EACH (op, ops) {
      int64_t trips = 0;
      if (op->code == OP_SCF_FOR && op_enclosing(op, OP_SCF_FOR) &&
          op_is_inside(op_enclosing(op, OP_SCF_FOR), region) && is_short(op, &trips)) {
        unroll(op, trips);
        is_changed = true;
      }
    }
    if (is_changed)
      clean_region(region);
  }
}
