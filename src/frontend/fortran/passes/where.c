// WHERE as one independent loop. Flang saves the mask and the right side in temporaries whenever
// the assigned array occurs in them. No temporary is needed if it occurs only as the very same
// section in elemental expressions, as in `where (a > 0) a = log(a)`: each element is then on its
// own.
#include "frontend/fortran/fir/places.h"
#include "frontend/fortran/passes/passes.h"

enum { MASK = 0, BODY = 1, RIGHT_SIDE = 0, LEFT_SIDE = 1, DEFINED_ASSIGNMENT = 2 };

static Value *yielded(const Op *op, int region) {
  return op_operand(op_body(op, region)->last, 0);
}

// ---- Whether the elements are on their own

static bool is_same(const Value *a, const Value *b) {
  if (a == b)
    return true;
  const Op *x = a->op, *y = b->op;
  if (!x || !y || x->name != y->name || a->index != b->index || a->type != b->type ||
      x->operands.count != y->operands.count || x->attrs.count != y->attrs.count ||
      !(op_has_trait(x, PURE) || fir_is_addressing(x) ||
        is_op(x, "hlfir.designate fir.load fir.box_dims")))
    return false;
  VEC_FOR_EACH (attr, x->attrs)
    if (op_attr(y, attr.name) != attr.value)
      return false;
  for (int i = 0; i < x->operands.count; i++)
    if (!is_same(op_operand(x, i), op_operand(y, i)))
      return false;
  return true;
}

// Whether operands 1... are the indices of the elemental around the op, but for lower bounds.
static bool takes_own_element(const Op *op) {
  const Op *elemental = op_parent(op);
  while (is_op(elemental, "fir.if"))
    elemental = op_parent(elemental);
  if (!is_op(elemental, "hlfir.elemental") || op_attr(op, FIELD_component) ||
      op->operands.count != 1 + op_body(elemental, 0)->args.count)
    return false;
  VEC_FOR_EACH (index, op_body(elemental, 0)->args) {
    const Value *subscript = op_operand(op, 1 + index_index);
    if (subscript != index &&
        !(made_by(subscript, "arith.addi") && op_operand(subscript->op, 0) == index))
      return false;
  }
  return true;
}

static bool is_harmless_use(const Op *user, const Value *array, const Value *assigned) {
  if (!fir_rank(fir_type_of(array)) && made_by(array, "hlfir.designate") &&
      takes_own_element(array->op))
    return true; // judged with the op that selects the element
  if (is_op(user, "hlfir.yield") || (is_op(user, "hlfir.designate") && takes_own_element(user)))
    return is_same(array, assigned);
  if (is_op(user, "hlfir.designate")) // a section or a component, whose own uses are judged
    return true;
  return is_op(user, "fir.box_dims") ||
         (user->results.count && place_of(op_result(user, 0)).declare);
}

static bool is_elemental_use(const Op *user) {
  return is_op(user, "hlfir.yield hlfir.destroy") ||
         (is_op(user, "hlfir.apply") && takes_own_element(user));
}

static bool is_understood(const Op *op) {
  if (is_op(op, "hlfir.region_assign"))
    return !op_body(op, DEFINED_ASSIGNMENT) && is_op(op_body(op, LEFT_SIDE)->last, "hlfir.yield") &&
           fir_is_number(fir_element(fir_type_of(yielded(op, LEFT_SIDE)))) &&
           place_of(yielded(op, LEFT_SIDE)).declare;
  if (!is_op(op, "hlfir.elemental"))
    return !is_op(op, "hlfir.exactly_once hlfir.elemental_addr fir.dispatch");
  FOR_EACH_USE (use, op_result(op, 0))
    if (!is_elemental_use(use->user))
      return false;
  return op_attr(op, FIELD_unordered) != NULL;
}

static bool leaves_alone(const Op *op, const Value *assigned) {
  Place target = place_of(assigned);
  if (starts_with(fir_callee(op), "_Q") &&
      (target.may_alias || made_by(op_operand(target.declare, 0), "fir.address_of")))
    return false;
  VEC_FOR_EACH (use, op->operands) {
    Place path = place_of(use.value);
    if (path.declare && (places_overlap(path, target) || places_overlap(target, path)) &&
        !is_harmless_use(op, use.value, assigned))
      return false;
  }
  return true;
}

static bool can_fuse(const Op *where) {
  Ops ops = ops_preorder(where), assignments = ops_named(where, "hlfir.region_assign");
  VEC_FOR_EACH (op, ops)
    if (!is_understood(op))
      return false;
  VEC_FOR_EACH (assignment, assignments)
    VEC_FOR_EACH (op, ops)
      if (!leaves_alone(op, yielded(assignment, LEFT_SIDE)))
        return false;
  return assignments.count > 0;
}

