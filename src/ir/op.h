// The IR, on MLIR's model: an op takes values and defines results, and may hold regions, which are
// lists of blocks, which are lists of ops. Every value knows its uses.
#ifndef GANGWAY_IR_OP_H
#define GANGWAY_IR_OP_H

#include "ir/attr.h"
#include "ir/fields.h"
#include "ir/op_def.h"
#include "support/arena.h"
#include "support/diag.h"
#include "support/map.h"
#include "support/text.h"

typedef struct Op Op;
typedef struct Block Block;
typedef struct Region Region;
typedef struct Value Value;
typedef struct Use Use;
typedef VEC(Value *) Values;
typedef VEC(Op *) Ops;
typedef VEC(Block *) Blocks;

#define VALUES(...)                                                                                \
  ((Values){.items = (Value *[]){__VA_ARGS__},                                                     \
            .count = (int)(sizeof((Value *[]){__VA_ARGS__}) / sizeof(Value *))})
#define NO_VALUES ((Values){0})

struct Value {
  const Type *type;
  Use *uses;
  Op *op;         // the defining op; NULL for a block argument
  Block *block;   // a block argument's block
  int index;      // among the results or arguments
  int print_name; // the printer's scratch
};

struct Use {
  Value *value;
  Op *user;
  Use *next, **link;
};

typedef struct {
  const char *name; // interned
  const Attr *value;
  bool is_property; // read from `<{...}>`; a declared op's own attributes count as properties too
} NamedAttr;

struct Op {
  OpCode code;      // OP_UNKNOWN if no dialect declares it
  int order;        // see op_comes_before()
  const char *name; // interned
  Loc loc;
  Block *block;
  Op *prev, *next;
  VEC(Use) operands;
  Values results;
  VEC(NamedAttr) attrs;
  VEC(Region *) regions;
  Blocks successors; // their arguments are among the operands; see dialect/branch.h
};

struct Block {
  Region *region;
  Block *prev, *next;
  Op *first, *last;
  Values args;
  bool is_ordered;
  int print_name; // the printer's scratch
};

struct Region {
  Op *op;
  Block *first, *last;
  Map *symbols; // built by the first symbol_lookup()
};

// These allow the body to erase or move the current element.
#define FOR_EACH_OP(op, block)                                                                     \
  for (Op *op = (block)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)
