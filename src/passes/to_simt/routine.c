// Parallel routines that were not inlined; see passes/schedule/routine_calls.h. A routine's body is
// lowered as a kernel's is, with the group that calls it in the place of the block. After the
// gangs, its parameters are that group (i32, a Group) and the address and size of the group's
// workspace.
#include "passes/schedule/routine_calls.h"
#include "passes/to_simt/kernel.h"
#include "passes/to_simt/thread_loops.h"

enum { GANG, GANGS, CALLING_GROUP, WORKSPACE, WORKSPACE_BYTES };

void complete_routine_call(Op *call, Kernel *k, Value *top, Value *room) {
  Builder b = builder_before(call);
  Values arguments = gang_arguments(call, k ? k->region : NULL, k ? k->blocks : (Share){0});
  unsigned levels = shared_by(call) & THREAD_LEVELS;
  Value *group = llvm_i32(&b, levels);
  vec_push(&arguments, k && k->calling_group ? llvm_and(&b, group, k->calling_group) : group);
  vec_push(&arguments, top);
  vec_push(&arguments, room);
  append_arguments(call, arguments);
  op_set_attr(call, FIELD_memory_effects, NULL);
  if (k)
    k->synchronizes |= levels != 0;
}

// At a level that the callers do not share, the thread is the only one.
static void narrow_level(Kernel *k, Level level, Value **index, Value **count) {
  Builder *b = &k->entry;
  Value *zero = llvm_i32(b, 0);
  Value *is_shared = llvm_icmp(b, NE, llvm_and(b, k->calling_group, llvm_i32(b, level)), zero);
  *index = llvm_select(b, is_shared, *index, zero);
  *count = llvm_select(b, is_shared, *count, llvm_i32(b, 1));
}

static void locate_callers(Kernel *k, Values parameters) {
  k->blocks = (Share){compute_pass_in(k->region, parameters.items[GANG]),
                      compute_pass_in(k->region, parameters.items[GANGS])};
  k->calling_group = compute_pass_in(k->region, parameters.items[CALLING_GROUP]);
  narrow_level(k, LEVEL_VECTOR, &k->lane, &k->lane_count);
  narrow_level(k, LEVEL_WORKER, &k->row, &k->row_count);
  k->thread = llvm_add(&k->entry, llvm_mul(&k->entry, k->row, k->lane_count), k->lane);
}

static void lower_body(Op *routine, Op *needs, Values parameters, const PassOptions *options) {
  Ops regions = ops_with_code(routine, OP_ACC_COMPUTE_REGION);
  assert(regions.count == 1);
  Op *region = regions.items[0];
  Kernel k = {.region = region,
              .is_routine = true,
              .host = builder_before(region),
              .max_threads = MAX_BLOCK_THREADS};
  prepare_body(&k, options);
  Builder host = begin_needs(&k, needs, routine);
  k.estimator.host = &host;
  Value *lane_trips = routine_lane_trips(&k);
  begin_body(&k);
  locate_callers(&k, parameters);
  predicate_groups(&k);
  hand_out_workspace(&k, compute_pass_in(region, parameters.items[WORKSPACE]),
                     compute_pass_in(region, parameters.items[WORKSPACE_BYTES]));
  finish_needs(&k, lane_trips);
  distribute_bands(&k);
  count_down_distances(region);
  op_erase(k.entry.before);
  dissolve_region(region);
}

// Sequential code has no workspace to pass on.
static void complete_sequential_calls(const Op *module) {
  Ops calls = routine_calls_in(module);
  VEC_FOR_EACH (call, calls) {
    Builder b = builder_before(call);
    if (is_for_target(call, "gpu") && !op_enclosing(call, OP_ACC_COMPUTE_REGION))
      complete_routine_call(call, NULL, llvm_zero(&b, PTR), llvm_i64(&b, 0));
  }
}

void lower_routines(Op *module, const PassOptions *options) {
  complete_sequential_calls(module);
  Ops routines = routine_versions(module, "gpu"), needs = {0};
  VEC_FOR_EACH (routine, routines)
    vec_push(&needs, declare_needs(routine));
  VEC_FOR_EACH (routine, routines) {
    Values parameters = append_parameters(routine, TYPES(I64, I64, I32, PTR, I64));
    op_set_attr(routine, FIELD_memory_effects, NULL);
    if (op_body(routine, 0))
      lower_body(routine, needs.items[routine_index], parameters, options);
  }
}
