// Pieces of syntax, and small helpers for hooks, that several dialects share.
#ifndef GANGWAY_DIALECT_BUILTIN_DIRECTIVES_H
#define GANGWAY_DIALECT_BUILTIN_DIRECTIVES_H

#include "ir/syntax.h"

// ResultTypes($results): what follows `->`. ListedTypes($results): the same, always in parentheses.
extern const Directive builtin_directives[];

// `(%a, %b)`, all of one type.
Values parse_operand_tuple(Parser *p, const Type *type);
void print_value_tuple(Printer *p, Values values);
// `(%argument = %value, ...)`.
void parse_assignments(Parser *p, Arguments *arguments, Values *values);
void print_assignments(Printer *p, const Block *block, int first_argument, Values values);
// Adds the operands and results that a function type lists.
void add_signature(Parser *p, Op *op, Values operands, Types inputs, Types results);

// The value of an arith or llvm constant, or NULL.
const Attr *constant_of(const Value *value);
// The same, for an integer of up to 64 bits.
bool integer_of(const Value *value, int64_t *integer);
bool same_types(Values values, Types types);
// An `infer` hook: a truth for each element of operand 0.
void infer_comparison(Parser *p, Op *op);
bool verify_comparison(const Op *op);
void infer_as_first_operand(Parser *p, Op *op);
void infer_select(Parser *p, Op *op);
bool verify_select(const Op *op);

#endif
