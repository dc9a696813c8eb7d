// Which of a file's OpenMP pragmas are ours. Clang keeps the others.
#ifndef GANGWAY_FRONTEND_C_SCAN_OMP_FIND_H
#define GANGWAY_FRONTEND_C_SCAN_OMP_FIND_H

#include "frontend/c/scan/statement.h"
#include "frontend/directive/omp.h"

typedef struct {
  bool offloads;    // it has a directive that needs the passes
  int requirements; // a set of OmpRequirement
} OpenMPFile;

// Parses the directives that are ours, links them to their tokens and adds them to the list.
bool find_openmp(Tokens source, Directives *directives, OpenMPFile *file);

// The functions and variables that `declare target` names, in a list or by a block of declarations.
typedef struct {
  VEC(Tokens) bodies;     // of the functions
  VEC(Token *) functions; // their names
  Strings variables;
} Declarations;
void scan_declarations(Tokens source, Tokens block, Declarations *found);
// Adds each definition of a function with that name, and returns whether it names a function.
bool find_definitions(Tokens source, const Token *name, Declarations *found);

#endif
