// offload-target-verifier. What enters an offload region must be a plain value or the result of a
// clause, and each symbol in it must exist on the device.
#include "dialect/llvm/types.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "passes/acc/routines.h"
#include "passes/acc/targets.h"
#include "passes/acc/variables.h"

static bool is_usable_value(Value *value) {
  const Type *type = value->type;
  const Op *symbol = addressed_symbol(value->op);
  if (acc_is_data_entry(value->op) || (symbol && acc_declared_clause(symbol)))
    return true;
  // Any pointer but a variable's address is translated.
  if (is_llvm_ptr(type))
    return !variable_at(value).type;
  if (type->kind == TYPE_MEMREF)
    return type->memory_space && starts_with(attr_to_text(type->memory_space), "#gpu.");
  return type->kind == TYPE_INTEGER || type->kind == TYPE_INDEX || type->kind == TYPE_FLOAT ||
         type->kind == TYPE_COMPLEX || type->kind == TYPE_VECTOR || is_llvm_aggregate(type);
}

static bool is_usable_symbol(const Op *symbol) {
  return symbol &&
         (acc_is_recipe(symbol) || starts_with(symbol->name, "llvm.") ||
          symbol->code == OP_GPU_FUNC || acc_declared_clause(symbol) ||
          op_attr(symbol, ACC_ROUTINE_INFO_ATTR) || op_attr(symbol, ACC_SPECIALIZED_ROUTINE_ATTR));
}

static Values illegal_values(const Op *region, Ops ops) {
  Values illegal = {0};
  Map seen = {0};
  VEC_FOR_EACH (op, ops)
    VEC_FOR_EACH (use, op->operands)
      if (!value_is_inside(use.value, region) && !is_usable_value(use.value) &&
          !only_names_private(op) && set_add(&seen, use.value))
        vec_push(&illegal, use.value);
  return illegal;
}

static const char *illegal_symbols(Ops ops) {
  Text names = {0};
  VEC_FOR_EACH (op, ops)
    VEC_FOR_EACH (attr, op->attrs)
      if (attr.value->kind == ATTR_SYMBOL && !is_usable_symbol(symbol_resolve(op, attr.value)))
        text_format(&names, "%s%s", names.length ? ", " : "", attr.value->text);
  return names.length ? text_string(&names) : NULL;
}

static void warn_of_values(const Op *region, Values values) {
  diag_warning(region->loc, "offload target verifier: %d illegal live-in value(s)", values.count);
  VEC_FOR_EACH (value, values)
    diag_note(value->op ? value->op->loc : value->block->region->op->loc, "value: %s of type %s",
              value->op ? value->op->name : "argument", type_to_text(value->type));
}

static void check(const Op *region, bool is_soft) {
  Ops ops = ops_preorder(region);
  Values values = illegal_values(region, ops);
  const char *symbols = illegal_symbols(ops);
  static const char failed[] = "not yet implemented: offload target verifier failed due to";
  if (values.count && is_soft)
    warn_of_values(region, values);
  else if (values.count)
    diag_error(region->loc, "%s %d illegal live-in value(s)", failed, values.count);
  if (symbols && is_soft)
    diag_warning(region->loc, "offload target verifier: illegal symbol(s): %s", symbols);
  else if (symbols)
    diag_error(region->loc, "%s illegal symbol(s): %s", failed, symbols);
  if (is_soft && !values.count && !symbols)
    diag_remark(region->loc, "offload target verifier: passed validity check");
}

void pass_offload_target_verifier(Op *root, const PassOptions *options) {
  AccDeviceType device = device_type_option(options);
  // Those devices share the host's memory and symbols.
  if (device == ACC_DEVICE_HOST || device == ACC_DEVICE_MULTICORE)
    return;
  Ops regions = ops_where(root, is_offload_region);
  VEC_FOR_EACH (region, regions)
    check(region, option_bool(options, "soft-check"));
}
