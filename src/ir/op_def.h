// What a dialect declares about an op: one `OP(CODE, "name", fields...)` row of its ops.def. The
// build turns each CODE into the enumerator OP_CODE. A table may define row macros of its own whose
// names end in OP, such as `DATA_ENTRY_OP(CODE, ...)`.
//
// Fields. `operands`, `results`, `attributes`, `regions` and `successors` list
// `name[?|*][:Constraint][=default]`, separated by spaces: `?` is optional and `*` variadic. An op
// with several such operand groups keeps their sizes in `operandSegmentSizes`. ir/dialect.h has the
// constraints. A default is spelled as in the op's syntax. The parser fills it in unless the field
// is optional, custom syntax leaves it out, and an op may always lack it.
//
// Syntax. `syntax` is MLIR's declarative assembly format:
//
//   `word` `(` `->`      a keyword or punctuation; `` drops the next space, ` ` adds one
//   $name                an operand group, attribute, region or successor list; an attribute is
//                        written as its constraint says, and a unit attribute as nothing
//   operands             all of them, if at most one group is variable
//   type($name)          the types of a group; also type(operands) and type(results)
//   functional-type(a, b)
//   qualified($name)     an attribute in its full spelling
//   ( ... x^ ... )?      optional; printed when the anchor x is present, and parsed when its first
//                        element is. `( ... ) : ( ... )?` has an else part
//   oilist( a | b )      clauses in any order, each once and starting with a keyword; one is
//                        printed when any of its fields is present
//   custom<Name>(...)    a hand-written piece; see Directive in ir/syntax.h
//   attr-dict, attr-dict-with-keyword
//                        the attributes that the rest does not mention
//   prop-dict            where `main` writes the op's own such attributes, as `<{...}>`; by default
//                        that is just before attr-dict. The parser takes them in either place
//   only<22,23> X        X, an optional group or an oilist clause, is printed only in those
//                        generations (22, 23, main) and parsed in all
//
// A type that the syntax omits comes from the constraint, from SAME_TYPE or SAME_OPERAND_TYPES, or
// from `infer`. An op with neither `syntax` nor `parse` has only the generic form.
#ifndef GANGWAY_IR_OP_DEF_H
#define GANGWAY_IR_OP_DEF_H

#include "op_codes.h"

#include <stdbool.h>

struct Attr;
struct Op;
struct Parser;
struct Printer;
struct Value;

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
  ALLOCATES = 1 << 9,           // only allocates its result; may be removed when unused
  SYMBOL = 1 << 10,             // named by `sym_name`
  NO_TERMINATOR = 1 << 11,      // a region's only block needs none
  SINGLE_BLOCK = 1 << 12,       // each region has at most one block
  NO_REGION_ARGS = 1 << 13,     // entry blocks have no arguments
  GRAPH_REGIONS = 1 << 14,      // a use may come before its definition
  SAME_TYPE = 1 << 15,          // all operands and results have one type
  SAME_OPERAND_TYPES = 1 << 16, // all operands have one type
  SEGMENTED = 1 << 17,          // its text has operandSegmentSizes even with one variable group
  EQUAL_GROUPS = 1 << 18,       // its text has none, since the variable groups are equally long
} OpTrait;

// The generations of MLIR's text: LLVM 22, LLVM 23 (the default) and upstream's main branch.
typedef enum { SYNTAX_22 = -1, SYNTAX_23, SYNTAX_MAIN } Syntax;

// What an op's one result equals: an existing value, a constant, or neither.
typedef struct {
  struct Value *value;
  const struct Attr *constant;
} Fold;

typedef struct OpDef {
  OpCode code;
  const char *name;
  const char *summary;
  const char *operands, *results, *attributes, *regions, *successors;
  unsigned traits;
  OpCode terminator;   // ends each region; custom syntax leaves it out when it carries nothing
  const char *parents; // the names of the ops that may hold it, separated by spaces
  bool is_after_22;    // LLVM 22 has no such op

  const char *syntax;
  // In place of `syntax`: all that follows the op's name.
  void (*parse)(struct Parser *parser, struct Op *op);
  void (*print)(struct Printer *printer, const struct Op *op);
  // Adds the results whose types `syntax` omits.
  void (*infer)(struct Parser *parser, struct Op *op);
  // A name for the results in custom syntax, or NULL for a number.
  const char *(*result_name)(const struct Op *op);
  // Whether the op has something that its custom syntax would lose.
  bool (*needs_generic)(const struct Op *op);
  // Ops of this dialect drop its prefix in the op's regions.
  const char *default_dialect;
  // Brings an op just parsed, in any form and generation, to the fields above. It runs before the
  // segments are checked, and may call parse_error().
  void (*upgrade)(struct Parser *parser, struct Op *op);
  // Changes a throwaway copy into what `syntax` writes, or reports that it cannot. The copy's
  // operands are on no use list: rearrange `operands.items` directly.
  void (*downgrade)(struct Op *copy, Syntax syntax, bool is_generic);

  // Each returns false after reporting; see op_error(). `verify` runs once the fields meet their
  // constraints, `verify_regions` after the nested ops, and `verify_symbols` after all ops.
  bool (*verify)(const struct Op *op);
  bool (*verify_regions)(const struct Op *op);
  bool (*verify_symbols)(const struct Op *op);

  Fold (*fold)(const struct Op *op);
  // May rewrite or erase the op; returns whether it changed anything.
  bool (*canonicalize)(struct Op *op);
} OpDef;

// Defined by dialect/registry.c. op_def_named() returns NULL for an op that no dialect declares.
const OpDef *op_def(OpCode code);
const OpDef *op_def_named(const char *name);

#endif
