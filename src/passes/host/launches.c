// Lowers the ops that start kernels, and those that fetch their operands from the device.
#include "passes/host/host.h"

#include "analysis/alias.h"
#include "dialect/gw/gw.h"

// Whether the op's body becomes a function of its own, with its own stack frame.
static bool has_frame(const Op *op) {
  static const char *const names[] = {"llvm.func", "func.func", "omp.parallel",
                                      "omp.teams", "omp.task",  "omp.taskloop"};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (equals(op->name, names[i]))
      return true;
  return false;
}

Value *host_temporary(const Op *op, const Type *type) {
  const Op *inner = op;
  Op *frame = op_parent(op);
  for (; !has_frame(frame) && op_parent(frame); frame = op_parent(frame))
    inner = frame;
  // A taskloop holds nothing but its loop.
  const Op *owner = equals(frame->name, "omp.taskloop") ? inner : frame;
  Builder b = builder_at_start(op_body(owner, 0), op->loc);
  return llvm_alloca(&b, type, NULL);
}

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

static Value *parameter_table(Builder *b, const Op *launch, Values args) {
  const Type *type = llvm_struct_type(value_types(args));
  const Type *table_type = llvm_array_type(PTR, 1 + args.count);
  Value *record = pack(b, launch, args, type), *table = host_temporary(launch, table_type);
  for (int i = 0; i < args.count; i++) {
    Value *address = field(b, record, type, i);
    llvm_store(b, address, field(b, table, table_type, 1 + i));
  }
  return table;
}

static void add_size(Text *name, Text *bytes, int64_t size) {
  uint16_t value = (uint16_t)size;
  text_format(name, ".%u", value);
  text_append(bytes, (const char *)&value, sizeof value);
}

static Value *parameter_sizes(Builder *b, const Op *launch, Values args) {
  Text name = {0}, bytes = {0};
  text_add(&name, "__gw_sizes");
  add_size(&name, &bytes, llvm_size_of(PTR));
  VEC_FOR_EACH (arg, args)
    add_size(&name, &bytes, llvm_size_of(arg->type) ? llvm_size_of(arg->type) : 1);
  add_size(&name, &bytes, 0);

  Op *module = op_root(launch);
  const char *symbol = intern(text_string(&name));
  if (!symbol_lookup(module, symbol)) {
    Op *global = op_create("llvm.mlir.global", NO_LOC);
    op_add_region(global);
    op_set_attr(global, "sym_name", attr_string(symbol));
    op_set_attr(global, "global_type", attr_type(llvm_array_type(I8, (int64_t)bytes.length)));
    op_set_attr(global, "constant", attr_unit());
    op_set_attr(global, "linkage", attr_opaque("#llvm.linkage<private>"));
    op_set_attr(global, "value", attr_bytes(bytes.bytes, bytes.length));
    op_set_attr(global, "alignment", attr_int(I64, sizeof(uint16_t)));
    op_insert(global, op_body(module, 0), NULL);
  }
  return llvm_address_of(b, symbol);
}

static bool makes_no_pointers(const Op *function, Map *seen) {
  if (!set_add(seen, function))
    return true;
  Ops ops = ops_preorder(function);
  VEC_FOR_EACH (op, ops) {
    if (op->code == OP_LLVM_CALL && !is_pure(op)) {
      const char *name = llvm_callee(op);
      const Op *callee = name ? symbol_lookup(op_root(op), name) : NULL;
      if (!callee ||
          !(op_body(callee, 0) ? makes_no_pointers(callee, seen) : starts_with(name, "__gw_")))
        return false;
    } else if (op->results.count == 1 && op_result(op, 0)->type == PTR &&
               (op->code == OP_LLVM_INTTOPTR || op->code == OP_LLVM_EXTRACTVALUE ||
                !(is_pure(op) || op->regions.count || op->code == OP_LLVM_ALLOCA))) {
      return false;
    }
  }
  return true;
}

// Whether the kernel does nothing but work on memory whose address the runtime gave it.
static bool is_self_contained(const Op *launch, Values args) {
  VEC_FOR_EACH (arg, args) {
    const Op *source = arg->type == PTR ? pointer_base(arg)->op : NULL;
    const char *callee = source && source->code == OP_LLVM_CALL ? llvm_callee(source) : NULL;
    if (arg->type == PTR &&
        !(callee && has_word("__gw_address __gw_device_pointer __gw_temporary", callee)))
      return false;
  }
  const Op *kernel = symbol_lookup(op_root(launch), op_attr(launch, "kernel")->text);
  return kernel && makes_no_pointers(kernel, &(Map){0});
}

void lower_launch(Op *op, Value *directive) {
  Builder b = builder_before(op);
  Values args = op_group(op, "args"), call = {0};
  vec_push(&call, directive ? directive : llvm_zero(&b, PTR));
  vec_push(&call, llvm_address_of(&b, op_attr(op, "kernel")->text));
  vec_push(&call, llvm_i32(&b, op->loc.line));
  vec_push(&call, llvm_i32(&b, (op_attr(op, "synchronizes") ? GW_LAUNCH_SYNCHRONIZES : 0) |
                                   (is_self_contained(op, args) ? GW_LAUNCH_SELF_CONTAINED : 0)));
  vec_push(&call, to_integer(&b, op_value(op, "blocks"), I64));
  vec_push(&call, to_integer(&b, op_value(op, "lanes"), I32));
  vec_push(&call, to_integer(&b, op_value(op, "rows"), I32));
  vec_push(&call, to_integer(&b, op_value(op, "sharedBytes"), I64));
  vec_push(&call, to_integer(&b, op_value(op, "scratchBytes"), I64));
  vec_push(&call, parameter_table(&b, op, args));
  vec_push(&call, parameter_sizes(&b, op, args));
  llvm_call(&b, "__gw_launch", NULL, call);
  op_erase(op);
}

