#include "passes/schedule/outline.h"

#include "analysis/loops.h"
#include "dialect/gw/compute.h"
#include "passes/schedule/schedule.h"

#include <ctype.h>

Value *region_placeholder(Op *region, const Type *type) {
  Builder b = builder_at_start(op_body(region, 0), region->loc);
  return op_result(build(&b, OP_BUILTIN_UNREALIZED_CONVERSION_CAST, NO_VALUES, TYPES(type)), 0);
}

static const char *outlined_name(const Op *region, const char *suffix) {
  const Op *host = op_enclosing(region, OP_LLVM_FUNC);
  char *name = format("%s_%u_%s", host ? op_text_attr(host, FIELD_sym_name) : "region",
                      region->loc.line, suffix);
  // PTX allows nothing else in a name.
  for (char *c = name; *c; c++)
    if (!isalnum((unsigned char)*c))
      *c = '_';
  return symbol_unique_name(op_root(region), name);
}

Op *outline_region(Op *region, const char *suffix, Values placeholders, Values *args) {
  Block *body = op_body(region, 0);
  Values parameters = {placeholders.items, placeholders.count, 0};
  VEC_FOR_EACH (arg, body->args)
    if (arg->uses) {
      vec_push(&parameters, arg);
      vec_push(args, compute_operand_of(arg));
    }
  const Type *type = llvm_function_type(NULL, value_types(parameters));
  Op *function =
      llvm_define(op_root(region), region->loc, outlined_name(region, suffix), type, true);
  Block *entry = op_body(function, 0);
  ops_move(body->first, body->last, entry, NULL);
  Builder b = builder_at_end(entry, body->last->loc);
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  VEC_FOR_EACH (parameter, parameters)
    value_replace(parameter, block_arg(entry, parameter_index));
  VEC_FOR_EACH (placeholder, placeholders)
    op_erase(placeholder->op);
  return function;
}

void erase_region(Op *region) {
  Values widths = op_group(region, FIELD_launchArgs);
  op_erase(region);
  VEC_FOR_EACH (width, widths) {
    if (width->uses || !width->op->block)
      continue;
    Value *size = op_value(width->op, FIELD_launchArg);
    op_erase(width->op);
    if (size && size->op && !size->uses)
      op_erase(size->op);
  }
}

void dissolve_region(Op *region) {
  Block *body = op_body(region, 0);
  VEC_FOR_EACH (arg, body->args)
    value_replace(arg, compute_operand_of(arg));
  ops_move(body->first, body->last, region->block, region);
  VEC_FOR_EACH (result, region->results)
    value_replace(result, op_operand(body->last, result_index));
  erase_region(region);
}

void add_string_attribute(Op *function, const char *key, const char *value) {
  const Attr *old = op_attr(function, FIELD_passthrough);
  Attrs attrs = old ? old->elements : (Attrs){0};
  vec_push(&attrs, attr_array(ATTRS(attr_string(key), attr_string(value))));
  op_set_attr(function, FIELD_passthrough, attr_array(attrs));
}

Share gang_share(Builder *b, Op *region, Share all, unsigned levels) {
  Share none = {llvm_i64(b, 0), llvm_i64(b, 1)}, share = none;
  if (!has_requested_size(region, LEVEL_GANG_2))
    return levels & LEVEL_GANG ? all : none;
  Value *rest = all.index;
  for (unsigned level = LEVEL_GANG; level <= LEVEL_GANG_3; level *= 2) {
    Value *size = requested_size(region, (Level)level);
    size = size ? compute_pass_in(region, size) : none.count;
    if (levels & level) {
      Value *coordinate = llvm_binary(b, OP_LLVM_UREM, rest, size);
      share.index = llvm_add(b, share.index, llvm_mul(b, coordinate, share.count));
      share.count = llvm_mul(b, share.count, size);
    }
    rest = llvm_binary(b, OP_LLVM_UDIV, rest, size);
  }
  return share;
}

Value *requested_gangs(Op *region) {
  // Only `parallel` asks for redundant gangs; in `kernels` they would repeat the work.
  Ops ops = ops_preorder(region);
  bool is_shared = false;
  VEC_FOR_EACH (op, ops)
    is_shared |= (shared_by(op) & LEVEL_ANY_GANG) || op_attr(op, GW_THREAD_LOOP);
  if (is_serial_region(region) || op_attr(region, GW_ANY_GANGS) ||
      (has_origin(region, "acc.kernels") && !is_shared))
    return NULL;
  Builder host = builder_before(region);
  Value *gangs = NULL;
  for (unsigned level = LEVEL_GANG; level <= LEVEL_GANG_3; level *= 2) {
    Value *size = requested_size(region, (Level)level);
    if (size)
      gangs = gangs ? llvm_mul(&host, gangs, size) : size;
  }
  return gangs;
}
