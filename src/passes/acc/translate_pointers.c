// gw-translate-pointers. A pointer that enters a GPU region by value may point into data that is
// present, so it goes through launch.device_pointer: inside the kernel environment, where the
// construct's own clauses have taken effect.
#include "dialect/llvm/types.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/variables.h"

static bool is_host_pointer(Value *value) {
  const Op *source = address_root(value)->op;
  return is_llvm_ptr(value->type) && !acc_is_data_entry(source) &&
         !(source && source->code == OP_LAUNCH_DEVICE_POINTER);
}

static void translate(Op *region, int operand) {
  Value *host = op_operand(region, operand);
  Builder b = builder_before(region);
  Op *device = build(&b, OP_LAUNCH_DEVICE_POINTER, VALUES(host), TYPES(host->type));
  if (name_of(host))
    op_set_attr(device, FIELD_name, attr_string(name_of(host)));
  if (host->op)
    op_set_attr(device, GW_RESTRICT, op_attr(host->op, GW_RESTRICT));
  op_set_operand(region, operand, op_result(device, 0));
}

void pass_gw_translate_pointers(Op *root, const PassOptions *options) {
  (void)options;
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    if (op_parent(region)->code != OP_ACC_KERNEL_ENVIRONMENT || !is_for_target(region, "gpu"))
      continue;
    for (int i = 0; i < region->operands.count; i++)
      if (is_host_pointer(op_operand(region, i)))
        translate(region, i);
  }
}
