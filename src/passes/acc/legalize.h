// Making a region use the results of its clauses.
#ifndef GANGWAY_PASSES_ACC_LEGALIZE_H
#define GANGWAY_PASSES_ACC_LEGALIZE_H

#include "ir/dominance.h"

// Replaces each clause's variable in the construct's region. In LLVM code that includes members of
// structs, and pointers that the region loads again.
void use_clause_results(Op *construct);

// Whether the clause names a member of a struct variable, rather than all of it.
bool is_member_clause(const Op *clause);

// Whether the construct runs between the acc.declare_enter and its exits.
bool is_declared_at(const Op *enter, const Op *construct, Dominance *dominance);

#endif
