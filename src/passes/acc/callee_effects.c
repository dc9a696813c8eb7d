// What a compute construct and the functions that it reaches in this file do to memory that the
// construct does not name.
#include "passes/acc/implicit_data.h"

#include "analysis/effects.h"
#include "dialect/llvm/build.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

bool may_write_through(const Value *address) {
  FOR_EACH_USE (use, address)
    if (use->user->code == OP_LLVM_GETELEMENTPTR || use->user->code == OP_LLVM_SELECT
            ? may_write_through(op_result(use->user, 0))
            : may_write_operand(use->user, use_index(use)))
      return true;
  return false;
}

bool may_write_operand(const Op *op, int operand) {
  return op->code != OP_LLVM_LOAD && op->code != OP_ACC_CACHE && op->code != OP_ACC_FIRSTPRIVATE &&
         !(operand == 1 && is_memory_copy(op)) && !only_names_private(op);
}

// As `view.data` and `rows[i]` are. The construct's pointer variables are judged by their clauses.
static bool is_stored_pointer(const Op *op, const Op *code) {
  return op->code == OP_LLVM_LOAD && is_llvm_ptr(op_result(op, 0)->type) &&
         !op_attr(op, GW_RESTRICT) &&
         (is_function(code) || !variable_at(op_operand(op, 0)).type ||
          !is_llvm_ptr(variable_at(op_operand(op, 0)).type));
}

// The only variadic functions that a device has are printf and its kin.
static bool is_unknown_call(const Op *op) {
  const Op *callee = is_direct_call(op) ? callee_of(op) : NULL;
  return op->code == OP_LLVM_CALL && !is_pure(op) && !op_attr(op, FIELD_var_callee_type) &&
         !(callee && op_body(callee, 0));
}

static void note_global(CalleeEffects *effects, Op *global, const Value *address) {
  if (may_write_through(address))
    set_add(&effects->written, global);
  FOR_EACH_USE (use, address)
    if (use->user->code != OP_LLVM_STORE || use_index(use) != 1)
      set_add(&effects->read, global);
  if (set_add(&effects->named, global))
    vec_push(&effects->globals, global);
}

static void study(CalleeEffects *effects, const Op *code, Map *seen) {
  Ops ops = ops_preorder(code);
  VEC_FOR_EACH (op, ops) {
    if (is_stored_pointer(op, code) && may_write_through(op_result(op, 0)))
      effects->writes_through_memory = true;
    effects->has_calls |= op->code == OP_LLVM_CALL && !is_pure(op);
    effects->calls_unknown_code |= is_unknown_call(op);
    Op *symbol = is_direct_call(op)  ? callee_of(op)
                 : is_function(code) ? addressed_symbol(op)
                                     : NULL;
    if (is_function(symbol) && set_add(seen, symbol))
      study(effects, symbol, seen);
    if (symbol && !has_device_address(symbol) && op_result(op, 0)->uses)
      note_global(effects, symbol, op_result(op, 0));
  }
}

static const Op *leading_call(const Op *construct) {
  Map seen = {0};
  for (const Block *block = op_body(construct, 0); block && set_add(&seen, block);
       block = block->last->successors.count == 1 ? block->last->successors.items[0] : NULL)
    FOR_EACH_OP (op, block)
      if (op->code == OP_LLVM_CALL && !is_pure(op) && !op_attr(op, FIELD_var_callee_type))
        return op;
  return NULL;
}

CalleeEffects callee_effects(const Op *construct) {
  CalleeEffects effects = {0};
  study(&effects, construct, &(Map){0});
  effects.leading_call = effects.calls_unknown_code ? leading_call(construct) : NULL;
  return effects;
}
