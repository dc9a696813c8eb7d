// What the branches of the cf and llvm dialects share: syntax, verifiers and canonicalizers.
#ifndef GANGWAY_DIALECT_CF_BRANCH_HOOKS_H
#define GANGWAY_DIALECT_CF_BRANCH_HOOKS_H

#include "ir/syntax.h"

#define BR_FIELDS                                                                                  \
  .operands = "destOperands*", .successors = "dest", .traits = TERMINATOR,                         \
  .syntax = "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict",                   \
  .verify = verify_branch
#define COND_BR_FIELDS                                                                             \
  .operands = "condition:I1 trueDestOperands* falseDestOperands*",                                 \
  .successors = "trueDest falseDest", .traits = TERMINATOR,                                        \
  .syntax = "$condition (`weights` `(` $branch_weights^ `)`)? `,` "                                \
            "$trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` "             \
            "$falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",    \
  .verify = verify_branch
#define SWITCH_FIELDS                                                                              \
  .successors = "defaultDestination caseDestinations*", .traits = TERMINATOR,                      \
  .parse = parse_switch, .print = print_switch, .verify = verify_switch

// `^block(%a, %b : T, T)`; adds the successor and returns its operands.
Values parse_target(Parser *p, Op *op);
void print_target(Printer *p, const Op *op, int successor);
void parse_switch(Parser *p, Op *op);
void print_switch(Printer *p, const Op *op);

bool verify_branch(const Op *op);
bool verify_switch(const Op *op);
// For a branch whose last `count` successors share one operand group.
bool verify_shared_operands(const Op *op, const char *group, const char *sizes_name, int count);

#endif
