// acc-if-clause-lowering. A compute construct runs on the device when its `if` holds and its `self`
// does not. Otherwise the calling thread runs a copy of its body on the host's variables, and its
// data clauses do nothing.
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/strip.h"

static bool is_conditional(const Op *op) {
  return acc_is_compute(op) && (op_value(op, FIELD_ifCond) || op_value(op, FIELD_selfCond) ||
                                op_attr(op, FIELD_selfAttr));
}

static Value *take_condition(Builder *b, Op *construct) {
  Value *offloads = op_value(construct, FIELD_ifCond), *self = op_value(construct, FIELD_selfCond);
  bool is_llvm = is_llvm_code(construct);
  if (op_attr(construct, FIELD_selfAttr)) {
    offloads = is_llvm ? llvm_int(b, I1, false) : arith_int(b, I1, false);
  } else if (self && is_llvm) {
    offloads = offloads ? llvm_and(b, offloads, llvm_not(b, self)) : llvm_not(b, self);
  } else if (self) {
    Value *elsewhere = arith_binary(b, OP_ARITH_XORI, self, arith_int(b, I1, true));
    offloads = offloads ? arith_binary(b, OP_ARITH_ANDI, offloads, elsewhere) : elsewhere;
  }
  op_set_group(construct, FIELD_ifCond, NO_VALUES);
  op_set_group(construct, FIELD_selfCond, NO_VALUES);
  op_set_attr(construct, FIELD_selfAttr, NULL);
  return offloads;
}

// The host still waits for the queues, which may hold work on its variables.
static void build_waits(Builder *b, const Op *construct) {
  AccEntries waits = acc_entries(construct, ACC_CLAUSE_WAIT);
  VEC_FOR_EACH (entry, waits)
    if (entry.device == ACC_DEVICE_NONE)
      acc_add_entry(build(b, OP_ACC_WAIT, NO_VALUES, NO_TYPES), ACC_CLAUSE_WAIT, entry);
}

static void lower(Op *construct) {
  Ops ops = directive_with_clauses(construct);
  Builder b = builder_before(construct);
  Op *branch = scf_if(&b, take_condition(&b, construct), NO_TYPES);
  move_directive(ops, builder_in(branch, 0));

  b = builder_in(branch, 1);
  if (is_llvm_code(branch))
    build_waits(&b, construct);
  Op *holder = build(&b, OP_ACC_DATA, NO_VALUES, NO_TYPES);
  b = builder_at_end(region_add_block(op_region(holder, 0)), construct->loc);
  b = builder_before(build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES));
  Map mapping = {0};
  Ops clauses = data_clauses(construct);
  VEC_FOR_EACH (clause, clauses)
    map_put(&mapping, op_result(clause, 0), acc_var(clause));
  VEC_FOR_EACH (op, ops)
    build_clone(&b, op, &mapping);
  strip_for_host(holder);
  strip_directive(holder);
}

void pass_acc_if_clause_lowering(Op *root, const PassOptions *options) {
  (void)options;
  Ops constructs = ops_where(root, is_conditional);
  VEC_FOR_EACH (construct, constructs)
    lower(construct);
}
