// What the files that raise OpenMP's directives share.
#ifndef GANGWAY_FRONTEND_C_RAISE_OMP_H
#define GANGWAY_FRONTEND_C_RAISE_OMP_H

#include "frontend/c/raise/omp_build.h"
#include "frontend/c/raise/raise.h"
#include "frontend/directive/omp.h"

// The op of one leaf, and the variables that mean other storage in its region.
typedef struct {
  RaisedVariable variable;
  Value *storage;
} Binding;

typedef struct {
  Site *site; // its builder is where the clauses' ops go
  Leaf leaf;
  Op *op;
  VEC(Binding) bindings;
} LeafOp;

// ---- omp_clauses.c

// The value of the leaf's clause of that name, or NULL.
Value *clause_value(const LeafOp *leaf, const char *name);
// Adds the leaf's clauses to its op, whose region has its entry block.
void add_clauses(LeafOp *leaf);
void add_private(LeafOp *leaf, const RaisedVariable *variable, bool is_first);
// Assigns a private copy to its original.
void build_assignment(Builder *b, const LeafOp *leaf, const RaisedVariable *variable, Value *copy);
void rebind_all(const LeafOp *leaf);

// ---- omp_target.c

void raise_target(Site *site);
// Whether the leaf is not the innermost of its directive, or of directives that are nested
// directly.
bool has_next_leaf(const Directive *directive, Leaf leaf);

#endif
