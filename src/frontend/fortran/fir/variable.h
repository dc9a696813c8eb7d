// The source's variables. Flang reaches one through many values, such as a reference and several
// boxes; a clause on any of them holds for all.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_VARIABLE_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_VARIABLE_H

#include "frontend/fortran/fir/view.h"

typedef struct Variable Variable;
struct Variable {
  const char *name;
  const Op *declaration; // a fir.declare, or whatever made the address; NULL for a component
  Variable *parent;      // of a component, or the common block of a variable in one
  Variable **components; // by field, once asked for
  bool is_component;
  bool may_be_absent; // an optional argument, or a component of what may be absent or null
  bool may_be_null;   // an allocatable or a pointer
  bool is_contiguous;
  bool is_read_only;
  bool may_alias;      // it is a pointer or a target, or lies in one
  bool is_association; // another name for part of some other variable
  bool is_global;
  bool is_declared; // by a declare directive
};

// What is known about the function being lowered.
typedef struct {
  Op *module;
  Views views;
  Map variables; // from values, from symbols' names, and from the ops of lowered clauses
  bool copies_deeply;
  Ops declares; // the function's acc.declare_enter ops
} Lowering;

Variable *variable_of(Lowering *lowering, Value *value);
bool is_optional_argument(const Variable *variable);
Variable *variable_component(Variable *record, const FirType *type, int field);

// Whether the op's results are other ways to reach the data of its first operand, or a part of it.
bool derives_address(const Op *op);

#endif
