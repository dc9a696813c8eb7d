// gw-check-sections: a section with constant bounds must lie in its variable. It may run on from
// one row into the next, as programs that flatten arrays have it do.
#include "analysis/alias.h"
#include "dialect/acc/acc.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/pass.h"

// 0 if unknown. Another file may define a struct with a longer last member.
static int64_t bytes_of(const Op *root, const Value *base) {
  int64_t count = 0;
  if (defined_by(base, OP_LLVM_ALLOCA) && match_int(op_operand(base->op, 0), &count))
    return count * llvm_size_of(op_type_attr(base->op, FIELD_elem_type));
  const Op *global = defined_by(base, OP_LLVM_ADDRESSOF)
                         ? symbol_lookup(root, op_text_attr(base->op, FIELD_global_name))
                         : NULL;
  const Type *type = global ? op_type_attr(global, FIELD_global_type) : NULL;
  return type && is_llvm_array(type) ? llvm_size_of(type) : 0;
}

typedef struct {
  double first, last; // offsets in bytes, which may be too large for an integer
} Span;

// Returns false if the dimension is empty, or not constant.
static bool add_dimension(Span *span, const Value *value, int64_t element_bytes) {
  if (!defined_by(value, OP_ACC_BOUNDS) || op_attr(value->op, GW_INDIRECT))
    return false;
  AccBounds bounds = acc_read_bounds(value->op);
  int64_t lower = 0, end = 0, stride = 0;
  if ((bounds.lower && !match_int(bounds.lower, &lower)) || !bounds.stride ||
      !match_int(bounds.stride, &stride) || stride <= 0 || (!bounds.upper && !bounds.extent) ||
      !match_int(bounds.upper ? bounds.upper : bounds.extent, &end))
    return false;
  double upper = bounds.upper ? (double)end : (double)lower + (double)end - 1;
  double step = (double)stride * (double)(bounds.stride_in_bytes ? 1 : element_bytes);
  span->first += (double)lower * step;
  span->last += upper * step;
  return upper >= (double)lower;
}

static void check_section(const Op *root, const Op *op) {
  AccData data = acc_read_data(op);
  if (!data.bounds.count || !data.name || data.is_implicit || !is_llvm_ptr(data.var->type))
    return;
  int64_t offset = 0, bytes = bytes_of(root, strip_constant_offsets(data.var, &offset));
  int64_t element_bytes = bytes ? llvm_size_of(data.var_type) : 0;
  Span span = {(double)offset, (double)(offset + element_bytes - 1)};
  VEC_FOR_EACH (bounds, data.bounds)
    if (!bytes || !add_dimension(&span, bounds, element_bytes))
      return;
  if (span.first < 0)
    diag_error(op->loc, "the section '%s' begins before its array", data.name);
  else if (span.last >= (double)bytes)
    diag_error(op->loc, "the section '%s' ends %.0f bytes after its array, which has %lld",
               data.name, span.last + 1 - (double)bytes, (long long)bytes);
}

void pass_gw_check_sections(Op *root, const PassOptions *options) {
  (void)options;
  Ops ops = ops_preorder(root);
  VEC_FOR_EACH (op, ops)
    if (acc_is_data_entry(op))
      check_section(root, op);
}
