// The values that a terminator passes to its successors' block arguments, for the branches of the
// cf and llvm dialects: br, cond_br, switch, indirectbr and invoke.
#ifndef GANGWAY_DIALECT_BRANCH_H
#define GANGWAY_DIALECT_BRANCH_H

#include "ir/builder.h"

// Whether the functions below know the op.
bool is_branch(const Op *op);
OperandSpan successor_span(const Op *branch, int successor);
Values successor_operands(const Op *branch, int successor);
// These keep the op's segment sizes right.
void set_successor_operands(Op *branch, int successor, Values values);
void add_successor_operand(Op *branch, int successor, Value *value);

// `code` is the cf or the llvm op.
Op *build_br(Builder *b, OpCode code, Block *target, Values args);
Op *build_cond_br(Builder *b, OpCode code, Value *condition, Block *if_true, Values true_args,
                  Block *if_false, Values false_args);

#endif
