// gw-bind-threads. The sizes of a construct are only hints, unless its code asks which gang or lane
// it is in. Then each loop over lanes takes as many at a time as the vector length says: on a GPU
// as a team of threads, which also makes num_gangs binding, and on the CPU in turn.
#include "dialect/gw/compute.h"
#include "passes/pass.h"
#include "passes/schedule/schedule.h"

#define LANE_QUESTION "__gw_lib_lane"
#define PLACE_QUESTIONS LANE_QUESTION " __gw_lib_block"

enum { USUAL_LENGTH = 128, MAX_LENGTH = 1024 };

static bool asks_place(const Op *code, Map *seen) {
  Ops calls = ops_with_code(code, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    Op *callee = llvm_callee(call) ? symbol_lookup(op_root(call), llvm_callee(call)) : NULL;
    if (llvm_is_call_to(call, PLACE_QUESTIONS) ||
        (callee && set_add(seen, callee) && asks_place(callee, seen)))
      return true;
  }
  return false;
}

static bool holds_named_lanes(const Op *loop) {
  Ops loops = loops_in(loop);
  VEC_FOR_EACH (inner, loops)
    if (is_parallel_loop(inner) && !op_attr(inner, GW_COLLAPSED) && !op_attr(inner, GW_PROVED))
      return true;
  return false;
}

// A loop that names no level takes all that are free.
static unsigned levels_of(const Op *loop) {
  unsigned named = (unsigned)op_int_attr(loop, GW_LEVELS, 0);
  if (named || op_attr(loop, GW_PROVED))
    return named;
  return (is_in_parallel_loop(loop) ? 0 : LEVEL_GANG) |
         (holds_named_lanes(loop) ? 0 : LEVEL_VECTOR);
}

static Op *loop_like(Builder *b, const Op *model, Value *count, Values inits, unsigned levels) {
  Op *loop = scf_for(b, llvm_i64(b, 0), count, llvm_i64(b, 1), inits);
  loop->loc = model->loc;
  if (!levels) {
    op_set_attr(loop, GW_SEQUENTIAL,
                attr_string("it gives the lanes one iteration each at a time"));
    return loop;
  }
  op_set_attr(loop, GW_PARALLEL, attr_unit());
  op_set_attr(loop, GW_REDUCTIONS, op_attr(model, GW_REDUCTIONS));
  op_set_attr(loop, GW_LEVELS, attr_int(I32, levels));
  return loop;
}

// Returns the loop over the lanes.
static Op *strip_mine(Op *loop, Value *length) {
  Builder b = builder_before(loop);
  Value *count = op_operand(loop, FOR_UPPER);
  Values inits = {op_operands(loop).items + FOR_INITS, loop->results.count, 0};
  Op *rounds = loop_like(&b, loop, llvm_ceil_div(&b, llvm_max(&b, count, llvm_i64(&b, 0)), length),
                         inits, levels_of(loop) & LEVEL_ANY_GANG);
  b = builder_in(rounds, 0);
  Op *lanes = loop_like(&b, loop, length, for_all_carried(rounds), LEVEL_VECTOR);
  scf_set_yield(rounds, 0, lanes->results);
  b = builder_in(lanes, 0);
  Value *index = llvm_add(&b, llvm_mul(&b, for_index(rounds), length), for_index(lanes));
  Op *branch = scf_if(&b, llvm_icmp(&b, SLT, index, count), value_types(inits));
  scf_set_yield(lanes, 0, branch->results);
  scf_set_yield(branch, 1, for_all_carried(lanes));
  b = builder_in(branch, 0);
  scf_set_yield(branch, 0,
                band_clone_body(&b, band_of(loop), VALUES(index), for_all_carried(lanes)));
  op_replace(loop, rounds->results);
  return lanes;
}

static Value *length_in(Op *region, Op *loop) {
  Value *length = requested_size(region, LEVEL_VECTOR);
  int64_t known = USUAL_LENGTH;
  Builder host = builder_before(region), b = builder_before(loop);
  if (!length || match_int(length, &known))
    return llvm_i64(&b, known < MAX_LENGTH ? known : MAX_LENGTH);
  return compute_pass_in(region, llvm_min(&host, length, llvm_i64(&host, MAX_LENGTH)));
}

static void bind_loop(Op *region, Op *loop) {
  Value *length = length_in(region, loop);
  int64_t known = 0;
  bool fits = levels_of(loop) == LEVEL_VECTOR && match_int(length, &known) &&
              is_int(op_operand(loop, FOR_UPPER), known);
  Op *lanes = fits ? loop : strip_mine(loop, length);
  op_set_attr(lanes, GW_THREADS, is_for_target(region, "gpu") ? attr_unit() : NULL);
  Ops ops = ops_preorder(lanes);
  VEC_FOR_EACH (op, ops) {
    Builder b = builder_before(op);
    op_set_attr(op, GW_COLLAPSED, NULL);
    if (llvm_is_call_to(op, LANE_QUESTION))
      op_replace(op, VALUES(llvm_resize(&b, for_index(lanes), I32)));
  }
}

static void bind_loops(Op *region, const Op *scope) {
  Ops loops = outermost_parallel_loops(scope);
  VEC_FOR_EACH (loop, loops) {
    if (levels_of(loop) & LEVEL_VECTOR)
      bind_loop(region, loop);
    else
      bind_loops(region, loop);
  }
}

void pass_gw_bind_threads(Op *root, const PassOptions *options) {
  (void)options;
  if (!symbol_lookup(op_root(root), LANE_QUESTION) &&
      !symbol_lookup(op_root(root), "__gw_lib_block"))
    return;
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions)
    if (!is_serial_region(region) && !is_routine_region(region) && !holds_team(region) &&
        asks_place(region, &(Map){0}))
      bind_loops(region, region);
}
