// Building and reading structured control flow. New bodies already end in their terminator, so
// fill them through builder_in().
#ifndef GANGWAY_DIALECT_SCF_BUILD_H
#define GANGWAY_DIALECT_SCF_BUILD_H

#include "ir/builder.h"

// Just before the terminator of the op's region.
Builder builder_in(Op *op, int region);
// Replaces what the terminator of the op's region yields.
void scf_set_yield(Op *op, int region, Values values);

// Both branches exist, and yield nothing until scf_set_yield().
Op *scf_if(Builder *b, Value *condition, Types results);

// The body yields the carried values unchanged until scf_set_yield().
Op *scf_for(Builder *b, Value *lower, Value *upper, Value *step, Values inits);
enum { FOR_LOWER, FOR_UPPER, FOR_STEP, FOR_INITS };
static inline Value *for_index(const Op *loop) {
  return block_arg(op_body(loop, 0), 0);
}
static inline Value *for_carried(const Op *loop, int index) {
  return block_arg(op_body(loop, 0), 1 + index);
}
static inline Values for_all_carried(const Op *loop) {
  return (Values){.items = op_body(loop, 0)->args.items + 1, .count = loop->results.count};
}
static inline Value *for_init(const Op *loop, int index) {
  return op_operand(loop, FOR_INITS + index);
}
static inline Value *for_yielded(const Op *loop, int index) {
  return op_operand(op_body(loop, 0)->last, index);
}
// Adds a carried value that the body yields unchanged, and returns its index.
int for_add_carried(Op *loop, Value *init);
// Its block argument and result must be unused, but for the yield itself.
void for_erase_carried(Op *loop, int index);

// A do-while: region 0 takes `inits` and is finished with scf_repeat_while(); region 1 only loops.
Op *scf_do_while(Builder *b, Values inits);
// Ends region 0. `values` have the types of the inits, and become them or the results.
void scf_repeat_while(Op *loop, Value *condition, Values values);

#endif
