// The installed C API. Its handles are the IR's own pointers under other names.
#pragma GCC visibility push(default)
#include "capi/gangway-ir.h"
#pragma GCC visibility pop

#include "frontend/fortran/fir/fir_type.h"
#include "ir/parse.h"
#include "ir/verify.h"
#include "passes/manager.h"

#include <string.h>

#define OP(handle) ((Op *)(handle))
#define BLOCK(handle) ((Block *)(handle))
#define VALUE(handle) ((Value *)(handle))

static GwirHandler *user_handler;

void gwir_reset(void) {
  fir_types_reset();
  ir_reset();
}

static void forward(Severity severity, Loc loc, const char *message, void *context) {
  user_handler((GwirSeverity)severity, loc.file, loc.line, loc.column, message, context);
}

void gwir_set_handler(GwirHandler *handler, void *context) {
  user_handler = handler;
  diag_set_handler(handler ? forward : diag_print, context);
}

GwirOp *gwir_parse(const char *text, const char *name) {
  Op *module = parse_module(text, strlen(text), name, (ParseOptions){0});
  return module && verify(module) ? (GwirOp *)module : NULL;
}

bool gwir_verify(const GwirOp *op) {
  return verify(OP(op));
}

bool gwir_run_passes(GwirOp *module, const char *pipeline) {
  return verify(OP(module)) &&
         run_pipeline(OP(module), pipeline, &(PipelineOptions){.verify_each = true});
}

const char *gwir_print(const GwirOp *op, unsigned flags) {
  PrintOptions options = {.generic = flags & GWIR_GENERIC,
                          .debuginfo = flags & GWIR_DEBUGINFO,
                          .syntax = flags & GWIR_SYNTAX_22     ? SYNTAX_22
                                    : flags & GWIR_SYNTAX_MAIN ? SYNTAX_MAIN
                                                               : SYNTAX_23};
  return options.generic || verify(OP(op)) ? op_to_text(OP(op), options) : NULL;
}

void gwir_walk(GwirOp *root, bool (*visit)(GwirOp *op, void *context), void *context) {
  Ops ops = ops_preorder(OP(root));
  VEC_FOR_EACH (op, ops)
    if (op_is_inside(op, OP(root)) && !visit((GwirOp *)op, context))
      return;
}

static GwirValue *value_at(Values values, int index) {
  return index >= 0 && index < values.count ? (GwirValue *)values.items[index] : NULL;
}

const char *gwir_op_name(const GwirOp *op) {
  return OP(op)->name;
}

GwirOp *gwir_op_parent(const GwirOp *op) {
  return (GwirOp *)op_parent(OP(op));
}

GwirOp *gwir_op_next(const GwirOp *op) {
  return (GwirOp *)OP(op)->next;
}

GwirBlock *gwir_op_block(const GwirOp *op) {
  return (GwirBlock *)OP(op)->block;
}

GwirValue *gwir_op_operand(const GwirOp *op, int index) {
  return index >= 0 && index < OP(op)->operands.count ? (GwirValue *)op_operand(OP(op), index)
                                                      : NULL;
}

GwirValue *gwir_op_group_operand(const GwirOp *op, const char *group, int index) {
  OperandSpan span = op_has_group(OP(op), group) ? op_group_span(OP(op), group) : (OperandSpan){0};
  return index >= 0 && index < span.count ? gwir_op_operand(op, span.start + index) : NULL;
}

GwirValue *gwir_op_result(const GwirOp *op, int index) {
  return value_at(OP(op)->results, index);
}

const char *gwir_op_attr(const GwirOp *op, const char *name) {
  const Attr *attr = op_attr(OP(op), name);
  return attr ? attr_to_text(attr) : NULL;
}

GwirBlock *gwir_op_entry_block(const GwirOp *op, int region) {
  return region >= 0 && region < OP(op)->regions.count ? (GwirBlock *)op_body(OP(op), region)
                                                       : NULL;
}

GwirBlock *gwir_block_next(const GwirBlock *block) {
  return (GwirBlock *)BLOCK(block)->next;
}

GwirOp *gwir_block_first_op(const GwirBlock *block) {
  return (GwirOp *)BLOCK(block)->first;
}

GwirValue *gwir_block_argument(const GwirBlock *block, int index) {
  return value_at(BLOCK(block)->args, index);
}

const char *gwir_value_type(const GwirValue *value) {
  return type_to_text(VALUE(value)->type);
}

GwirOp *gwir_value_definition(const GwirValue *value) {
  return (GwirOp *)VALUE(value)->op;
}

GwirOp *gwir_op_create(const char *name, GwirBlock *block, GwirOp *before) {
  const Op *neighbour = before ? OP(before) : BLOCK(block)->region->op;
  Builder b = {.block = BLOCK(block), .before = OP(before), .loc = neighbour->loc};
  return (GwirOp *)build_named(&b, name, NO_VALUES, NO_TYPES);
}

bool gwir_op_add_operand(GwirOp *op, const char *group, GwirValue *value) {
  if (group && !op_has_group(OP(op), group))
    return op_error(OP(op), "has no operand group '%s'", group);
  if (group)
    op_add_to_group(OP(op), group, VALUE(value));
  else
    op_add_operand(OP(op), VALUE(value));
  return true;
}

GwirValue *gwir_op_add_result(GwirOp *op, const char *type) {
  const Type *parsed = type_from_text(type);
  return parsed ? (GwirValue *)op_add_result(OP(op), parsed) : NULL;
}

bool gwir_op_set_attr(GwirOp *op, const char *name, const char *value) {
  const Attr *parsed = value ? attr_from_text(value) : NULL;
  if (parsed || !value)
    op_set_attr(OP(op), name, parsed);
  return parsed || !value;
}

void gwir_op_add_successor(GwirOp *op, GwirBlock *successor) {
  vec_push(&OP(op)->successors, BLOCK(successor));
}

GwirBlock *gwir_op_add_block(GwirOp *op, int region) {
  if (region == OP(op)->regions.count)
    op_add_region(OP(op));
  return region >= 0 && region < OP(op)->regions.count
             ? (GwirBlock *)region_add_block(op_region(OP(op), region))
             : NULL;
}

GwirValue *gwir_block_add_argument(GwirBlock *block, const char *type) {
  const Type *parsed = type_from_text(type);
  return parsed ? (GwirValue *)block_add_arg(BLOCK(block), parsed) : NULL;
}

void gwir_value_replace(GwirValue *value, GwirValue *replacement) {
  value_replace(VALUE(value), VALUE(replacement));
}

void gwir_op_erase(GwirOp *op) {
  op_erase(OP(op));
}
