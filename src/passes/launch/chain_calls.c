// The body of such a function moves to a local one, NAME.chained, which the module's own calls go
// to. NAME remains for all other callers, and waits before it returns.
#include "passes/launch/chain_calls.h"

#include "dialect/branch.h"
#include "dialect/gw/gw.h"
#include "passes/launch/host.h"

static void hand_over(Op *before) {
  Builder b = builder_before(before);
  build(&b, OP_LAUNCH_HAND_OVER, NO_VALUES, NO_TYPES);
}

static void receive(Builder b) {
  build(&b, OP_LAUNCH_WAIT,
        build(&b, OP_LAUNCH_RECEIVE, NO_VALUES, TYPES(launch_token_type()))->results, NO_TYPES);
}

// A callee that throws has waited first, as before any other call.
static void chain_call(Op *call, const char *callee) {
  op_set_attr(call, FIELD_callee, attr_symbol(callee));
  hand_over(call);
  receive(call->code == OP_LLVM_INVOKE ? builder_before(split_edge(call, 0)) : builder_after(call));
}

static Op *build_forwarding_call(Builder *b, const Op *function) {
  const Type *result = op_type_attr(function, FIELD_function_type)->types.items[0];
  llvm_call(b, op_text_attr(function, FIELD_sym_name), result, b->block->args);
  Op *call = b->block->last;
  static const char *const copied[] = {FIELD_CConv, FIELD_arg_attrs, FIELD_res_attrs};
  for (int i = 0; i < COUNT_OF(copied); i++)
    op_set_attr(call, copied[i], op_attr(function, copied[i]));
  // It has no debug scope to take the callee's lines.
  op_set_attr(call, FIELD_no_inline, attr_unit());
  return call;
}

// Returns the call that it makes.
static Op *leave_wrapper(Op *function) {
  Op *module = op_parent(function), *next = function->next;
  const char *name = op_text_attr(function, FIELD_sym_name);
  Op *wrapper = op_create(function->name, NO_LOC);
  VEC_FOR_EACH (attr, function->attrs)
    op_set_attr(wrapper, attr.name, attr.value);
  op_detach(function);
  op_set_attr(function, FIELD_sym_name,
              attr_string(symbol_unique_name(module, format("%s.chained", name))));
  op_set_attr(function, GW_NAME, attr_string(name));
  op_set_attr(function, FIELD_linkage, attr_opaque("#llvm.linkage<internal>"));
  op_set_attr(function, FIELD_visibility_, NULL);
  op_set_attr(function, FIELD_comdat, NULL);
  op_set_attr(function, FIELD_always_inline, NULL);
  op_insert(function, op_body(module, 0), next);
  op_insert(wrapper, function->block, function);

  Builder b = builder_at_end(region_add_block(op_add_region(wrapper)), NO_LOC);
  VEC_FOR_EACH (arg, op_body(function, 0)->args)
    block_add_arg(b.block, arg->type);
  Op *call = build_forwarding_call(&b, function);
  build(&b, OP_LLVM_RETURN, call->results, NO_TYPES);
  return call;
}

static void chain_function(Op *function, Ops calls) {
  Op *wrappers_call = leave_wrapper(function);
  const char *name = op_text_attr(function, FIELD_sym_name);
  receive(builder_at_start(op_body(function, 0), op_body(function, 0)->first->loc));
  FOR_EACH_BLOCK (block, op_region(function, 0))
    if (block->last->code == OP_LLVM_RETURN)
      hand_over(block->last);
  chain_call(wrappers_call, name);
  VEC_FOR_EACH (call, calls)
    chain_call(call, name);
}

static bool can_be_chained(const Op *function) {
  const Attr *linkage = op_attr(function, FIELD_linkage);
  return linkage != attr_opaque("#llvm.linkage<weak>") &&
         linkage != attr_opaque("#llvm.linkage<linkonce>") &&
         !(op_type_attr(function, FIELD_function_type)->flags & LLVM_VARIADIC);
}

// Takes each function to the calls of it.
static Map find_calls(const Op *module) {
  Map calls_of = {0};
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops) {
    Op *callee = function_called_by(op);
    if (!callee)
      continue;
    if (!map_get(&calls_of, callee))
      map_put(&calls_of, callee, NEW(Ops));
    vec_push((Ops *)map_get(&calls_of, callee), op);
  }
  return calls_of;
}

void chain_calls(Op *module) {
  Map calls_of = find_calls(module), seen = {0};
  Ops launching = ops_with_code(module, OP_LAUNCH_WAIT);
  VEC_FOR_EACH (op, launching) {
    Op *function = op_parent(op);
    const Ops *calls = map_get(&calls_of, function);
    if (!calls || !set_add(&seen, function) || !can_be_chained(function))
      continue;
    chain_function(function, *calls);
    VEC_FOR_EACH (call, *calls)
      vec_push(&launching, call);
  }
}
