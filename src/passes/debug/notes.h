// How a debugger comes to see a construct's variables, under -g without optimisation. The passes
// keep no variables in memory, so each assignment in code for the CPU leaves a *note*: a call that
// takes the value, touches no memory and is never removed. llvm/export/variables.c turns the notes
// into stores to places that the debug information describes.
#ifndef GANGWAY_PASSES_DEBUG_NOTES_H
#define GANGWAY_PASSES_DEBUG_NOTES_H

#include "ir/builder.h"

// It takes an i64, whose low bytes are the value.
#define NOTE_FUNCTION "__gw_note"

// On the module: make notes (unit).
#define DEBUG_KEEPS_VARIABLES "dbg.keeps_variables"
// On a note: the #llvm.di_local_variable. A note without one only marks a line.
#define DEBUG_VARIABLE "dbg.variable"
// On a note: its value is the variable's address (unit).
#define DEBUG_ADDRESS "dbg.address"
// On a note: the function that held the construct (string), and the construct's line (i32) and
// scope.
#define DEBUG_HOST "dbg.host"
#define DEBUG_LINE "dbg.line"
#define DEBUG_SCOPE "dbg.scope"

// Its result is NULL unless the value is a number or pointer of at most 8 bytes.
Value *bits_of(Builder *b, Value *value);
// The subprogram that holds a scope, or NULL.
const Attr *subprogram_of(const Attr *scope);

// The variables that a debugger sees at a line of a function: from each interned name, to the
// llvm.intr.dbg op that describes it. `scope` may be NULL.
Map visible_variables(const Op *function, uint32_t line, const Attr *scope);

// For an op that a front end has copied from `body` into a construct: whether it describes a
// variable of the user's in that body, and not one of an inlined function.
bool describes_own_variable(Op *op, const Op *body);

#endif
