// `nowait` and `depend` on device constructs. A `nowait` construct goes into an omp.task, with
// copies of the variables whose values it takes when it is met. Its work goes on the queue of the
// thread that runs the task, so independent ones overlap.
#include "passes/omp/mappers.h"

#include "passes/acc/variables.h"
#include "passes/debug/scopes.h"
#include "passes/launch/host.h"
#include "passes/to_threads/fork.h"

// On such an omp.task, whose `priority` is then the number of its device (unit).
#define TARGET_TASK "gw.target_task"

static bool is_target_task(const Op *op) {
  return op->code == OP_OMP_TASK && op_attr(op, TARGET_TASK);
}

// ---- depend

// Returns whether the construct had any.
static bool announce_dependences(Builder *b, Op *construct) {
  static const int kinds[] = {[OMP_DEPEND_IN] = GW_OMP_DEPEND_IN,
                              [OMP_DEPEND_OUT] = GW_OMP_DEPEND_INOUT,
                              [OMP_DEPEND_INOUT] = GW_OMP_DEPEND_INOUT,
                              [OMP_DEPEND_MUTEXINOUTSET] = GW_OMP_DEPEND_MUTEXINOUTSET,
                              [OMP_DEPEND_INOUTSET] = GW_OMP_DEPEND_INOUTSET,
                              [OMP_DEPEND_OBJECT] = GW_OMP_DEPEND_OBJECT};
  if (!op_has_group(construct, FIELD_depend_vars) || !op_value(construct, FIELD_depend_vars))
    return false;
  Values addresses = op_group(construct, FIELD_depend_vars);
  VEC_FOR_EACH (address, addresses) {
    const Attr *kind = op_attr(construct, FIELD_depend_kinds)->elements.items[address_index];
    llvm_call(
        b, "__gw_omp_depend", NULL,
        VALUES(address, llvm_i32(b, kinds[enum_value(&omp_depends, kind, OMP_DEPEND_INOUT)])));
  }
  op_set_group(construct, FIELD_depend_vars, NO_VALUES);
  op_set_attr(construct, FIELD_depend_kinds, NULL);
  return true;
}

void wait_for_dependences(Builder *b, Op *construct) {
  if (announce_dependences(b, construct))
    llvm_call(b, "__gw_omp_await_dependences", NULL, NO_VALUES);
}

// ---- What a task takes along

typedef struct {
  Op *task, *construct;
  Map copies; // of variables, and of the values that are computed from those
} Capture;

static Value *copy_scalar(const Capture *c, Value *variable, const Type *type) {
  Builder before = builder_before(c->task), inside = builder_before(c->construct);
  Value *copy = llvm_alloca(&inside, type, NULL);
  const Op *definition = variable_at(variable).definition;
  op_set_attr(copy->op, GW_NAME, name_of(variable) ? attr_string(name_of(variable)) : NULL);
  op_set_attr(copy->op, GW_RESTRICT, definition ? op_attr(definition, GW_RESTRICT) : NULL);
  llvm_store(&inside, llvm_load(&before, type, variable), copy);
  return copy;
}

static Value *copy_aggregate(const Capture *c, Value *variable, const Type *type) {
  Builder before = builder_before(c->task), end = builder_before(c->construct->block->last);
  Value *bytes = llvm_i64(&before, llvm_size_of(type));
  Value *copy = llvm_call(&before, "malloc", PTR, VALUES(bytes));
  llvm_memcpy(&before, copy, variable, bytes);
  llvm_call(&end, "free", NULL, VALUES(copy));
  return copy;
}

static void capture(Capture *c, Value *variable, const Type *type) {
  if (!map_get(&c->copies, variable))
    map_put(&c->copies, variable,
            (is_llvm_aggregate(type) ? copy_aggregate : copy_scalar)(c, variable, type));
}

static bool is_declared_global(const Value *address) {
  const Op *global = addressed_symbol(address->op);
  return global && acc_declared_clause(global);
}

// A local descriptor may end with its procedure, long before the data does.
static bool is_taken_by_value(const Op *map, const Value *arg, const Op *construct) {
  const Value *variable = op_value(map, FIELD_var_ptr);
  if (described_data(map))
    return defined_by(variable, OP_LLVM_ALLOCA) && !(arg && is_written_in(arg, construct));
  return (omp_is_by_copy(map) || omp_map_flags_of(map) & OMP_MAP_IS_DEVICE_PTR) &&
         !is_declared_global(variable);
}

static void capture_variables(Capture *c) {
  SharedList privates = privates_of(c->construct);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) && !op_attr(variable.recipe, OMP_BY_VALUE))
      capture(c, variable.original, op_type_attr(variable.recipe, FIELD_type));
  static const char *const groups[] = {FIELD_map_vars, FIELD_has_device_addr_vars};
  bool is_target = c->construct->code == OP_OMP_TARGET;
  for (int i = 0; i < (is_target ? COUNT_OF(groups) : 1); i++) {
    Values maps = op_group(c->construct, groups[i]),
           args = is_target ? omp_clause_args(c->construct, groups[i]) : NO_VALUES;
    VEC_FOR_EACH (map, maps)
      if (is_taken_by_value(map->op, is_target ? args.items[map_index] : NULL, c->construct))
        capture(c, op_value(map->op, FIELD_var_ptr), op_type_attr(map->op, FIELD_var_type));
  }
}

// The passes match a section with its pointer by their loads, so both must read the copy.
static Value *in_task(Capture *c, Value *value) {
  Op *op = value->op;
  if (map_get(&c->copies, value) || !op || !is_llvm_ptr(value->type))
    return mapped(&c->copies, value);
  bool is_changed = false;
  if (op->code == OP_OMP_MAP_INFO || op->code == OP_LLVM_GETELEMENTPTR || op->code == OP_LLVM_LOAD)
    VEC_FOR_EACH (use, op->operands)
      is_changed |= in_task(c, use.value) != use.value;
  Builder b = builder_before(c->construct);
  return is_changed ? op_result(build_clone(&b, op, &c->copies), 0) : value;
}

