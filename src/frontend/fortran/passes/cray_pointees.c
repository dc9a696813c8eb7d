// Flang associates a Cray pointee anew at each use, from the integer in its pointer. In a construct
// that integer is the host's address, so a pointee that a clause maps is associated once, before.
#include "dialect/acc/acc.h"
#include "frontend/fortran/passes/clause.h"
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"

static bool is_mapped(const Value *pointee) {
  bool has_clause = false;
  FOR_EACH_USE (use, pointee) {
    if (is_private_copy(use->user))
      return false;
    has_clause |= acc_is_data_entry(use->user);
  }
  return has_clause;
}

static bool is_only_loaded(const Value *address, const Op *construct) {
  FOR_EACH_USE (use, address) {
    if (!op_is_inside(use->user, construct) || is_op(use->user, "fir.load"))
      continue;
    if (!is_op(use->user, "fir.convert") || !is_only_loaded(op_result(use->user, 0), construct))
      return false;
  }
  return true;
}

static bool is_unchanged(const Value *pointer, const Op *construct) {
  const Op *declare = made_by(pointer, "hlfir.declare");
  if (!declare || op_is_inside(declare, construct))
    return false;
  bool is_seen_by_callees = global_of(declare) || fir_declares(declare, "internal_assoc") ||
                            fir_segment_value(declare, DECLARE_STORAGE);
  return !(is_seen_by_callees && calls_procedures(construct)) &&
         is_only_loaded(op_result(declare, 0), construct) &&
         is_only_loaded(op_result(declare, 1), construct);
}

static bool can_hoist(const Op *call, const Op *construct) {
  if (!equals(fir_callee(call), "_FortranAPointerAssociateScalar"))
    return false;
  const Value *pointee = without_converts(op_operand(call, 0));
  const Op *declare = made_by(pointee, "hlfir.declare");
  const Op *load = made_by(without_converts(op_operand(call, 1)), "fir.load");
  return declare && load && fir_declares(declare, "cray_pointee") && is_mapped(pointee) &&
         !op_is_inside(declare, construct) &&
         is_unchanged(without_converts(op_operand(load, 0)), construct);
}

static void hoist(Op *op, Op *construct) {
  VEC_FOR_EACH (use, op->operands)
    if (value_is_inside(use.value, construct))
      hoist(use.value->op, construct);
  op_move_before(op, construct);
}

void pass_fortran_associate_cray_pointees(Op *module, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_named(module, "acc.parallel acc.kernels acc.serial");
  VEC_FOR_EACH (construct, constructs) {
    Ops calls = ops_named(construct, "fir.call");
    VEC_FOR_EACH (call, calls)
      if (can_hoist(call, construct))
        hoist(call, construct);
  }
}
