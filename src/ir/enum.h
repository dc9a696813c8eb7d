// Enum attributes. Most are an ATTR_OPAQUE in one canonical spelling, so that equal values are
// equal pointers; some of the llvm dialect's are plain integers.
#ifndef GANGWAY_IR_ENUM_H
#define GANGWAY_IR_ENUM_H

#include "ir/attr.h"

typedef struct {
  // What stands around the keyword, such as "#acc<data_clause " and ">". NULL for an integer.
  const char *before, *after;
  int integer_width;
  // Separated by spaces. Values count up from 0, and `keyword=N` sets the count. In a set, the
  // first keyword is the empty set and the rest count bits from 0; `keyword=*` is all of them.
  const char *keywords;
  // Makes it a set: what is printed between its members, such as "," or "|" or ", ".
  const char *separator;
} EnumDef;

const Attr *enum_attr(const EnumDef *def, int64_t value);
// -1 for NULL, or for an attribute that is not of this enum.
int64_t enum_value(const EnumDef *def, const Attr *attr);
// The keyword, or a set's keywords joined; NULL if the enum has no such value.
const char *enum_keyword(const EnumDef *def, int64_t value);
// The value of one keyword, or -1.
int64_t enum_lookup(const EnumDef *def, const char *keyword);

#endif
