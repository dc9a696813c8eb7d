// A sum or product only needs leave to reassociate, and llvm.maximum lets a NaN win. For a NaN that
// loses, the vectoriser wants a promise that there is none. So the loop turns each into an
// infinity, and notes on the side whether it met any number.
#include "passes/parallel/relax_reductions.h"

#include "analysis/effects.h"
#include "analysis/reduction_chain.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

static void set_fast_math(Value *value, const char *flags) {
  op_set_attr(value->op, FIELD_fastmathFlags, attr_opaque(format("#llvm.fastmath<%s>", flags)));
}

static Value *relaxed_step(Builder *b, ReductionKind kind, Value *total, Value *term) {
  if (is_extremum(kind) && !ignores_nan(kind)) {
    bool is_max = reduction_operator(kind) == REDUCE_MAX;
    return llvm_intrinsic(b, is_max ? "llvm.intr.maximum" : "llvm.intr.minimum",
                          VALUES(total, term));
  }
  Value *result =
      expand_combine(b, kind, total, ignores_nan(kind) ? build_without_nan(b, kind, term) : term);
  set_fast_math(result, ignores_nan(kind) ? "nnan, nsz" : "reassoc, contract");
  return result;
}

// Whether the total passes only through selects, branches and the first operands of steps.
static bool is_plain_total(const Value *total, const Op *loop, Map *seen) {
  const Op *op = total->op;
  if (!op || !set_add(seen, total))
    return op || total->block == op_body(loop, 0);
  if (op->code == OP_GW_COMBINE)
    return is_plain_total(op_operand(op, 0), loop, seen);
  if (op->code == OP_LLVM_SELECT)
    return is_plain_total(op_operand(op, 1), loop, seen) &&
           is_plain_total(op_operand(op, 2), loop, seen);
  return op->code == OP_SCF_IF &&
         is_plain_total(op_operand(op_body(op, 0)->last, total->index), loop, seen) &&
         is_plain_total(op_operand(op_body(op, 1)->last, total->index), loop, seen);
}

// An integer that is not zero once a number has entered the total. It is as wide as the total, so
// that its vectors need no packing.
static Value *build_has_number(Value *total, Map *flags) {
  if (map_get(flags, total))
    return map_get(flags, total);
  Op *op = total->op;
  Builder b = builder_before(op);
  Value *flag = NULL;
  if (op->code == OP_GW_COMBINE) {
    Value *earlier = build_has_number(op_operand(op, 0), flags);
    Value *is_number = llvm_fcmp(&b, FCMP_ORD, op_operand(op, 1), op_operand(op, 1));
    flag = llvm_or(&b, earlier, llvm_cast(&b, OP_LLVM_SEXT, is_number, earlier->type));
  } else if (op->code == OP_LLVM_SELECT) {
    Value *if_true = build_has_number(op_operand(op, 1), flags);
    flag = llvm_select(&b, op_operand(op, 0), if_true, build_has_number(op_operand(op, 2), flags));
  } else {
    for (int side = 0; side < 2; side++) {
      Op *yield = op_body(op, side)->last;
      op_add_operand(yield, build_has_number(op_operand(yield, total->index), flags));
    }
    flag = op_add_result(op, type_int((int)total->type->width));
  }
  map_put(flags, total, flag);
  return flag;
}

static bool is_largest_magnitude(Chain chain) {
  VEC_FOR_EACH (step, chain.steps) {
    const Op *term = op_operand(step, 1)->op;
    if (!term || !is_intrinsic(term, "fabs"))
      return false;
  }
  return chain.kind == REDUCE_MAX;
}

// An i1, built after the loop. No magnitude is minus infinity, so there the result itself tells.
static Value *has_met_number(Builder *after, Op *loop, int index, Chain chain) {
  if (is_largest_magnitude(chain))
    return llvm_fcmp(after, FCMP_OGT, op_result(loop, index), for_init(loop, index));
  Builder before = builder_before(loop);
  Value *none = llvm_int(&before, type_int((int)op_result(loop, index)->type->width), 0);
  int added = for_add_carried(loop, none);
  Map flags = {0};
  map_put(&flags, for_carried(loop, index), for_carried(loop, added));
  op_set_operand(op_body(loop, 0)->last, added, build_has_number(for_yielded(loop, index), &flags));
  return llvm_icmp(after, NE, op_result(loop, added), none);
}

// The loop starts afresh, and its part is combined with the first value in the exact way.
static void relax_reduction(Op *loop, int index, Chain chain) {
  ReductionKind kind = chain.exact_kind;
  Builder before = builder_before(loop);
  Builder after = builder_after(loop);
  Value *first = for_init(loop, index);
  Value *part = op_result(loop, index);
  Value *whole = build_combine(&after, kind, first, first);
  value_replace(part, whole);
  op_set_operand(loop, FOR_INITS + index, build_identity(&before, chain.kind, first->type));
  if (ignores_nan(kind)) {
    after = builder_before(whole->op);
    Value *is_number = has_met_number(&after, loop, index, chain);
    part = llvm_select(&after, is_number, part, build_identity(&after, kind, part->type));
  }
  op_set_operand(whole->op, 1, part);
  VEC_FOR_EACH (step, chain.steps) {
    Builder b = builder_before(step);
    op_replace(step, VALUES(relaxed_step(&b, kind, op_operand(step, 0), op_operand(step, 1))));
  }
}

void relax_reductions(Op *loop) {
  for (int i = loop->results.count - 1; i >= 0; i--) {
    Chain chain;
    if (op_result(loop, i)->type->kind == TYPE_FLOAT && match_carried_chain(loop, i, &chain) &&
        chain.kind != REDUCE_NONE && !is_logical(chain.kind) && is_combined_already(chain) &&
        is_plain_total(for_yielded(loop, i), loop, &(Map){0}))
      relax_reduction(loop, i, chain);
  }
}
