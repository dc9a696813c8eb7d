// What a dialect declares about an op: one `OP(CODE, "name", fields...)` row of its ops.def. The
// build turns each CODE into the enumerator OP_CODE.
#ifndef GANGWAY_IR_OP_DEF_H
#define GANGWAY_IR_OP_DEF_H

#include "op_codes.h"

typedef enum {
  PURE = 1 << 0,              // touches no memory; may be merged, and removed when unused
  MAY_TRAP = 1 << 1,          // pure, but may not run where the source did not run it
  READS_MEMORY = 1 << 2,      // only reads; may be removed when unused
  RECURSIVE_EFFECTS = 1 << 3, // does what the ops in its regions do
  TERMINATOR = 1 << 4,
  ISOLATED = 1 << 5, // its regions use no value from outside
  SYMBOL_TABLE = 1 << 6,
  CONSTANT_LIKE = 1 << 7,
  COMMUTATIVE = 1 << 8,
} OpTrait;

// `operands`, `results`, `attributes` and `regions` list `name[?|*][:Constraint]`, separated by
// spaces: `?` is optional and `*` variadic. An op with several such operand groups keeps their
// sizes in `operandSegmentSizes`.
typedef struct OpDef {
  OpCode code;
  const char *name;
  const char *summary;
  const char *operands, *results, *attributes, *regions;
  unsigned traits;
} OpDef;

// Defined by the dialects. op_def_named() returns NULL for an op that none declares.
const OpDef *op_def(OpCode code);
const OpDef *op_def_named(const char *name);

#endif
