// cuda-transfer-data. The host cannot touch device data. So an assignment to or from a device
// variable is a copy, and whatever else reads or writes one is given a copy on the host. A sum or
// an extreme of a device array is left to the device.
#include "dialect/acc/acc.h"
#include "frontend/fortran/cuda/passes/memory.h"
#include "ir/parse.h"
#include "ir/print.h"
#include "passes/pass.h"

#include <string.h>

static void refuse(const Op *op, const Value *variable, const char *what) {
  diag_error(op->loc, "the host cannot %s the device variable '%s'", what,
             name_for_messages(variable));
}

// ---- Descriptors

static Value *embox(Builder *b, Value *address, Value *shape, Value *length) {
  Values operands = {0};
  vec_push(&operands, address);
  if (shape)
    vec_push(&operands, shape);
  if (length)
    vec_push(&operands, length);
  Value *box = fir_build(b, "fir.embox", operands, fir_wrap("box", fir_unwrap(address->type)));
  fir_set_segments(box->op, (int32_t[]){1, shape != NULL, 0, length != NULL, 0}, 5);
  return box;
}

static const Type *shape_type(int rank) {
  return type_opaque(format("!fir.shape<%d>", rank));
}

static Value *shape_of(Builder *b, const Value *array) {
  const FirType *type = fir_data(fir_type_of(array));
  Values extents = {0};
  if (type->kind != FIR_ARRAY || hlfir_shape(array->op))
    return type->kind == FIR_ARRAY ? hlfir_shape(array->op) : NULL;
  VEC_FOR_EACH (extent, type->extents)
    vec_push(&extents, fir_index(b, extent));
  return fir_build(b, "fir.shape", extents, shape_type(extents.count));
}

static Value *box_of_string(Builder *b, Value *string) {
  const char *kind = strchr(type_to_text(string->type), '<') + 1;
  const Type *address = type_opaque(format("!fir.ref<!fir.char<%c,?>>", *kind));
  Op *parts = build_named(b, "fir.unboxchar", VALUES(string), TYPES(address, type_index()));
  return embox(b, op_result(parts, 0), NULL, op_result(parts, 1));
}

static Value *box_of(Builder *b, Value *variable) {
  if (made_by(variable, "hlfir.declare"))
    variable = op_result(variable->op, 0);
  if (fir_referenced_box(fir_type_of(variable)))
    return fir_load(b, variable);
  if (fir_type_of(variable)->kind == FIR_BOX)
    return variable;
  if (made_by(variable, "fir.box_addr"))
    return op_operand(variable->op, 0);
  if (fir_type_of(variable)->kind != FIR_REFERENCE)
    return box_of_string(b, variable);
  return embox(b, variable, shape_of(b, variable), NULL);
}

static bool is_expression(const Value *value) {
  return starts_with(type_to_text(value->type), "!hlfir.expr<");
}

// Puts an expression in memory. Returns a box for it, which lasts until after `user`.
static Value *box_of_expression(Op *user, Value *expression) {
  Builder b = builder_before(user);
  const FirType *type = fir_type_of(expression);
  const char *text = strchr(type_to_text(expression->type), '<');
  bool is_array = type->kind == FIR_ARRAY, is_string = fir_element(type)->kind == FIR_CHARACTER;
  const Type *data = type_from_text(is_array ? format("!fir.array%s", text)
                                             : arena_string(text + 1, strlen(text) - 2));
  Value *shape =
      is_array ? fir_build(&b, "hlfir.shape_of", VALUES(expression), shape_type(fir_rank(type)))
               : NULL;
  Value *length =
      is_string ? fir_build(&b, "hlfir.get_length", VALUES(expression), type_index()) : NULL;
  Values operands = {0};
  vec_push(&operands, expression);
  if (shape)
    vec_push(&operands, shape);
  if (length)
    vec_push(&operands, length);
  const Type *address = fir_wrap("ref", data);
  const Type *variable = type->llvm ? address
                         : is_array
                             ? fir_wrap("box", data)
                             : type_opaque(format("!fir.boxchar<%d>", (int)type->character_bytes));
  Op *stored = build_named(&b, "hlfir.associate", operands, TYPES(variable, address, I1));
  fir_set_segments(stored, (int32_t[]){1, shape != NULL, length != NULL}, 3);
  Value *box = embox(&b, op_result(stored, 1), shape, fir_element(type)->llvm ? NULL : length);
  b = builder_after(user);
  build_named(&b, "hlfir.end_associate", VALUES(op_result(stored, 1), op_result(stored, 2)),
              NO_TYPES);
  return box;
}

// ---- Copies on the host

// The last op of the block that may need what `op` gave. An expression is computed when it is used.
static Op *last_dependent(Op *op) {
  Op *last = op;
  VEC_FOR_EACH (result, op->results) {
    if (!is_expression(result))
      continue;
    FOR_EACH_USE (use, result) {
      Op *user = op_ancestor_in(use->user, op->block);
      Op *end = user ? last_dependent(user) : op;
      last = op_comes_before(last, end) ? end : last;
    }
  }
  return last;
}

