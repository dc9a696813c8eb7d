// Writing MLIR's text. For LLVM 22's tools, use PRINT_FOR_LLVM.
#ifndef GANGWAY_IR_PRINT_H
#define GANGWAY_IR_PRINT_H

#include "ir/op.h"

#include <stdio.h>

typedef struct {
  bool generic;
  bool debuginfo;
  Syntax syntax;
} PrintOptions;

#define PRINT_FOR_LLVM ((PrintOptions){.generic = true, .debuginfo = true, .syntax = SYNTAX_22})

// Custom syntax is for verified ops only. What the generation cannot express is an error: these
// then write nothing, and return false or NULL. print_to_file() also reports a failed write.
bool print_op(const Op *op, FILE *stream, PrintOptions options);
bool print_to_file(const Op *op, const char *path, PrintOptions options);
const char *op_to_text(const Op *op, PrintOptions options);

// For messages.
const char *type_to_text(const Type *type);
const char *attr_to_text(const Attr *attr);
const char *attr_to_text_without_type(const Attr *attr);

#endif
