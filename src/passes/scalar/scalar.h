// The scalar transformations as functions on one acc.compute_region, for passes that need them
// between their own steps.
#ifndef GANGWAY_PASSES_SCALAR_SCALAR_H
#define GANGWAY_PASSES_SCALAR_SCALAR_H

#include "analysis/affine.h"
#include "passes/pass.h"

// `transform` may count on each scf.if having both blocks.
void for_each_compute_region(Op *root, void (*transform)(Op *region));

// Replaces an scf.execute_region with scf.if and scf.while.
void structurize_cfg(Op *op);
void split_allocas(Op *region);
void promote_allocas(Op *region);
void simplify_region(Op *region);
// Promotes and simplifies until neither finds more to do.
void clean_region(Op *region);

// The steps of simplify_region(). Each returns whether it changed anything.
bool fold_op(Op *op);
bool fold_control_flow(Op *op);
bool hoist_invariants(Op *region);
bool forward_loads(Op *region);
bool remove_dead_code(Op *region);

// The integer of which the i1 says that it is not zero, or NULL.
Value *tested_for_truth(const Value *truth);

// Puts the ops of the region's only block before `op`, which gives way to what they yield.
void replace_with_body(Op *op, int region, Values args);
// An alloca for one value, and its first value, just before `op`.
Value *slot_before(Op *op, Value *initial);

void copy_loop_attributes(const Op *from, Op *to);

typedef enum { MAY_WRAP, NEVER_WRAPS_SIGNED, NEVER_WRAPS_UNSIGNED } Wrapping;
// How far an integer, or a pointer in bytes, moves.
typedef struct {
  Polynomial step;
  Wrapping wrapping;
} Induction;
// Whether `next` is `current` advanced by amounts from outside the loop.
bool match_induction(const Op *loop, const Value *current, Value *next, Induction *induction);
// `start` advanced `count` times.
Value *build_advanced(Builder *b, Value *start, Induction induction, Value *count);
// Computes what an scf.for carries from its index instead.
void replace_induction(Op *loop, int index, Induction induction);

#endif
