// Statements that stand for data directives: ALLOCATE and DEALLOCATE of a variable that a declare
// directive names, and calls of acc_attach and its kin.
#include "dialect/acc/acc.h"
#include "frontend/fortran/passes.h"
#include "frontend/fortran/variable.h"

#include <string.h>

// Builds `enter data` or `exit data` with one clause.
static Op *build_directive(Builder *b, AccDataClause clause, Value *variable, const char *name) {
  bool enters = clause == ACC_DATA_CREATE || clause == ACC_DATA_ATTACH;
  OpCode entry_code = clause == ACC_DATA_CREATE ? OP_ACC_CREATE : OP_ACC_ATTACH;
  Op *entry = acc_build_entry(b, enters ? entry_code : OP_ACC_GETDEVICEPTR,
                              (AccData){.var = variable,
                                        .var_type = I8,
                                        .clause = clause,
                                        .is_unstructured = true,
                                        .name = name});
  Op *directive = build(b, enters ? OP_ACC_ENTER_DATA : OP_ACC_EXIT_DATA, NO_VALUES, NO_TYPES);
  op_add_to_group(directive, "dataClauseOperands", op_result(entry, 0));
  if (!enters)
    acc_build_exit(b, clause == ACC_DATA_DELETE ? OP_ACC_DELETE : OP_ACC_DETACH, entry);
  return directive;
}

// The allocatable or pointer that a box or an address was read from, or NULL.
static Value *descriptor_behind(Value *value) {
  while (!fir_referenced_box(fir_type_of(value)) || made_by(value, "fir.convert")) {
    if (!made_by(value, "fir.convert fir.rebox fir.embox fir.box_addr fir.load"))
      return NULL;
    value = op_operand(value->op, 0);
  }
  return value;
}

static bool calls_any(const Op *op, const char *const *names, int count) {
  for (int i = 0; i < count; i++)
    if (starts_with(fir_callee(op), names[i]))
      return true;
  return false;
}

static Value *allocated_by(const Op *op) {
  static const char *const calls[] = {"_FortranAAllocatableAllocate", "_FortranAPointerAllocate",
                                      "_FortranAAssign"};
  if (calls_any(op, calls, COUNT_OF(calls)))
    return descriptor_behind(op_operand(op, 0));
  const Op *box = is_op(op, "fir.store") ? made_by(op_operand(op, 0), "fir.embox") : NULL;
  return box && made_by(op_operand(box, 0), "fir.allocmem") ? op_operand(op, 1) : NULL;
}

static Value *freed_by(const Op *op) {
  static const char *const calls[] = {"_FortranAAllocatableDeallocate",
                                      "_FortranAPointerDeallocate"};
  return is_op(op, "fir.freemem") || calls_any(op, calls, COUNT_OF(calls))
             ? descriptor_behind(op_operand(op, 0))
             : NULL;
}

// Flang's own functions for this miss implicit deallocation, and some that it calls do not exist.
static void erase_flang_actions(Op *module) {
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_ACC_GLOBAL_DTOR ||
        (op->code == OP_FUNC_FUNC && strstr(op_text_attr(op, "sym_name"), "_acc_declare_p")))
      op_erase(op);
}

static void warn_of_constants(Op *module) {
  Ops declares = ops_with_code(module, OP_ACC_DECLARE_ENTER);
  VEC_FOR_EACH (declare, declares)
    VEC_FOR_EACH (use, declare->operands) {
      const Op *clause = use.value->op, *global = global_of(acc_var(clause)->op);
      if (global && op_attr(global, "constant"))
        diag_warning(clause->loc, "'%s' is a named constant, which needs no declare directive",
                     op_text_attr(clause, "name"));
    }
}

void follow_allocations(Op *module) {
  warn_of_constants(module);
  erase_flang_actions(module);
  Lowering lowering = {.module = module};
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    op_set_attr(op, "acc.declare_action", NULL);
    Value *allocated = allocated_by(op), *value = allocated ? allocated : freed_by(op);
    const Variable *variable = value ? variable_of(&lowering, value) : NULL;
    if (!variable || !variable->is_declared || acc_enclosing_compute(op))
      continue;
    Builder b = allocated ? builder_after(op) : builder_before(op);
    Op *directive =
        build_directive(&b, allocated ? ACC_DATA_CREATE : ACC_DATA_DELETE, value, variable->name);
    op_set_attr(directive, "finalize", allocated ? NULL : attr_unit());
  }
}

void lower_attach_calls(Op *module) {
  Lowering lowering = {.module = module};
  Ops calls = ops_named(module, "fir.call");
  VEC_FOR_EACH (call, calls) {
    const char *name = fir_callee(call);
    bool attaches = starts_with(name, "__gw_fortran_attach");
    if (!attaches && !starts_with(name, "__gw_fortran_detach"))
      continue;
    Value *pointer = descriptor_behind(op_operand(call, 0));
    if (!pointer) {
      diag_error(call->loc, "the argument of acc_%s must be a pointer or an allocatable",
                 name + strlen("__gw_fortran_"));
      continue;
    }
    Builder b = builder_before(call);
    Op *directive = build_directive(&b, attaches ? ACC_DATA_ATTACH : ACC_DATA_DETACH, pointer,
                                    variable_of(&lowering, pointer)->name);
    op_set_attr(directive, "finalize", strstr(name, "_finalize") ? attr_unit() : NULL);
    if (ends_with(name, "_async"))
      acc_add_clause(directive, ACC_CLAUSE_ASYNC, ACC_DEVICE_NONE, VALUES(op_operand(call, 1)));
    op_erase(call);
  }
}
