// A module file that gfortran wrote: nested lists, compressed. Libraries such as MPI, HDF5 and
// netCDF are installed with these alone.
#ifndef GANGWAY_FRONTEND_FORTRAN_MODULES_GFORTRAN_H
#define GANGWAY_FRONTEND_FORTRAN_MODULES_GFORTRAN_H

#include "support/map.h"
#include "support/vec.h"

// A word, a number or a string; or a list, whose text is empty.
typedef struct Node {
  const char *text; // interned
  VEC(const struct Node *) items;
} Node;

// A negative index counts from the end. Out of range is an empty node, so that a damaged file
// needs no other checks.
const Node *node_at(const Node *list, int index);
const char *word_at(const Node *list, int index);

// Places in a list of attributes, whose flags follow; in a type; and in a component.
enum { FLAVOR, INTENT, PROCEDURE_KIND, INTERFACE_SOURCE, DIRECTIVE_BITS = 5, EXTENSION_LEVEL };
enum { TYPE_CATEGORY, TYPE_KIND, TYPE_INTERFACE, TYPE_LENGTH = 6, TYPE_IS_DEFERRED };
enum { PART_NAME = 1, PART_TYPE, PART_SHAPE, PART_ATTRIBUTES = 6, PART_ACCESS, PART_DEFAULT };
enum { NO_ARG_CHECK = 1 << 5 }; // among the DIRECTIVE_BITS

typedef struct {
  const char *name, *origin, *label;
  const Node *attributes, *components, *type, *dummies, *value, *shape, *bindings;
  const char *next_in_common, *result; // ids
} Entity;

typedef struct {
  const Node *operators, *defined_operators, *generics, *common_blocks, *equivalences;
  const Node *names; // the public ones: a name, a flag and an id for each
  Map entities;      // from ids
} GfortranModule;

// Returns false if the file is not one of gfortran 8 to 15.
bool read_gfortran_module(const char *path, GfortranModule *module);
// An empty one if there is none.
const Entity *entity_with_id(const GfortranModule *module, const char *id);
// Whether the attributes have one of the words.
bool is_marked(const Node *attributes, const char *words);

#endif
