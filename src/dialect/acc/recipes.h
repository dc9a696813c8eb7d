// Private, firstprivate and reduction clauses on LLVM variables. Each function puts the clause's op
// just before `construct`, a compute construct or a loop, and adds it to that op's operands. The
// recipe is created in the module, or shared with an earlier clause of the same type.
#ifndef GANGWAY_DIALECT_ACC_RECIPES_H
#define GANGWAY_DIALECT_ACC_RECIPES_H

#include "dialect/gw/reduction.h"

typedef struct {
  Value *address;   // an !llvm.ptr; with bounds, to the element whose indices are all zero
  const Type *type; // an LLVM type; with bounds, the element's
  Values bounds;    // results of acc.bounds, innermost dimension first; may be empty
  const char *name; // may be NULL
} ClauseVariable;

Op *acc_add_private(Op *construct, ClauseVariable variable);
Op *acc_add_firstprivate(Op *construct, ClauseVariable variable);
Op *acc_add_reduction(Op *construct, ClauseVariable variable, ReductionKind kind);

// Whether one of the functions above made the recipe.
bool is_llvm_recipe(const Op *recipe);

// The elements from the first of a section to its last, as i64 values.
typedef struct {
  Value *first, *count;
} Span;
Span build_span(Builder *b, const Type *element, Values bounds);

#endif
