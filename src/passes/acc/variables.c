// Recognising variables behind addresses; see variables.h.
#include "passes/acc/variables.h"

#include "dialect/llvm/build.h"
#include "dialect/llvm/itanium.h"
#include "ir/verify.h"
#include "passes/acc/rewrite.h"

#include <string.h>

static bool is_thread_address(const Op *op) {
  return op && op->code == OP_UNKNOWN && equals(op->name, "llvm.intr.threadlocal.address");
}

bool takes_address(const Op *op) {
  return op->code == OP_LLVM_ADDRESSOF || op->code == OP_MEMREF_GET_GLOBAL || is_thread_address(op);
}

Op *addressed_symbol(const Op *op) {
  if (is_thread_address(op))
    op = op_operand(op, 0)->op;
  const char *attribute = !op                                ? NULL
                          : op->code == OP_LLVM_ADDRESSOF    ? "global_name"
                          : op->code == OP_MEMREF_GET_GLOBAL ? "name"
                                                             : NULL;
  return attribute ? symbol_resolve(op, op_attr(op, attribute)) : NULL;
}

bool is_constant_global(const Op *global) {
  return op_attr(global, FIELD_constant) != NULL;
}

bool has_device_address(const Op *symbol) {
  if (symbol->code == OP_MEMREF_GLOBAL)
    return is_constant_global(symbol) || acc_declared_clause(symbol);
  return symbol->code != OP_LLVM_GLOBAL ||
         names_class_constant(op_text_attr(symbol, FIELD_sym_name)) ||
         (is_constant_global(symbol) && (op_attr(symbol, FIELD_value) || op_body(symbol, 0)));
}

Variable variable_at(Value *address) {
  Variable variable = {.address = address, .definition = address->op};
  const Op *op = address->op, *symbol = addressed_symbol(op);
  const Attr *tag = op ? op_attr(op, GW_VARIABLE) : NULL;
  if (tag) {
    variable.type = tag->kind == ATTR_TYPE ? tag->type : op_type_attr(op, FIELD_elem_type);
  } else if (op && op->code == OP_LLVM_ALLOCA) {
    variable.type = op_type_attr(op, FIELD_elem_type);
    variable.count = is_int(op_operand(op, 0), 1) ? NULL : op_operand(op, 0);
  } else if (symbol && symbol->code == OP_LLVM_GLOBAL) {
    variable.type = op_type_attr(symbol, FIELD_global_type);
    variable.definition = symbol;
  }
  variable.name = name_of(address);
  return variable;
}

bool is_scalar_type(const Type *type) {
  bool is_complex = is_llvm_struct(type) && !type->label && type->types.count == 2 &&
                    type->types.items[0]->kind == TYPE_FLOAT &&
                    type->types.items[0] == type->types.items[1];
  return is_complex || !is_llvm_aggregate(type);
}

// `#acc.var_name<"name">`
static const char *upstream_name(const Op *op) {
  const char *text = op_text_attr(op, FIELD_acc_var_name);
  const char *open = text ? strchr(text, '"') : NULL;
  return open ? intern_bytes(open + 1, (size_t)(strrchr(text, '"') - open - 1)) : NULL;
}

const char *name_of(const Value *value) {
  const Op *op = value->op, *symbol = addressed_symbol(op);
  if (!op)
    return NULL;
  if (acc_is_data_entry(op))
    return op_text_attr(op, FIELD_name);
  if (op_attr(op, GW_NAME))
    return op_text_attr(op, GW_NAME);
  if (symbol && symbol->code == OP_LLVM_GLOBAL)
    return op_text_attr(symbol, op_attr(symbol, GW_NAME) ? GW_NAME : "sym_name");
  return op->code == OP_MEMREF_CAST ? name_of(op_operand(op, 0)) : upstream_name(op);
}

const void *address_key(const Value *address) {
  if (is_thread_address(address->op))
    address = op_operand(address->op, 0);
  const Op *op = defined_by(address, OP_LLVM_ADDRESSOF);
  return op ? (const void *)op_attr(op, FIELD_global_name) : address;
}

Value *loaded_from(const Value *pointer) {
  const Op *load = defined_by(pointer, OP_LLVM_LOAD);
  return load && is_llvm_ptr(pointer->type) ? op_operand(load, 0) : NULL;
}

static const Op *element_step(const Value *address) {
  const Op *op = defined_by(address, OP_LLVM_GETELEMENTPTR);
  return op && !op_attr(op, GW_VARIABLE) ? op : NULL;
}

// LLVM may have folded the step to a struct's first member.
static const Value *skip_zero_steps(const Value *address) {
  int64_t offset = 0;
  while (element_step(address) && add_constant_offset(address->op, &offset) && offset == 0)
    address = op_operand(address->op, 0);
  return address;
}

bool is_same_expression(const Value *a, const Value *b) {
  a = skip_zero_steps(a);
  b = skip_zero_steps(b);
  if (address_key(a) == address_key(b))
    return true;
  const Op *x = a->op, *y = b->op;
  if (!x || !y || x->name != y->name || a->type != b->type ||
      x->operands.count != y->operands.count || !(x->code == OP_LLVM_LOAD || op_has_trait(x, PURE)))
    return false;
  static const char *const meaningful[] = {"value",     "global_name",        "elem_type",
                                           "predicate", "rawConstantIndices", "position"};
  for (int i = 0; i < COUNT_OF(meaningful); i++)
    if (op_attr(x, meaningful[i]) != op_attr(y, meaningful[i]))
      return false;
  for (int i = 0; i < x->operands.count; i++)
    if (!is_same_expression(op_operand(x, i), op_operand(y, i)))
      return false;
  return true;
}

Value *address_root(Value *address) {
  while (element_step(address))
    address = op_operand(address->op, 0);
  return address;
}

bool add_constant_offset(const Op *element, int64_t *offset) {
  Attrs indices = op_attr(element, FIELD_rawConstantIndices)->elements;
  const Type *type = op_type_attr(element, FIELD_elem_type);
  int64_t sum = 0;
  for (int i = 0, dynamic = 1; i < indices.count; i++) {
    int64_t index = indices.items[i]->integer;
    if (index == GEP_DYNAMIC && !match_int(op_operand(element, dynamic++), &index))
      return false;
    if (i > 0 && !is_llvm_aggregate(type))
      return false;
    sum += i ? llvm_member_offset(type, index) : index * llvm_size_of(type);
    type = i ? llvm_member_type(type, index) : type;
  }
  *offset += sum;
  return true;
}

Value *constant_root(Value *address, int64_t *offset) {
  *offset = 0;
  while (element_step(address) && add_constant_offset(address->op, offset))
    address = op_operand(address->op, 0);
  return address;
}

bool only_names_private(const Op *op) {
  if (op->code == OP_ACC_PRIVATE)
    return true;
  if (op->code != OP_LLVM_GETELEMENTPTR && op->code != OP_LLVM_LOAD)
    return false;
  FOR_EACH_USE (use, op_result(op, 0))
    if (!only_names_private(use->user))
      return false;
  return op_result(op, 0)->uses != NULL;
}
