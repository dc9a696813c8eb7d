// Checks the acc constructs and directives against the standard's restrictions. The messages, and
// the order in which faults are found, are upstream's.
#include "dialect/acc/hooks.h"

#include <string.h>

enum { MAX_GANG_DIMENSIONS = 3 };

static Attrs list_of(const Op *op, const char *name) {
  const Attr *list = op_attr(op, name);
  return list ? list->elements : (Attrs){0};
}

// The device types in a list, as a set.
static unsigned devices_in(const Op *op, const char *name) {
  unsigned devices = 0;
  Attrs list = list_of(op, name);
  VEC_FOR_EACH (device, list)
    devices |= 1U << enum_value(&acc_device_types, device, ACC_DEVICE_NONE);
  return devices;
}

// Whether there is a device type for each value, or for each segment of values.
static bool verify_counts(const Op *op, AccClause clause) {
  const AccLayout *layout = acc_layout(op, clause);
  if (!layout)
    return true;
  const char *name = acc_clause_name(clause);
  int operands = op_group_span(op, layout->operands).count;
  int devices = list_of(op, layout->devices).count;
  if (!layout->segments)
    return !operands || operands == devices ||
           op_error(op, "%s operands count must match %s device_type count", name, name);
  Attrs segments = list_of(op, layout->segments);
  bool has_devices = op_attr(op, layout->devices) != NULL, has_negative = false;
  int64_t total = 0;
  VEC_FOR_EACH (segment, segments) {
    if (clause == ACC_CLAUSE_NUM_GANGS && segment->integer > MAX_GANG_DIMENSIONS)
      return op_error(op, "%s expects a maximum of %d values per segment", name,
                      MAX_GANG_DIMENSIONS);
    has_negative |= segment->integer < 0;
    total += segment->integer;
  }
  if (total != operands || has_negative || (operands && !has_devices))
    return op_error(op, "%s operand count does not match count in segments", name);
  return !has_devices || devices == segments.count ||
         op_error(op, "%s segment count does not match device_type count", name);
}

static bool verify_keyed_queues(const Op *op) {
  unsigned async = devices_in(op, "asyncOperandsDeviceType") & devices_in(op, "asyncOnly");
  unsigned wait = devices_in(op, "waitOperandsDeviceType") & devices_in(op, "waitOnly");
  unsigned first = (async | wait) & -(async | wait);
  if (async & first)
    return plain_error(op, "asyncOnly attribute cannot appear with asyncOperand");
  return !wait || plain_error(op, "wait attribute cannot appear with waitOperands");
}

bool acc_verify_queues(const Op *op) {
  if (op_value(op, FIELD_asyncOperand) && op_attr(op, FIELD_async))
    return plain_error(op, "async attribute cannot appear with asyncOperand");
  bool has_queues = op_value(op, FIELD_waitOperands) != NULL;
  if (has_queues && op->code != OP_ACC_WAIT && op_attr(op, FIELD_wait))
    return plain_error(op, "wait attribute cannot appear with waitOperands");
  return has_queues || !op_value(op, FIELD_waitDevnum) ||
         plain_error(op, "wait_devnum cannot appear without waitOperands");
}

// `codes` ends with OP_UNKNOWN. An acc.map_info may stand for any data op.
static bool data_comes_from(const Op *op, const OpCode *codes) {
  Values operands = op_group(op, FIELD_dataClauseOperands);
  VEC_FOR_EACH (operand, operands) {
    const OpCode *code = codes;
    while (*code && !defined_by(operand, *code))
      code++;
    if (!*code && !defined_by(operand, OP_ACC_MAP_INFO))
      return false;
  }
  return true;
}
#define DATA_COMES_FROM(op, ...) data_comes_from(op, (const OpCode[]){__VA_ARGS__, OP_UNKNOWN})

static const char not_data_op[] =
    "expect data entry/exit operation or acc.getdeviceptr as defining op";
static const char not_entry_op[] = "expect data entry operation as defining op";

static bool verify_data_operands(const Op *op) {
  return DATA_COMES_FROM(op, OP_ACC_COPYIN, OP_ACC_CREATE, OP_ACC_PRESENT, OP_ACC_ATTACH,
                         OP_ACC_DEVICEPTR, OP_ACC_GETDEVICEPTR, OP_ACC_NOCREATE) ||
         plain_error(op, "%s", not_data_op);
}

