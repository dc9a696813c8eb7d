// Tasks in device code. The thread that meets one runs it at once, so its siblings have finished
// before it starts, and there is nothing to wait for or to cancel.
#include "passes/omp/lowering.h"

static void use_originals(Op *construct, const char *group) {
  Values copies = omp_clause_args(construct, group);
  VEC_FOR_EACH (copy, copies)
    value_replace(copy, op_group(construct, group).items[copy_index]);
}

void join_task_reductions(Op *construct) {
  use_originals(construct, FIELD_in_reduction_vars);
  use_originals(construct, FIELD_task_reduction_vars);
}

// The host may call a device's function too, and have tasks that it did defer.
static void wait_for_host_tasks(Place place, Op *op) {
  Builder b = builder_before(op);
  if (place.home == IN_FUNCTION)
    llvm_call(&b, "__gw_omp_taskwait", NULL, NO_VALUES);
}

static void group_host_tasks(Place place, Op *group) {
  Builder before = builder_before(group), after = builder_after(group);
  if (place.home != IN_FUNCTION)
    return;
  llvm_call(&before, "__gw_omp_taskgroup", NULL, VALUES(llvm_i32(&before, true)));
  llvm_call(&after, "__gw_omp_taskgroup", NULL, VALUES(llvm_i32(&after, false)));
}

static void run_at_once(Place place, Op *construct) {
  join_task_reductions(construct);
  use_originals(construct, FIELD_reduction_vars);
  SharedList privates = privates_of(construct);
  VEC_FOR_EACH (variable, privates)
    privatize(variable, construct, construct->next);
  lower_nested(place, construct);
  dissolve_construct(construct);
}

static void lower_task(Place place, Op *task) {
  if (op_value(task, FIELD_event_handle))
    diag_error(task->loc, "the 'detach' clause is not supported in a target region");
  if (place.home == IN_FUNCTION)
    diag_remark(task->loc, "the task is not deferred, since a device may call its function");
  wait_for_host_tasks(place, task);
  run_at_once(place, task);
}

bool lower_tasking(Place place, Op *op) {
  switch (op->code) {
  case OP_OMP_TASK:
    lower_task(place, op);
    return true;
  case OP_OMP_TASKGROUP:
    group_host_tasks(place, op);
    run_at_once(place, op);
    return true;
  case OP_OMP_TASKLOOP_CONTEXT:
    run_at_once(place, op);
    return true;
  case OP_OMP_TASKWAIT:
    wait_for_host_tasks(place, op);
    op_erase(op);
    return true;
  case OP_OMP_TASKYIELD:
  case OP_OMP_CANCEL:
  case OP_OMP_CANCELLATION_POINT:
    op_erase(op);
    return true;
  default:
    return false;
  }
}