#define FOR_EACH_OP_REVERSE(op, block)                                                             \
  for (Op *op = (block)->last, *op##_prev; op && (op##_prev = op->prev, true); op = op##_prev)
#define FOR_EACH_BLOCK(b, region)                                                                  \
  for (Block *b = (region)->first, *b##_next; b && (b##_next = b->next, true); b = b##_next)
#define FOR_EACH_USE(use, value)                                                                   \
  for (Use *use = (value)->uses, *use##_next; use && (use##_next = use->next, true);               \
       use = use##_next)

// Releases every op, type, attribute and interned string.
void ir_reset(void);

// Creating and placing ops. Passes normally use ir/builder.h.
Op *op_create(const char *name, Loc loc);
// Puts a detached or placed op before `before`, or at the end of the block if that is NULL.
void op_insert(Op *op, Block *block, Op *before);
void op_move_before(Op *op, Op *anchor);
void op_move_after(Op *op, Op *anchor);
void op_detach(Op *op);
// Detaches the op and drops the operands of it and all it holds. An erased op has no block.
void op_erase(Op *op);
void op_replace(Op *op, Values replacements);
// Moves the ops from `first` up to but excluding `end` (NULL: the end of their block).
void ops_move(Op *first, Op *end, Block *block, Op *before);

bool op_has_trait(const Op *op, OpTrait trait);

// Operands and results by position.
static inline Value *op_operand(const Op *op, int index) {
  return op->operands.items[index].value;
}
static inline Value *op_result(const Op *op, int index) {
  return op->results.items[index];
}
Values op_operands(const Op *op);
void op_set_operand(Op *op, int index, Value *value);
void op_add_operand(Op *op, Value *value);
// Replaces `count` operands from `start` on. Does not touch operandSegmentSizes.
void op_splice_operands(Op *op, int start, int count, Values values);
Value *op_add_result(Op *op, const Type *type);
void op_erase_result(Op *op, int index);

// Operands by the group names of the op's table row. The setters keep operandSegmentSizes right.
typedef struct {
  int start, count;
} OperandSpan;
OperandSpan op_group_span(const Op *op, const char *group);
bool op_has_group(const Op *op, const char *group);
Values op_group(const Op *op, const char *group);
// The group's first value, or NULL if it is empty.
Value *op_value(const Op *op, const char *group);
void op_set_group(Op *op, const char *group, Values values);
void op_add_to_group(Op *op, const char *group, Value *value);
// Gives a new op its operandSegmentSizes; the first variable group takes all spare operands.
void op_record_group_sizes(Op *op);

// Attributes. Getters return NULL or the fallback for an absent one; setting NULL removes.
const Attr *op_attr(const Op *op, const char *name);
int64_t op_int_attr(const Op *op, const char *name, int64_t fallback);
const char *op_text_attr(const Op *op, const char *name);
const Type *op_type_attr(const Op *op, const char *name);
void op_set_attr(Op *op, const char *name, const Attr *value);

// Regions and blocks.
Region *op_add_region(Op *op);
static inline Region *op_region(const Op *op, int index) {
  return op->regions.items[index];
}
// The first block of a region, or NULL if it is empty.
static inline Block *op_body(const Op *op, int region) {
  return op_region(op, region)->first;
}
Block *block_create(void);
Block *region_add_block(Region *region);
// Puts a detached or placed block before `before`, or at the end of the region if that is NULL.
void block_insert(Block *block, Region *region, Block *before);
void block_detach(Block *block);
void block_erase(Block *block);
// Moves `first` and the ops after it to a new block that follows theirs.
Block *block_split(Op *first);
void region_move_blocks(Region *from, Region *to, Block *before);
Value *block_add_arg(Block *block, const Type *type);
void block_erase_arg(Block *block, int index);
static inline Value *block_arg(const Block *block, int index) {
  return block->args.items[index];
}

// Uses.
void use_set(Use *use, Value *value);
static inline int use_index(const Use *use) {
  return (int)(use - use->user->operands.items);
}
static inline bool value_has_one_use(const Value *value) {
  return value->uses && !value->uses->next;
}
void value_replace(Value *value, Value *replacement);
// Replaces only the uses by ops nested in `scope`.
void value_replace_inside(Value *value, Value *replacement, const Op *scope);
Types value_types(Values values);
// The op that defines the value if it has that code, else NULL.
static inline Op *defined_by(const Value *value, OpCode code) {
  return value->op && value->op->code == code ? value->op : NULL;
}

// Nesting and order.
static inline Op *op_parent(const Op *op) {
  return op->block && op->block->region ? op->block->region->op : NULL;
}
// The nearest op with that code strictly around `op`, or NULL.
Op *op_enclosing(const Op *op, OpCode code);
// The outermost op, normally the module.
Op *op_root(const Op *op);
// Whether `op` is nested in `outer` at any depth. An op is not inside itself.
bool op_is_inside(const Op *op, const Op *outer);
// Whether the value is a result or block argument defined within the regions of `outer`.
bool value_is_inside(const Value *value, const Op *outer);
// `op` or the op around it that lies directly in `block`, or NULL.
Op *op_ancestor_in(const Op *op, const Block *block);
// For two ops of one block; amortised constant time.
bool op_comes_before(const Op *a, const Op *b);

// Walks return a list of what is nested in `root`, so that the caller may change the IR meanwhile.
Ops ops_preorder(const Op *root);
Ops ops_postorder(const Op *root);
Ops ops_with_code(const Op *root, OpCode code);
// The values defined outside `op` that its regions use, in order of first use.
Values op_live_ins(const Op *op);

// Cloning. `mapping` takes old values and blocks to new ones; unmapped operands stay as they are.
Op *op_clone(const Op *op, Map *mapping);
void region_clone(const Region *from, Region *to, Map *mapping);
Value *mapped(const Map *mapping, Value *value);

// Symbols, by `sym_name`, directly in `table`. Constant time.
Op *symbol_lookup(const Op *table, const char *name);
// `base`, or `base` with a numeric suffix if that is taken.
const char *symbol_unique_name(const Op *table, const char *base);

#endif
