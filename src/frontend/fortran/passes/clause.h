// Data clauses on Fortran variables, as clauses on an address and bounds.
#ifndef GANGWAY_FRONTEND_FORTRAN_PASSES_CLAUSE_H
#define GANGWAY_FRONTEND_FORTRAN_PASSES_CLAUSE_H

#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/variable.h"

// A lowered clause. Its op's result is where the directive's region finds the variable's data.
typedef struct {
  Variable *variable;
  Op *op;
  View view;
} Clause;
typedef VEC(Clause) Clauses;

// The variable's data as it is just before `directive`.
View view_at(Lowering *lowering, Op *directive, Value *value);

// Lowers the clauses that the source gives the directive. Private copies come first in the result.
Clauses lower_clauses(Lowering *lowering, Op *directive);

// Adds an implicit clause to a compute construct. `bounds` may be empty for the whole variable.
Op *add_implicit_mapping(Lowering *lowering, Op *construct, AccDataClause kind, Value *value,
                         const View *view, Values bounds);

// Has the runtime do to the variable's components what the lowered clause does to the variable.
void map_deeply(Op *directive, const Op *clause, const Value *variable);
Builder builder_after_exits(Op *directive);

// The clause that the op stands for.
AccDataClause clause_kind(const Op *op);
bool is_private_copy(const Op *op);
// The operands that are results of clause ops.
Values clause_operands(const Op *directive);
// The variable of a clause op, lowered or not.
Variable *clause_variable(Lowering *lowering, const Op *op);

#endif