// A mapped variable stays itself, even if another clause takes its value.
static void use_copies(Capture *c) {
  Values operands = op_operands(c->construct);
  VEC_FOR_EACH (operand, operands) {
    const Op *map = defined_by(operand, OP_OMP_MAP_INFO);
    bool is_original = map && map->operands.count == 1 && !is_taken_by_value(map, NULL, NULL) &&
                       !loaded_from(address_root(op_value(map, FIELD_var_ptr)));
    if (!is_original)
      op_set_operand(c->construct, operand_index, in_task(c, operand));
  }
  erase_dead_maps(operands);
}

// ---- Tasks

// Else the construct runs at once, which is one of the times that a task may run.
static bool can_defer(const Op *construct) {
  SharedList privates = privates_of(construct);
  VEC_FOR_EACH (variable, privates)
    if (is_firstprivate(variable) &&
        (defined_by(variable.original, OP_OMP_MAP_INFO) || op_body(variable.recipe, 0)))
      return false;
  Values maps = op_group(construct, FIELD_map_vars);
  VEC_FOR_EACH (map, maps)
    if (omp_is_by_copy(map->op) && map->op->operands.count != 1)
      return false;
  return true;
}

static void wait_before_exits(const Op *scope, Map *waiting) {
  Ops exits = set_add(waiting, scope) ? region_exits(op_region(scope, 0)) : (Ops){0};
  VEC_FOR_EACH (exit, exits) {
    Builder b = builder_before(exit);
    if (exit->code == OP_LLVM_RETURN || exit->code == OP_OMP_TERMINATOR)
      llvm_call(&b, "__gw_omp_taskwait", NULL, NO_VALUES);
  }
}

// A program that leaves out the last `taskwait` works with compilers that defer nothing.
static void keep_data_alive(const Op *construct, Map *waiting) {
  if (op_enclosing(construct, OP_OMP_TARGET_DATA))
    wait_before_exits(op_enclosing(construct, OP_OMP_TARGET_DATA), waiting);
  const Op *function = op_enclosing(construct, OP_LLVM_FUNC);
  Ops items = mapped_items(construct);
  VEC_FOR_EACH (map, items) {
    const Op *local = defined_by(address_root(op_value(map, FIELD_var_ptr)), OP_LLVM_ALLOCA);
    if (local && op_parent(local) == function && !op_value(map, FIELD_var_ptr_ptr))
      wait_before_exits(function, waiting);
  }
}

static void defer(Op *construct) {
  Builder b = builder_before(construct);
  pin_device(&b, construct);
  Value *number = device_number(&b, construct);
  announce_dependences(&b, construct);
  Op *task = build(&b, OP_OMP_TASK, NO_VALUES, NO_TYPES);
  op_set_attr(task, TARGET_TASK, attr_unit());
  op_set_group(task, FIELD_priority, VALUES(number));
  b = builder_at_end(region_add_block(op_region(task, 0)), construct->loc);
  op_insert(construct, b.block, NULL);
  llvm_call(&b, "__gw_omp_end_task", NULL, VALUES(number));
  build(&b, OP_OMP_TERMINATOR, NO_VALUES, NO_TYPES);
  Capture capture = {.task = task, .construct = construct};
  capture_variables(&capture);
  use_copies(&capture);
}

void defer_constructs(Ops constructs) {
  Map waiting = {0};
  VEC_FOR_EACH (op, constructs) {
    if (!op_attr(op, FIELD_nowait) || !is_llvm_code(op) || !can_defer(op))
      continue;
    defer(op);
    keep_data_alive(op, &waiting);
  }
}

void copy_nowait(Builder *b, const Op *construct, Op *op) {
  const Op *task = op_enclosing(construct, OP_OMP_TASK);
  if (op_attr(construct, FIELD_nowait) && task && is_target_task(task))
    acc_add_clause(op, ACC_CLAUSE_ASYNC, ACC_DEVICE_NONE,
                   VALUES(launch_call_aside(b, "__gw_omp_task_queue", I64, NO_VALUES)));
}

// ---- omp-outline-target-tasks

// The clauses of members must still show that they belong to one struct.
static bool is_member_address(const Value *value) {
  return defined_by(value, OP_LLVM_GETELEMENTPTR);
}

static void outline_task(Op *task) {
  sink_live_ins(task, is_member_address);
  Op *function = define_outlined(task, "task", TYPES(PTR));
  Block *entry = op_body(function, 0);
  Builder inside = builder_at_end(entry, task->loc), b = builder_before(task);
  inside.before = build(&inside, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  Op *record = pass_live_ins(task, &inside, block_arg(entry, 0))->op;
  const Type *type = op_type_attr(record, FIELD_elem_type);
  inline_region(op_region(task, 0), NO_VALUES, inside.before);
  drop_debug_scopes(function);
  llvm_call(&b, "__gw_omp_defer", NULL,
            VALUES(llvm_address_of(&b, op_text_attr(function, FIELD_sym_name)),
                   op_result(record, 0), llvm_i64(&b, llvm_size_of(type)),
                   op_value(task, FIELD_priority)));
  op_replace(record, VALUES(host_temporary(task, type)));
  op_erase(task);
}

void pass_omp_outline_target_tasks(Op *root, const PassOptions *options) {
  (void)options;
  Ops tasks = ops_where(root, is_target_task);
  VEC_FOR_EACH (task, tasks)
    outline_task(task);
}