// ---- The loop

static Value *element_value(Builder *b, Value *value, Values indices);

static Value *inline_elemental(Builder *b, const Op *elemental, Values indices) {
  const Block *body = op_body(elemental, 0);
  Map copies = {0};
  VEC_FOR_EACH (index, indices)
    map_put(&copies, block_arg(body, index_index), index);
  Ops applies = {0};
  for (const Op *op = body->first; op != body->last; op = op->next) {
    Op *copy = build_clone(b, op, &copies);
    Ops nested = ops_named(copy, "hlfir.apply");
    vec_push(&nested, copy);
    VEC_FOR_EACH (apply, nested)
      if (is_op(apply, "hlfir.apply") && made_by(op_operand(apply, 0), "hlfir.elemental"))
        vec_push(&applies, apply);
  }
  Value *result = mapped(&copies, op_operand(body->last, 0));
  VEC_FOR_EACH (apply, applies) {
    Builder here = builder_before(apply);
    Value *old = op_result(apply, 0);
    Value *element =
        fir_convert(&here, element_value(&here, op_operand(apply, 0), indices), old->type);
    result = result == old ? element : result;
    op_replace(apply, VALUES(element));
  }
  return result;
}

static Value *element_value(Builder *b, Value *value, Values indices) {
  if (made_by(value, "hlfir.elemental"))
    return inline_elemental(b, value->op, indices);
  if (fir_rank(fir_type_of(value)))
    value = hlfir_element(b, value, indices);
  return fir_type_of(value)->kind == FIR_REFERENCE ? fir_load(b, value) : value;
}

static void emit_masked(Builder b, const Op *where, Values indices) {
  Builder otherwise = b;
  if (op_body(where, MASK)) {
    Value *holds = fir_convert(&b, element_value(&b, yielded(where, MASK), indices), I1);
    Op *branch = fir_if(&b, holds);
    b = builder_before(op_body(branch, 0)->last);
    otherwise = builder_before(op_body(branch, 1)->last);
  }
  FOR_EACH_OP (op, op_body(where, BODY)) {
    b.loc = op->loc;
    if (is_op(op, "hlfir.region_assign"))
      build_named(&b, "hlfir.assign",
                  VALUES(element_value(&b, yielded(op, RIGHT_SIDE), indices),
                         hlfir_element(&b, yielded(op, LEFT_SIDE), indices)),
                  NO_TYPES);
    else if (is_op(op, "hlfir.where hlfir.elsewhere"))
      emit_masked(is_op(op, "hlfir.where") ? b : otherwise, op, indices);
  }
}

static bool has_elements(const Value *value) {
  return made_by(value, "hlfir.elemental") || fir_type_of(value)->kind != FIR_OTHER;
}

static void fuse(Op *where) {
  Ops yields = ops_named(where, "hlfir.yield"), elementals = ops_named(where, "hlfir.elemental");
  VEC_FOR_EACH (yield, yields)
    if (!has_elements(op_operand(yield, 0)))
      return;
  VEC_FOR_EACH (yield, yields)
    ops_move(yield->block->first, yield, where->block, where);
  Builder b = builder_before(where);
  const Op *first = ops_named(where, "hlfir.region_assign").items[0];
  b.loc = first->loc; // Flang gives a construct the place of the statement before it
  Value *array = yielded(first, LEFT_SIDE);
  const FirType *type = fir_data(fir_type_of(array));
  Values extents = {0};
  VEC_FOR_EACH (extent, type->extents)
    vec_push(&extents, extent == DYNAMIC_SIZE ? op_result(fir_box_dims(&b, array, extent_index), 1)
                                              : fir_index(&b, extent));
  Values indices = fir_unordered_loops(&b, extents);
  emit_masked(b, where, indices);

  VEC_FOR_EACH (yield, yields)
    if (op_body(yield, 0))
      FOR_EACH_OP (op, op_body(yield, 0))
        if (!is_op(op, "fir.end"))
          op_move_before(op, where);
  op_erase(where);
  while (elementals.count) {
    Op *elemental = vec_pop(&elementals);
    while (op_result(elemental, 0)->uses)
      op_erase(op_result(elemental, 0)->uses->user);
    op_erase(elemental);
  }
}

void pass_fortran_fuse_where_constructs(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops constructs = ops_named(scope, "hlfir.where"), outermost = {0};
    VEC_FOR_EACH (where, constructs)
      if (!starts_with(op_parent(where)->name, "hlfir."))
        vec_push(&outermost, where);
    VEC_FOR_EACH (where, outermost)
      if (can_fuse(where))
        fuse(where);
  }
}
