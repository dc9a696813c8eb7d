// Unrolls short sequential loops of GPU regions completely, before the schedule is chosen. A
// stencil written with loops over its offsets then shows which loads neighbouring iterations share,
// and a small private array becomes scalars.
#include "analysis/loops.h"
#include "passes/pass.h"
#include "passes/scalar/scalar.h"
#include "passes/schedule/schedule.h"

enum { MAX_TRIPS = 9, MAX_UNROLLED_OPS = 700 };

static bool is_short(const Op *loop, int64_t *trips) {
  bool is_asserted = is_parallel_loop(loop) && !op_attr(loop, GW_PROVED);
  return !is_asserted && match_int(op_operand(loop, FOR_UPPER), trips) && *trips <= MAX_TRIPS &&
         !loops_in(loop).count && !ops_with_code(loop, OP_LLVM_ALLOCA).count &&
         *trips * ops_preorder(loop).count <= MAX_UNROLLED_OPS;
}

static void unroll(Op *loop, int64_t trips) {
  Builder b = builder_before(loop);
  Band band = {.loops = {loop}, .depth = 1};
  Values carried = op_group(loop, FIELD_initArgs);
  for (int64_t i = 0; i < trips; i++)
    carried = band_clone_body(&b, band, VALUES(llvm_i64(&b, i)), carried);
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
