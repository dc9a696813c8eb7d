// The parts of respell_cuda(); see cuda.h.
#ifndef GANGWAY_FRONTEND_FORTRAN_CUDA_RESPELL_H
#define GANGWAY_FRONTEND_FORTRAN_CUDA_RESPELL_H

#include "frontend/fortran/cuda/cuda.h"
#include "frontend/fortran/cuda/statements.h"
#include "support/arena.h"

// Takes the CUDA attributes off the scope's variables, and fills in its `memory_of`.
void respell_declarations(Scope *scope);
bool has_dummy(const Scope *scope, const char *name);
// Chevrons, `kernel do` and the options of ALLOCATE.
void respell_action(Statement *statement);
// Once every scope's declarations have been respelt.
void separate_twins(Scope *generic);
void make_standard(const Scope *scope, Strings module_folders);

#endif
