// Enumerations whose values are dialect attributes, such as `#acc.device_type<nvidia>`. In the IR
// they are ATTR_OPAQUE, spelled as LLVM 22 spells them.
#ifndef GANGWAY_IR_ENUM_H
#define GANGWAY_IR_ENUM_H

#include "ir/attr.h"

typedef struct {
  const char *name;
  int64_t value;
} EnumCase;

typedef struct {
  const char *prefix, *suffix; // what stands around the name in the attribute's text
  const EnumCase *cases;
  int count;
  const char *separator; // for a set of bits: what stands between names; else NULL
  int integer_width;     // with no prefix: the attribute is an integer of this width
  // Upstream's names for the enum and for its attribute, which its parser's errors quote; or NULL.
  const char *class_name, *attr_name;
} EnumDef;

// A table of rows `X(ENUMERATOR, "name", value)` gives both the C enum and its EnumDef.
#define ENUMERATOR(id, name, value) id = (value),
#define ENUM_CASE(id, name, value) {name, value},
#define DEFINE_ENUM_WITH(variable, TABLE, prefix, suffix, ...)                                     \
  static const EnumCase variable##_cases[] = {TABLE(ENUM_CASE)};                                   \
  const EnumDef variable = {prefix, suffix, .cases = variable##_cases,                             \
                            .count = (int)(sizeof variable##_cases / sizeof(EnumCase)),            \
                            __VA_ARGS__}
#define DEFINE_ANY_ENUM(variable, TABLE, prefix, suffix, between, width)                           \
  DEFINE_ENUM_WITH(variable, TABLE, prefix, suffix, .separator = (between),                        \
                   .integer_width = (width))
#define DEFINE_ENUM(variable, TABLE, prefix, suffix, separator)                                    \
  DEFINE_ANY_ENUM(variable, TABLE, prefix, suffix, separator, 0)

// For an enum that needs no C names: its rows, as fields of an EnumDef at file scope.
#define ENUM_CASES(...)                                                                            \
  .cases = (const EnumCase[]){__VA_ARGS__},                                                        \
  .count = (int)(sizeof((const EnumCase[]){__VA_ARGS__}) / sizeof(EnumCase))

enum { ENUM_INVALID = -1 };

const char *enum_name(const EnumDef *def, int64_t value);
// ENUM_INVALID if no case has that name.
int64_t enum_named(const EnumDef *def, const char *name);
const Attr *enum_attr(const EnumDef *def, int64_t value);
// The fallback if the attribute is NULL or not of this enumeration.
int64_t enum_value(const EnumDef *def, const Attr *attr, int64_t fallback);

// What stands around the names once the attribute's mnemonic is left out, as in `<nvidia>`.
typedef struct {
  const char *opener;
  size_t closer_length; // of the start of `suffix`
} EnumSpelling;
EnumSpelling enum_spelling(const EnumDef *def);

#endif
