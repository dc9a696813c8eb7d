// The hand-written syntax (syntax.c) and canonicalizers (canonicalize.c) of the scf dialect.
#ifndef GANGWAY_DIALECT_SCF_HOOKS_H
#define GANGWAY_DIALECT_SCF_HOOKS_H

#include "ir/syntax.h"

OpParser parse_for, parse_while, parse_parallel, parse_reduce, parse_index_switch;
OpPrinter print_for, print_while, print_parallel, print_reduce, print_index_switch;

bool canonicalize_if(Op *op);
bool canonicalize_for(Op *op);
bool canonicalize_execute_region(Op *op);
bool canonicalize_index_switch(Op *op);

#endif
