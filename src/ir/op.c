// Creating, placing and erasing ops, and their results and attributes.
#include "ir/op.h"

#include "ir/alias.h"
#include "ir/symbol.h"

#include <string.h>

enum { ORDER_GAP = 64 };

void ir_reset(void) {
  text_reset();
  type_reset();
  intern_reset();
  arena_reset();
}

Op *op_create(const char *name, Loc loc) {
  Op *op = NEW(Op);
  op->name = intern(name);
  const OpDef *def = op_def_named(op->name);
  op->code = def ? def->code : OP_UNKNOWN;
  op->loc = loc;
  return op;
}

// Keeps the block's numbering where there is a gap for the new op.
static void number_inserted(Op *op) {
  int low = op->prev ? op->prev->order : 0;
  int high = op->next ? op->next->order : low + 2 * ORDER_GAP;
  op->order = low + (high - low > 2 ? 2 : 1);
  if (!op->next)
    op->order = low + ORDER_GAP;
  if (op->order >= high)
    op->block->is_ordered = false;
  if (!op->block->is_ordered)
    op->order = 0;
}

void op_insert(Op *op, Block *block, Op *before) {
  if (op == before)
    return;
  op_detach(op);
  op->block = block;
  op->next = before;
  op->prev = before ? before->prev : block->last;
  *(op->prev ? &op->prev->next : &block->first) = op;
  *(before ? &before->prev : &block->last) = op;
  number_inserted(op);
  symbol_note_added(op);
}

void op_move_before(Op *op, Op *anchor) {
  op_insert(op, anchor->block, anchor);
}

void op_move_after(Op *op, Op *anchor) {
  op_insert(op, anchor->block, anchor->next);
}

void op_detach(Op *op) {
  if (!op->block)
    return;
  symbol_note_removed(op);
  *(op->prev ? &op->prev->next : &op->block->first) = op->next;
  *(op->next ? &op->next->prev : &op->block->last) = op->prev;
  op->block = NULL;
  op->prev = op->next = NULL;
}

void op_erase(Op *op) {
  op_detach(op);
  for (int i = 0; i < op->operands.count; i++)
    use_set(&op->operands.items[i], NULL);
  VEC_FOR_EACH (region, op->regions)
    FOR_EACH_BLOCK (block, region)
      block_erase(block);
}

void op_replace(Op *op, Values replacements) {
  for (int i = 0; i < op->results.count; i++)
    value_replace(op_result(op, i), replacements.items[i]);
  op_erase(op);
}

void ops_move(Op *first, Op *end, Block *block, Op *before) {
  while (first != end) {
    Op *next = first->next;
    op_insert(first, block, before);
    first = next;
  }
}

bool op_has_trait(const Op *op, OpTrait trait) {
  return op->code != OP_UNKNOWN && (op_def(op->code)->traits & trait) != 0;
}

Value *op_add_result(Op *op, const Type *type) {
  Value *value = NEW(Value);
  *value = (Value){.type = type, .op = op, .index = op->results.count};
  vec_push(&op->results, value);
  return value;
}

void op_erase_result(Op *op, int index) {
  op->results.count--;
  for (int i = index; i < op->results.count; i++) {
    op->results.items[i] = op->results.items[i + 1];
    op->results.items[i]->index = i;
  }
}

static NamedAttr *find_attr(const Op *op, const char *name) {
  for (int i = 0; i < op->attrs.count; i++) {
    NamedAttr *attr = &op->attrs.items[i];
    if (attr->name[0] == name[0] && equals(attr->name, name))
      return attr;
  }
  return NULL;
}

const Attr *op_attr(const Op *op, const char *name) {
  NamedAttr *attr = find_attr(op, name);
  return attr ? attr->value : NULL;
}

int64_t op_int_attr(const Op *op, const char *name, int64_t fallback) {
  const Attr *attr = op_attr(op, name);
  return attr && attr->kind == ATTR_INTEGER ? attr->integer : fallback;
}

const char *op_text_attr(const Op *op, const char *name) {
  const Attr *attr = op_attr(op, name);
  return attr ? attr->text : NULL;
}

const Type *op_type_attr(const Op *op, const char *name) {
  const Attr *attr = op_attr(op, name);
  return attr ? attr->type : NULL;
}

void op_set_attr(Op *op, const char *name, const Attr *value) {
  bool renames = op->block && equals(name, "sym_name");
  if (renames)
    symbol_note_removed(op);
  NamedAttr *attr = find_attr(op, name);
  if (attr && value) {
    attr->value = value;
  } else if (attr) {
    NamedAttr *end = op->attrs.items + --op->attrs.count;
    memmove(attr, attr + 1, (size_t)(end - attr) * sizeof *attr);
  } else if (value) {
    vec_push(&op->attrs, (NamedAttr){.name = intern(name), .value = value});
  }
  if (renames)
    symbol_note_added(op);
}

Op *op_enclosing(const Op *op, OpCode code) {
  Op *parent = op_parent(op);
  while (parent && parent->code != code)
    parent = op_parent(parent);
  return parent;
}

Op *op_root(const Op *op) {
  while (op_parent(op))
    op = op_parent(op);
  return (Op *)op;
}

bool op_is_inside(const Op *op, const Op *outer) {
  for (op = op_parent(op); op; op = op_parent(op))
    if (op == outer)
      return true;
  return false;
}

bool value_is_inside(const Value *value, const Op *outer) {
  if (value->op)
    return op_is_inside(value->op, outer);
  const Op *owner = value->block && value->block->region ? value->block->region->op : NULL;
  return owner && (owner == outer || op_is_inside(owner, outer));
}

Op *op_ancestor_in(const Op *op, const Block *block) {
  while (op && op->block != block)
    op = op_parent(op);
  return (Op *)op;
}

bool op_comes_before(const Op *a, const Op *b) {
  if (!a->block->is_ordered) {
    int order = 0;
    FOR_EACH_OP (op, a->block)
      op->order = order += ORDER_GAP;
    a->block->is_ordered = true;
  }
  return a->order < b->order;
}
