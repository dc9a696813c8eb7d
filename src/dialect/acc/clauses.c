// An op keeps a device-specific clause in parallel lists: operands, their segments, a device type
// for each. This file turns those lists into entries and back, so that nothing else reads them.
#include "dialect/acc/clauses.h"

static const struct {
  const char *name;
  AccLayout layout;
} clauses[ACC_CLAUSE_COUNT] = {
    [ACC_CLAUSE_ASYNC] = {"async",
                          {.bare = "asyncOnly",
                           .operands = "asyncOperands",
                           .devices = "asyncOperandsDeviceType"}},
    [ACC_CLAUSE_WAIT] = {"wait",
                         {.bare = "waitOnly",
                          .operands = "waitOperands",
                          .devices = "waitOperandsDeviceType",
                          .segments = "waitOperandsSegments",
                          .devnums = "hasWaitDevnum"}},
    [ACC_CLAUSE_NUM_GANGS] = {"num_gangs",
                              {.operands = "numGangs",
                               .devices = "numGangsDeviceType",
                               .segments = "numGangsSegments"}},
    [ACC_CLAUSE_NUM_WORKERS] = {"num_workers",
                                {.operands = "numWorkers", .devices = "numWorkersDeviceType"}},
    [ACC_CLAUSE_VECTOR_LENGTH] = {"vector_length",
                                  {.operands = "vectorLength",
                                   .devices = "vectorLengthDeviceType"}},
    [ACC_CLAUSE_GANG] = {"gang",
                         {.bare = "gang",
                          .operands = "gangOperands",
                          .devices = "gangOperandsDeviceType",
                          .segments = "gangOperandsSegments",
                          .gang_args = "gangOperandsArgType"}},
    [ACC_CLAUSE_WORKER] = {"worker",
                           {.bare = "worker",
                            .operands = "workerNumOperands",
                            .devices = "workerNumOperandsDeviceType"}},
    [ACC_CLAUSE_VECTOR] = {"vector",
                           {.bare = "vector",
                            .operands = "vectorOperands",
                            .devices = "vectorOperandsDeviceType"}},
    [ACC_CLAUSE_SEQ] = {"seq", {.bare = "seq"}},
    [ACC_CLAUSE_INDEPENDENT] = {"independent", {.bare = "independent"}},
    [ACC_CLAUSE_AUTO] = {"auto", {.bare = "auto_"}},
    [ACC_CLAUSE_COLLAPSE] = {"collapse",
                             {.devices = "collapseDeviceType", .constants = "collapse"}},
    [ACC_CLAUSE_TILE] = {"tile",
                         {.operands = "tileOperands",
                          .devices = "tileOperandsDeviceType",
                          .segments = "tileOperandsSegments"}},
    [ACC_CLAUSE_BIND] = {"bind", {.devices = "bindIdNameDeviceType", .constants = "bindIdName"}},
};

static const AccLayout routine_gang = {
    .bare = "gang", .devices = "gangDimDeviceType", .constants = "gangDim"};
static const AccLayout routine_worker = {.bare = "worker"};
static const AccLayout routine_vector = {.bare = "vector"};
static const AccLayout bind_string = {.devices = "bindStrNameDeviceType",
                                      .constants = "bindStrName"};

const char *acc_clause_name(AccClause clause) {
  return clauses[clause].name;
}

const AccLayout *acc_usual_layout(AccClause clause) {
  return &clauses[clause].layout;
}

static const AccLayout *routine_layout(AccClause clause) {
  switch (clause) {
  case ACC_CLAUSE_GANG:
    return &routine_gang;
  case ACC_CLAUSE_WORKER:
    return &routine_worker;
  case ACC_CLAUSE_VECTOR:
    return &routine_vector;
  case ACC_CLAUSE_SEQ:
  case ACC_CLAUSE_BIND:
    return acc_usual_layout(clause);
  default:
    return NULL;
  }
}

// The ops with one async and one wait clause, whatever the device.
static bool is_unkeyed(const Op *op, AccClause clause) {
  return clause <= ACC_CLAUSE_WAIT &&
         (op->code == OP_ACC_ENTER_DATA || op->code == OP_ACC_EXIT_DATA ||
          op->code == OP_ACC_WAIT || op->code == OP_ACC_KERNEL_ENVIRONMENT);
}

