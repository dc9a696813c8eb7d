// The modules that a source uses. One that gfortran wrote gets a twin that Flang can read, for the
// time of the compilation.
#ifndef GANGWAY_FRONTEND_FORTRAN_MODULES_MODULES_H
#define GANGWAY_FRONTEND_FORTRAN_MODULES_MODULES_H

#include "frontend/fortran/directives/lines.h"
#include "ir/op.h"

typedef struct {
  Strings folders; // in which to look
  Map twins;       // from the names of the modules that were looked for
  Map link_names;  // from Flang's symbol for a procedure of a twin, to gfortran's
  Map hindrances;  // from a name that a twin lacks, to the message about it
  bool has_twins;  // they are in temp_directory()
} Modules;

// Returns false after an error.
bool find_modules(Modules *modules, Lines source);
// Writes a module file with this source into temp_directory().
bool write_module_file(const char *name, const char *source);

// Defines each procedure of `link_names` that the HLFIR calls, as a call by gfortran's conventions.
void bridge_calls(Op *module, const Modules *modules, const char *path);
// Whether this text of the HLFIR has any, which is quicker to tell than to parse it.
bool calls_gfortran(const char *hlfir, const Modules *modules);

#endif