// A GwGangFunction that unpacks a struct of that type and calls `function`.
static const char *define_gang_entry(const Op *function, const Type *type, Loc loc) {
  static const char *const inherited[] = {"target_cpu", "tune_cpu", "target_features"};
  Op *module = op_root(function);
  const char *callee = op_text_attr(function, "sym_name"),
             *name = intern(format("%s.entry", callee));
  if (symbol_lookup(module, name))
    return name;
  loc.full = NULL;
  Op *entry = llvm_define(module, loc, name, llvm_function_type(NULL, TYPES(I64, I64, PTR)), true);
  for (int i = 0; i < COUNT_OF(inherited); i++)
    op_set_attr(entry, inherited[i], op_attr(function, inherited[i]));

  Block *body = op_body(entry, 0);
  Builder b = builder_at_end(body, loc);
  const Type *signature = op_type_attr(function, "function_type");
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

void lower_run_gangs(Op *op) {
  const char *name = op_attr(op, "function")->text;
  const Op *function = symbol_lookup(op_root(op), name);
  if (!function || function->code != OP_LLVM_FUNC ||
      op_type_attr(function, "function_type")->types.count != 2 + op->operands.count) {
    diag_error(op->loc, "'%s' is not an llvm.func that takes the gang, the gangs and the arguments",
               name);
    return;
  }
  Builder b = builder_before(op);
  Values args = op_group(op, "args"), call = {0};
  const Type *type = llvm_struct_type(value_types(args));
  vec_push(&call, llvm_address_of(&b, define_gang_entry(function, type, op->loc)));
  vec_push(&call, to_integer(&b, op_value(op, "gangs"), I64));
  vec_push(&call, pack(&b, op, args, type));
  vec_push(&call, file_name_of(&b, op));
  vec_push(&call, llvm_i32(&b, op->loc.line));
  vec_push(&call, function_name_of(&b, op));
  llvm_call(&b, "__gw_run_gangs", NULL, call);
  op_erase(op);
}

// Whether a kernel plainly reads or writes through the pointer.
static bool is_indexed(const Value *pointer) {
  FOR_EACH_USE (use, pointer) {
    const Op *user = use->user;
    const Value *derived = user->code == OP_LLVM_GETELEMENTPTR ? op_result(user, 0) : NULL;
    if (user->code == OP_GW_LAUNCH) {
      const Op *kernel = symbol_lookup(op_root(user), op_attr(user, "kernel")->text);
      int index = 1 + use_index(use) - op_group_span(user, "args").start;
      const Block *body = kernel && kernel->regions.count ? op_body(kernel, 0) : NULL;
      derived = body && index < body->args.count ? block_arg(body, index) : NULL;
    }
    if (user->code == OP_LLVM_LOAD || user->code == OP_LLVM_ATOMICRMW ||
        (user->code == OP_LLVM_STORE && use_index(use) == 1) || (derived && is_indexed(derived)))
      return true;
  }
  return false;
}

void lower_device_pointer(Op *op, Value *directive) {
  Builder b = builder_before(op);
  Value *pointer = op_operand(op, 0);
  if (!is_for_target(op, "cpu")) {
    Value *name = name_or_null(&b, op_text_attr(op, "name"));
    pointer = llvm_call(&b, "__gw_device_pointer", PTR,
                        VALUES(directive ? directive : llvm_zero(&b, PTR), pointer, name,
                               llvm_i32(&b, is_indexed(op_result(op, 0)))));
  }
  op_replace(op, VALUES(pointer));
}

void lower_rows_apart(Op *op, Value *directive) {
  Builder b = builder_before(op);
  Value *fields = host_temporary(op, llvm_array_type(I64, op->operands.count));
  VEC_FOR_EACH (use, op->operands)
    llvm_store(&b, use.value, llvm_element(&b, I64, fields, llvm_i64(&b, use_index)));
  Value *count = llvm_i32(&b, op->operands.count / (int)(sizeof(GwRows) / sizeof(int64_t)));
  Value *on_device = directive && !is_for_target(op, "cpu") ? directive : llvm_zero(&b, PTR);
  Value *answer = llvm_call(&b, "__gw_rows_apart", I32, VALUES(on_device, fields, count));
  op_replace(op, VALUES(llvm_icmp(&b, NE, answer, llvm_i32(&b, 0))));
}

void lower_device_value(Op *op, Value *directive) {
  Builder b = builder_before(op);
  const Type *type = op_result(op, 0)->type;
  Value *address = op_operand(op, 0);
  if (!is_for_target(op, "cpu")) {
    Value *copy = host_temporary(op, type), *bytes = llvm_i64(&b, llvm_size_of(type));
    llvm_call(&b, "__gw_device_value", NULL,
              VALUES(directive ? directive : llvm_zero(&b, PTR), copy, address, bytes));
    address = copy;
  }
  op_replace(op, VALUES(llvm_load(&b, type, address)));
}
