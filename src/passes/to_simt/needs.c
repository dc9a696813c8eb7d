// What a region needs of its launch, as guessed on the host. For each parallel routine NAME.gpu,
// the host's function NAME.gpu.needs guesses it from guesses of the routine's arguments.
#include "analysis/loops.h"
#include "passes/schedule/routine_calls.h"
#include "passes/to_simt/kernel.h"

// The members of that function's result.
enum { BLOCK_BYTES, ROW_BYTES, THREAD_BYTES, LANE_TRIPS };
// A routine may call itself, so guesses stop this many calls deep.
enum { MAX_GUESS_DEPTH = 12 };
// A stale value must not overflow the sums.
#define MAX_GUESS ((int64_t)1 << 40)

static const Group groups[] = {
    [BLOCK_BYTES] = WHOLE_BLOCK, [ROW_BYTES] = ONE_ROW, [THREAD_BYTES] = ONE_THREAD};

static const Type *needs_type(void) {
  return llvm_struct_type(TYPES(I64, I64, I64, I64));
}

static const char *needs_name(const char *routine) {
  return intern(format("%s.needs", routine));
}

static Value *bounded(Builder *b, Value *guess) {
  return llvm_min(b, llvm_max(b, guess, llvm_i64(b, 0)), llvm_i64(b, MAX_GUESS));
}

static Value *need_of(Kernel *k, Group group) {
  return k->needs[group] ? k->needs[group] : llvm_i64(k->estimator.host, 0);
}

void add_need(Kernel *k, Group group, Value *bytes) {
  Builder *b = k->estimator.host;
  k->needs[group] = llvm_add(b, need_of(k, group), bounded(b, bytes));
}

static Value *callee_needs(Kernel *k, Op *call) {
  Estimator *e = &k->estimator;
  if (map_get(&e->guesses, call))
    return map_get(&e->guesses, call);
  Values arguments = {0};
  VEC_FOR_EACH (use, call->operands)
    vec_push(&arguments, estimate(e, use.value));
  vec_push(&arguments, k->guess_depth ? k->guess_depth : llvm_i32(e->host, MAX_GUESS_DEPTH));
  Value *needs = llvm_call(e->host, needs_name(llvm_callee(call)), needs_type(), arguments);
  map_put(&e->guesses, call, needs);
  return needs;
}

void add_callee_needs(Kernel *k, Op *call, Group group) {
  Value *needs = callee_needs(k, call);
  bool is_together = shared_by(call) & THREAD_LEVELS;
  for (int i = 0; i < COUNT_OF(groups); i++)
    add_need(k, is_together ? (Group)(group & groups[i]) : group,
             llvm_extract(k->estimator.host, needs, i));
}

Value *callee_lane_trips(Kernel *k, Op *call) {
  return llvm_extract(k->estimator.host, callee_needs(k, call), LANE_TRIPS);
}

Value *needs_of_block(Kernel *k) {
  Builder *b = &k->host;
  Value *row = llvm_add(b, need_of(k, ONE_ROW), llvm_mul(b, k->lanes, need_of(k, ONE_THREAD)));
  return llvm_add(b, need_of(k, WHOLE_BLOCK), llvm_mul(b, k->rows, row));
}

static Value *band_trips(Kernel *k, Op *head) {
  Builder *b = k->estimator.host;
  Band band = band_of(head);
  Value *trips = llvm_i64(b, 1);
  for (int i = 0; i < band.depth; i++) {
    Value *bound = estimate(&k->estimator, op_operand(band.loops[i], FOR_UPPER));
    trips = bounded(b, llvm_binary(b, OP_LLVM_MUL, trips, bounded(b, bound)));
  }
  return trips;
}

Value *routine_lane_trips(Kernel *k) {
  Builder *b = k->estimator.host;
  Value *most = llvm_i64(b, 0);
  Ops ops = ops_preorder(k->region);
  VEC_FOR_EACH (op, ops)
    if (shared_by(op) & LEVEL_VECTOR)
      most = llvm_max(b, most, is_loop(op) ? band_trips(k, op) : callee_lane_trips(k, op));
  return most;
}

Op *declare_needs(const Op *routine) {
  Types own = op_type_attr(routine, FIELD_function_type)->types;
  Types parameters = {own.items + 1, own.count - 1, 0};
  vec_push(&parameters, I32);
  Op *function =
      llvm_define(op_root(routine), NO_LOC, needs_name(op_text_attr(routine, FIELD_sym_name)),
                  llvm_function_type(needs_type(), parameters), false);
  op_set_attr(function, FIELD_linkage, op_attr(routine, FIELD_linkage));
  if (!op_body(routine, 0))
    block_erase(op_body(function, 0));
  return function;
}

Builder begin_needs(Kernel *k, Op *function, const Op *routine) {
  Block *body = op_body(function, 0);
  for (int i = 0; i + 1 < body->args.count; i++)
    map_put(&k->estimator.guesses, block_arg(op_body(routine, 0), i), block_arg(body, i));
  Builder b = builder_at_end(body, NO_LOC);
  Value *depth = vec_last(&body->args);
  k->guess_depth = llvm_sub(&b, depth, llvm_i32(&b, 1));
  Op *branch = scf_if(&b, llvm_icmp(&b, SGT, depth, llvm_i32(&b, 0)), TYPES(needs_type()));
  build(&b, OP_LLVM_RETURN, branch->results, NO_TYPES);
  Builder too_deep = builder_in(branch, 1);
  scf_set_yield(branch, 1, VALUES(llvm_zero(&too_deep, needs_type())));
  return builder_in(branch, 0);
}

void finish_needs(Kernel *k, Value *lane_trips) {
  Builder *b = k->estimator.host;
  Value *needs = llvm_insert(b, llvm_zero(b, needs_type()), lane_trips, LANE_TRIPS);
  for (int i = 0; i < COUNT_OF(groups); i++)
    needs = llvm_insert(b, needs, need_of(k, groups[i]), i);
  scf_set_yield(b->block->region->op, 0, VALUES(needs));
}