const AccLayout *acc_layout(const Op *op, AccClause clause) {
  if (op->code == OP_ACC_ROUTINE)
    return routine_layout(clause);
  const AccLayout *layout = acc_usual_layout(clause);
  if (op->code == OP_ACC_LOOP)
    return clause >= ACC_CLAUSE_GANG && clause != ACC_CLAUSE_BIND ? layout : NULL;
  if (!acc_is_op(op) || is_unkeyed(op, clause) || !layout->operands)
    return NULL;
  return op_has_group(op, layout->operands) ? layout : NULL;
}

bool acc_takes_clause(const Op *op, AccClause clause) {
  return is_unkeyed(op, clause) || acc_layout(op, clause);
}

static Attrs list_of(const Op *op, const char *name) {
  const Attr *list = name ? op_attr(op, name) : NULL;
  return list ? list->elements : (Attrs){0};
}

static AccDeviceType device_of(const Attr *attr) {
  return (AccDeviceType)enum_value(&acc_device_types, attr, ACC_DEVICE_NONE);
}

// Lists of unequal length, which the verifier refuses, are read as far as they go.
AccEntries acc_read_entries(const Op *op, const AccLayout *layout, Values operands) {
  AccEntries entries = {0};
  Attrs bare = list_of(op, layout->bare), devices = list_of(op, layout->devices);
  Attrs segments = list_of(op, layout->segments), devnums = list_of(op, layout->devnums);
  Attrs gang_args = list_of(op, layout->gang_args), constants = list_of(op, layout->constants);
  VEC_FOR_EACH (device, bare)
    vec_push(&entries, (AccEntry){.device = device_of(device)});
  int next = 0;
  for (int i = 0; i < devices.count; i++) {
    AccEntry entry = {.device = device_of(devices.items[i]),
                      .has_devnum = i < devnums.count && devnums.items[i]->integer,
                      .constant = i < constants.count ? constants.items[i] : NULL};
    int64_t count = i < segments.count ? segments.items[i]->integer : 1;
    for (; count > 0 && next < operands.count; count--, next++) {
      vec_push(&entry.values, operands.items[next]);
      const Attr *arg = next < gang_args.count ? gang_args.items[next] : NULL;
      if (layout->gang_args)
        vec_push(&entry.gang_args, (AccGangArg)enum_value(&acc_gang_args, arg, ACC_GANG_NUM));
    }
    vec_push(&entries, entry);
  }
  return entries;
}

static void set_list(Op *op, const char *name, Attrs list) {
  if (name)
    op_set_attr(op, name, list.count ? attr_array(list) : NULL);
}

Values acc_write_entries(Op *op, const AccLayout *layout, AccEntries entries) {
  Attrs bare = {0}, devices = {0}, devnums = {0}, gang_args = {0}, constants = {0};
  VEC(int32_t) segments = {0};
  Values operands = {0};
  VEC_FOR_EACH (entry, entries) {
    const Attr *device = enum_attr(&acc_device_types, entry.device);
    if (!entry.values.count && !entry.constant) {
      vec_push(&bare, device);
      continue;
    }
    vec_push(&devices, device);
    vec_push(&devnums, attr_bool(entry.has_devnum));
    vec_push(&segments, entry.values.count);
    vec_push(&constants, entry.constant);
    for (int i = 0; i < entry.values.count; i++) {
      vec_push(&operands, entry.values.items[i]);
      AccGangArg arg = i < entry.gang_args.count ? entry.gang_args.items[i] : ACC_GANG_NUM;
      if (layout->gang_args)
        vec_push(&gang_args, enum_attr(&acc_gang_args, arg));
    }
  }
  set_list(op, layout->bare, bare);
  set_list(op, layout->devices, devices);
  set_list(op, layout->devnums, devnums);
  set_list(op, layout->gang_args, gang_args);
  set_list(op, layout->constants, constants);
  if (layout->segments)
    op_set_attr(op, layout->segments,
                segments.count ? attr_i32_array(segments.items, segments.count) : NULL);
  return operands;
}

// NULL on acc.wait, which always waits.
static const char *unkeyed_flag(const Op *op, AccClause clause) {
  if (op->code == OP_ACC_KERNEL_ENVIRONMENT)
    return acc_usual_layout(clause)->bare;
  return op->code == OP_ACC_WAIT && clause == ACC_CLAUSE_WAIT ? NULL : acc_clause_name(clause);
}

