// CUDA Fortran. Flang never sees it: its own checks refuse much that programs do, such as
// arithmetic on managed arrays or device arrays in a compute construct. The source is respelt as
// plain Fortran with notes, which are named constants in the scope that they speak of:
//
//   real, device :: a(n)       real :: a(n); integer, parameter :: gw__in_device_a = 0
//
// Flang then tells which variable a name means, and carries the notes in module files.
// passes/passes.def has the steps that follow.
#ifndef GANGWAY_FRONTEND_FORTRAN_CUDA_CUDA_H
#define GANGWAY_FRONTEND_FORTRAN_CUDA_CUDA_H

#include "frontend/fortran/directives/lines.h"
#include "frontend/fortran/flang/flang.h"

// Followed by the kind of memory, `_` and the variable; for a component, its type, `$` and its
// name.
#define MEMORY_NOTE "gw__in_"
// Followed by a specific procedure, `$` and its twin for device data; see twins.c.
#define TWIN_NOTE "gw__twin_"
// In a kernel: its launch bounds, or 0.
#define THREADS_NOTE "gw__most_threads"
#define BLOCKS_NOTE "gw__least_blocks"

// If the file has or reaches any CUDA Fortran, gives `flang` another text and another Source.
bool adapt_cuda_source(Flang *flang);
// Returns whether the lines held any CUDA Fortran. `kernel do` becomes an OpenACC directive.
bool respell_cuda(Lines *lines, Strings module_folders);
// On HLFIR: turns the notes into the attributes of passes/memory.h.
void read_cuda_notes(Op *module, Strings module_folders);
// Whether a module that the lines use may have notes.
bool may_reach_notes(Lines lines, Strings module_folders);
// On the HLFIR of a file that is not CUDA Fortran: reports what it would take for the host's.
bool check_without_cuda(Op *module, Strings module_folders);

#endif
