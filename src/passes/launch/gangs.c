// The call that runs a function's gangs on the host's threads.
#include "passes/launch/descriptor.h"

static Value *field(Builder *b, Value *record, const Type *type, int index) {
  return llvm_offset(b, record, llvm_member_offset(type, index));
}

// A temporary struct that holds the values.
static Value *pack(Builder *b, const Op *op, Values values, const Type *type) {
  if (!values.count)
    return llvm_zero(b, PTR);
  Value *record = host_temporary(op, type);
  VEC_FOR_EACH (value, values)
    llvm_store(b, value, field(b, record, type, value_index));
  return record;
}

// A GwGangFunction that unpacks a struct of that type and calls `function`.
static const char *define_gang_entry(const Op *function, const Type *type, Loc loc) {
  static const char *const inherited[] = {"target_cpu", "tune_cpu", "target_features"};
  Op *module = op_root(function);
  const char *callee = op_text_attr(function, FIELD_sym_name),
             *name = intern(format("%s.entry", callee));
  if (symbol_lookup(module, name))
    return name;
  loc.full = NULL;
  Op *entry = llvm_define(module, loc, name, llvm_function_type(NULL, TYPES(I64, I64, PTR)), true);
  for (int i = 0; i < COUNT_OF(inherited); i++)
    op_set_attr(entry, inherited[i], op_attr(function, inherited[i]));

  Block *body = op_body(entry, 0);
  Builder b = builder_at_end(body, loc);
  const Type *signature = op_type_attr(function, FIELD_function_type);
  Values args = {0};
  for (int i = 0; i < 2; i++)
    vec_push(&args, llvm_resize(&b, block_arg(body, i), signature->types.items[1 + i]));
  for (int i = 0; i < llvm_member_count(type); i++)
    vec_push(&args,
             llvm_load(&b, llvm_member_type(type, i), field(&b, block_arg(body, 2), type, i)));
  llvm_call(&b, callee, NULL, args);
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  return name;
}

Value *call_gangs(Builder *b, const Op *op) {
  Values args = op_group(op, FIELD_args), call = {0};
  const Type *type = llvm_struct_type(value_types(args));
  vec_push(&call, llvm_address_of(b, define_gang_entry(launch_function_of(op), type, op->loc)));
  vec_push(&call, to_integer(b, op_value(op, FIELD_gangs), I64));
  vec_push(&call, pack(b, op, args, type));
  vec_push(&call, file_name_of(b, op));
  vec_push(&call, llvm_i32(b, op->loc.line));
  vec_push(&call, name_or_null(b, source_function_of(op)));
  return llvm_call(b, "__gw_run_gangs", NULL, call);
}
