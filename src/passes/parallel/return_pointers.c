// gw-return-pointers: a pointer that `kernels` changes ends as an address on the device. The host
// gets the matching address of its own, worked out while the construct's data is still present.
#include "analysis/results.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/acc/rewrite.h"
#include "passes/parallel/environment.h"

static Value *unless_null(Builder *b, Value *wanted, Value *test, Value *otherwise) {
  return llvm_select(b, llvm_icmp(b, NE, test, llvm_zero(b, PTR)), wanted, otherwise);
}

// One that has walked off the end of its array is found by the byte before it. Any other is shared.
static Value *look_up(Builder *b, Value *device) {
  Value *before = llvm_call(b, "acc_hostptr", PTR, VALUES(llvm_offset(b, device, -1)));
  Value *within = llvm_call(b, "acc_hostptr", PTR, VALUES(device));
  return unless_null(b, within, within, unless_null(b, llvm_offset(b, before, 1), before, device));
}

// A pointer that came in may lie outside its section, as `p` does for `p[1:n]`.
static Value *host_address_of(Builder *b, const Op *region, Value *device) {
  Value *host = look_up(b, device);
  VEC_FOR_EACH (use, region->operands) {
    const Op *source = use.value->op;
    if (acc_is_data_entry(source) || defined_by(use.value, OP_LAUNCH_DEVICE_POINTER))
      host = llvm_select(b, llvm_icmp(b, EQ, device, use.value), op_operand(source, 0), host);
  }
  return host;
}

static void return_pointer(Op *region, Op *clause) {
  Op *copy_out = acc_exit_of(clause);
  Builder b = builder_before(copy_out);
  op_set_attr(clause, FIELD_dataClause, NULL);
  acc_build_exit(&b, OP_ACC_DELETE, clause);
  op_erase(copy_out);
  b = builder_after(region);
  Op *read = build(&b, OP_LAUNCH_DEVICE_VALUE, VALUES(acc_var(clause)), TYPES(PTR));
  llvm_store(&b, host_address_of(&b, region, op_result(read, 0)), acc_var(clause));
}

void pass_gw_return_pointers(Op *root, const PassOptions *options) {
  (void)options;
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    const Op *environment = op_enclosing(region, OP_ACC_KERNEL_ENVIRONMENT);
    Values clauses = environment ? op_group(environment, FIELD_dataClauseOperands) : (Values){0};
    VEC_FOR_EACH (data, clauses) {
      Op *clause = data->op;
      if (clause && op_attr(clause, GW_RESULT) == attr_string(RESULT_POINTER) &&
          is_for_target(region, "gpu"))
        return_pointer(region, clause);
    }
  }
}
