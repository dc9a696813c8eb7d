// An op's table row taken apart, for the parser, the printer and the verifier.
#ifndef GANGWAY_IR_OP_INFO_H
#define GANGWAY_IR_OP_INFO_H

#include "ir/dialect.h"

typedef enum {
  FIELD_OPERAND,
  FIELD_RESULT,
  FIELD_ATTRIBUTE,
  FIELD_REGION,
  FIELD_SUCCESSOR,
  FIELD_KINDS
} FieldKind;

typedef enum { ARITY_ONE, ARITY_OPTIONAL, ARITY_MANY } Arity;

typedef struct {
  const char *name; // interned
  FieldKind kind;
  Arity arity;
  int index;              // among all the op's fields
  const char *constraint; // its name, or NULL
  bool is_unit;
  const TypeConstraint *types;
  const Type *fixed_type;
  const AttrConstraint *attrs;
  const Attr *fallback;
} Field;

typedef struct {
  Field *items;
  int count, variable_count;
} Fields;

typedef struct {
  const OpDef *def;
  const Dialect *dialect;
  Fields all, of[FIELD_KINDS];
  const char *segments_name; // "operandSegmentSizes", interned
  bool has_segments;         // in its text
  const struct Format *format;
} OpInfo;

// The most fields of one kind, attributes aside.
enum { MAX_GROUPS = 24 };

// NULL for OP_UNKNOWN. A fault in the row ends the process.
const OpInfo *op_info(OpCode code);
void op_info_reset(void);
_Noreturn void table_error(const OpDef *def, const char *problem, const char *name);

// A type that a constraint spells, parsed once.
const Type *type_spelled(const char *spelling);
// Checks the op against its row, but not by its hooks; see verify_row.c.
bool verify_row(const Op *op);

// The row that gives an op's custom syntax, or NULL if it has none.
const OpDef *syntax_row(const Op *op);

// By interned name.
const Field *find_field(Fields fields, const char *name);
const Attr *find_attr(const Op *op, const char *name);
const AttrConstraint *find_attr_constraint(const Dialect *dialect, const char *name);

// Divides `total` items among fields of which at most one is variable, or several equally long.
// Returns false if the count does not fit.
bool divide_evenly(Fields fields, int total, OperandSpan *spans);
// Returns false if operandSegmentSizes or the number of operands is wrong.
bool operand_spans(const Op *op, const OpInfo *info, OperandSpan *spans);
// attr_int(), quicker for the sizes that segments mostly have.
const Attr *small_int(const Type *type, int64_t value);
const Attr *segments_attr(const OperandSpan *spans, int count);

#endif
