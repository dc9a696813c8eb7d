// Writing the source of a module that declares what one of gfortran's does.
#ifndef GANGWAY_FRONTEND_FORTRAN_MODULES_TWIN_H
#define GANGWAY_FRONTEND_FORTRAN_MODULES_TWIN_H

#include "frontend/fortran/modules/gfortran.h"
#include "frontend/fortran/modules/modules.h"

typedef struct {
  Modules *modules;
  const char *name;
  GfortranModule file;
  Text uses, declarations;
  Map public_names; // from entities
  Map owners;       // from names here to entities; a generic's own name has none
  Map states;       // from entities to their Declared
  Map offers;       // the names of the entities that other twins may take from this one
  Map generics;     // from names to their lists in the file
} Twin;

// A name, or else why there is none: text that follows "it".
typedef struct {
  const char *name, *hindrance;
} Declared;

// NULL unless gfortran wrote that module. It is written first, if need be.
const Twin *twin_of(Modules *modules, const char *name, Loc use);
const char *write_twin(Twin *twin);
// Gives the entity a name in the twin, with all that it needs.
Declared declare_entity(Twin *twin, const Entity *entity);

// ---- entities.c. Each returns a hindrance, or NULL after adding to `text`.

const char *write_constant(Twin *twin, Text *text, const Entity *entity, const char *name);
const char *write_variable(Twin *twin, Text *text, const Entity *entity, const char *name);
const char *write_derived_type(Twin *twin, Text *text, const Entity *entity, const char *name);
const char *write_procedure(Twin *twin, Text *text, const Entity *entity, const char *name);

#endif
