// The last step to the entry form, after Flang has lowered all but the directives to llvm ops.
#include "dialect/acc/acc.h"
#include "dialect/acc/recipes.h"
#include "dialect/gw/gw.h"
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/fir/recipes.h"
#include "frontend/fortran/passes/passes.h"

static bool is_lowered(const Type *type) {
  return type->kind == TYPE_DIALECT || type->kind == TYPE_FLOAT ||
         (type->kind == TYPE_INTEGER && type->flags == SIGNLESS);
}

// Flang leaves its own types on the atomic ops, and casts to join them to the lowered code.
static void remove_casts(Op *module) {
  Ops casts = ops_named(module, "builtin.unrealized_conversion_cast");
  VEC_FOR_EACH (cast, casts) {
    Value *from = op_operand(cast, 0), *to = op_result(cast, 0);
    if (!is_lowered(from->type) && is_lowered(to->type))
      from->type = to->type;
    op_replace(cast, VALUES(from));
  }
  Ops reads = ops_with_code(module, OP_ACC_ATOMIC_READ);
  VEC_FOR_EACH (read, reads)
    op_set_attr(read, FIELD_element_type,
                attr_type(fir_type(op_type_attr(read, FIELD_element_type))->llvm));
  Ops updates = ops_with_code(module, OP_ACC_ATOMIC_UPDATE);
  VEC_FOR_EACH (update, updates)
    block_arg(op_body(update, 0), 0)->type = op_operand(op_body(update, 0)->last, 0)->type;
}

static void add_recipes(Op *directive) {
  Values pending = op_group(directive, FIELD_privateOperands);
  op_set_group(directive, FIELD_privateOperands, NO_VALUES);
  VEC_FOR_EACH (result, pending) {
    Op *old = result->op, *op;
    AccData data = acc_read_data(old);
    ClauseVariable variable = {data.var, data.var_type, data.bounds, data.name};
    int64_t kind = op_int_attr(old, PENDING_CLAUSE, 0);
    if (kind == ACC_DATA_REDUCTION)
      op = acc_add_reduction(directive, variable,
                             reduction_from_attr(op_attr(old, PENDING_OPERATOR)));
    else if (kind == ACC_DATA_FIRSTPRIVATE)
      op = acc_add_firstprivate(directive, variable);
    else
      op = acc_add_private(directive, variable);
    op_set_attr(op, FIELD_implicit, op_attr(old, FIELD_implicit));
    op->loc = old->loc;
    op_replace(old, op->results);
  }
}

// The innermost loop or compute construct that holds all uses of the value, or NULL.
static Op *innermost_owner(const Value *value) {
  Op *owner = value->uses ? op_parent(value->uses->user) : NULL;
  FOR_EACH_USE (use, value)
    while (owner && !op_is_inside(use->user, owner))
      owner = op_parent(owner);
  while (owner && owner->code != OP_ACC_LOOP && !acc_is_compute(owner))
    owner = op_parent(owner);
  return owner;
}

// Flang allocates every temporary at the start of the function or OpenMP region, where threads
// would share it.
static void sink_temporary(Op *alloca) {
  Op *owner = innermost_owner(op_result(alloca, 0));
  int64_t count;
  if (!owner || acc_enclosing_compute(alloca) || op_enclosing(alloca, OP_ACC_LOOP) ||
      !match_int(op_operand(alloca, 0), &count))
    return;
  Builder b = builder_at_start(op_body(owner, 0), alloca->loc);
  op_set_operand(alloca, 0, llvm_i64(&b, count));
  op_insert(alloca, b.block, b.before);
}

static void lower_on_device(Op *call) {
  Builder b = builder_before(call);
  Op *test = build(&b, OP_ACC_ON_DEVICE, VALUES(op_operand(call, 0)), TYPES(I1));
  op_replace(call, VALUES(llvm_resize_unsigned(&b, op_result(test, 0), op_result(call, 0)->type)));
}

// Flang promises that a procedure keeps no argument's address. But a directive may keep one, for a
// copy that ends after the procedure has returned.
static void allow_capture(Op *function) {
  const Attr *old = op_attr(function, FIELD_arg_attrs);
  Attrs arguments = {0};
  for (int i = 0; old && i < old->elements.count; i++) {
    Attrs entries = old->elements.items[i]->elements, kept = {0};
    for (int k = 0; k < entries.count; k++)
      if (!equals(entries.items[k - k % 2]->text, "llvm.nocapture"))
        vec_push(&kept, entries.items[k]);
    vec_push(&arguments, attr_get((Attr){.kind = ATTR_DICTIONARY, .elements = kept}));
  }
  op_set_attr(function, FIELD_arg_attrs, old ? attr_array(arguments) : NULL);
}

// The two ops have the same operands and attributes.
static void turn_into_kernels(Op *construct) {
  op_set_attr(construct, SPLIT_CONSTRUCT, NULL);
  construct->code = OP_ACC_KERNELS;
  construct->name = intern("acc.kernels");
  FOR_EACH_BLOCK (block, op_region(construct, 0)) {
    if (block->last->code != OP_ACC_YIELD)
      continue;
    Builder b = builder_before(block->last);
    build(&b, OP_ACC_TERMINATOR, NO_VALUES, NO_TYPES);
    op_erase(block->last);
  }
}

static void finish_op(Op *op) {
  static const char *const marks[] = {UNDIRECTED_LOOP, UNORDERED_LOOP, EXPRESSION_LOOP,
                                      INDEX_STORE};
  if (op_attr(op, UNDIRECTED_LOOP) && acc_find_entry(op, ACC_CLAUSE_SEQ, ACC_DEVICE_NONE))
    op_set_attr(op, GW_SEQUENTIAL, attr_string("it has no loop directive"));
  for (int i = 0; i < COUNT_OF(marks); i++)
    op_set_attr(op, marks[i], NULL);
  if (op_attr(op, SPLIT_CONSTRUCT))
    turn_into_kernels(op);
  if ((op->code == OP_ACC_LOOP || acc_is_compute(op)) && !op_attr(op, CARRIER)) {
    add_recipes(op);
  } else if (op->code == OP_LLVM_FUNC) {
    allow_capture(op);
  } else if (op->code == OP_LLVM_CALL && llvm_callee(op) &&
             equals(llvm_callee(op), "acc_on_device")) {
    lower_on_device(op);
  } else if (op->code == OP_LLVM_ALLOCA && op_attr(op, FIELD_bindc_name) &&
             *op_text_attr(op, FIELD_bindc_name) != '.') {
    op_set_attr(op, GW_NAME, op_attr(op, FIELD_bindc_name));
  } else if (op->code == OP_LLVM_ALLOCA && !op_attr(op, GW_NAME)) {
    sink_temporary(op);
  }
}

void pass_fortran_finish_entry_form(Op *module, const PassOptions *options) {
  (void)options;
  remove_casts(module);
  erase_stray_clauses(module);
  Ops ops = ops_preorder(module);
  VEC_FOR_EACH (op, ops)
    if (op->block)
      finish_op(op);
  erase_pending_recipes(module);
}
