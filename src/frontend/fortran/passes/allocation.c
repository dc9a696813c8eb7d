// Statements that stand for data directives: whatever allocates or frees a variable that a declare
// directive names, and calls of acc_attach and its kin.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"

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
  op_add_to_group(directive, FIELD_dataClauseOperands, op_result(entry, 0));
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
  static const char *const calls[] = {"_FortranAAllocatableAllocate", "_FortranAPointerAllocate"};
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
        (op->code == OP_FUNC_FUNC && strstr(op_text_attr(op, FIELD_sym_name), "_acc_declare_p")))
      op_erase(op);
}

static void warn_of_constants(Op *module) {
  Ops declares = ops_with_code(module, OP_ACC_DECLARE_ENTER);
  VEC_FOR_EACH (declare, declares)
    VEC_FOR_EACH (use, declare->operands) {
      const Op *clause = use.value->op, *global = global_of(acc_var(clause)->op);
      if (global && op_attr(global, FIELD_constant))
        diag_warning(clause->loc, "'%s' is a named constant, which needs no declare directive",
                     op_text_attr(clause, FIELD_name));
    }
}

// ---- Following

typedef struct {
  Lowering lowering;
  Map holders; // local variables that MOVE_ALLOC may give a declared variable's storage
} Follower;

static const Variable *variable_at(Follower *follower, Value *descriptor) {
  return variable_of(&follower->lowering, descriptor);
}

static bool is_declared(Follower *follower, Value *descriptor) {
  return descriptor && variable_at(follower, descriptor)->is_declared;
}

static bool may_hold_copy(Follower *follower, Value *descriptor) {
  return is_declared(follower, descriptor) ||
         (descriptor && set_has(&follower->holders, variable_at(follower, descriptor)));
}

static void act(Follower *follower, Builder b, AccDataClause clause, Value *descriptor) {
  Op *directive = build_directive(&b, clause, descriptor, variable_at(follower, descriptor)->name);
  op_set_attr(directive, FIELD_finalize, clause == ACC_DATA_CREATE ? NULL : attr_unit());
}

static bool is_move(const Op *op) {
  return equals(fir_callee(op), "_FortranAMoveAlloc");
}

static void find_holders(Follower *follower, Ops ops) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    VEC_FOR_EACH (op, ops) {
      Value *to = is_move(op) ? descriptor_behind(op_operand(op, 0)) : NULL;
      if (made_by(to, "fir.declare") &&
          made_by(op_operand(to->op, 0), "fir.alloca fir.address_of") &&
          may_hold_copy(follower, descriptor_behind(op_operand(op, 1))) &&
          is_local_variable(to->op))
        has_grown |= set_add(&follower->holders, variable_at(follower, to));
    }
  }
}

// The device's copy goes with the storage, as long as we can follow that.
static void follow_move(Follower *follower, Op *call) {
  Value *to = descriptor_behind(op_operand(call, 0)),
        *from = descriptor_behind(op_operand(call, 1));
  if (may_hold_copy(follower, to))
    act(follower, builder_before(call), ACC_DATA_DELETE, to);
  if (may_hold_copy(follower, from))
    act(follower, builder_before(call),
        may_hold_copy(follower, to) ? ACC_DATA_DETACH : ACC_DATA_DELETE, from);
  if (is_declared(follower, to))
    act(follower, builder_after(call), ACC_DATA_CREATE, to);
}

static Value *descriptors_differ(Builder *b, Value *x, Value *y) {
  int64_t bytes = DESCRIPTOR_DIMENSIONS + 3 * 8 * (int64_t)fir_rank(fir_type_of(x));
  Value *first = fir_convert(b, x, PTR), *second = fir_convert(b, y, PTR),
        *differ = llvm_int(b, I1, 0);
  for (int64_t at = 0; at < bytes; at += 8)
    if (at != DESCRIPTOR_KIND)
      differ = llvm_or(b, differ,
                       llvm_icmp(b, NE, llvm_load(b, I64, llvm_offset(b, first, at)),
                                 llvm_load(b, I64, llvm_offset(b, second, at))));
  return differ;
}

// For an assignment or a procedure, which may or may not reallocate.
static void follow_change(Follower *follower, Op *call, Value *descriptor) {
  Builder b = builder_before(call);
  Value *old = fir_temporary(&b, fir_unwrap(descriptor->type));
  fir_store(&b, fir_load(&b, descriptor), old);
  b = builder_after(call);
  b = fir_when(&b, descriptors_differ(&b, old, descriptor));
  act(follower, b, ACC_DATA_DETACH, descriptor);
  act(follower, b, ACC_DATA_DELETE, old);
  if (is_declared(follower, descriptor))
    act(follower, b, ACC_DATA_CREATE, descriptor);
}

static void follow_arguments(Follower *follower, Op *call) {
  bool is_assignment = starts_with(fir_callee(call), "_FortranAAssign");
  int count = is_assignment ? 1 : fir_calls_runtime(call) ? 0 : call->operands.count;
  for (int i = 0; i < count; i++) {
    Value *argument = without_converts(op_operand(call, i));
    const FirType *box = fir_referenced_box(fir_type_of(argument));
    if (box && box->is_allocatable && may_hold_copy(follower, argument))
      follow_change(follower, call, argument);
  }
}

static void follow(Follower *follower, Op *op) {
  if (is_declared(follower, allocated_by(op)))
    act(follower, builder_after(op), ACC_DATA_CREATE, allocated_by(op));
  else if (may_hold_copy(follower, freed_by(op)))
    act(follower, builder_before(op), ACC_DATA_DELETE, freed_by(op));
  else if (is_move(op))
    follow_move(follower, op);
  else if (is_op(op, "fir.call fir.dispatch"))
    follow_arguments(follower, op);
}

static bool is_in_routine(const Op *op) {
  const Op *function = op_enclosing(op, OP_FUNC_FUNC);
  return function && op_attr(function, ACC_ROUTINE_INFO_ATTR);
}

void pass_fortran_follow_allocations(Op *module, const PassOptions *options) {
  (void)options;
  warn_of_constants(module);
  erase_flang_actions(module);
  Follower follower = {.lowering.module = module};
  Ops ops = ops_preorder(module);
  find_holders(&follower, ops);
  VEC_FOR_EACH (op, ops) {
    op_set_attr(op, FIELD_acc_declare_action, NULL);
    if (!acc_enclosing_compute(op) && !is_in_routine(op))
      follow(&follower, op);
  }
}

// ---- acc_attach and its kin

void pass_fortran_lower_attach_calls(Op *module, const PassOptions *options) {
  (void)options;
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
    op_set_attr(directive, FIELD_finalize, strstr(name, "_finalize") ? attr_unit() : NULL);
    if (ends_with(name, "_async"))
      acc_add_clause(directive, ACC_CLAUSE_ASYNC, ACC_DEVICE_NONE, VALUES(op_operand(call, 1)));
    op_erase(call);
  }
}
