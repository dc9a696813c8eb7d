// gw-split-targets. One binary holds each compute construct once for each target, and picks by the
// current device. The data ops of the construct's own clauses are cloned with it.
#include "passes/acc/rewrite.h"
#include "passes/acc/targets.h"

#include <string.h>

static bool needs_target(const Op *op) {
  return (acc_is_compute(op) || op->code == OP_ACC_KERNEL_ENVIRONMENT) && !is_device_code(op) &&
         !op_attr(op, GW_TARGET) && !op_enclosing(op, OP_ACC_KERNEL_ENVIRONMENT);
}

static void set_target(Op *construct, const char *target) {
  op_set_attr(construct, GW_TARGET, attr_string(target));
  Ops regions = construct->code == OP_ACC_KERNEL_ENVIRONMENT
                    ? ops_with_code(construct, OP_ACC_COMPUTE_REGION)
                    : (Ops){0};
  VEC_FOR_EACH (region, regions)
    op_set_attr(region, GW_TARGET, attr_string(target));
}

static void split(Op *construct) {
  Builder b = builder_before(construct);
  set_target(clone_unless(construct, build_is_target(&b, "gpu"), &(Map){0}), "cpu");
  set_target(construct, "gpu");
}

static Attrs read_targets(const char *list) {
  Attrs targets = {0};
  while (*list) {
    size_t length = strcspn(list, ",");
    const Attr *target = attr_bytes(list, length);
    if (!equals(target->text, "gpu") && !equals(target->text, "cpu")) {
      diag_error(NO_LOC, "unknown target '%s'; the targets are gpu and cpu", target->text);
      return (Attrs){0};
    }
    if (!targets.count || (targets.count == 1 && targets.items[0] != target))
      vec_push(&targets, target);
    list += length + (list[length] == ',');
  }
  return targets;
}

void pass_gw_split_targets(Op *root, const PassOptions *options) {
  Attrs targets = read_targets(option_text(options, "targets"));
  if (!targets.count)
    return;
  op_set_attr(module_of(root), GW_TARGETS, attr_array(targets));
  Ops constructs = ops_where(root, needs_target);
  VEC_FOR_EACH (construct, constructs) {
    if (targets.count == 1)
      set_target(construct, targets.items[0]->text);
    else
      split(construct);
  }
}
