// gw-strip. Leaves a module of plain llvm ops. A kernel stays recognisable by the LLVM function
// attribute KERNEL_MARK.
#include "dialect/gw/function_marks.h"
#include "dialect/gw/gw.h"
#include "passes/pass.h"

static void mark_kernel(Op *function) {
  const Attr *old = op_attr(function, FIELD_passthrough);
  Attrs passthrough = {0};
  for (int i = 0; old && i < old->elements.count; i++)
    vec_push(&passthrough, old->elements.items[i]);
  vec_push(&passthrough, attr_string(KERNEL_MARK));
  op_set_attr(function, FIELD_passthrough, attr_array(passthrough));
}

static void strip_attributes(Op *op) {
  if (op_attr(op, GW_KERNEL))
    mark_kernel(op);
  for (int i = op->attrs.count - 1; i >= 0; i--) {
    const char *name = op->attrs.items[i].name;
    if (starts_with(name, "gw.") || starts_with(name, "acc."))
      op_set_attr(op, name, NULL);
  }
}

void pass_gw_strip(Op *root, const PassOptions *options) {
  (void)options;
  strip_attributes(root);
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_ACC_ROUTINE)
      op_erase(op);
    else
      strip_attributes(op);
  }
}
