// acc-declare-ctor-dtor-conversion. The ops in the constructors stay as they are.
#include "passes/launch/constructors.h"

#include "passes/acc/rewrite.h"
#include "passes/launch/host.h"

#include <string.h>

static const char *functions_field(OpCode list) {
  return list == OP_LLVM_GLOBAL_CTORS ? FIELD_ctors : FIELD_dtors;
}

static void register_function(Op *module, OpCode code, const char *name, int priority) {
  Builder b = builder_at_end(op_body(module, 0), module->loc);
  Op *list = build(&b, code, NO_VALUES, NO_TYPES);
  op_set_attr(list, functions_field(code), attr_array(ATTRS(attr_symbol(name))));
  op_set_attr(list, FIELD_priorities, attr_array(ATTRS(attr_int(I32, priority))));
  op_set_attr(list, FIELD_data, attr_array(ATTRS(attr_opaque("#llvm.zero"))));
}

static void join_field(Ops lists, const char *field) {
  Attrs items = {0};
  VEC_FOR_EACH (list, lists)
    VEC_FOR_EACH (item, op_attr(list, field)->elements)
      vec_push(&items, item);
  op_set_attr(lists.items[lists.count - 1], field, attr_array(items));
}

static void join_lists(Op *module, OpCode code) {
  Ops lists = ops_with_code(module, code);
  if (!lists.count)
    return;
  join_field(lists, functions_field(code));
  join_field(lists, FIELD_priorities);
  join_field(lists, FIELD_data);
  op_insert(vec_pop(&lists), op_body(module, 0), NULL);
  VEC_FOR_EACH (list, lists)
    op_erase(list);
}

static Op *define_procedure(Op *module, Loc loc, const char *name) {
  return llvm_define(module, loc, symbol_unique_name(module, name),
                     llvm_function_type(NULL, NO_TYPES), true);
}

void convert_constructor(Op *op, int priority) {
  Op *module = op_parent(op);
  op_detach(op);
  if (!op_body(op, 0))
    return;
  Op *function = define_procedure(module, op->loc, op_text_attr(op, FIELD_sym_name));
  block_erase(op_body(function, 0));
  move_acc_body(op, op_region(function, 0), OP_LLVM_RETURN);
  register_function(module,
                    op->code == OP_ACC_GLOBAL_CTOR ? OP_LLVM_GLOBAL_CTORS : OP_LLVM_GLOBAL_DTORS,
                    op_text_attr(function, FIELD_sym_name), priority);
}

// Each item is NAME, or NAME:true for a function that only the program's main module calls.
static Strings extra_constructors(const Op *module, const PassOptions *options) {
  bool is_main = symbol_lookup(module, option_text(options, "program-entry-name")) != NULL;
  Strings names = {0};
  for (const char *item = option_text(options, "extra-constructors"); *item;) {
    size_t length = strcspn(item, ":,"), end = strcspn(item, ",");
    if (length && (is_main || !starts_with(item + length, ":true")))
      vec_push(&names, intern(arena_string(item, length)));
    item += end + (item[end] != 0);
  }
  return names;
}

// LLVM's list cannot name a declaration.
static void call_at_start(Op *module, Strings names, int priority) {
  Op *function = define_procedure(module, module->loc, "__openaccExtraConstructor");
  Builder b = builder_at_end(op_body(function, 0), module->loc);
  VEC_FOR_EACH (name, names) {
    bool is_new = !symbol_lookup(module, name);
    llvm_call(&b, name, NULL, NO_VALUES);
    if (is_new)
      op_set_attr(symbol_lookup(module, name), FIELD_sym_visibility, attr_string("private"));
  }
  build(&b, OP_LLVM_RETURN, NO_VALUES, NO_TYPES);
  op_insert(function, op_body(module, 0), NULL);
  register_function(module, OP_LLVM_GLOBAL_CTORS, op_text_attr(function, FIELD_sym_name), priority);
}

void pass_acc_declare_ctor_dtor_conversion(Op *root, const PassOptions *options) {
  Op *module = module_of(root);
  int priority = (int)option_int(options, "priority");
  Ops constructors = ops_with_code(module, OP_ACC_GLOBAL_CTOR);
  VEC_FOR_EACH (op, constructors)
    convert_constructor(op, priority);
  Strings extra = extra_constructors(module, options);
  if (extra.count)
    call_at_start(module, extra, priority);
  Ops destructors = ops_with_code(module, OP_ACC_GLOBAL_DTOR);
  VEC_FOR_EACH (op, destructors) {
    if (option_bool(options, "generate-dtors"))
      convert_constructor(op, priority);
    else
      op_erase(op);
  }
  join_lists(module, OP_LLVM_GLOBAL_CTORS);
  join_lists(module, OP_LLVM_GLOBAL_DTORS);
}
