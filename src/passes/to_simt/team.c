// A `gw.threads` loop, whose iterations are the block's threads and all run at once.
#include "analysis/loops.h"
#include "passes/to_simt/kernel.h"

static bool may_reach_barrier(const Op *loop) {
  Ops calls = ops_with_code(loop, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls)
    if (!is_pure(call))
      return true;
  return ops_with_code(loop, OP_SIMT_TEAM_BARRIER).count;
}

bool threads_may_meet(const Op *op) {
  return holds_team(op) && may_reach_barrier(op);
}

// A barrier waits for the whole block, so the threads that the team does not use go through each of
// its barriers too. The team's own votes, once it has finished, let them stop.
static void keep_team_company(Builder *b, Value *has_finished) {
  Value *vote = llvm_resize_unsigned(b, has_finished, I32);
  Op *loop = scf_do_while(b, NO_VALUES);
  Builder body = builder_at_end(op_body(loop, 0), b->loc);
  Value *any = build_simt(&body, OP_SIMT_BARRIER_ANY, VALUES(vote));
  scf_repeat_while(loop, llvm_icmp(&body, EQ, any, llvm_i32(&body, 0)), NO_VALUES);
}

static bool fills_block(const Kernel *k, const Value *count) {
  int64_t lanes = 0;
  return match_int(k->lanes, &lanes) && is_int(count, lanes);
}

// A barrier that votes takes twice as long.
static void make_barriers_plain(const Op *loop) {
  Ops barriers = ops_with_code(loop, OP_SIMT_TEAM_BARRIER);
  VEC_FOR_EACH (barrier, barriers) {
    Builder b = builder_before(barrier);
    build_simt(&b, OP_SIMT_BARRIER, NO_VALUES);
    op_erase(barrier);
  }
}

// Then idle threads can simply end, after which no barrier waits for them.
static bool ends_kernel(const Kernel *k, const Op *loop) {
  if (k->has_epilogue || loop->results.count || loop->next != loop->block->last)
    return false;
  const Op *parent = op_parent(loop);
  return parent == k->region ? !is_routine_region(parent)
                             : op_attr(parent, RUNS_ONCE) && ends_kernel(k, parent);
}

bool is_one_team_a_block(const Op *loop) {
  return has_gang_for_each_iteration(loop) && holds_team(loop);
}

Values run_team(Kernel *k, Builder *b, Op *loop) {
  assert(is_int(k->rows, 1) && shared_by(loop) == THREAD_LEVELS);
  Value *thread = llvm_resize_unsigned(b, k->thread, I64), *count = op_operand(loop, FOR_UPPER);
  Values identities = loop_identities(b, loop);
  k->synchronizes = true;
  bool needs_company = !fills_block(k, count) && !ends_kernel(k, loop) && may_reach_barrier(loop);
  if (!needs_company)
    make_barriers_plain(loop);
  if (fills_block(k, count))
    return band_clone_body(b, band_of(loop), VALUES(thread), identities);
  Value *is_member = llvm_icmp(b, SLT, thread, count);
  Op *branch = scf_if(b, is_member, value_types(identities));
  Builder then = builder_in(branch, 0);
  scf_set_yield(branch, 0, band_clone_body(&then, band_of(loop), VALUES(thread), identities));
  scf_set_yield(branch, 1, identities);
  if (needs_company)
    keep_team_company(b, llvm_or(b, is_member, llvm_icmp(b, SLE, count, llvm_i64(b, 0))));
  return branch->results;
}

// The largest team, if the host can tell; else the region's bound on that.
static Value *most_threads(Kernel *k) {
  Builder *b = &k->host;
  Value *most = llvm_i64(b, 1);
  Ops loops = loops_in(k->region);
  VEC_FOR_EACH (loop, loops) {
    if (!is_threads_loop(loop))
      continue;
    Value *count = op_operand(loop, FOR_UPPER);
    count = is_host_computable(k->region, count) ? compute_on_host(k->region, count)
                                                 : requested_size(k->region, LEVEL_VECTOR);
    most = llvm_max(b, most, count ? count : llvm_i64(b, MAX_BLOCK_THREADS));
  }
  return llvm_min(b, most, llvm_i64(b, MAX_BLOCK_THREADS));
}

bool choose_team_shape(Kernel *k) {
  if (!holds_team(k->region))
    return false;
  Builder *b = &k->host;
  Value *threads = most_threads(k), *warp = llvm_i64(b, MIN_WARP_SIZE);
  k->lanes = llvm_mul(b, llvm_ceil_div(b, threads, warp), warp);
  k->rows = llvm_i64(b, 1);
  int64_t known = 0;
  Value *bound = match_int(k->lanes, NULL) ? k->lanes : requested_size(k->region, LEVEL_VECTOR);
  bool is_bounded = bound && match_int(bound, &known) && known < MAX_BLOCK_THREADS;
  k->max_threads =
      is_bounded ? (int)(known + MIN_WARP_SIZE - 1) & -MIN_WARP_SIZE : MAX_BLOCK_THREADS;
  k->max_rows = 1;
  k->has_team = true;
  return true;
}
