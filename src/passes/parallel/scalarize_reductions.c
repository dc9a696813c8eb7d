// gw-scalarize-reductions: a small gw.reduction_copy becomes an alloca, and its merge becomes a
// gw.accumulate of each scalar, which then leaves the loops as a carried value.
//
// For a while each scalar starts as a load from the old copy and ends in an llvm.freeze. Between
// those two marks the source's own arithmetic is recognised and turned into gw.combine, so that
// the identity folds away and the loop is left with one step for each of the source's.
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/parallel/accumulations.h"
#include "passes/scalar/scalar.h"

#define END_MARK "gw.reduction_end"
enum { MAX_SCALARS = 16 };

typedef struct {
  int64_t offset;
  const Type *type;
  ReductionKind kind;
  Op *start, *end;
} Total;
typedef VEC(Total) Totals;

static bool list_totals(Totals *totals, ReductionKind kind, const Type *type, int64_t offset) {
  bool is_whole = !is_llvm_aggregate(type) ||
                  (kind == REDUCE_COMPLEX_MUL && !is_llvm_aggregate(llvm_member_type(type, 0)));
  if (is_whole && !is_llvm_ptr(type))
    vec_push(totals, (Total){offset, type, kind, NULL, NULL});
  for (int64_t i = 0; !is_whole && i < llvm_member_count(type); i++) {
    if (!list_totals(totals, kind, llvm_member_type(type, i), offset + llvm_member_offset(type, i)))
      return false;
  }
  return totals->count <= MAX_SCALARS;
}

static void replace_merge(Op *merge, Value *storage, Value *target, Totals totals) {
  Builder b = builder_before(merge);
  VEC_FOR_EACH (total, totals) {
    Value *value = llvm_load(&b, total.type, llvm_offset(&b, storage, total.offset));
    Op *end = build(&b, OP_LLVM_FREEZE, VALUES(value), TYPES(total.type));
    op_set_attr(end, END_MARK, attr_unit());
    build_accumulate(&b, total.kind, op_result(end, 0), llvm_offset(&b, target, total.offset));
    totals.items[total_index].end = end;
  }
  op_erase(merge);
}

// Whether unrolling the loops within the block could make the value a constant.
static bool follows_inner_loops(const Value *value, const Block *block, int budget) {
  const Op *op = value->op;
  if (!op)
    return value->block != block && op_ancestor_in(value->block->region->op, block);
  if (!budget || !is_pure(op))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!follows_inner_loops(use.value, block, budget - 1))
      return false;
  return true;
}

// As in a histogram. Each iteration would have to add all the elements for the one that it changed.
static bool is_indexed_by_data(const Value *address, const Block *block) {
  enum { MAX_DEPTH = 6 };
  FOR_EACH_USE (use, address) {
    const Op *user = use->user;
    if (user->code != OP_LLVM_GETELEMENTPTR && user->code != OP_GW_REDUCTION_COPY)
      continue;
    for (int i = 1; user->code == OP_LLVM_GETELEMENTPTR && i < user->operands.count; i++)
      if (!follows_inner_loops(op_operand(user, i), block, MAX_DEPTH))
        return true;
    if (is_indexed_by_data(op_result(user, 0),
                           user->code == OP_GW_REDUCTION_COPY ? user->block : block))
      return true;
  }
  return false;
}

static bool replace_copy(Op *copy, Totals *all) {
  int64_t count = 0;
  Totals totals = {0};
  if (!match_int(op_value(copy, FIELD_count), &count) || count < 1 ||
      is_indexed_by_data(op_result(copy, 0), copy->block))
    return false;
  const Type *element = op_type_attr(copy, FIELD_elem_type);
  for (int64_t i = 0; i < count; i++) {
    if (i > MAX_SCALARS ||
        !list_totals(&totals, reduction_of(copy), element, i * llvm_size_of(element)))
      return false;
  }
  Builder b = builder_after(copy);
  Value *storage = llvm_alloca(&b, count == 1 ? element : llvm_array_type(element, count), NULL);
  op_set_attr(storage->op, GW_NAME, op_attr(copy, GW_NAME));
  value_replace(op_result(copy, 0), storage);
  VEC_FOR_EACH (total, totals) {
    Value *start = llvm_load(&b, total.type, llvm_offset(&b, op_result(copy, 0), total.offset));
    llvm_store(&b, start, llvm_offset(&b, storage, total.offset));
    totals.items[total_index].start = start->op;
  }
  Ops merges = {0};
  FOR_EACH_USE (use, storage) {
    if (use->user->code == OP_GW_REDUCTION_MERGE)
      vec_push(&merges, use->user);
  }
  VEC_FOR_EACH (merge, merges) {
    replace_merge(merge, storage, op_value(copy, FIELD_target), totals);
  }
  b = builder_before(copy);
  op_set_operand(copy, 0, llvm_zero(&b, PTR));
  VEC_FOR_EACH (total, totals) {
    vec_push(all, total);
  }
  return true;
}

static bool match_total(Total total, const Op *region, Chain *chain) {
  return total.end && op_is_inside(total.start, region) && op_is_inside(total.end, region) &&
         match_chain(op_result(total.start, 0), &total.end->operands.items[0], chain) &&
         chain->kind == reduction_operator(total.kind);
}

static bool is_real_extremum(Total total) {
  return total.type->kind == TYPE_FLOAT && is_extremum(total.kind);
}

// A total is merged in the way that its steps are spelt. That merge is a step of the total around
// it, so inner ones come first.
static void follow_spelling(Totals totals, Op *region) {
  bool is_clean = false;
  for (int i = totals.count - 1; i >= 0; i--) {
    Total *total = &totals.items[i];
    Chain chain;
    if (!is_real_extremum(*total))
      continue;
    if (!is_clean)
      clean_region(region);
    is_clean = true;
    if (!match_total(*total, region, &chain))
      continue;
    total->kind = chain.exact_kind;
    FOR_EACH_USE (use, op_result(total->end, 0))
      op_set_attr(use->user, FIELD_kind, reduction_attr(total->kind));
  }
}

static void remove_start(Total total, const Op *region) {
  if (!op_is_inside(total.start, region))
    return;
  Chain chain;
  if (match_total(total, region, &chain))
    combine_steps(chain);
  Builder b = builder_before(total.start);
  op_replace(total.start, VALUES(build_identity(&b, total.kind, total.type)));
}

static void scalarize_reductions(Op *region) {
  Ops copies = ops_with_code(region, OP_GW_REDUCTION_COPY);
  Ops replaced = {0};
  Totals totals = {0};
  VEC_FOR_EACH (copy, copies) {
    if (replace_copy(copy, &totals))
      vec_push(&replaced, copy);
  }
  if (replaced.count == 0 && ops_with_code(region, OP_GW_ACCUMULATE).count == 0)
    return;
  simplify_region(region);
  follow_spelling(totals, region);
  Ops loops = loops_in(region);
  while (loops.count > 0)
    hoist_accumulations(vec_pop(&loops));
  clean_region(region);

  VEC_FOR_EACH (total, totals) {
    remove_start(total, region);
  }
  Ops marks = ops_with_code(region, OP_LLVM_FREEZE);
  VEC_FOR_EACH (mark, marks) {
    if (op_attr(mark, END_MARK))
      op_replace(mark, VALUES(op_operand(mark, 0)));
  }
  remove_dead_code(region);
  VEC_FOR_EACH (copy, replaced) {
    op_erase(copy);
  }
  simplify_region(region);
}

void pass_gw_scalarize_reductions(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, scalarize_reductions);
}
