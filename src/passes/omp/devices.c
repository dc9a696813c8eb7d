// Which device a construct runs on, and when. `nowait` constructs share one queue, which keeps
// them in order and so meets their dependences on one another. Any call may be a taskwait or a
// barrier, so the host waits for that queue before its next call, construct or return.
#include "passes/omp/lowering.h"

#include "passes/launch/host.h"

// On a construct that goes on the queue (unit).
#define DEFERRED "gw.deferred"
enum { NOWAIT_QUEUE = 1000000, INITIAL_DEVICE = -1 };

static Selection select_number(Builder *b, const Op *place, Value *number) {
  Value *file = file_name_of(b, place);
  Value *token = launch_call_aside(b, "__gw_omp_select", I32,
                                   VALUES(number, file, llvm_i32(b, place->loc.line)));
  Value *offloads = llvm_and(b, token, llvm_i32(b, GW_OMP_OFFLOADS));
  return (Selection){token, llvm_icmp(b, NE, offloads, llvm_i32(b, 0))};
}

Selection select_device(Builder *b, const Op *construct) {
  Value *device = op_value(construct, FIELD_device),
        *condition = op_value(construct, FIELD_if_expr);
  Value *number = device ? llvm_resize(b, device, I32) : llvm_i32(b, GW_OMP_DEFAULT_DEVICE);
  if (condition)
    number = llvm_select(b, condition, number, llvm_i32(b, INITIAL_DEVICE));
  return select_number(b, construct, number);
}

void restore_device(Builder *b, Selection selection) {
  launch_call_aside(b, "__gw_omp_restore", NULL, VALUES(selection.token));
}

// ---- nowait

// A construct that may fall back to the host must not overtake the queue, and one that copies
// variables to the host's stack must be done before they are copied again.
static bool can_defer(const Op *op) {
  bool is_offload = op->code == OP_OMP_TARGET || op->code == OP_OMP_TARGET_ENTER_DATA ||
                    op->code == OP_OMP_TARGET_EXIT_DATA || op->code == OP_OMP_TARGET_UPDATE;
  if (!is_offload || !op_attr(op, FIELD_nowait) || op_value(op, FIELD_device) ||
      op_value(op, FIELD_if_expr))
    return false;
  SharedList privates = privates_of(op);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) && !op_attr(variable.recipe, OMP_BY_VALUE))
      return false;
  return !holds(op, OP_ACC_ATOMIC_UPDATE) && !holds(op, OP_OMP_ATOMIC_UPDATE);
}

static bool may_synchronize(const Op *op) {
  if (op_attr(op, DEFERRED) || op->code == OP_OMP_MAP_INFO || op_has_trait(op, PURE))
    return false;
  return op->code == OP_LLVM_CALL || op->code == OP_LLVM_INVOKE || op->regions.count ||
         omp_is_op(op) || acc_is_op(op) || (op_has_trait(op, TERMINATOR) && !op->successors.count);
}

static void build_wait(Op *before) {
  Builder b = builder_before(before);
  Selection selection = select_number(&b, before, llvm_i32(&b, GW_OMP_DEFAULT_DEVICE));
  Value *queue = llvm_i64(&b, NOWAIT_QUEUE);
  Op *wait = build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES);
  op_set_group(wait, FIELD_waitOperands, VALUES(queue));
  op_set_group(wait, FIELD_ifCond, VALUES(selection.offloads));
  restore_device(&b, selection);
}

void place_waits(Op *module) {
  Ops pending = ops_where(module, can_defer), stops = {0};
  VEC_FOR_EACH (op, pending)
    op_set_attr(op, DEFERRED, attr_unit());
  Map seen = {0};
  while (pending.count) {
    Op *op = vec_pop(&pending);
    if (!set_add(&seen, op))
      continue;
    if (may_synchronize(op))
      vec_push(&stops, op);
    else if (op->next)
      vec_push(&pending, op->next);
    else
      VEC_FOR_EACH (block, op->successors)
        vec_push(&pending, block->first);
  }
  VEC_FOR_EACH (op, stops)
    build_wait(op);
}

void copy_nowait(Builder *b, const Op *construct, Op *op) {
  if (op_attr(construct, DEFERRED))
    acc_add_clause(op, ACC_CLAUSE_ASYNC, ACC_DEVICE_NONE, VALUES(llvm_i64(b, NOWAIT_QUEUE)));
}

// ---- depend

// The flags of libomp's kmp_depend_info. It can wait for nothing weaker than `inout` but `in`.
enum { DEPEND_IN = 1, DEPEND_INOUT = 3 };