static bool verify_copies(const Op *op, const char *group, OpCode code) {
  const char *name = op_def(code)->name + strlen("acc.");
  Values operands = op_group(op, group);
  Map seen = {0};
  VEC_FOR_EACH (operand, operands) {
    if (!defined_by(operand, code))
      return op_error(op, "expected %s as defining op", name);
    if (!set_add(&seen, operand))
      return op_error(op, "%s operand appears more than once", name);
  }
  return true;
}

static bool verify_privates(const Op *op) {
  return verify_copies(op, "privateOperands", OP_ACC_PRIVATE) &&
         verify_copies(op, "firstprivateOperands", OP_ACC_FIRSTPRIVATE) &&
         verify_copies(op, "reductionOperands", OP_ACC_REDUCTION);
}

static bool verify_edge(const Op *op, const char *edge, int operands, int inputs) {
  return operands == inputs || op_error(op,
                                        "along control flow edge from %s: region branch point has "
                                        "%d operands, but region successor needs %d inputs",
                                        edge, operands, inputs);
}

// Only a loop that is sure to run its body once, an unstructured one, can have results.
bool acc_verify_yields(const Op *op) {
  bool repeats = op->code == OP_ACC_LOOP && !op_attr(op, FIELD_unstructured);
  if (repeats && !verify_edge(op, "parent to parent", 0, op->results.count))
    return false;
  const char *edge = repeats ? "Operation acc.yield to Region #0" : "Operation acc.yield to parent";
  FOR_EACH_BLOCK (block, op_region(op, 0))
    if (block->last && block->last->code == OP_ACC_YIELD &&
        !verify_edge(op, edge, block->last->operands.count, op->results.count))
      return false;
  return true;
}

bool acc_verify_compute(const Op *op) {
  return (op->code == OP_ACC_KERNELS || verify_privates(op)) &&
         verify_counts(op, ACC_CLAUSE_NUM_GANGS) && verify_counts(op, ACC_CLAUSE_WAIT) &&
         verify_counts(op, ACC_CLAUSE_NUM_WORKERS) && verify_counts(op, ACC_CLAUSE_VECTOR_LENGTH) &&
         verify_counts(op, ACC_CLAUSE_ASYNC) && verify_keyed_queues(op) && verify_data_operands(op);
}

// ---- Loops

// Adds a list's device types to `seen`, and returns the first that was there already, or NULL.
static const char *find_repeat(const Op *op, const char *name, unsigned *seen) {
  Attrs list = list_of(op, name);
  VEC_FOR_EACH (attr, list) {
    int64_t device = enum_value(&acc_device_types, attr, ACC_DEVICE_NONE);
    if (*seen & 1U << device)
      return enum_name(&acc_device_types, device);
    *seen |= 1U << device;
  }
  return NULL;
}

static bool verify_no_repeat(const Op *op, const char *name) {
  const char *device = find_repeat(op, name, &(unsigned){0});
  return !device || op_error(op, "duplicate device_type `%s` found in %s attribute", device, name);
}

static bool verify_loop_bounds(const Op *op) {
  int count = op_group_span(op, FIELD_upperbound).count;
  if (count != op_group_span(op, FIELD_step).count)
    return plain_error(op, "number of upperbounds expected to be the same as number of steps");
  if (count != op_group_span(op, FIELD_lowerbound).count)
    return plain_error(op,
                       "number of upperbounds expected to be the same as number of lowerbounds");
  const Attr *inclusive = op_attr(op, FIELD_inclusiveUpperbound);
  return !count || !inclusive || inclusive->elements.count == count ||
         plain_error(op, "inclusiveUpperbound size is expected to be the same as upperbound size");
}

static bool verify_collapse(const Op *op) {
  const Attr *counts = op_attr(op, FIELD_collapse),
             *devices = op_attr(op, FIELD_collapseDeviceType);
  if (counts && !devices)
    return op_error(op, "collapse device_type attr must be define when collapse attr is present");
  if (counts && counts->elements.count != devices->elements.count)
    return op_error(op, "collapse attribute count must match collapse device_type count");
  return verify_no_repeat(op, "collapseDeviceType");
}

