// Private copies until finish_entry_form(). Flang's verifier wants a recipe on each, but ours
// cannot pass through its lowering, so they name recipes that do nothing.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_RECIPES_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_RECIPES_H

#include "dialect/acc/acc.h"
#include "dialect/gw/reduction.h"

#define PENDING_OPERATOR "gw.operator" // on a reduction: its ReductionKind

void add_pending_recipes(Op *module);
void erase_pending_recipes(Op *module);
// The symbol of the one for a private, firstprivate or reduction op.
const char *pending_recipe(OpCode code);

// For a variable that still has Flang's type.
AccData clause_data(Value *variable, const char *name);
Op *add_private_copy(Op *directive, OpCode code, AccData data);
void add_reduction(Op *directive, AccData data, ReductionKind kind);

#endif
