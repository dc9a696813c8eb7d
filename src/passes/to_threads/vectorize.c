#include "passes/to_threads/vectorize.h"

#include "passes/schedule/reduction_copy.h"
#include "passes/schedule/schedule.h"

// Above the numbers of the distinct attributes that a front end's module has.
enum { FIRST_DISTINCT_ID = 1000000000 };

static void set_fast_math(Value *value, const char *flags) {
  op_set_attr(value->op, "fastmathFlags", attr_opaque(format("#llvm.fastmath<%s>", flags)));
}

static void relax_step(Op *step) {
  Builder b = builder_before(step);
  ReductionKind kind = reduction_of(step);
  Value *total = op_operand(step, 0), *term = op_operand(step, 1);
  if (total->type->kind != TYPE_FLOAT)
    return;
  if (kind == REDUCE_ADD || kind == REDUCE_MUL) {
    Value *result = expand_combine(&b, kind, total, term);
    set_fast_math(result, "reassoc, contract");
    op_replace(step, VALUES(result));
  } else if (kind == REDUCE_MAX || kind == REDUCE_MIN) {
    // The vectoriser needs a promise of no NaN. Turning one into the identity ignores it as fmax
    // does, and costs one instruction.
    Value *identity = build_identity(&b, kind, total->type);
    Value *counts = llvm_fcmp(&b, kind == REDUCE_MAX ? FCMP_OGT : FCMP_OLT, term, identity);
    Value *result = expand_combine(&b, kind, total, llvm_select(&b, counts, term, identity));
    set_fast_math(result, "nnan, nsz");
    op_replace(step, VALUES(result));
  }
}

// Relaxes the steps that a running total passes through, each of which takes it first.
static void relax_chain(Value *total, const Op *loop) {
  FOR_EACH_USE (use, total) {
    Op *user = use->user;
    if (user->code == OP_SCF_YIELD && op_parent(user) != loop) {
      relax_chain(op_result(op_parent(user), use_index(use)), loop);
    } else if (user->code == OP_LLVM_SELECT) {
      relax_chain(op_result(user, 0), loop);
    } else if (user->code == OP_GW_COMBINE && use_index(use) == 0) {
      relax_chain(op_result(user, 0), loop);
      relax_step(user);
    }
  }
}

// The total must not begin as a NaN either, so the loop starts from the identity.
static void relax_reduction(Op *loop, int index) {
  Builder before = builder_before(loop), after = builder_after(loop);
  ReductionKind kind = loop_reduction(loop, index);
  Value *init = for_init(loop, index), *result = op_result(loop, index);
  if (init->type->kind != TYPE_FLOAT)
    return;
  op_set_operand(loop, FOR_INITS + index, build_identity(&before, kind, init->type));
  Value *whole = build_combine(&after, kind, init, init);
  value_replace(result, whole);
  op_set_operand(whole->op, 1, result);
  relax_chain(for_carried(loop, index), loop);
}

void allow_vectorizing(Op *loop, int serial) {
  for (int i = 0; i < loop->results.count; i++)
    relax_reduction(loop, i);
  // Iterations that run as lanes of one thread would share its private memory.
  MemoryAccesses accesses = memory_accesses(loop);
  VEC_FOR_EACH (access, accesses)
    if (!(is_plain_load(access.op) || is_plain_store(access.op)) ||
        (access.writes && is_thread_private(access.address)))
      return;
  const char *group = format("#llvm.access_group<id = distinct[%d]<>>", FIRST_DISTINCT_ID + serial);
  VEC_FOR_EACH (access, accesses)
    op_set_attr(access.op, "access_groups", attr_array(ATTRS(attr_opaque(group))));
  op_set_attr(loop, "loop_annotation",
              attr_opaque(format(
                  "#llvm.loop_annotation<mustProgress = true, parallelAccesses = %s>", group)));
}
