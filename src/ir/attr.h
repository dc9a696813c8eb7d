// Attributes. They are interned, so equal attributes are equal pointers.
#ifndef GANGWAY_IR_ATTR_H
#define GANGWAY_IR_ATTR_H

#include "ir/type.h"

#include <stddef.h>

typedef VEC(const Attr *) Attrs;

#define ATTRS(...)                                                                                 \
  ((Attrs){.items = (const Attr *[]){__VA_ARGS__},                                                 \
           .count = (int)(sizeof((const Attr *[]){__VA_ARGS__}) / sizeof(const Attr *))})

typedef enum {
  ATTR_UNIT,
  ATTR_INTEGER,     // type, integer (sign-extended; i1 is 0 or 1); text if wider than that
  ATTR_FLOAT,       // type, real; text if a double cannot hold it
  ATTR_STRING,      // text, with its length in `integer`
  ATTR_TYPE,        // type
  ATTR_ARRAY,       // elements
  ATTR_DICTIONARY,  // elements alternate ATTR_STRING keys and values
  ATTR_SYMBOL,      // text; elements are the nested references
  ATTR_DENSE_ARRAY, // array<type: elements>
  ATTR_OPAQUE,      // any other; text is its whole spelling, such as "#acc.device_type<nvidia>"
} AttrKind;

struct Attr {
  AttrKind kind;
  const Type *type;
  int64_t integer;
  double real;
  const char *text; // interned
  Attrs elements;
};

// Returns the one attribute with these fields, copying what the pattern points to.
const Attr *attr_get(Attr pattern);

const Attr *attr_unit(void);
const Attr *attr_bool(bool value);
const Attr *attr_int(const Type *type, int64_t value);
const Attr *attr_float(const Type *type, double value);
const Attr *attr_string(const char *string);
const Attr *attr_bytes(const char *bytes, size_t length);
const Attr *attr_type(const Type *type);
const Attr *attr_array(Attrs elements);
const Attr *attr_symbol(const char *name);
const Attr *attr_i32_array(const int32_t *values, int count);
const Attr *attr_opaque(const char *text);
const Attr *dictionary_get(const Attr *dictionary, const char *key);

#endif
