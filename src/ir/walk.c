// Listing and cloning what is nested in an op.
#include "ir/op.h"

typedef struct {
  bool is_postorder, wants_all;
  OpCode code;
  Ops found;
} Walk;

static void collect(const Op *root, Walk *walk) {
  VEC_FOR_EACH (region, root->regions)
    FOR_EACH_BLOCK (block, region)
      FOR_EACH_OP (op, block) {
        if (walk->is_postorder)
          collect(op, walk);
        if (walk->wants_all || op->code == walk->code)
          vec_push(&walk->found, op);
        if (!walk->is_postorder)
          collect(op, walk);
      }
}

static Ops run_walk(const Op *root, Walk walk) {
  collect(root, &walk);
  return walk.found;
}

Ops ops_preorder(const Op *root) {
  return run_walk(root, (Walk){.wants_all = true});
}

Ops ops_postorder(const Op *root) {
  return run_walk(root, (Walk){.wants_all = true, .is_postorder = true});
}

Ops ops_with_code(const Op *root, OpCode code) {
  return run_walk(root, (Walk){.code = code});
}

Values op_live_ins(const Op *op) {
  Values live_ins = {0};
  Map seen = {0};
  Ops nested = ops_preorder(op);
  VEC_FOR_EACH (user, nested)
    VEC_FOR_EACH (use, user->operands)
      if (use.value && !value_is_inside(use.value, op) && set_add(&seen, use.value))
        vec_push(&live_ins, use.value);
  return live_ins;
}

Value *mapped(const Map *mapping, Value *value) {
  Value *replacement = mapping ? map_get(mapping, value) : NULL;
  return replacement ? replacement : value;
}

// Cloning takes two steps, because a block may use what a later block defines. The first copies the
// structure; the second fills in operands and successors.
typedef struct {
  Map *mapping;
  VEC(const Op *) originals;
  Ops clones;
} Cloner;

static void clone_blocks(Cloner *cloner, const Region *from, Region *to);

static Op *clone_shell(Cloner *cloner, const Op *op) {
  Op *clone = NEW(Op);
  *clone = (Op){.code = op->code, .name = op->name, .loc = op->loc, .attrs = op->attrs};
  clone->attrs.capacity = op->attrs.count;
  clone->attrs.items = arena_copy(op->attrs.items, (size_t)op->attrs.count * sizeof(NamedAttr));
  vec_push(&cloner->originals, op);
  vec_push(&cloner->clones, clone);
  VEC_FOR_EACH (result, op->results)
    map_put(cloner->mapping, result, op_add_result(clone, result->type));
  VEC_FOR_EACH (region, op->regions)
    clone_blocks(cloner, region, op_add_region(clone));
  return clone;
}

static void clone_blocks(Cloner *cloner, const Region *from, Region *to) {
  FOR_EACH_BLOCK (block, from) {
    Block *clone = region_add_block(to);
    map_put(cloner->mapping, block, clone);
    VEC_FOR_EACH (arg, block->args)
      map_put(cloner->mapping, arg, block_add_arg(clone, arg->type));
    FOR_EACH_OP (op, block)
      op_insert(clone_shell(cloner, op), clone, NULL);
  }
}

static void connect_clones(const Cloner *cloner) {
  VEC_FOR_EACH (op, cloner->originals) {
    Op *clone = cloner->clones.items[op_index];
    Values operands = op_operands(op);
    for (int i = 0; i < operands.count; i++)
      operands.items[i] = mapped(cloner->mapping, operands.items[i]);
    op_splice_operands(clone, 0, 0, operands);
    VEC_FOR_EACH (successor, op->successors) {
      Block *target = map_get(cloner->mapping, successor);
      vec_push(&clone->successors, target ? target : successor);
    }
  }
}

Op *op_clone(const Op *op, Map *mapping) {
  Map own = {0};
  Cloner cloner = {.mapping = mapping ? mapping : &own};
  Op *clone = clone_shell(&cloner, op);
  connect_clones(&cloner);
  return clone;
}

void region_clone(const Region *from, Region *to, Map *mapping) {
  Map own = {0};
  Cloner cloner = {.mapping = mapping ? mapping : &own};
  clone_blocks(&cloner, from, to);
  connect_clones(&cloner);
}
