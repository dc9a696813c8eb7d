// The op of an OpenACC directive, with what is the same in every language: the clauses that name no
// variables.
#ifndef GANGWAY_FRONTEND_DIRECTIVE_BUILD_H
#define GANGWAY_FRONTEND_DIRECTIVE_BUILD_H

#include "frontend/directive/directive.h"

// Builds the loop of a directive, or else its construct, with no bounds and an empty region. Each
// argument's `slot` indexes `slots`, which are integers. The `if` of an executable directive is
// left to the caller, since it must guard the other clauses' expressions too.
Op *build_acc_directive(Builder *b, const Directive *directive, bool is_loop, Values slots);
// `bound` takes each `bind` clause to the symbol that it names, if the module has that.
void build_acc_routine(Op *function, const Directive *directive, const Map *bound);

// A new value for the same address, as `&pointer[0]` of that type.
Value *build_alias(Builder *b, Value *pointer, const Type *type);

#endif
