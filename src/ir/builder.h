// A place in a block where new ops go, and the source location they get.
#ifndef GANGWAY_IR_BUILDER_H
#define GANGWAY_IR_BUILDER_H

#include "ir/op.h"

typedef struct {
  Block *block;
  Op *before; // NULL: at the end
  Loc loc;
} Builder;

Builder builder_before(Op *op);
Builder builder_after(Op *op);
Builder builder_at_start(Block *block, Loc loc);
Builder builder_at_end(Block *block, Loc loc);

// Creates an op with the empty regions that its table row lists. An op with several variable
// operand groups is built with NO_VALUES, and filled with op_set_group().
Op *build(Builder *b, OpCode code, Values operands, Types results);
Op *build_named(Builder *b, const char *name, Values operands, Types results);
Op *build_clone(Builder *b, const Op *op, Map *mapping);

#endif
