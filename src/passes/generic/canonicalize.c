// canonicalize: applies each op's `fold` and `canonicalize`, gathers the constants of each isolated
// region at its start, joins blocks and removes dead code, until nothing changes.
#include "dialect/arith/arith.h"
#include "dialect/branch.h"
#include "ir/dominance.h"
#include "passes/generic/dead_ops.h"
#include "passes/pass.h"

// An op that no dialect declares may be isolated.
static Block *home_of_constants(const Op *op, const Op *root) {
  for (const Op *parent; (parent = op_parent(op)) != root; op = parent)
    if (parent->code == OP_UNKNOWN || op_has_trait(parent, ISOLATED))
      break;
  return op->block->region->first;
}

typedef struct {
  const Op *root;
  Map first_equal; // constants, by their interned description
  Map gathered;
} Constants;

static bool gather_constant(Constants *constants, Op *op) {
  if (op->attrs.count > 1)
    return false;
  Block *home = home_of_constants(op, constants->root);
  const void *description[] = {home, op->name, op_result(op, 0)->type,
                               op->attrs.count ? op->attrs.items[0].value : NULL};
  const char *key = intern_bytes((const char *)description, sizeof description);
  const Op *equal = map_get(&constants->first_equal, key);
  if (equal && equal->block == home) {
    op_replace(op, equal->results);
    return true;
  }
  map_put(&constants->first_equal, key, op);
  set_add(&constants->gathered, op);
  if (op->block != home || (op->prev && !set_has(&constants->gathered, op->prev)))
    op_insert(op, home, home->first);
  return false;
}

static bool move_constant_right(Op *op) {
  if (!op_has_trait(op, COMMUTATIVE))
    return false;
  Value *left = op_operand(op, 0);
  Value *right = op_operand(op, 1);
  if (!left->op || !op_has_trait(left->op, CONSTANT_LIKE) ||
      (right->op && op_has_trait(right->op, CONSTANT_LIKE)))
    return false;
  op_set_operand(op, 0, right);
  op_set_operand(op, 1, left);
  return true;
}

static bool fold(Constants *constants, Op *op) {
  Fold folded = op_def(op->code)->fold(op);
  if (!folded.constant && (!folded.value || folded.value->op == op))
    return false;
  Builder b = builder_before(op);
  const Dialect *dialect = dialect_of(op->name);
  Value *value = !folded.constant ? folded.value
                 : dialect->build_constant
                     ? dialect->build_constant(&b, folded.constant, op_result(op, 0)->type)
                     : arith_constant(&b, folded.constant);
  op_replace(op, VALUES(value));
  if (folded.constant)
    gather_constant(constants, value->op);
  return true;
}

static bool rewrite_ops(Op *root, bool is_top_down) {
  Constants constants = {.root = root};
  Ops ops = is_top_down ? ops_preorder(root) : ops_postorder(root);
  bool changed = false;
  VEC_FOR_EACH (op, ops) {
    const OpDef *def = op_def(op->code);
    if (!op_is_inside(op, root) || is_contained_loop(op))
      continue;
    changed |= move_constant_right(op);
    if (def->traits & CONSTANT_LIKE)
      changed |= gather_constant(&constants, op);
    else
      changed |=
          (def->fold && fold(&constants, op)) || (def->canonicalize && def->canonicalize(op));
  }
  return changed;
}

// Returns each block's count of incoming edges.
static Map count_edges(const Region *region) {
  Map edges = {0};
  FOR_EACH_BLOCK (block, region)
    VEC_FOR_EACH (successor, block->last->successors) {
      int *count = map_get(&edges, successor);
      if (!count)
        map_put(&edges, successor, count = NEW(int));
      ++*count;
    }
  return edges;
}

// Appends to each block the successors that only its cf.br reaches.
static bool join_blocks(Region *region) {
  Map edges = count_edges(region);
  bool changed = false;
  Blocks order = reverse_postorder(region);
  VEC_FOR_EACH (block, order)
    while (block->last && block->last->code == OP_CF_BR) {
      Op *branch = block->last;
      Block *next = branch->successors.items[0];
      if (next == block || *(int *)map_get(&edges, next) > 1)
        break;
      VEC_FOR_EACH (argument, next->args)
        value_replace(argument, op_operand(branch, argument_index));
      op_erase(branch);
      ops_move(next->first, NULL, block, NULL);
      block_erase(next);
      changed = true;
    }
  return changed;
}

static bool erase_unreachable_blocks(Region *region) {
  Dominance dominance = {0};
  bool changed = false;
  FOR_EACH_BLOCK (block, region)
    if (!block_is_reachable(&dominance, block)) {
      block_erase(block);
      changed = true;
    }
  return changed;
}

static bool simplify_regions(Op *op) {
  bool changed = false;
  VEC_FOR_EACH (region, op->regions) {
    if (region->first != region->last) {
      changed |= erase_unreachable_blocks(region);
      changed |= join_blocks(region);
    }
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (nested, block)
        changed |= simplify_regions(nested);
  }
  return changed;
}

void pass_canonicalize(Op *root, const PassOptions *options) {
  const char *level = option_text(options, "region-simplify");
  if (!has_word("disabled normal aggressive", level)) {
    diag_error(NO_LOC, "option 'region-simplify' takes disabled, normal or aggressive, not '%s'",
               level);
    return;
  }
  int64_t limit = option_int(options, "max-iterations");
  bool changed = true;
  for (int64_t round = 0; changed && (limit < 0 || round < limit); round++) {
    // Blocks go first, since the ops of an unreachable one may use each other in a circle.
    changed = !equals(level, "disabled") && simplify_regions(root);
    changed |= rewrite_ops(root, option_bool(options, "top-down"));
    changed |= erase_dead_ops(root);
  }
  if (changed && option_bool(options, "test-convergence"))
    diag_error(root->loc, "canonicalization did not converge within max-iterations=%lld",
               (long long)limit);
}
