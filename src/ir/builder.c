#include "ir/builder.h"

#include <string.h>

Builder builder_before(Op *op) {
  return (Builder){op->block, op, op->loc};
}

Builder builder_after(Op *op) {
  return (Builder){op->block, op->next, op->loc};
}

Builder builder_at_start(Block *block, Loc loc) {
  return (Builder){block, block->first, loc};
}

Builder builder_at_end(Block *block, Loc loc) {
  return (Builder){block, NULL, loc};
}

static void add_declared_regions(Op *op) {
  const char *cursor = op_def(op->code)->regions;
  while (cursor && *(cursor += strspn(cursor, " "))) {
    if (cursor[strcspn(cursor, "*: ")] != '*')
      op_add_region(op);
    cursor += strcspn(cursor, " ");
  }
}

Op *build(Builder *b, OpCode code, Values operands, Types results) {
  Op *op = build_named(b, op_def(code)->name, operands, results);
  add_declared_regions(op);
  op_record_group_sizes(op);
  return op;
}

Op *build_named(Builder *b, const char *name, Values operands, Types results) {
  Op *op = op_create(name, b->loc);
  op_splice_operands(op, 0, 0, operands);
  VEC_FOR_EACH (type, results)
    op_add_result(op, type);
  op_insert(op, b->block, b->before);
  return op;
}

Op *build_clone(Builder *b, const Op *op, Map *mapping) {
  Op *clone = op_clone(op, mapping);
  op_insert(clone, b->block, b->before);
  return clone;
}
