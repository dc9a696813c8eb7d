// func and cf ops as llvm ops. Several results travel in a struct, and a `main` that returns
// nothing returns 0.
#include "frontend/mlir/lower.h"

#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

static Types lowered_types(Types types) {
  Types lowered = {0};
  VEC_FOR_EACH (type, types)
    vec_push(&lowered, lowered_type(type));
  return lowered;
}

// NULL for none.
static const Type *result_type(Types results) {
  return results.count > 1 ? llvm_struct_type(lowered_types(results))
         : results.count   ? lowered_type(results.items[0])
                           : NULL;
}

static bool is_main(const Op *function) {
  return equals(op_text_attr(function, FIELD_sym_name), "main");
}

static void lower_function(Op *function) {
  const Type *type = op_type_attr(function, FIELD_function_type);
  const Type *result = result_type(function_results(type));
  const char *visibility = op_text_attr(function, FIELD_sym_visibility);
  bool is_internal = op_body(function, 0) && visibility && equals(visibility, "private");
  Builder b = builder_before(function);
  Op *lowered = build(&b, OP_LLVM_FUNC, NO_VALUES, NO_TYPES);
  region_move_blocks(op_region(function, 0), op_region(lowered, 0), NULL);
  op_erase(function);
  VEC_FOR_EACH (attr, function->attrs)
    if (starts_with(attr.name, "acc.") || equals(attr.name, "sym_name"))
      op_set_attr(lowered, attr.name, attr.value);
  type = llvm_function_type(!result && is_main(function) ? I32 : result,
                            lowered_types(function_inputs(type)));
  op_set_attr(lowered, FIELD_function_type, attr_type(type));
  op_set_attr(lowered, FIELD_linkage,
              attr_opaque(is_internal ? "#llvm.linkage<internal>" : "#llvm.linkage<external>"));
}

static void lower_return(Builder *b, const Op *op) {
  Values values = op_operands(op);
  Value *result = values.count ? values.items[0] : NULL;
  if (values.count > 1)
    result = llvm_undef(b, result_type(value_types(values)));
  for (int i = 0; values.count > 1 && i < values.count; i++)
    result = llvm_insert(b, result, values.items[i], i);
  if (!result && is_main(op_parent(op)))
    result = llvm_i32(b, 0);
  build(b, OP_LLVM_RETURN, result ? VALUES(result) : NO_VALUES, NO_TYPES);
}

static void lower_call(Builder *b, const Op *call) {
  const Op *callee = symbol_lookup(op_root(call), op_text_attr(call, FIELD_callee));
  const Type *type = op_type_attr(callee, FIELD_function_type)->types.items[0];
  Value *all = llvm_call(b, op_text_attr(call, FIELD_callee), type, op_operands(call));
  VEC_FOR_EACH (result, call->results) {
    Value *value = call->results.count > 1 ? llvm_extract(b, all, result->index) : all;
    value->type = result->type;
    value_replace(result, value);
  }
}

static void lower_assert(Builder *b, const Op *op) {
  Builder failed = builder_in(scf_if(b, op_operand(op, 0), NO_TYPES), 1);
  const char *function = op_text_attr(op_enclosing(op, OP_LLVM_FUNC), FIELD_sym_name);
  Value *message = llvm_string(&failed, op_text_attr(op, FIELD_msg));
  Value *file = llvm_string(&failed, op->loc.file ? op->loc.file : "");
  Value *line = llvm_i32(&failed, op->loc.line);
  llvm_call(&failed, "__assert_fail", NULL,
            VALUES(message, file, line, llvm_string(&failed, function)));
}

// The cf and llvm branches have the same operands and attributes.
static void lower_branch(Builder *b, const Op *op, OpCode code) {
  Op *branch = build_named(b, op_def(code)->name, op_operands(op), NO_TYPES);
  VEC_FOR_EACH (attr, op->attrs)
    op_set_attr(branch, attr.name, attr.value);
  branch->successors = op->successors;
}

static bool lower_op(Op *op) {
  Builder b = builder_before(op);
  switch (op->code) {
  case OP_FUNC_RETURN:
    lower_return(&b, op);
    return true;
  case OP_FUNC_CALL:
    lower_call(&b, op);
    return true;
  case OP_CF_ASSERT:
    lower_assert(&b, op);
    return true;
  case OP_CF_BR:
    lower_branch(&b, op, OP_LLVM_BR);
    return true;
  case OP_CF_COND_BR:
    lower_branch(&b, op, OP_LLVM_COND_BR);
    return true;
  case OP_CF_SWITCH:
    lower_branch(&b, op, OP_LLVM_SWITCH);
    return true;
  default:
    return false;
  }
}

void lower_func_ops(Op *module) {
  Ops functions = ops_with_code(module, OP_FUNC_FUNC);
  VEC_FOR_EACH (function, functions)
    lower_function(function);
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops)
    if (op_enclosing(op, OP_LLVM_FUNC) && lower_op(op))
      op_erase(op);
}
