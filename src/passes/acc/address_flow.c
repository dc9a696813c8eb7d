#include "passes/acc/address_flow.h"

#include "analysis/effects.h"
#include "dialect/branch.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/routines.h"
#include "passes/acc/variables.h"

Value *parameter_for(const Use *use) {
  const Op *callee = is_direct_call(use->user) ? callee_of(use->user) : NULL;
  const Block *body = callee ? op_body(callee, 0) : NULL;
  return body && body->args.count == use->user->operands.count ? block_arg(body, use_index(use))
                                                               : NULL;
}

static bool only_fills(const Use *use) {
  return (use->user->code == OP_LLVM_STORE && use_index(use) == 1) || is_annotation(use->user) ||
         use->user->code == OP_ACC_PRIVATE;
}

// The address lies `offset` bytes past `holder`.
static bool find_reloads(const Value *holder, int64_t offset, Op *call, Aliases *found, Map *seen) {
  bool is_complete = true;
  FOR_EACH_USE (use, holder) {
    Op *op = use->user;
    int64_t step = 0;
    if (op->code == OP_LLVM_GETELEMENTPTR && add_constant_offset(op, &step))
      is_complete &= find_reloads(op_result(op, 0), offset - step, call, found, seen);
    else if (op->code == OP_LLVM_LOAD && !offset)
      vec_push(found, (Alias){op_result(op, 0), call});
    else if (!parameter_for(use))
      is_complete &= op->code == OP_LLVM_LOAD || only_fills(use);
    else if (set_add(seen, parameter_for(use)))
      is_complete &= find_reloads(parameter_for(use), offset, call ? call : op, found, seen);
  }
  return is_complete;
}

static Value *value_made_from(const Use *use) {
  const Op *op = use->user;
  for (int i = 0; is_branch(op) && i < op->successors.count; i++) {
    OperandSpan span = successor_span(op, i);
    if (use_index(use) >= span.start && use_index(use) < span.start + span.count)
      return block_arg(op->successors.items[i], use_index(use) - span.start);
  }
  return op->code == OP_LLVM_GETELEMENTPTR || op->code == OP_LLVM_SELECT ? op_result(op, 0) : NULL;
}

bool find_aliases(const Use *use, Aliases *aliases) {
  *aliases = (Aliases){0};
  if (value_made_from(use))
    vec_push(aliases, (Alias){value_made_from(use), NULL});
  if (use->user->code != OP_LLVM_STORE || use_index(use) != 0)
    return aliases->count > 0;
  int64_t offset = 0;
  const Value *holder = constant_root(accessed_address(use->user), &offset);
  return defined_by(holder, OP_LLVM_ALLOCA) &&
         acc_enclosing_compute(holder->op) == acc_enclosing_compute(use->user) &&
         find_reloads(holder, offset, NULL, aliases, &(Map){0});
}