// A value like `variable` whose data is on the host while `user` needs it.
static Value *stage(Op *user, Value *variable, bool is_written) {
  Builder b = builder_before(user);
  Value *box = box_of(&b, variable), *holder = fir_temporary(&b, box->type);
  fir_store(&b, box, holder);
  tell_place(&b);
  call_cuda_runtime(&b, "__gw_cuda_stage", NULL, VALUES(holder));
  Builder end = builder_after(last_dependent(user));
  call_cuda_runtime(&end, "__gw_cuda_unstage", NULL,
                    VALUES(holder, box, llvm_i32(&end, is_written)));
  const FirType *type = fir_type_of(variable);
  if (fir_referenced_box(type))
    return holder;
  Value *staged = fir_load(&b, holder);
  if (type->kind == FIR_BOX)
    return fir_convert(&b, staged, variable->type);
  const Type *held = fir_unwrap(box->type);
  Value *address = fir_build(&b, "fir.box_addr", VALUES(staged),
                             fir_type(held)->kind == FIR_REFERENCE ? held : fir_wrap("ref", held));
  if (type->kind == FIR_REFERENCE)
    return fir_convert(&b, address, variable->type);
  Value *length = fir_build(&b, "fir.box_elesize", VALUES(staged), type_index());
  return fir_build(&b, "fir.emboxchar", VALUES(address, length), variable->type);
}

static void stage_operand(Op *op, int index, bool is_written) {
  Value *operand = op_operand(op, index), *variable = without_converts(operand);
  if (!is_on_device(variable))
    return;
  Value *staged = stage(op, variable, is_written);
  Builder b = builder_before(op);
  op_set_operand(op, index, fir_convert(&b, staged, operand->type));
}

// An array expression, a WHERE or a FORALL gets whole arrays, and not an element at a time.
static void stage_live_ins(Op *op) {
  Values outside = op_live_ins(op);
  VEC_FOR_EACH (value, outside)
    if (fir_rank(fir_type_of(value)) && memory_of(value) == GW_DEVICE_MEMORY)
      value_replace_inside(value, stage(op, value, !is_op(op, "hlfir.elemental")), op);
}

static bool reads_only_descriptors(const char *callee) {
  static const char *const prefixes[] = {"Allocatable", "Pointer", "MoveAlloc", "IsContiguous",
                                         "Size",        "Lbound",  "Ubound",    "Shape",
                                         "SameTypeAs",  "ClassIs", "Destroy"};
  for (int i = 0; i < COUNT_OF(prefixes); i++)
    if (starts_with(callee, format("_FortranA%s", prefixes[i])))
      return true;
  return false;
}

static void stage_arguments(Op *call) {
  const char *callee = fir_callee(call);
  if (ends_with(callee, "AllocateSource"))
    stage_operand(call, 1, false);
  for (int i = 0; i < call->operands.count && !reads_only_descriptors(callee); i++)
    stage_operand(call, i, !starts_with(callee, "_FortranAioOutput"));
}

// ---- Assignments

static Value *source_box(Op *assign, const Type *element) {
  Value *source = op_operand(assign, 0);
  Builder b = builder_before(assign);
  if (is_expression(source))
    return box_of_expression(assign, source);
  if (!fir_is_number(fir_type_of(source)))
    return box_of(&b, source);
  Value *copy = fir_temporary(&b, element);
  fir_store(&b, fir_convert(&b, source, element), copy);
  return box_of(&b, copy);
}

static void transfer(Op *assign) {
  Value *target = op_operand(assign, 1);
  Value *source = source_box(assign, fir_element_type(target->type));
  Builder b = builder_before(assign);
  tell_place(&b);
  if (op_attr(assign, FIELD_realloc))
    call_cuda_runtime(&b, "__gw_cuda_assign_whole", NULL, VALUES(target, source));
  else
    call_cuda_runtime(&b, "__gw_cuda_assign", NULL, VALUES(box_of(&b, target), source));
  op_erase(assign);
}

static void lower_assignment(Op *assign) {
  Value *source = op_operand(assign, 0), *target = op_operand(assign, 1);
  const FirType *type = fir_type_of(target), *box = fir_referenced_box(type);
  const FirType *element = fir_element(type);
  bool is_plain = !fir_has_allocatable(element) && !(box ? box : type)->is_polymorphic &&
                  !(box && !element->llvm && !op_attr(assign, FIELD_keep_lhs_length_if_realloc));
  if (memory_of(target) != GW_DEVICE_MEMORY && !is_on_device(source))
    return;
  if (is_plain)
    transfer(assign);
  else if (memory_of(target) == GW_DEVICE_MEMORY)
    refuse(assign, target, "allocate components, a type or a length by assigning to");
  else
    stage_operand(assign, 0, false);
}

// ---- Reductions

static bool reduces_on_device(const Op *op) {
  if (!is_op(op, "hlfir.sum hlfir.maxval hlfir.minval hlfir.dot_product") ||
      !fir_is_number(fir_type_of(op_result(op, 0))))
    return false;
  VEC_FOR_EACH (use, op->operands)
    if (!is_on_device(use.value))
      return false;
  return is_op(op_parent(op), "func.func fir.do_loop fir.if acc.data");
}

