// What nvfortran and gfortran take beyond the standard, in words that Flang takes.
#ifndef GANGWAY_FRONTEND_FORTRAN_DIALECT_DIALECT_H
#define GANGWAY_FRONTEND_FORTRAN_DIALECT_DIALECT_H

#include "frontend/fortran/directives/statements.h"
#include "ir/op.h"

// These change the lines, and return whether they did.

// Dummy arguments of any type and rank, as MPI's buffers are.
bool accept_buffers(Lines *lines);
// A blank between two edit descriptors stands for a comma.
bool separate_edit_descriptors(Lines lines);
// OpenACC's directives that Flang reads itself, where it is stricter than other compilers.
bool regroup_atomic_updates(Lines lines);
bool place_declaratives(Lines *lines);

// Only types tell `==` of logicals, or ALLOCATED of a pointer, from the standard's. So a source
// that Flang has refused is tried again, with a module that extends those. Returns false after an
// error.
bool extend_intrinsics(Lines lines);
// Replaces the HLFIR's calls of that module.
void inline_extensions(Op *module);

#endif
