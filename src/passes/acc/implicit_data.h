// What the two parts of acc-implicit-data share: the rules for memrefs (implicit_data.c) and those
// for LLVM variables (implicit_variables.c).
#ifndef GANGWAY_PASSES_ACC_IMPLICIT_DATA_H
#define GANGWAY_PASSES_ACC_IMPLICIT_DATA_H

#include "ir/dominance.h"
#include "passes/acc/rewrite.h"

enum { NO_DEFAULT = -1 };

typedef struct {
  Op *clause;
  Op *directive;
} VisibleClause;
typedef VEC(VisibleClause) VisibleClauses;

typedef struct {
  Op *construct;
  VisibleClauses outer; // of the data and declare directives around it, innermost first
  int default_clause;   // an AccDefault, or NO_DEFAULT
  bool copies_reductions;
} DataScope;

// Adds an entry op to the construct's data operands, and its exit op after the construct.
Op *add_implicit_clause(Op *construct, OpCode code, AccData data);

void add_implicit_llvm_data(const DataScope *scope);
void warn_of_lost_reductions(const Op *construct);

#endif
