// What the Itanium C++ ABI says of symbols' names.
#ifndef GANGWAY_DIALECT_LLVM_ITANIUM_H
#define GANGWAY_DIALECT_LLVM_ITANIUM_H

#include "support/text.h"

static inline bool names_virtual_table(const char *symbol) {
  return starts_with(symbol, "_ZTV");
}

// A virtual table, one for a base under construction, or type information. These keep the host's
// address in device code, and need no data clause.
static inline bool names_class_constant(const char *symbol) {
  return names_virtual_table(symbol) || starts_with(symbol, "_ZTC") || starts_with(symbol, "_ZTI");
}

#endif
