// acc-resolve-device-types. The clauses after a device_type that names the target apply, or else
// those after device_type(*). Each displaces the default clause of the same name, and those that
// it contradicts. Afterwards only default clauses remain. A directive that serves several targets
// chooses at run time.
#include "passes/acc/targets.h"

#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/rewrite.h"

// As in openacc.h.
enum { ASYNC_NOVAL = -1, ASYNC_SYNC = -2 };

Strings built_targets(const Op *module) {
  const Attr *list = op_attr(module, GW_TARGETS);
  Strings targets = {0};
  for (int i = 0; list && i < list->elements.count; i++)
    vec_push(&targets, list->elements.items[i]->text);
  return targets;
}

const char *target_of(const Op *op) {
  while (op && !op_attr(op, GW_TARGET))
    op = op_parent(op);
  return op ? op_text_attr(op, GW_TARGET) : NULL;
}

Value *build_is_target(Builder *b, const char *target) {
  Op *test = build(b, OP_GW_IS_TARGET, NO_VALUES, TYPES(I1));
  op_set_attr(test, FIELD_target, attr_string(target));
  return op_result(test, 0);
}

AccDeviceType device_type_option(const PassOptions *options) {
  const char *name = option_text(options, "device-type");
  int64_t device = enum_named(&acc_device_types, name);
  if (device == ENUM_INVALID)
    diag_error(NO_LOC, "unknown device-type '%s'", name);
  return device == ENUM_INVALID ? ACC_DEVICE_NONE : (AccDeviceType)device;
}

static bool names_device(const Op *op, AccDeviceType device) {
  for (int clause = 0; clause < ACC_CLAUSE_COUNT; clause++)
    if (acc_find_entry(op, (AccClause)clause, device))
      return true;
  return false;
}

static AccDeviceType chosen_device(const Op *op, const char *target) {
  bool is_gpu = equals(target, "gpu");
  const AccDeviceType candidates[] = {is_gpu ? ACC_DEVICE_NVIDIA : ACC_DEVICE_MULTICORE,
                                      is_gpu ? ACC_DEVICE_NVIDIA : ACC_DEVICE_HOST,
                                      ACC_DEVICE_DEFAULT, ACC_DEVICE_STAR};
  for (int i = 0; i < COUNT_OF(candidates); i++)
    if (names_device(op, candidates[i]))
      return candidates[i];
  return ACC_DEVICE_NONE;
}

static bool displaces(const Op *op, AccClause specific, AccClause clause) {
  enum {
    LEVELS = 1 << ACC_CLAUSE_GANG | 1 << ACC_CLAUSE_WORKER | 1 << ACC_CLAUSE_VECTOR,
    SEQ = 1 << ACC_CLAUSE_SEQ,
    MODES = SEQ | 1 << ACC_CLAUSE_INDEPENDENT | 1 << ACC_CLAUSE_AUTO,
  };
  int pair = 1 << specific | 1 << clause;
  if (specific == clause || !(pair & ~MODES))
    return true;
  return !(pair & ~(LEVELS | SEQ)) && (op->code == OP_ACC_ROUTINE || pair & SEQ);
}

static AccEntries entries_for_device(const Op *op, AccClause clause, AccDeviceType device) {
  bool keeps_default = true;
  for (int specific = 0; device && specific < ACC_CLAUSE_COUNT; specific++)
    if (displaces(op, (AccClause)specific, clause) &&
        acc_find_entry(op, (AccClause)specific, device))
      keeps_default = false;
  AccEntries all = acc_entries(op, clause), kept = {0};
  VEC_FOR_EACH (entry, all)
    if (entry.device == (keeps_default ? ACC_DEVICE_NONE : device)) {
      entry.device = ACC_DEVICE_NONE;
      vec_push(&kept, entry);
    }
  return kept;
}

AccEntries entries_for_target(const Op *op, AccClause clause, const char *target) {
  return entries_for_device(op, clause, chosen_device(op, target));
}

static bool has_specific(const Op *op, AccClause clause) {
  AccEntries entries = acc_entries(op, clause);
  VEC_FOR_EACH (entry, entries)
    if (entry.device != ACC_DEVICE_NONE)
      return true;
  return false;
}

