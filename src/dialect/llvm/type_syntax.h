// The text of the llvm dialect's types; the hooks of its Dialect.
#ifndef GANGWAY_DIALECT_LLVM_TYPE_SYNTAX_H
#define GANGWAY_DIALECT_LLVM_TYPE_SYNTAX_H

#include "ir/syntax.h"

const Type *parse_llvm_type(Parser *p, const char *mnemonic);
void print_llvm_type(Printer *p, const Type *type);

#endif
