// -Mbounds. Only HLFIR tells a subscript from the address of an empty section, so the checks are
// placed there. But Flang makes a temporary for each array expression that has a call in or after
// it, so until it has turned those into loops, a check is a store of its operands.
#include "frontend/fortran/fir/fir.h"
#include "frontend/fortran/passes/passes.h"

#include "gangway/abi/checks.h"

#include <string.h>

// On the cast that holds a check's operands: what its message begins with.
static const char SUBJECT[] = "gw.subscript";

enum { COMPONENT_SHAPE = 1, INDICES = 2 }; // operand groups of hlfir.designate

typedef struct {
  Value *lower, *extent; // a negative extent is that of an assumed size
} Extent;

// Such as "grid%cells", or NULL for what Flang has made itself.
static const char *name_of(Value *variable) {
  const Op *op = without_converts(variable)->op;
  if (is_op(op, "hlfir.declare")) {
    const char *unique = op_text_attr(op, FIELD_uniq_name);
    return strchr(unique, '.') ? NULL : source_name(unique);
  }
  const char *whole = is_op(op, "fir.load hlfir.designate") ? name_of(op_operand(op, 0)) : NULL;
  const char *component = whole ? op_text_attr(op, FIELD_component) : NULL;
  return component ? format("%s%%%s", whole, component) : whole;
}

static Extent extent_in_shape(Builder *b, const Op *shape, int k) {
  if (is_op(shape, "fir.shape"))
    return (Extent){fir_index(b, 1), op_operand(shape, k)};
  return (Extent){op_operand(shape, 2 * k), op_operand(shape, 2 * k + 1)};
}

// Has no values where the array is not one that the source can subscript.
static Extent extent_of(Builder *b, const Op *designate, int k) {
  Value *array = op_operand(designate, 0);
  const Op *declare = made_by(array, "hlfir.declare");
  Value *shape = op_attr(designate, FIELD_component) ? fir_segment_value(designate, COMPONENT_SHAPE)
                                                     : hlfir_shape(declare);
  if (made_by(shape, "fir.shape fir.shape_shift"))
    return extent_in_shape(b, shape->op, k);
  if (op_attr(designate, FIELD_component) || fir_type_of(array)->kind != FIR_BOX ||
      !made_by(array, "hlfir.declare fir.load"))
    return (Extent){0};
  const Op *dimension = fir_box_dims(b, array, k);
  Value *lower = declare ? hlfir_lower_bound(array, k) : op_result(dimension, 0);
  return (Extent){lower ? lower : fir_index(b, 1), op_result(dimension, 1)};
}

static void add_check(Builder *b, const char *subject, Values given) {
  Values operands = {0};
  VEC_FOR_EACH (operand, given)
    vec_push(&operands, fir_convert(b, operand, I64));
  Value *all = fir_build(b, "builtin.unrealized_conversion_cast", operands, I64);
  op_set_attr(all->op, SUBJECT, attr_string(subject));
  fir_store(b, all, fir_temporary(b, I64));
}

static void check_subscripts(Op *designate) {
  Values indices = fir_segment(designate, INDICES);
  const char *name = indices.count ? name_of(op_result(designate, 0)) : NULL;
  if (!name)
    return;
  Builder b = builder_before(designate);
  Attrs triplets = op_attr(designate, FIELD_is_triplet)->elements;
  for (int k = 0, at = 0; at < indices.count; k++) {
    Extent extent = extent_of(&b, designate, k);
    if (!extent.lower)
      return;
    bool is_triplet = k < triplets.count && triplets.items[k]->integer;
    Value *first = indices.items[at++];
    Value *last = is_triplet ? indices.items[at++] : first;
    Value *step = is_triplet ? indices.items[at++] : fir_index(&b, 1);
    add_check(&b, format("subscript %d of '%s'", k + 1, name),
              VALUES(first, last, step, extent.lower, extent.extent));
  }
}

void pass_fortran_note_subscripts(Op *module, const PassOptions *options) {
  (void)options;
  Ops designates = ops_named(module, "hlfir.designate");
  VEC_FOR_EACH (designate, designates)
    if (op_enclosing(designate, OP_FUNC_FUNC) && designate->loc.file)
      check_subscripts(designate);
}

void pass_fortran_check_subscripts(Op *module, const PassOptions *options) {
  (void)options;
  Ops stores = ops_named(module, "fir.store");
  VEC_FOR_EACH (store, stores) {
    Value *all = op_operand(store, 0), *place = op_operand(store, 1);
    const char *subject = all->op ? op_text_attr(all->op, SUBJECT) : NULL;
    if (!subject)
      continue;
    Builder b = builder_before(store);
    Values arguments = op_operands(all->op);
    vec_push(&arguments, fir_string(&b, store->loc.file));
    vec_push(&arguments, llvm_i32(&b, store->loc.line));
    vec_push(&arguments, fir_string(&b, subject));
    fir_call(&b, SUBSCRIPT_CHECK, NULL, arguments);
    op_erase(store);
    fir_erase_if_dead(place);
    if (!all->uses)
      op_erase(all->op);
  }
}

void declare_subscript_check(Op *module) {
  Op *function = symbol_lookup(module, SUBSCRIPT_CHECK);
  if (function)
    op_set_attr(function, FIELD_memory_effects,
                attr_opaque("#llvm.memory_effects<other = none, argMem = read, inaccessibleMem = "
                            "none, errnoMem = none, targetMem0 = none, targetMem1 = none>"));
}
