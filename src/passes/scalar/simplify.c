// gw-simplify: repeats folding, merging of equal ops, hoisting, load forwarding and dead code
// removal. It does only what lets later analyses see through the code; LLVM optimises afterwards.
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "passes/scalar/scalar.h"

enum { MAX_ROUNDS = 12 };

static void add_pointer(Text *key, const void *pointer) {
  text_append(key, (const char *)&pointer, sizeof pointer);
}

// Equal for ops that compute the same.
static const char *key_of(const Op *op, Text *key) {
  key->length = 0;
  add_pointer(key, op->name);
  add_pointer(key, op_result(op, 0)->type);
  VEC_FOR_EACH (use, op->operands) {
    add_pointer(key, use.value);
  }
  VEC_FOR_EACH (attr, op->attrs) {
    if (equals(attr.name, GW_NAME))
      continue;
    add_pointer(key, attr.name);
    add_pointer(key, attr.value);
  }
  return intern_bytes(key->bytes, key->length);
}

static bool merge_equal_ops(Op *region) {
  Map earlier = {0};
  Text key = {0};
  bool changed = false;
  Ops ops = ops_preorder(region);
  VEC_FOR_EACH (op, ops) {
    if (op->results.count != 1 || !is_pure(op))
      continue;
    Block *top = op_body(region, 0);
    if (op_has_trait(op, CONSTANT_LIKE) && op->block != top)
      op_move_before(op, op_ancestor_in(op, top));
    const char *identity = key_of(op, &key);
    Op *twin = map_get(&earlier, identity);
    if (twin && is_visible_at(op_result(twin, 0), op)) {
      op_replace(op, twin->results);
      changed = true;
    } else {
      map_put(&earlier, identity, op);
    }
  }
  return changed;
}

static bool fold_ops(Op *region) {
  bool changed = false;
  Ops ops = ops_postorder(region);
  VEC_FOR_EACH (op, ops) {
    if (op_is_inside(op, region))
      changed |= op->regions.count > 0 ? fold_control_flow(op) : fold_op(op);
  }
  return changed;
}

static void drop_unused_inputs(Op *region) {
  OperandSpan span = op_group_span(region, FIELD_inputArgs);
  Block *body = op_body(region, 0);
  Values kept = {0};
  for (int i = 0; i < span.count; i++) {
    int position = span.start + kept.count;
    if (block_arg(body, position)->uses)
      vec_push(&kept, op_operand(region, span.start + i));
    else
      block_erase_arg(body, position);
  }
  op_set_group(region, FIELD_inputArgs, kept);
}

void simplify_region(Op *region) {
  remove_dead_code(region);
  bool changed = true;
  for (int round = 0; changed && round < MAX_ROUNDS; round++) {
    changed = merge_equal_ops(region);
    changed |= fold_ops(region);
    changed |= remove_dead_code(region);
    changed |= forward_loads(region);
    changed |= hoist_invariants(region);
  }
  drop_unused_inputs(region);
}

void pass_gw_simplify(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, clean_region);
}
