#include "passes/schedule/routine_calls.h"

#include "dialect/acc/acc.h"
#include "passes/schedule/schedule.h"

unsigned routine_levels(const Op *function) {
  static const unsigned levels[] = {
      [ACC_LEVEL_SEQ] = 0,
      [ACC_LEVEL_VECTOR] = LEVEL_VECTOR,
      [ACC_LEVEL_WORKER] = THREAD_LEVELS,
      [ACC_LEVEL_GANG_DIM1] = THREAD_LEVELS | LEVEL_GANG,
      [ACC_LEVEL_GANG_DIM2] = THREAD_LEVELS | LEVEL_GANG | LEVEL_GANG_2,
      [ACC_LEVEL_GANG_DIM3] = THREAD_LEVELS | LEVEL_ANY_GANG,
  };
  return function && op_attr(function, GW_TARGET) ? levels[acc_specialized_of(function).level] : 0;
}

unsigned callee_levels(const Op *op) {
  return llvm_callee(op) ? routine_levels(symbol_lookup(op_root(op), llvm_callee(op))) : 0;
}

Ops routine_calls_in(const Op *root) {
  Ops all = ops_with_code(root, OP_LLVM_CALL), calls = {0};
  VEC_FOR_EACH (call, all)
    if (callee_levels(call))
      vec_push(&calls, call);
  return calls;
}

Ops direct_routine_calls(const Op *scope) {
  Ops all = routine_calls_in(scope), calls = {0};
  VEC_FOR_EACH (call, all) {
    const Op *around = op_parent(call);
    while (around != scope && !is_parallel_loop(around))
      around = op_parent(around);
    if (around == scope)
      vec_push(&calls, call);
  }
  return calls;
}

Ops routine_versions(const Op *module, const char *target) {
  Ops versions = {0};
  FOR_EACH_OP (op, op_body(module, 0))
    if (op->code == OP_LLVM_FUNC && routine_levels(op) && is_for_target(op, target))
      vec_push(&versions, op);
  return versions;
}

static void append_empty_attributes(Op *op, int count) {
  const Attr *old = op_attr(op, FIELD_arg_attrs);
  if (!old)
    return;
  Attrs attrs = {old->elements.items, old->elements.count, 0};
  while (count--)
    vec_push(&attrs, attr_get((Attr){.kind = ATTR_DICTIONARY}));
  op_set_attr(op, FIELD_arg_attrs, attr_array(attrs));
}

Values append_parameters(Op *function, Types types) {
  Types old = op_type_attr(function, FIELD_function_type)->types;
  Types parameters = {old.items + 1, old.count - 1, 0};
  Values added = {0};
  VEC_FOR_EACH (type, types) {
    vec_push(&parameters, type);
    if (op_body(function, 0))
      vec_push(&added, block_add_arg(op_body(function, 0), type));
  }
  op_set_attr(function, FIELD_function_type,
              attr_type(llvm_function_type(old.items[0], parameters)));
  append_empty_attributes(function, types.count);
  return added;
}

void append_arguments(Op *call, Values values) {
  VEC_FOR_EACH (value, values)
    op_add_to_group(call, FIELD_callee_operands, value);
  append_empty_attributes(call, values.count);
}

Values gang_arguments(Op *call, Op *region, Share all) {
  Builder b = builder_before(call);
  Share gangs = region ? gang_share(&b, region, all, shared_by(call))
                       : (Share){llvm_i64(&b, 0), llvm_i64(&b, 1)};
  Values arguments = {0};
  vec_push(&arguments, gangs.index);
  vec_push(&arguments, gangs.count);
  return arguments;
}
