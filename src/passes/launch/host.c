#include "passes/launch/host.h"

#include "dialect/branch.h"
#include "dialect/gw/gw.h"
#include "support/files.h"

const char *source_file_of(const Op *op) {
  return op->loc.file ? recorded_path(op->loc.file) : "<unknown>";
}

const char *source_function_of(const Op *op) {
  const Op *function = op_enclosing(op, OP_LLVM_FUNC);
  return function ? op_text_attr(function, op_attr(function, GW_NAME) ? GW_NAME : FIELD_sym_name)
                  : NULL;
}

Op *function_called_by(const Op *op) {
  bool is_call = op->code == OP_LLVM_CALL || op->code == OP_LLVM_INVOKE;
  const char *name = is_call ? op_text_attr(op, FIELD_callee) : NULL;
  return name ? symbol_lookup(op_root(op), name) : NULL;
}

Op *split_edge(Op *branch, int successor) {
  Block *edge = block_create();
  block_insert(edge, branch->block->region, branch->block->next);
  Builder b = builder_at_end(edge, branch->loc);
  Op *jump = build_br(&b, OP_LLVM_BR, branch->successors.items[successor],
                      successor_operands(branch, successor));
  set_successor_operands(branch, successor, NO_VALUES);
  branch->successors.items[successor] = edge;
  return jump;
}

Value *file_name_of(Builder *b, const Op *op) {
  return llvm_string(b, source_file_of(op));
}

Value *name_or_null(Builder *b, const char *name) {
  return name && *name ? llvm_string(b, name) : llvm_zero(b, PTR);
}

Value *to_integer(Builder *b, Value *value, const Type *type) {
  if (value->type->kind == TYPE_INDEX)
    value = op_result(build(b, OP_ARITH_INDEX_CAST, VALUES(value), TYPES(I64)), 0);
  return value->type == I1 ? llvm_resize_unsigned(b, value, type) : llvm_resize(b, value, type);
}

// Whether the op's body becomes a function of its own, with its own stack frame.
static bool has_frame(const Op *op) {
  static const char *const names[] = {"llvm.func", "func.func", "omp.parallel",
                                      "omp.teams", "omp.task",  "omp.taskloop"};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (equals(op->name, names[i]))
      return true;
  return false;
}

Value *host_temporary(const Op *op, const Type *type) {
  const Op *inner = op;
  Op *frame = op_parent(op);
  for (; !has_frame(frame) && op_parent(frame); frame = op_parent(frame))
    inner = frame;
  // A taskloop holds nothing but its loop.
  const Op *owner = equals(frame->name, "omp.taskloop") ? inner : frame;
  Builder b = builder_at_start(op_body(owner, 0), op->loc);
  return llvm_alloca(&b, type, NULL);
}

void move_acc_body(Op *op, Region *target, OpCode code) {
  FOR_EACH_BLOCK (block, op_region(op, 0)) {
    Op *last = block->last;
    if (last && op_has_trait(last, TERMINATOR) && last->code != OP_ACC_TERMINATOR)
      continue;
    Builder b = builder_at_end(block, op->loc);
    build(&b, code, NO_VALUES, NO_TYPES);
    if (last && last->code == OP_ACC_TERMINATOR)
      op_erase(last);
  }
  region_move_blocks(op_region(op, 0), target, NULL);
}