static bool verify_levels(const Op *op) {
  int gang_values = op_group_span(op, FIELD_gangOperands).count;
  if (gang_values && !op_attr(op, FIELD_gangOperandsArgType))
    return op_error(op,
                    "gangOperandsArgType attribute must be defined when gang operands are present");
  if (gang_values && gang_values != list_of(op, "gangOperandsArgType").count)
    return op_error(op, "gangOperandsArgType attribute count must match gangOperands count");
  if (!verify_no_repeat(op, "gang") || !verify_counts(op, ACC_CLAUSE_GANG))
    return false;
  for (AccClause level = ACC_CLAUSE_WORKER; level <= ACC_CLAUSE_VECTOR; level++) {
    const AccLayout *layout = acc_layout(op, level);
    if (!verify_no_repeat(op, layout->bare) || !verify_no_repeat(op, layout->devices) ||
        !verify_counts(op, level))
      return false;
  }
  return true;
}

static bool verify_mode(const Op *op) {
  unsigned seen = 0;
  if (find_repeat(op, "auto_", &seen) || find_repeat(op, "independent", &seen) ||
      find_repeat(op, "seq", &seen))
    return plain_error(op, "only one of auto, independent, seq can be present at the same time");
  if (!(seen & 1U << ACC_DEVICE_NONE))
    return plain_error(op, "at least one of auto, independent, seq must be present");
  unsigned sequential = devices_in(op, "seq");
  for (AccClause level = ACC_CLAUSE_GANG; level <= ACC_CLAUSE_VECTOR; level++) {
    const AccLayout *layout = acc_layout(op, level);
    unsigned sized = op_value(op, layout->operands) ? devices_in(op, layout->devices) : 0;
    if (sequential & (devices_in(op, layout->bare) | sized))
      return plain_error(op, "gang, worker or vector cannot appear with seq");
  }
  return true;
}

// Of an op that we do not know, only the name can tell.
bool acc_is_loop_like(const Op *op) {
  if (op->code == OP_UNKNOWN)
    return op->regions.count &&
           (strstr(op->name, "loop") || strstr(op->name, "while") || strstr(op->name, ".for") ||
            ends_with(op->name, ".do") || ends_with(op->name, ".parallel"));
  return op->code == OP_ACC_LOOP || op->code == OP_SCF_FOR || op->code == OP_SCF_WHILE ||
         op->code == OP_SCF_PARALLEL;
}

static bool verify_wrapped_loops(const Op *op) {
  const AccEntry *collapse = acc_find_entry(op, ACC_CLAUSE_COLLAPSE, ACC_DEVICE_NONE);
  int64_t missing = collapse && collapse->constant ? collapse->constant->integer : 1;
  Attrs counts = list_of(op, "collapse");
  VEC_FOR_EACH (count, counts)
    if (count->integer > missing)
      missing = count->integer;
  const Op *outer = op;
  Ops nested = ops_preorder(op);
  for (int i = 0; i < nested.count && missing != 0; i++) {
    if (!acc_is_loop_like(nested.items[i]))
      continue;
    const Op *around = op_parent(nested.items[i]);
    while (!acc_is_loop_like(around))
      around = op_parent(around);
    if (around != outer)
      return plain_error(op, "found sibling loops inside container-like acc.loop");
    outer = nested.items[i];
    missing--;
  }
  return missing == 0 ||
         plain_error(op,
                     "failed to find enough loop-like operations inside container-like acc.loop");
}

static bool verify_loop_body(const Op *op) {
  const Block *body = op_body(op, 0);
  if (!body)
    return plain_error(op, "expected non-empty body.");
  bool is_unstructured = op_attr(op, FIELD_unstructured) != NULL;
  if (is_unstructured && body->args.count)
    return plain_error(op, "unstructured acc.loop must not have induction variables");
  if (!is_unstructured && !body->args.count && !verify_wrapped_loops(op))
    return false;
  return body->args.count == op_group_span(op, FIELD_step).count ||
         op_error(op, "must have one induction variable for each set of bounds");
}

