// What a construct does with the variables around it, and which clauses speak of them.
#ifndef GANGWAY_FRONTEND_FORTRAN_PASSES_USAGE_H
#define GANGWAY_FRONTEND_FORTRAN_PASSES_USAGE_H

#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/passes/clause.h"

typedef struct {
  bool is_touched;    // its data is read or written, other than in a loop's private copy
  bool is_written;    // or may be
  bool is_shared;     // reduced across gangs, changed atomically, or a DO variable that is kept
  bool has_plain_use; // outside the loops that reduce it
  bool is_used_whole; // a record, other than to select a component
  bool has_private_copy;
  bool changes_descriptor; // or may
} Usage;

// Adds what happens to `value` inside `scope`.
void note_usage(Lowering *lowering, Usage *usage, Value *value, const Op *scope);

// The directive's first clause on the variable, or NULL.
Op *clause_on(Lowering *lowering, const Op *directive, const Variable *variable);
// The nearest clause on the variable in a data construct around `op` or a declare, or NULL.
Op *visible_clause(Lowering *lowering, const Op *op, const Variable *variable);

// Whether it may run any of the user's.
bool calls_procedures(const Op *construct);

// Whether the value is a dummy array of assumed size, or may be: old programs write `x(1)` for
// `x(*)`. That counts only where the construct's loops show what they touch, which serves for both
// meanings.
bool has_unknown_size(Value *array, const Op *construct);
// Leaves such arrays to be copied by each construct that uses them.
void drop_clauses_without_size(Lowering *lowering, Op *construct);
// Prepares a compute construct's clauses and subscripts for such arrays.
void handle_unknown_sizes(Lowering *lowering, Op *construct);

// Copies the addressing that `op` uses from outside into it, until only variables are left there.
void sink_addressing(Op *op);
// The same, but `kept` counts as a variable.
void sink_addressing_up_to(Op *op, Value *kept);

// Makes a variable of its own, addressed on the host, of each component that a compute construct
// can map without the record around it.
void hoist_subobjects(Lowering *lowering, Op *construct);

// Whether the construct gives the pointer a target outside its parallel loops.
bool is_associated_in_order(const Value *pointer, const Op *construct);
// Gives the host the associations that the construct gives its pointers.
void return_associations(Lowering *lowering, Op *construct);

#endif
