// Building the acc.loop of a DO loop.
#ifndef GANGWAY_FRONTEND_FORTRAN_LOOPS_H
#define GANGWAY_FRONTEND_FORTRAN_LOOPS_H

#include "frontend/fortran/fir.h"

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

// `code` is that of a private, firstprivate or reduction op.
Op *add_loop_copy(Op *loop, OpCode code, Value *variable);
bool is_concurrent_loop(const Op *loop);
// Whether no loop around the op is taken to be parallel without proof.
bool runs_in_order(const Op *op);
// NULL if it has none.
const char *do_variable_name(const Value *variable);

// The lines of the source files read so far.
typedef struct {
  Map of_file;
} SourceLines;
// Raises the region's DO loops that Flang left as branches, or only those that are DO CONCURRENT.
void raise_branches(Region *region, SourceLines *lines, bool only_concurrent);

#endif