bool acc_verify_loop(const Op *op) {
  return verify_loop_bounds(op) && verify_collapse(op) && verify_levels(op) &&
         verify_counts(op, ACC_CLAUSE_TILE) && verify_mode(op) && verify_privates(op) &&
         verify_loop_body(op);
}

// ---- Data constructs and directives

static bool has_data(const Op *op) {
  return op_value(op, FIELD_dataClauseOperands) != NULL;
}

bool acc_verify_data(const Op *op) {
  if (!op->operands.count && !op_attr(op, FIELD_defaultAttr))
    return plain_error(
        op, "at least one operand or the default attribute must appear on the data operation");
  return verify_data_operands(op) && verify_keyed_queues(op) && verify_counts(op, ACC_CLAUSE_WAIT);
}

bool acc_verify_host_data(const Op *op) {
  if (!has_data(op))
    return plain_error(op, "at least one operand must appear on the host_data operation");
  return DATA_COMES_FROM(op, OP_ACC_USE_DEVICE) || plain_error(op, "%s", not_entry_op);
}

// The variable's own acc.declare attribute is not looked at: lowering may delete the op that has
// it.
bool acc_verify_declare(const Op *op) {
  if (!op->operands.count)
    return plain_error(op, "at least one operand must appear on the declare operation");
  return DATA_COMES_FROM(op, OP_ACC_COPYIN, OP_ACC_CREATE, OP_ACC_PRESENT, OP_ACC_DEVICEPTR,
                         OP_ACC_GETDEVICEPTR, OP_ACC_DECLARE_DEVICE_RESIDENT,
                         OP_ACC_DECLARE_LINK) ||
         plain_error(
             op, "expect valid declare data entry operation or acc.getdeviceptr as defining op");
}

bool acc_verify_enter_or_exit(const Op *op) {
  bool is_enter = op->code == OP_ACC_ENTER_DATA;
  if (!has_data(op))
    return plain_error(
        op, "at least one operand must be present in dataOperands on the %s data operation",
        is_enter ? "enter" : "exit");
  return acc_verify_queues(op) &&
         (!is_enter || DATA_COMES_FROM(op, OP_ACC_COPYIN, OP_ACC_CREATE, OP_ACC_ATTACH) ||
          plain_error(op, "%s", not_entry_op));
}

bool acc_verify_update(const Op *op) {
  if (!has_data(op))
    return plain_error(op, "at least one value must be present in dataOperands");
  return verify_counts(op, ACC_CLAUSE_ASYNC) && verify_counts(op, ACC_CLAUSE_WAIT) &&
         verify_keyed_queues(op) &&
         (DATA_COMES_FROM(op, OP_ACC_UPDATE_DEVICE, OP_ACC_GETDEVICEPTR) ||
          plain_error(op, "%s", not_data_op));
}

bool acc_verify_device_directive(const Op *op) {
  if (acc_enclosing_compute(op) || op_enclosing(op, OP_ACC_LOOP))
    return op_error(op, "cannot be nested in a compute operation");
  return op->code != OP_ACC_SET || op_attr(op, FIELD_device_type) ||
         op_value(op, FIELD_defaultAsync) || op_value(op, FIELD_deviceNum) ||
         op_error(op, "at least one default_async, device_num, or device_type operand must appear");
}

static int level_count(const Op *routine, AccDeviceType device) {
  int count = 0;
  for (AccClause level = ACC_CLAUSE_GANG; level <= ACC_CLAUSE_SEQ; level++)
    count += acc_find_entry(routine, level, device) != NULL;
  return count;
}

bool acc_verify_routine(const Op *op) {
  static const char message[] =
      "only one of `gang`, `worker`, `vector`, `seq` can be present at the same time";
  int defaults = level_count(op, ACC_DEVICE_NONE);
  if (defaults > 1)
    return plain_error(op, "%s", message);
  for (AccDeviceType device = ACC_DEVICE_STAR; device <= ACC_DEVICE_RADEON; device++)
    if (defaults + level_count(op, device) > 1)
      return plain_error(op, "%s for device_type `%s`", message,
                         enum_name(&acc_device_types, device));
  return true;
}
