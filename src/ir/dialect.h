// A dialect: its ops, and the constraints and directives that their rows name. Each folder of
// src/dialect defines one in its dialect.c. A name is looked up in the op's own dialect, then in
// `builtin` (dialect/builtin/constraints.c), which has the common ones:
//
//   types       I1 I8 I32 I64 Index Integer SignlessInteger IntOrIndex SignlessIntOrIndex Float
//               MemRef
//   attributes  Unit Bool I32 I64 Index PositiveI64 NonNegativeI64 String SymbolName Type
//               FunctionType SymbolRef FlatSymbolRef Array I64Array BoolArray StringArray
//               SymbolRefArray TypeArray DictionaryArray DenseBoolArray DenseI32Array DenseI64Array
//   regions     OneBlock AtMostOneBlock NonEmpty
#ifndef GANGWAY_IR_DIALECT_H
#define GANGWAY_IR_DIALECT_H

#include "ir/builder.h"
#include "ir/enum.h"

typedef struct Parser Parser;
typedef struct Printer Printer;
typedef struct Directive Directive;

typedef struct {
  const char *name;
  const char *description; // "operand #0 must be DESCRIPTION, but got ..."
  bool (*accepts)(const Type *type);
  const char *spelling; // of the one type that it allows, which syntax may then omit
} TypeConstraint;

// An attribute must pass each test that is set.
typedef struct {
  const char *name;
  const char *description;    // "attribute 'x' failed to satisfy constraint: DESCRIPTION"
  const EnumDef *enumeration; // syntax omits the prefix: `<nvidia>`, `acc_copy`
  const char *integer_type;   // an integer of this type, which syntax omits
  const char *dense_type;     // `array<TYPE: ...>`, which syntax writes as `[...]`
  const char *element;        // an array whose elements meet the constraint of this name
  bool (*accepts)(const Attr *attr);
  // How `$name` is written, if not as any attribute.
  const Attr *(*parse)(Parser *parser);
  void (*print)(Printer *printer, const Attr *attr);
} AttrConstraint;

// The tables end with an empty row, and may be NULL.
typedef struct {
  const char *name;
  const OpDef *ops;
  const TypeConstraint *type_constraints;
  const AttrConstraint *attr_constraints; // the parser checks and respells the enums among them
  const Directive *directives;
  // The type constraint that is an interface upstream, where the parser already checks it; or NULL.
  const char *type_interface;
  // Whether `ops` is all of them, so that any other name with this prefix is an error.
  bool is_complete;
  // The `parse`, `print` and `needs_generic` of an op that has no row, or NULL.
  const OpDef *(*syntax_of_other)(const char *name);

  // After `!dialect.mnemonic`, parses the rest of the type, or returns NULL to leave it opaque.
  const Type *(*parse_type)(Parser *parser, const char *mnemonic);
  // Writes a TYPE_DIALECT, without its `!dialect.`.
  void (*print_type)(Printer *printer, const Type *type);
  // The same for an attribute that needs checking or one spelling, in either of the forms
  // `#dialect.mnemonic...` and `#dialect<mnemonic...>`. It returns an ATTR_OPAQUE.
  const Attr *(*parse_attr)(Parser *parser, const char *mnemonic);
  // Checks an attribute named `dialect.something` on any op.
  bool (*verify_attr)(const Op *op, const char *name, const Attr *value);
  // Builds the constant that one of its ops folded to; NULL means arith.constant.
  Value *(*build_constant)(Builder *b, const Attr *value, const Type *type);
} Dialect;

// Turns the rows of an ops.def into the initializers of an OpDef array.
#define OP_ROW(CODE, NAME, ...) {.code = OP_##CODE, .name = NAME, __VA_ARGS__},

// Defined by dialect/registry.c. The list ends with NULL.
extern const Dialect *const all_dialects[];
// The dialect that an op, type or attribute name starts with, or NULL.
const Dialect *dialect_of(const char *name);

#endif
