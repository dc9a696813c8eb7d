// A local variable that `enter data` left on the device would outlive its frame, and the next
// variable at that address would be taken for present. So its copy goes when the function returns.
#include "passes/launch/describe.h"

#include "passes/acc/variables.h"

#include <string.h>

static bool is_entering_routine(const Op *op) {
  const char *name = op->code == OP_LLVM_CALL ? llvm_callee(op) : NULL;
  return name && (starts_with(name, "acc_") || starts_with(name, "__gw_fortran_")) &&
         (strstr(name, "copyin") || strstr(name, "create")) && op->operands.count > 0;
}

static void forget_at_returns(const Op *function, Op *alloca) {
  int64_t count = 0;
  if (!match_int(op_operand(alloca, 0), &count))
    return;
  int64_t bytes = count * llvm_size_of(op_type_attr(alloca, FIELD_elem_type));
  FOR_EACH_BLOCK (block, op_region(function, 0)) {
    if (block->last->code != OP_LLVM_RETURN)
      continue;
    Builder b = builder_before(block->last);
    llvm_call(&b, "__gw_forget", NULL, VALUES(op_result(alloca, 0), llvm_i64(&b, bytes)));
  }
}

void forget_entered_locals(Op *function) {
  Map entered = {0};
  // A Fortran routine gets a descriptor, which may be of any array.
  bool enters_any_array = false;
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops) {
    if (is_entering_routine(op)) {
      set_add(&entered, address_root(op_operand(op, 0)));
      enters_any_array |= !starts_with(llvm_callee(op), "acc_");
    }
    Values clauses =
        op->code == OP_ACC_ENTER_DATA ? op_group(op, FIELD_dataClauseOperands) : NO_VALUES;
    VEC_FOR_EACH (clause, clauses)
      if (acc_is_data_entry(clause->op))
        set_add(&entered, address_root(acc_var(clause->op)));
  }
  FOR_EACH_OP (op, op_body(function, 0)) {
    if (op->code == OP_LLVM_ALLOCA &&
        (set_has(&entered, op_result(op, 0)) ||
         (enters_any_array && is_llvm_array(op_type_attr(op, FIELD_elem_type)))))
      forget_at_returns(function, op);
  }
}