void wait_for_dependences(Builder *b, const Op *construct) {
  Values addresses = op_has_group(construct, FIELD_depend_vars)
                         ? op_group(construct, FIELD_depend_vars)
                         : NO_VALUES;
  if (!addresses.count)
    return;
  const Type *record = llvm_struct_type(TYPES(PTR, I64, I8));
  Value *list = host_temporary(construct, llvm_array_type(record, addresses.count));
  VEC_FOR_EACH (address, addresses) {
    const Attr *kind = op_attr(construct, FIELD_depend_kinds)->elements.items[address_index];
    bool only_reads = enum_value(&omp_depends, kind, OMP_DEPEND_INOUT) == OMP_DEPEND_IN;
    Values fields =
        VALUES(address, llvm_i64(b, 1), llvm_int(b, I8, only_reads ? DEPEND_IN : DEPEND_INOUT));
    VEC_FOR_EACH (field, fields)
      llvm_store(b, field,
                 llvm_offset(b, list,
                             address_index * llvm_size_of(record) +
                                 llvm_member_offset(record, field_index)));
  }
  Value *null = llvm_zero(b, PTR),
        *thread = llvm_call(b, "__kmpc_global_thread_num", I32, VALUES(null));
  Value *count = llvm_i32(b, addresses.count), *none = llvm_i32(b, 0);
  llvm_call(b, "__kmpc_omp_wait_deps", NULL, VALUES(null, thread, count, list, none, null));
}

// ---- Dependences on detached tasks

static bool deals_with_events(const Op *op) {
  return (op->code == OP_OMP_TASK && op_value(op, FIELD_event_handle)) ||
         llvm_is_call_to(op, "__kmpc_task_allow_completion_event omp_fulfill_event");
}

// Returns a variable in the task that has the value that the original has now.
static Value *snapshot(Op *task, Builder *inside, Value *variable, const Type *type) {
  Builder b = builder_before(task);
  Value *copy = llvm_alloca(inside, type, NULL);
  llvm_store(inside, llvm_load(&b, type, variable), copy);
  return copy;
}

static bool is_plain_copy(Shared variable) {
  return !defined_by(variable.original, OP_OMP_MAP_INFO) && !op_body(variable.recipe, 0);
}

static bool has_plain_firstprivates(const Op *construct) {
  SharedList privates = privates_of(construct);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) && !is_plain_copy(variable))
      return false;
  return true;
}

static void snapshot_firstprivates(Op *task, Op *target) {
  Builder inside = builder_before(target);
  SharedList privates = privates_of(target);
  int first = op_group_span(target, FIELD_private_vars).start;
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) && !op_attr(variable.recipe, OMP_BY_VALUE))
      op_set_operand(
          target, first + variable_index,
          snapshot(task, &inside, variable.original, op_type_attr(variable.recipe, FIELD_type)));
  Values maps = op_group(target, FIELD_map_vars);
  first = op_group_span(target, FIELD_map_vars).start;
  VEC_FOR_EACH (map, maps) {
    if (!omp_is_by_copy(map->op) || map->op->operands.count != 1)
      continue;
    Value *copy =
        snapshot(task, &inside, op_operand(map->op, 0), op_type_attr(map->op, FIELD_var_type));
    Op *own = build_clone(&inside, map->op, &(Map){0});
    op_set_operand(own, 0, copy);
    op_set_operand(target, first + map_index, op_result(own, 0));
    erase_dead_maps(VALUES(map));
  }
}

static void run_as_task(Op *construct) {
  Builder b = builder_before(construct);
  Op *task = build(&b, OP_OMP_TASK, NO_VALUES, NO_TYPES);
  op_set_group(task, FIELD_depend_vars, op_group(construct, FIELD_depend_vars));
  op_set_attr(task, FIELD_depend_kinds, op_attr(construct, FIELD_depend_kinds));
  op_set_group(construct, FIELD_depend_vars, NO_VALUES);
  op_set_attr(construct, FIELD_depend_kinds, NULL);
  op_set_attr(construct, FIELD_nowait, NULL);
  b = builder_at_end(region_add_block(op_region(task, 0)), construct->loc);
  op_move_before(construct, build(&b, OP_OMP_TERMINATOR, NO_VALUES, NO_TYPES));
  if (construct->code == OP_OMP_TARGET)
    snapshot_firstprivates(task, construct);
}

// A thread that waited for a construct's dependences could not go on to fulfil the event that they
// hang on. So where there are events, such a construct is a task of libomp's.
void defer_behind_events(Op *module, Ops constructs) {
  if (!constructs.count || !ops_where(module, deals_with_events).count)
    return;
  VEC_FOR_EACH (op, constructs)
    if (op_attr(op, FIELD_nowait) && op_value(op, FIELD_depend_vars) && has_plain_firstprivates(op))
      run_as_task(op);
}
