#include "passes/schedule/versions.h"

#include "dialect/acc/acc.h"
#include "dialect/gw/compute.h"
#include "passes/parallel/environment.h"
#include "passes/parallel/overlap.h"

Ops usual_gpu_regions(Op *root) {
  Ops regions = ops_with_code(root, OP_ACC_COMPUTE_REGION), usual = {0};
  VEC_FOR_EACH (region, regions)
    if (is_for_target(region, "gpu") && !op_attr(region, GW_FALLBACK) &&
        !is_routine_region(region) && !is_serial_region(region))
      vec_push(&usual, region);
  return usual;
}

Op *copy_region(Op *region) {
  Builder b = builder_before(region);
  Op *copy = build_clone(&b, region, &(Map){0});
  op_set_attr(copy, GW_UNREPORTED, attr_unit());
  return copy;
}

void choose_version(Value *holds, Op *version, Op *region) {
  if (is_int(holds, 0)) {
    op_erase(version);
  } else if (match_int(holds, NULL)) {
    op_set_attr(version, GW_UNREPORTED, op_attr(region, GW_UNREPORTED));
    op_move_before(version, region);
    op_erase(region);
  } else {
    Builder b = builder_before(region);
    Op *choice = scf_if(&b, holds, NO_TYPES);
    op_move_before(version, op_body(choice, 0)->last);
    op_move_before(region, op_body(choice, 1)->last);
  }
}

void choose_usual_version(Value *holds, Op *version, Op *region) {
  if (!is_int(holds, 0)) {
    op_set_attr(version, GW_UNREPORTED, op_attr(region, GW_UNREPORTED));
    op_set_attr(region, GW_FALLBACK, attr_unit());
  }
  choose_version(holds, version, region);
}

static void add_array(ArrayArguments *arrays, ArrayArgument array) {
  VEC_FOR_EACH (known, *arrays)
    if (known.arg == array.arg)
      return;
  vec_push(arrays, array);
}

static ArrayArguments arrays_that_may_meet(Op *region) {
  MemoryAccesses accesses = accesses_in_body(region);
  ArrayArguments arrays = {0};
  VEC_FOR_EACH (write, accesses) {
    ArrayArgument written = array_argument_of(write);
    for (int i = 0; write.writes && written.arg && !written.is_table && i < accesses.count; i++) {
      ArrayArgument other = array_argument_of(accesses.items[i]);
      if (!other.arg || other.is_table || other.arg == written.arg ||
          !objects_may_alias(write, accesses.items[i]))
        continue;
      add_array(&arrays, written);
      add_array(&arrays, other);
    }
  }
  return arrays;
}

static Value *assume_apart(Op *region, ArrayArguments arrays) {
  VEC_FOR_EACH (array, arrays)
    if (!can_test_overlap(region, array))
      return NULL;
  Value *holds = build_overlap_test(region, arrays);
  mark_as_disjoint(region, arrays);
  return holds;
}

Value *assume_arrays_apart(Op *region) {
  return assume_apart(region, arrays_that_may_meet(region));
}

Value *assume_independent(Op *region, Ops loops) {
  Conditions conditions = {0};
  VEC_FOR_EACH (loop, loops)
    if (find_dependence(loop, NULL, &conditions))
      return NULL;
  Value *are_apart = assume_apart(region, conditions.separate);
  Builder b = builder_before(region);
  return are_apart
             ? llvm_and(&b, are_apart, all_nonnegative_on_host(region, conditions.nonnegative))
             : NULL;
}

// Fortran copies a descriptor before it reads it.
static const Value *source_of(const Value *value) {
  if (value->op && (acc_is_data_entry(value->op) || op_attr(value->op, GW_DISJOINT)))
    return source_of(op_operand(value->op, 0));
  for (Use *use = defined_by(value, OP_LLVM_ALLOCA) ? value->uses : NULL; use; use = use->next)
    if (is_memory_copy(use->user) && use_index(use) == 0)
      return op_operand(use->user, 1);
  return value;
}

static bool are_computed_alike(const Value *a, const Value *b, int depth) {
  a = source_of(a), b = source_of(b);
  const Op *x = a->op, *y = b->op;
  if (a == b || !x || !y || x->name != y->name || a->type != b->type || !depth ||
      x->operands.count != y->operands.count || !(is_pure(x) || is_plain_load(x)))
    return a == b;
  VEC_FOR_EACH (attr, x->attrs)
    if (is_pure(x) && !equals(attr.name, GW_NAME) && op_attr(y, attr.name) != attr.value)
      return false;
  VEC_FOR_EACH (use, x->operands)
    if (!are_computed_alike(use.value, op_operand(y, use_index), depth - 1))
      return false;
  return true;
}

bool look_alike(const Value *a, const Value *b) {
  enum { MAX_DEPTH = 8 };
  return are_computed_alike(a, b, MAX_DEPTH);
}

static Value *before_widening(Value *value) {
  return defined_by(value, OP_LLVM_SEXT) ? op_operand(value->op, 0) : value;
}

Value *assume_alike_inputs(Op *region) {
  Builder host = builder_before(region), b = builder_at_start(op_body(region, 0), region->loc);
  Value *holds = llvm_int(&host, I1, 1);
  Values args = op_body(region, 0)->args;
  VEC_FOR_EACH (wide, args)
    VEC_FOR_EACH (narrow, args) {
      Value *first = compute_operand_of(wide), *second = compute_operand_of(narrow);
      if (wide->type != I64 || narrow->type != I32 || !wide->uses ||
          !look_alike(before_widening(first), second))
        continue;
      holds = llvm_and(&host, holds, llvm_icmp(&host, EQ, first, llvm_resize(&host, second, I64)));
      value_replace(wide, llvm_resize(&b, narrow, I64));
    }
  return holds;
}

void erase_between(const Op *last_kept, const Op *region) {
  while (region->prev != last_kept)
    op_erase(region->prev);
}