static bool has_device_types(const Op *op) {
  if (!acc_is_op(op) || op->code == OP_ACC_ROUTINE)
    return false;
  for (int clause = 0; clause < ACC_CLAUSE_COUNT; clause++)
    if (has_specific(op, (AccClause)clause))
      return true;
  return false;
}

static void resolve(Op *op, const char *target) {
  AccEntries entries[ACC_CLAUSE_COUNT];
  AccDeviceType device = chosen_device(op, target);
  for (int clause = 0; clause < ACC_CLAUSE_COUNT; clause++)
    entries[clause] = entries_for_device(op, (AccClause)clause, device);
  for (int clause = 0; clause < ACC_CLAUSE_COUNT; clause++)
    acc_set_entries(op, (AccClause)clause, entries[clause]);
  if (op->code == OP_ACC_LOOP && !entries[ACC_CLAUSE_SEQ].count &&
      !entries[ACC_CLAUSE_AUTO].count && !entries[ACC_CLAUSE_INDEPENDENT].count)
    acc_add_clause(op, op_enclosing(op, OP_ACC_KERNELS) ? ACC_CLAUSE_AUTO : ACC_CLAUSE_INDEPENDENT,
                   ACC_DEVICE_NONE, NO_VALUES);
}

static Value *queue_on(Builder *b, const Op *op, const char *target) {
  AccEntries async = entries_for_target(op, ACC_CLAUSE_ASYNC, target);
  if (!async.count || !async.items[0].values.count)
    return llvm_i32(b, async.count ? ASYNC_NOVAL : ASYNC_SYNC);
  Value *queue = async.items[0].values.items[0];
  return queue->type->kind == TYPE_INDEX ? llvm_cast(b, OP_ARITH_INDEX_CAST, queue, I32)
                                         : llvm_resize(b, queue, I32);
}

// The directive's wait clauses, as acc.wait ops before it.
static void wait_on(Op *op, const char *target, Value *queue) {
  AccEntries waits = entries_for_target(op, ACC_CLAUSE_WAIT, target);
  VEC_FOR_EACH (entry, waits) {
    Builder b = builder_before(op);
    b = builder_in(scf_if(&b, build_is_target(&b, target), NO_TYPES), 0);
    Op *wait = build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES);
    acc_add_entry(wait, ACC_CLAUSE_WAIT, entry);
    acc_add_clause(wait, ACC_CLAUSE_ASYNC, ACC_DEVICE_NONE, VALUES(queue));
    if (op_value(op, FIELD_ifCond))
      op_add_to_group(wait, FIELD_ifCond, op_value(op, FIELD_ifCond));
  }
}

static void resolve_at_run_time(Op *op) {
  Builder b = builder_before(op);
  Value *on_gpu = queue_on(&b, op, "gpu"), *on_cpu = queue_on(&b, op, "cpu");
  Value *queue = llvm_select(&b, build_is_target(&b, "gpu"), on_gpu, on_cpu);
  if (has_specific(op, ACC_CLAUSE_WAIT)) {
    wait_on(op, "gpu", queue);
    wait_on(op, "cpu", queue);
    acc_set_entries(op, ACC_CLAUSE_WAIT, (AccEntries){0});
  }
  acc_set_entries(op, ACC_CLAUSE_ASYNC, (AccEntries){0});
  acc_add_clause(op, ACC_CLAUSE_ASYNC, ACC_DEVICE_NONE, VALUES(queue));
}

// A data op belongs to the target of its construct.
static const char *target_served(const Op *op) {
  if (acc_is_data_exit(op) && acc_device_var(op)->op)
    return target_served(acc_device_var(op)->op);
  if (acc_is_data_entry(op))
    FOR_EACH_USE (use, op_result(op, 0))
      if (op_attr(use->user, GW_TARGET))
        return target_of(use->user);
  return target_of(op);
}

void pass_acc_resolve_device_types(Op *root, const PassOptions *options) {
  (void)options;
  Strings targets = built_targets(module_of(root));
  Ops ops = ops_where(root, has_device_types);
  VEC_FOR_EACH (op, ops) {
    if (target_served(op))
      resolve(op, target_served(op));
    else if (op->code == OP_ACC_LOOP)
      resolve(op, "cpu");
    else if (targets.count == 1)
      resolve(op, targets.items[0]);
    else if (!acc_is_compute(op))
      resolve_at_run_time(op);
  }
}
