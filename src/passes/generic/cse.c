// cse: replaces an op by an equal one that dominates it. Reads are merged only within a block, and
// with nothing that may write between them.
#include "ir/dominance.h"
#include "passes/generic/dead_ops.h"
#include "passes/pass.h"
#include "support/uniquer.h"

typedef struct Known {
  Op *op;
  const void *key;
  int stretch; // for a read: which run of ops without writes it is in
  struct Known *shadowed;
} Known;

typedef struct {
  Dominance dominance;
  Map known; // by hash
  VEC(Known *) stack;
  int stretch;
} Merger;

// The order of operands and attributes does not count.
static const void *key_of(const Op *op, int stretch) {
  uint64_t hash = hash_word(op->code + (uintptr_t)op_result(op, 0)->type, (uint64_t)stretch);
  for (int i = 0; i < op->operands.count; i++)
    hash += hash_word(0, (uintptr_t)op_operand(op, i));
  VEC_FOR_EACH (attr, op->attrs)
    hash += hash_word((uintptr_t)attr.name, (uintptr_t)attr.value);
  return (const void *)(uintptr_t)(hash | 1); // NOLINT(performance-no-int-to-ptr): only a key
}

static bool have_same_operands(const Op *a, const Op *b) {
  bool is_same = true;
  for (int i = 0; i < a->operands.count; i++)
    is_same &= op_operand(a, i) == op_operand(b, i);
  return is_same || (op_has_trait(a, COMMUTATIVE) && op_operand(a, 0) == op_operand(b, 1) &&
                     op_operand(a, 1) == op_operand(b, 0));
}

static bool are_equal(const Op *a, const Op *b) {
  if (a->code != b->code || a->operands.count != b->operands.count ||
      a->results.count != b->results.count || a->attrs.count != b->attrs.count)
    return false;
  for (int i = 0; i < a->results.count; i++)
    if (op_result(a, i)->type != op_result(b, i)->type)
      return false;
  VEC_FOR_EACH (attr, a->attrs)
    if (op_attr(b, attr.name) != attr.value)
      return false;
  return have_same_operands(a, b);
}

static void merge_op(Merger *m, Op *op, int stretch) {
  const void *key = key_of(op, stretch);
  Known *latest = map_get(&m->known, key);
  for (const Known *known = latest; known; known = known->shadowed)
    if (known->stretch == stretch && are_equal(known->op, op)) {
      op_replace(op, known->op->results);
      return;
    }
  Known *known = NEW(Known);
  *known = (Known){op, key, stretch, latest};
  map_put(&m->known, key, known);
  vec_push(&m->stack, known);
}

static void merge_regions(Merger *m, Op *op);

static void merge_block(Merger *m, Block *block) {
  int stretch = ++m->stretch;
  FOR_EACH_OP (op, block) {
    if (may_write(op))
      stretch = ++m->stretch;
    if (op->regions.count)
      merge_regions(m, op);
    else if (op->results.count && (op_has_trait(op, PURE) || only_reads(op)))
      merge_op(m, op, only_reads(op) ? stretch : 0);
  }
}

static void forget_after(Merger *m, int count) {
  while (m->stack.count > count) {
    const Known *known = vec_pop(&m->stack);
    map_put(&m->known, known->key, known->shadowed);
  }
}

// Walks the dominator tree.
static void merge_region(Merger *m, Region *region) {
  typedef struct {
    Block *block;
    int known_count;
  } Visit;
  Map children = {0};
  FOR_EACH_BLOCK (block, region) {
    Block *parent = immediate_dominator(&m->dominance, block);
    Blocks *siblings = map_get(&children, parent);
    if (parent && !siblings)
      map_put(&children, parent, siblings = NEW(Blocks));
    if (parent)
      vec_push(siblings, block);
  }
  int outer = m->stack.count;
  VEC(Visit) visits = {0};
  vec_push(&visits, (Visit){region->first, outer});
  while (visits.count) {
    Visit visit = vec_pop(&visits);
    forget_after(m, visit.known_count);
    merge_block(m, visit.block);
    const Blocks *next = map_get(&children, visit.block);
    for (int i = 0; next && i < next->count; i++)
      vec_push(&visits, (Visit){next->items[i], m->stack.count});
  }
  forget_after(m, outer);
}

static void merge_regions(Merger *m, Op *op) {
  Merger isolated = {0};
  VEC_FOR_EACH (region, op->regions)
    if (region->first)
      merge_region(op->code == OP_UNKNOWN || op_has_trait(op, ISOLATED) ? &isolated : m, region);
}

void pass_cse(Op *root, const PassOptions *options) {
  (void)options;
  Merger merger = {0};
  merge_regions(&merger, root);
  erase_dead_ops(root);
}
