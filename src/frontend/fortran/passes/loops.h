// Building the acc.loop of a DO loop.
#ifndef GANGWAY_FRONTEND_FORTRAN_PASSES_LOOPS_H
#define GANGWAY_FRONTEND_FORTRAN_PASSES_LOOPS_H

#include "frontend/fortran/fir/fir.h"

// The control of one DO loop. All three have one type, and the last value is included.
typedef struct {
  Value *first, *last, *step;
} Control;

// A sequential loop, marked as having no directive, with an empty block and no index yet.
Op *build_do_loop(Builder *b);
// Makes the loop count over one more index, which it returns.
Value *add_loop_index(Op *loop, Control control);
// Stores the value that the index has after the loop.
void store_final_index(Builder *b, Control control, Value *variable);

Control loop_control(const Op *loop, int k);

// Whether the op is a DO or a DO CONCURRENT that Flang has kept whole; and making an acc.loop of
// it.
bool is_do_statement(const Op *op);
void raise_structured_do(Op *op);
// If the op is the branch into a DO loop that Flang has left as branches, finds its last block and
// the one after it.
bool find_loop_blocks(const Op *branch, Block **last, Block **next);

bool is_concurrent_loop(const Op *loop);
// Withdraws the promise that the iterations are independent.
void leave_to_analysis(Op *loop);
// Whether no loop around the op is taken to be parallel without proof.
bool runs_in_order(const Op *op);
// NULL if it has none.
const char *do_variable_name(const Value *variable);

// Gives the op of a loop directive the bounds of the loops that it wraps, as far as it can.
void join_associated_loops(Op *loop);

// The lines of the source files read so far.
typedef struct {
  Map of_file;
} SourceLines;
// Raises the region's DO loops that Flang left as branches, or only those that are DO CONCURRENT.
void raise_branches(Region *region, SourceLines *lines, bool only_concurrent);

#endif
