// Function signatures with attributes on their arguments and results, as the functions and calls of
// the func, llvm and gpu dialects write them.
#ifndef GANGWAY_DIALECT_FUNC_SIGNATURE_H
#define GANGWAY_DIALECT_FUNC_SIGNATURE_H

#include "ir/syntax.h"

typedef struct {
  Arguments arguments; // if they are named
  Types inputs, results;
  bool is_variadic;
} Signature;

// `(%a: T {attrs}, ...) -> (T {attrs})`. Sets the op's arg_attrs and res_attrs.
Signature parse_function_signature(Parser *p, Op *op);
// Names the arguments if the op has a body. With `needs_arrow`, no results are written `-> ()`.
void print_function_signature(Printer *p, const Op *op, Signature signature, bool needs_arrow);
// An optional body, in region 0.
void parse_function_body(Parser *p, Op *op, Signature signature);
void print_function_body(Printer *p, const Op *op);

Signature signature_of(const Type *function_type);
bool verify_signature(const Op *function, Signature signature);

#endif
