// gw-inline: copies the bodies of callees into compute regions, where analysis can see what they
// touch and the schedule can see their loops. Parallel routines are inlined whatever their size.
#include "analysis/loops.h"
#include "analysis/type_tags.h"
#include "dialect/gw/compute.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/scalar/scalar.h"

enum { MAX_DEPTH = 8, MAX_ADDED_OPS = 20000 };

// In `kernels`, a call that remains keeps its loops sequential.
enum { KERNELS_FACTOR = 10 };

typedef struct {
  int64_t limit, added;
  Ops callers; // the functions whose bodies are being inlined
  Map refused; // functions, which stay too large as the budget shrinks
} Inliner;

static bool may_be_replaced_at_link_time(const Op *function) {
  const char *linkage = op_text_attr(function, FIELD_linkage);
  return linkage && (ends_with(linkage, "<weak>") || ends_with(linkage, "<linkonce>"));
}

static bool copies_an_argument(const Op *function) {
  const Attr *attrs = op_attr(function, FIELD_arg_attrs);
  for (int i = 0; attrs && i < attrs->elements.count; i++) {
    if (dictionary_get(attrs->elements.items[i], "llvm.byval"))
      return true;
  }
  return false;
}

// Fortran may call a procedure with types other than its own.
static bool has_same_signature(const Op *call, const Op *function) {
  const Type *type = op_type_attr(function, FIELD_function_type);
  const Type *result = call->results.count ? op_result(call, 0)->type : NULL;
  return type == llvm_function_type(result, value_types(op_operands(call)));
}

static bool should_inline(Inliner *inliner, const Op *call, Op *function) {
  if (!function || function->code != OP_LLVM_FUNC || !op_body(function, 0) ||
      !has_same_signature(call, function) || copies_an_argument(function) ||
      may_be_replaced_at_link_time(function) || inliner->callers.count > MAX_DEPTH ||
      set_has(&inliner->refused, function))
    return false;
  VEC_FOR_EACH (caller, inliner->callers) {
    if (caller == function)
      return false;
  }
  Ops ops = ops_preorder(function);
  bool is_routine = false;
  VEC_FOR_EACH (op, ops) {
    is_routine |= op->code == OP_ACC_COMPUTE_REGION;
    if (op->code == OP_ACC_KERNEL_ENVIRONMENT || op->code == OP_LLVM_BLOCKTAG ||
        (op->code == OP_LLVM_ALLOCA && !match_int(op_operand(op, 0), NULL) && !is_routine))
      return false;
  }
  bool is_small = ops.count <= inliner->limit && !op_attr(function, FIELD_no_inline);
  if ((!is_routine && !is_small) || inliner->added + ops.count > MAX_ADDED_OPS) {
    set_add(&inliner->refused, function);
    return false;
  }
  inliner->added += ops.count;
  return true;
}

// The callee's debug scopes and its promises about aliasing hold only within one call.
static void adopt(Op *op, const Op *call) {
  op->loc.full = call->loc.full;
  op_set_attr(op, GW_RESTRICT, NULL);
  op_set_attr(op, FIELD_alias_scopes, NULL);
  op_set_attr(op, FIELD_noalias_scopes, NULL);
  op_set_attr(op, FIELD_loop_annotation, NULL);
  if (has_fortran_tag(op))
    op_set_attr(op, FIELD_tbaa, NULL);
}

static void dissolve_routine_region(Op *region) {
  Ops loops = loops_in(region);
  VEC_FOR_EACH (loop, loops)
    op_set_attr(loop, GW_FROM_ROUTINE, attr_unit());
  Block *body = op_body(region, 0);
  VEC_FOR_EACH (arg, body->args) {
    value_replace(arg, compute_operand_of(arg));
  }
  replace_with_body(region, 0, NO_VALUES);
}

static Op *inline_call(Op *call, const Op *function) {
  Builder b = builder_before(call);
  Op *copy = build(&b, OP_SCF_EXECUTE_REGION, NO_VALUES, value_types(call->results));
  Map mapping = {0};
  region_clone(op_region(function, 0), op_region(copy, 0), &mapping);
  Block *entry = op_body(copy, 0);
  for (int i = entry->args.count - 1; i >= 0; i--) {
    value_replace(block_arg(entry, i), op_operand(call, i));
    block_erase_arg(entry, i);
  }
  Ops ops = ops_postorder(copy);
  VEC_FOR_EACH (op, ops) {
    adopt(op, call);
    if (op->code == OP_ACC_COMPUTE_REGION) {
      dissolve_routine_region(op);
    } else if (op->code == OP_LLVM_RETURN) {
      b = builder_before(op);
      build(&b, OP_SCF_YIELD, op_operands(op), NO_TYPES);
      op_erase(op);
    }
  }
  op_replace(call, copy->results);
  return copy;
}

static void inline_within(Inliner *inliner, Op *scope) {
  Ops calls = ops_with_code(scope, OP_LLVM_CALL);
  VEC_FOR_EACH (call, calls) {
    Op *function = llvm_callee(call) ? symbol_lookup(op_root(call), llvm_callee(call)) : NULL;
    if (!should_inline(inliner, call, function))
      continue;
    vec_push(&inliner->callers, function);
    inline_within(inliner, inline_call(call, function));
    inliner->callers.count--;
  }
}

void pass_gw_inline(Op *root, const PassOptions *options) {
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION);
  VEC_FOR_EACH (region, regions) {
    Inliner inliner = {.limit = option_int(options, "limit")};
    if (has_origin(region, "acc.kernels"))
      inliner.limit *= KERNELS_FACTOR;
    vec_push(&inliner.callers, op_enclosing(region, OP_LLVM_FUNC));
    inline_within(&inliner, region);
  }
}