static AccEntries read_unkeyed(const Op *op, AccClause clause) {
  AccEntry entry = {0};
  Value *devnum = clause == ACC_CLAUSE_WAIT ? op_value(op, FIELD_waitDevnum) : NULL;
  entry.has_devnum = devnum != NULL;
  if (devnum)
    vec_push(&entry.values, devnum);
  Values queues = op_group(op, clause == ACC_CLAUSE_WAIT ? FIELD_waitOperands : FIELD_asyncOperand);
  VEC_FOR_EACH (queue, queues)
    vec_push(&entry.values, queue);
  const char *flag = unkeyed_flag(op, clause);
  AccEntries entries = {0};
  if (entry.values.count || !flag || op_attr(op, flag))
    vec_push(&entries, entry);
  return entries;
}

static void write_unkeyed(Op *op, AccClause clause, const AccEntry *entry) {
  Values values = entry ? entry->values : NO_VALUES;
  const char *flag = unkeyed_flag(op, clause);
  if (flag)
    op_set_attr(op, flag, entry && !values.count ? attr_unit() : NULL);
  if (clause == ACC_CLAUSE_ASYNC) {
    op_set_group(op, FIELD_asyncOperand, values);
    return;
  }
  Values devnum = {0}, queues = {0};
  for (int i = 0; i < values.count; i++) {
    Values *group = i == 0 && entry->has_devnum ? &devnum : &queues;
    vec_push(group, values.items[i]);
  }
  op_set_group(op, FIELD_waitDevnum, devnum);
  op_set_group(op, FIELD_waitOperands, queues);
}

AccEntries acc_entries(const Op *op, AccClause clause) {
  if (is_unkeyed(op, clause))
    return read_unkeyed(op, clause);
  const AccLayout *layout = acc_layout(op, clause);
  if (!layout)
    return (AccEntries){0};
  AccEntries entries =
      acc_read_entries(op, layout, layout->operands ? op_group(op, layout->operands) : NO_VALUES);
  if (clause == ACC_CLAUSE_BIND) {
    AccEntries strings = acc_read_entries(op, &bind_string, NO_VALUES);
    VEC_FOR_EACH (entry, strings)
      vec_push(&entries, entry);
  }
  return entries;
}

static void write_bind(Op *op, AccEntries entries) {
  AccEntries symbols = {0}, strings = {0};
  VEC_FOR_EACH (entry, entries) {
    AccEntries *list = entry.constant->kind == ATTR_STRING ? &strings : &symbols;
    vec_push(list, entry);
  }
  acc_write_entries(op, acc_usual_layout(ACC_CLAUSE_BIND), symbols);
  acc_write_entries(op, &bind_string, strings);
}

void acc_set_entries(Op *op, AccClause clause, AccEntries entries) {
  const AccLayout *layout = acc_layout(op, clause);
  if (is_unkeyed(op, clause)) {
    write_unkeyed(op, clause, entries.count ? &vec_last(&entries) : NULL);
  } else if (layout && clause == ACC_CLAUSE_BIND) {
    write_bind(op, entries);
  } else if (layout) {
    Values operands = acc_write_entries(op, layout, entries);
    if (layout->operands)
      op_set_group(op, layout->operands, operands);
  }
}

void acc_add_entry(Op *op, AccClause clause, AccEntry entry) {
  AccEntries entries = acc_entries(op, clause);
  vec_push(&entries, entry);
  acc_set_entries(op, clause, entries);
}

void acc_add_clause(Op *op, AccClause clause, AccDeviceType device, Values values) {
  acc_add_entry(op, clause, (AccEntry){.device = device, .values = values});
}

const AccEntry *acc_find_entry(const Op *op, AccClause clause, AccDeviceType device) {
  AccEntries entries = acc_entries(op, clause);
  for (int i = 0; i < entries.count; i++)
    if (entries.items[i].device == device)
      return &entries.items[i];
  return NULL;
}

const AccEntry *acc_entry_or_default(const Op *op, AccClause clause, AccDeviceType device) {
  const AccEntry *entry = acc_find_entry(op, clause, device);
  return entry ? entry : acc_find_entry(op, clause, ACC_DEVICE_NONE);
}

Value *acc_clause_value(const Op *op, AccClause clause, AccDeviceType device) {
  const AccEntry *entry = acc_find_entry(op, clause, device);
  return entry && entry->values.count ? entry->values.items[0] : NULL;
}

Value *acc_gang_value(const Op *loop, AccGangArg arg, AccDeviceType device) {
  AccEntries entries = acc_entries(loop, ACC_CLAUSE_GANG);
  VEC_FOR_EACH (entry, entries)
    for (int i = 0; i < entry.gang_args.count; i++)
      if (entry.device == device && entry.gang_args.items[i] == arg)
        return entry.values.items[i];
  return NULL;
}
