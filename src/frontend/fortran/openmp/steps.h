// What the rest of the front end calls for OpenMP, in order. openmp.h has the design.
#ifndef GANGWAY_FRONTEND_FORTRAN_OPENMP_STEPS_H
#define GANGWAY_FRONTEND_FORTRAN_OPENMP_STEPS_H

#include "frontend/fortran/directives/lines.h"
#include "frontend/fortran/directives/source.h"

typedef struct OpenmpSource OpenmpSource;

// Sets `directives->openmp`. Returns whether the lines have changed.
bool write_openmp_markers(const Source *source, Strings module_folders,
                          SourceDirectives *directives, Lines *lines);

// On HLFIR. The source with a TARGET_NOTE for each `declare target` variable of its modules, or
// NULL if there is none.
const char *note_target_variables(const Op *module, const SourceDirectives *directives);
void raise_carriers(Op *module, OpenmpSource *source);
// Once the carriers have taken over their DO loops.
void settle_openmp_loops(Op *module, const OpenmpSource *source);

// On the llvm dialect.
void replace_carriers(Op *module, const OpenmpSource *openmp, const Source *source);
void redirect_device_routines(Op *module);

#endif
