// Types. They are interned, so equal types are equal pointers.
#ifndef GANGWAY_IR_TYPE_H
#define GANGWAY_IR_TYPE_H

#include "support/vec.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Type Type;
typedef struct Attr Attr;
typedef VEC(const Type *) Types;

#define TYPES(...)                                                                                 \
  ((Types){.items = (const Type *[]){__VA_ARGS__},                                                 \
           .count = (int)(sizeof((const Type *[]){__VA_ARGS__}) / sizeof(const Type *))})
#define NO_TYPES ((Types){0})

typedef enum {
  TYPE_INTEGER,  // width; flags is a Signedness
  TYPE_INDEX,    // width is 64
  TYPE_FLOAT,    // width; name is the keyword, such as "f32" or "bf16"
  TYPE_NONE,     //
  TYPE_FUNCTION, // types holds `width` inputs, then the results
  TYPE_COMPLEX,  // types[0]
  TYPE_TUPLE,    // types
  TYPE_VECTOR,   // dims, types[0]
  TYPE_TENSOR,   // dims, types[0]
  TYPE_MEMREF,   // dims, types[0], layout, memory_space
  TYPE_DIALECT,  // a dialect's type that we take apart; name is like "llvm.array"
  TYPE_OPAQUE,   // any other; name is its whole text
} TypeKind;

typedef enum { SIGNLESS, SIGNED, UNSIGNED } Signedness;
enum { SHAPE_UNRANKED = 1 };
#define DYNAMIC_SIZE INT64_MIN

struct Type {
  TypeKind kind;
  int flags;
  int64_t width;
  const char *name;  // interned
  const char *label; // interned; an identified struct's name
  Types types;
  VEC(int64_t) dims;
  const Attr *layout, *memory_space;
};

// Returns the one type with these fields, copying what the pattern points to.
const Type *type_get(Type pattern);

// Part of ir_reset().
void type_reset(void);

const Type *type_int(int width);
const Type *type_index(void);
const Type *type_float(int width);
const Type *type_function(Types inputs, Types results);
const Type *type_opaque(const char *text);
Types function_inputs(const Type *function);
Types function_results(const Type *function);

#define I1 type_int(1)
#define I8 type_int(8)
#define I32 type_int(32)
#define I64 type_int(64)
#define F32 type_float(32)
#define F64 type_float(64)

#endif
