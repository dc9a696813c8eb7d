// acc-specialize-for-device. In device code the data is already where it should be, so directives
// that a host would carry out are dropped, and acc.on_device of a constant has a known answer.
#include "dialect/llvm/build.h"
#include "passes/acc/arithmetic.h"
#include "passes/acc/materialize.h"
#include "passes/acc/rewrite.h"
#include "passes/acc/strip.h"
#include "passes/acc/targets.h"

#include <stdlib.h>

// acc_device_t, as in openacc.h. The larger values tell apart the devices of one target.
enum { DEVICE_HOST = 2, DEVICE_NOT_HOST, DEVICE_NVIDIA, DEVICE_RADEON };

static bool is_listed(const char *list, int64_t kind) {
  for (char *end; *list; list = end + (*end != '\0'))
    if (strtoll(list, &end, 10) == kind && end != list)
      return true;
  return false;
}

static void fold_on_device(Op *query, const char *listed) {
  int64_t kind;
  const char *target = target_of(query);
  if (!match_int(op_operand(query, 0), &kind) ||
      (target && (kind < DEVICE_HOST || kind > DEVICE_RADEON)))
    return;
  bool answer = !target                 ? is_listed(listed, kind)
                : equals(target, "gpu") ? kind == DEVICE_NOT_HOST || kind == DEVICE_NVIDIA
                                        : kind == DEVICE_HOST;
  Builder b = builder_before(query);
  value_replace(op_result(query, 0),
                is_llvm_code(query) ? llvm_int(&b, I1, answer) : arith_int(&b, I1, answer));
  erase_with_operands(query);
}

static bool is_acc_device_code(const Op *op) {
  return acc_is_op(op) && is_device_code(op);
}

// The schedule decides what to keep close to the threads.
static void drop_cache_hint(Op *cache) {
  FOR_EACH_USE (use, op_result(cache, 0))
    if (use->user->code == OP_ACC_LOOP) {
      op_set_group(use->user, FIELD_cacheOperands, NO_VALUES);
      break;
    }
  const char *name = op_text_attr(cache, FIELD_name);
  diag_remark(cache->loc, "cache(%s) is left to the hardware's cache", name ? name : "");
  strip_directive(cache);
}

void pass_acc_specialize_for_device(Op *root, const PassOptions *options) {
  Ops ops = ops_where(root, is_acc_device_code);
  VEC_FOR_EACH (op, ops)
    if (acc_is_compute(op))
      materialize_on_host(op);
  VEC_FOR_EACH (op, ops) {
    if (!op->block)
      continue;
    if (op->code == OP_ACC_ON_DEVICE)
      fold_on_device(op, option_text(options, "the-device-types"));
    else if (op->code == OP_ACC_CACHE && target_of(op))
      drop_cache_hint(op);
    else if (op->code != OP_ACC_CACHE && op->code != OP_ACC_PRIVATE &&
             op->code != OP_ACC_FIRSTPRIVATE && op->code != OP_ACC_FIRSTPRIVATE_MAP &&
             op->code != OP_ACC_REDUCTION)
      strip_directive(op);
  }
}