static void reduce_on_device(Op *op) {
  Builder b = builder_before(op);
  Value *value = op_result(op, 0), *result = fir_temporary(&b, value->type);
  Op *construct = build(&b, OP_ACC_KERNELS, NO_VALUES, NO_TYPES);
  op_set_group(construct, FIELD_dataClauseOperands, NO_VALUES);
  value_replace(value, fir_load(&b, result));
  b = builder_at_end(region_add_block(op_region(construct, 0)), op->loc);
  op_insert(op, b.block, NULL);
  fir_store(&b, value, result);
  build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
}

// ---- Any op

static bool uses_data(const Op *op) {
  return is_op(op, "fir.load fir.copy") ||
         (starts_with(op->name, "hlfir.") &&
          !is_op(op, "hlfir.declare hlfir.designate hlfir.parent_comp hlfir.get_length "
                     "hlfir.associate hlfir.end_associate hlfir.copy_in hlfir.copy_out "
                     "hlfir.no_reassoc"));
}

// As a copy would, an operation on a whole managed array waits for the kernels before it.
static void wait_if_managed(Op *op) {
  Values used = is_op(op, "hlfir.elemental") ? op_live_ins(op) : op_operands(op);
  VEC_FOR_EACH (value, used) {
    if (fir_rank(fir_type_of(value)) && memory_of(value) == GW_MANAGED_MEMORY) {
      Builder b = builder_before(op);
      call_cuda_runtime(&b, "__gw_cuda_settle", NULL, NO_VALUES);
      return;
    }
  }
}

static void require_contiguous(Op *op) {
  Builder b = builder_before(op);
  tell_place(&b);
  call_cuda_runtime(
      &b, "__gw_cuda_require_contiguous", NULL,
      VALUES(op_operand(op, 0), fir_string(&b, name_for_messages(op_operand(op, 0)))));
}

static bool is_in_statement(const Op *op) {
  return is_op(op_parent(op),
               "hlfir.elemental hlfir.elemental_addr hlfir.region_assign hlfir.where "
               "hlfir.elsewhere hlfir.forall hlfir.forall_mask hlfir.exactly_once");
}

static void lower_data_use(Op *op) {
  if (is_op(op, "hlfir.assign"))
    lower_assignment(op);
  else if (is_op(op, "hlfir.elemental hlfir.where hlfir.forall hlfir.region_assign") &&
           !is_in_statement(op))
    stage_live_ins(op);
  else if (reduces_on_device(op))
    reduce_on_device(op);
  else if (is_op(op, "hlfir.yield") && is_on_device(op_operand(op, 0)))
    refuse(op, op_operand(op, 0), "use, in this kind of assignment,");
  else
    for (int i = 0; i < op->operands.count; i++)
      stage_operand(op, i, is_op(op, "fir.copy") && i == 1);
}

static void lower(Op *op) {
  if (uses_data(op)) {
    if (!is_op(op, "fir.load") && !is_in_statement(op))
      wait_if_managed(op);
    lower_data_use(op);
  } else if (starts_with(fir_callee(op), "_FortranA")) {
    stage_arguments(op);
  } else if (is_op(op, "fir.store")) {
    stage_operand(op, 1, true);
  } else if (is_op(op, "hlfir.copy_in") && is_on_device(op_operand(op, 0))) {
    require_contiguous(op);
  } else if (is_op(op, "hlfir.designate") && is_on_device(op_operand(op, 0)) &&
             fir_referenced_box(fir_type_of(op_result(op, 0)))) {
    refuse(op, op_operand(op, 0), "reach the allocatable or pointer components of");
  }
}

// ---- Calls

static void note_touched(Map *touched, const Op *op) {
  VEC_FOR_EACH (use, op->operands)
    if (!fir_referenced_box(fir_type_of(use.value)) && memory_of(use.value) == GW_HOST_MEMORY)
      set_add(touched, storage_of(use.value));
}

// sim would not notice the access. It is no error, since the procedure may ask where its data is.
static void check_arguments(const Op *call, const Map *touched) {
  const Op *callee = symbol_lookup(op_root(call), fir_callee(call));
  const Block *body = callee ? op_body(callee, 0) : NULL;
  for (int i = 0; body && i < body->args.count && i < call->operands.count; i++)
    if (is_on_device(op_operand(call, i)) && set_has(touched, block_arg(body, i)))
      diag_warning(call->loc, "'%s' is on the device, but '%s' uses it as the host's",
                   name_for_messages(op_operand(call, i)), source_name(fir_callee(call)));
}

static void check_calls(Ops ops) {
  Map touched = {0};
  VEC_FOR_EACH (op, ops)
    if (uses_data(op))
      note_touched(&touched, op);
  VEC_FOR_EACH (op, ops)
    if (is_op(op, "fir.call"))
      check_arguments(op, &touched);
}

void pass_cuda_transfer_data(Op *module, const PassOptions *options) {
  (void)options;
  Ops ops = host_ops(module);
  check_calls(ops);
  VEC_FOR_EACH (op, ops)
    lower(op);
}
