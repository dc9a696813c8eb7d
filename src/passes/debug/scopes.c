#include "passes/debug/scopes.h"

#include "support/text.h"

void drop_debug_scopes(Op *function) {
  function->loc.full = NULL;
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops) {
    op->loc.full = NULL;
    if (starts_with(op->name, "llvm.intr.dbg."))
      op_erase(op);
  }
}
