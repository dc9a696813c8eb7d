// Views of arrays; see view.h. The view of a box follows from the op that made it where that is an
// embox or a rebox, by the rules of Flang's code generator. Any other box is asked at run time.
#include "frontend/fortran/fir/view.h"

#include "dialect/gw/gw.h"

static Value *i64(Builder *b, Value *value) {
  return fir_convert(b, value, I64);
}

static Value *bytes_of(Builder *b, const Type *type) {
  return llvm_i64(b, llvm_size_of(type));
}

static View *remember(Views *views, Value *value, View view) {
  View *copy = arena_copy(&view, sizeof view);
  map_put(&views->of_value, value, copy);
  return copy;
}

// ---- Whole arrays

static View whole(Builder *b, Value *base, int rank) {
  View view = {.base = fir_convert(b, base, PTR), .unit = I8, .rank = rank, .axes = rank};
  for (int k = 0; k < rank; k++) {
    view.dims[k] = (Dimension){.lower = llvm_i64(b, 1), .axis = k};
    view.starts[k] = llvm_i64(b, 0);
  }
  return view;
}

// Takes the lower bounds from a fir.shape_shift or fir.shift. With any other shape they are one.
static void set_lower_bounds(Builder *b, View *view, const Value *shape) {
  int step = made_by(shape, "fir.shape_shift") ? 2 : made_by(shape, "fir.shift") ? 1 : 0;
  for (int k = 0; k < view->rank; k++)
    view->dims[k].lower = step ? i64(b, op_operand(shape->op, step * k)) : llvm_i64(b, 1);
}

static Values extents_of(const Value *shape) {
  Values extents = {0};
  int step = made_by(shape, "fir.shape_shift") ? 2 : made_by(shape, "fir.shape") ? 1 : 0;
  for (int i = step - 1; step && i < shape->op->operands.count; i += step)
    vec_push(&extents, op_operand(shape->op, i));
  return extents;
}

// `extents` has every extent, or only those that the type lacks. An unknown one becomes -1.
static View of_reference(Builder *b, Value *reference, Values extents, Value *length) {
  const FirType *data = fir_data(fir_type_of(reference)), *element = fir_element(data);
  View view = whole(b, reference, fir_rank(data));
  if (element->llvm) {
    view.unit = element->llvm;
    view.element_bytes = bytes_of(b, element->llvm);
  } else {
    view.element_bytes = llvm_mul(b, length ? i64(b, length) : llvm_i64(b, 1),
                                  llvm_i64(b, element->character_bytes));
  }
  Value *stride = element->llvm ? llvm_i64(b, 1) : view.element_bytes;
  for (int k = 0, next = 0; k < view.rank; k++) {
    int64_t fixed = data->extents.items[k];
    bool is_given = next < extents.count && (extents.count == view.rank || fixed == DYNAMIC_SIZE);
    Value *extent = is_given ? extents.items[next++] : NULL;
    view.dims[k].extent = extent && !made_by(extent, "fir.assumed_size_extent")
                              ? i64(b, extent)
                              : llvm_i64(b, fixed == DYNAMIC_SIZE ? -1 : fixed);
    view.dims[k].stride = stride;
    stride = llvm_mul(b, stride, view.dims[k].extent);
  }
  return view;
}

static View of_descriptor(Builder *b, Value *box) {
  const FirType *type = fir_type_of(box);
  const Type *target = fir_unwrap(box->type);
  if (type->target->kind != FIR_REFERENCE)
    target = fir_wrap("ref", target);
  View view = whole(b, fir_build(b, "fir.box_addr", VALUES(box), target), fir_rank(type));
  const Type *element = type->is_polymorphic ? NULL : fir_element(type)->llvm;
  view.element_bytes =
      element ? bytes_of(b, element) : fir_build(b, "fir.box_elesize", VALUES(box), I64);
  view.box = box;
  for (int k = 0; k < view.rank; k++) {
    Op *dims = fir_box_dims(b, box, k);
    view.dims[k] = (Dimension){i64(b, op_result(dims, 0)), i64(b, op_result(dims, 1)),
                               i64(b, op_result(dims, 2)), k};
  }
  return view;
}

// ---- Sections

static bool is_plain_slice(const Value *slice) {
  return !slice || (made_by(slice, "fir.slice") &&
                    fir_segment(slice->op, 0).count == slice->op->operands.count);
}

static void advance(Builder *b, View *view, int k, Value *subscript) {
  const Dimension *dim = &view->dims[k];
  Value *distance = llvm_mul(b, llvm_sub(b, i64(b, subscript), dim->lower), dim->stride);
  view->starts[dim->axis] = llvm_add(b, view->starts[dim->axis], distance);
}

static bool is_triplet(const Value *slice, int k) {
  return !made_by(op_operand(slice->op, 3 * k + 1), "fir.undefined");
}

static Dimension triplet(Builder *b, Dimension dim, const Value *slice, int k) {
  Value *first = i64(b, op_operand(slice->op, 3 * k));
  Value *last = i64(b, op_operand(slice->op, 3 * k + 1));
  Value *step = i64(b, op_operand(slice->op, 3 * k + 2));
  Value *count = llvm_binary(b, OP_LLVM_SDIV, llvm_add(b, llvm_sub(b, last, first), step), step);
  dim.extent = llvm_max(b, count, llvm_i64(b, 0));
  dim.stride = llvm_mul(b, dim.stride, step);
  return dim;
}

static View section(Builder *b, View view, const Value *slice) {
  int rank = 0;
  for (int k = 0; k < view.rank; k++) {
    advance(b, &view, k, op_operand(slice->op, 3 * k));
    if (is_triplet(slice, k))
      view.dims[rank++] = triplet(b, view.dims[k], slice, k);
  }
  view.rank = rank;
  set_lower_bounds(b, &view, NULL);
  return view;
}

// ---- The view of a value

static const View *view_of_box(Views *views, Value *box);

// The array that an embox, rebox or array_coor starts from, with the bounds that the op gives it.
static View operand_view(Views *views, Builder *b, const Op *op, Value *length) {
  Value *array = op_operand(op, 0), *shape = fir_segment_value(op, SEGMENT_SHAPE);
  const Op *unboxed = made_by(without_converts(array), "fir.box_addr");
  const View *known = unboxed ? map_get(&views->of_value, op_operand(unboxed, 0)) : NULL;
  View view;
  if (fir_type_of(array)->kind == FIR_BOX)
    view = *view_of_box(views, array);
  else if (known && known->unit != I8 && known->rank == fir_rank(fir_type_of(array)))
    view = *known;
  else
    view = of_reference(b, array, extents_of(shape), length);
  set_lower_bounds(b, &view, shape);
  return view;
}

static bool is_understood(const Op *op) {
  const FirType *from = fir_type_of(op_operand(op, 0));
  const Value *shape = fir_segment_value(op, SEGMENT_SHAPE);
  if (shape && !made_by(shape, "fir.shape fir.shape_shift fir.shift"))
    return false;
  if (fir_data(from)->kind == FIR_ARRAY && fir_rank(from) == 0)
    return false;
  if (from->kind == FIR_BOX) // a rebox with extents is a reshape
    return (!is_op(op, "fir.rebox") || !extents_of(shape).count) &&
           is_plain_slice(fir_segment_value(op, SEGMENT_SLICE));
  return !fir_type_of(op_result(op, 0))->is_polymorphic && fir_element(from)->kind != FIR_OTHER &&
         is_plain_slice(fir_segment_value(op, SEGMENT_SLICE));
}

// The view that follows from how the box was made, or NULL.
static const View *derived_view(Views *views, Value *box) {
  const View *known = map_get(&views->of_value, box);
  Op *op = box->op;
  if (known || !op)
    return known;
  if (is_op(op, "fir.load"))
    known = map_get(&views->of_value, op_operand(op, 0));
  else if (is_op(op, "fir.convert") && fir_type_of(op_operand(op, 0))->kind == FIR_BOX)
    known = derived_view(views, op_operand(op, 0));
  if (known)
    return remember(views, box, *known);
  if (!is_op(op, "fir.embox fir.rebox") || !is_understood(op))
    return NULL;
  Builder b = builder_before(op);
  Value *slice = fir_segment_value(op, SEGMENT_SLICE);
  View view = operand_view(views, &b, op,
                           is_op(op, "fir.embox") ? fir_segment_value(op, EMBOX_LENGTHS) : NULL);
  view = slice ? section(&b, view, slice) : view;
  view.box = box;
  return remember(views, box, view);
}

static const View *view_of_box(Views *views, Value *box) {
  const View *view = derived_view(views, box);
  if (view)
    return view;
  Builder b = builder_after_value(box);
  View asked = of_descriptor(&b, box);
  return arena_copy(&asked, sizeof asked);
}

// A reference to zeros, which read as the descriptor of nothing.
static Value *no_descriptor(Builder *b, const Type *reference_type) {
  const char *name = "__gw_no_descriptor";
  Op *module = op_root(b->block->region->op);
  if (!symbol_lookup(module, name)) {
    const Type *type = llvm_array_type(I64, DESCRIPTOR_DIMENSIONS / 8 + 3 * MAX_RANK + 2);
    Builder top = builder_at_end(op_body(module, 0), module->loc);
    Op *global = op_create("llvm.mlir.global", module->loc);
    op_set_attr(global, FIELD_sym_name, attr_string(name));
    op_set_attr(global, FIELD_global_type, attr_type(type));
    op_set_attr(global, FIELD_linkage, attr_opaque("#llvm.linkage<internal>"));
    op_set_attr(global, FIELD_constant, attr_unit());
    op_insert(global, top.block, NULL);
    Builder inside = builder_at_end(region_add_block(op_add_region(global)), module->loc);
    build(&inside, OP_LLVM_RETURN, VALUES(llvm_zero(&inside, type)), NO_TYPES);
  }
  return fir_convert(b, llvm_address_of(b, name), reference_type);
}

static View of_optional(Builder *b, Value *variable) {
  bool is_box = fir_type_of(variable)->kind == FIR_BOX;
  Value *is_present = fir_build(b, "fir.is_present", VALUES(variable), I1);
  Value *nothing = no_descriptor(b, is_box ? fir_wrap("ref", variable->type) : variable->type);
  nothing = is_box ? fir_load(b, nothing) : nothing;
  Value *safe = fir_build(b, "arith.select", VALUES(is_present, variable, nothing), variable->type);
  View view = of_descriptor(b, is_box ? safe : fir_load(b, safe));
  view.is_present = is_present;
  return view;
}

View view_of_variable(Views *views, Builder *b, Value *variable, bool may_be_absent) {
  const FirType *type = fir_type_of(variable);
  const View *known = map_get(&views->of_value, variable);
  if (!known && type->kind == FIR_BOX && (!may_be_absent || made_by(variable, "fir.embox")))
    known = derived_view(views, variable);
  if (known)
    return *known;
  if (type->kind == FIR_BOX || fir_referenced_box(type)) {
    if (may_be_absent)
      return of_optional(b, variable);
    return of_descriptor(b, type->kind == FIR_BOX ? variable : fir_load(b, variable));
  }
  const Op *op = made_by(without_converts(variable), "fir.declare fir.allocmem fir.alloca");
  if (is_op(op, "fir.declare"))
    return of_reference(b, variable, extents_of(fir_segment_value(op, SEGMENT_SHAPE)),
                        fir_segment_value(op, DECLARE_LENGTHS));
  return of_reference(b, variable, op ? fir_segment(op, ALLOCATE_EXTENTS) : NO_VALUES,
                      op ? fir_segment_value(op, ALLOCATE_LENGTHS) : NULL);
}

// ---- Addresses and strides

// One step for each axis, so that dependences can be tested one subscript at a time.
Value *view_address(Builder *b, const View *view) {
  Value *address = view->base;
  for (int axis = view->axes - 1; axis >= 0; axis--) {
    if (is_int(view->starts[axis], 0))
      continue;
    address = llvm_element(b, view->unit, address, view->starts[axis]);
    op_set_attr(address->op, GW_DIMENSION, attr_int(I32, axis));
  }
  return address;
}

Value *view_stride_bytes(Builder *b, const View *view, int dimension) {
  return llvm_mul(b, view->dims[dimension].stride, bytes_of(b, view->unit));
}

Value *view_has_unit_stride(Builder *b, const View *view, const Type *element) {
  Value *size = bytes_of(b, element), *zero = llvm_i64(b, 0);
  Value *holds = llvm_or(b, llvm_icmp(b, EQ, view_stride_bytes(b, view, 0), size),
                         llvm_icmp(b, SLE, view->dims[0].extent, llvm_i64(b, 1)));
  for (int k = 1; k < view->rank; k++) {
    Value *rest = llvm_binary(b, OP_LLVM_SREM, view_stride_bytes(b, view, k), size);
    holds = llvm_and(b, holds, llvm_icmp(b, EQ, rest, zero));
  }
  return holds;
}

View view_with_unit_stride(Builder *b, View view, const Type *element) {
  for (int k = 0; k < view.rank; k++)
    view.dims[k].stride =
        k ? llvm_binary(b, OP_LLVM_SDIV, view_stride_bytes(b, &view, k), bytes_of(b, element))
          : llvm_i64(b, 1);
  view.unit = element;
  return view;
}

static Value *is_contiguous(Builder *b, const View *view) {
  Value *holds = llvm_int(b, I1, 1), *expected = view->element_bytes;
  Value *is_empty = llvm_int(b, I1, 0), *one = llvm_i64(b, 1);
  for (int k = 0; k < view->rank; k++) {
    Value *extent = view->dims[k].extent;
    holds = llvm_and(b, holds,
                     llvm_or(b, llvm_icmp(b, EQ, view_stride_bytes(b, view, k), expected),
                             llvm_icmp(b, EQ, extent, one)));
    is_empty = llvm_or(b, is_empty, llvm_icmp(b, EQ, extent, llvm_i64(b, 0)));
    expected = llvm_mul(b, expected, extent);
  }
  return llvm_or(b, holds, is_empty);
}

// ---- Stand-ins

Value *view_stand_in(Views *views, Builder *b, const Type *type, View view) {
  Value *stand_in = fir_build(b, "fir.undefined", NO_VALUES, type);
  remember(views, stand_in, view);
  vec_push(&views->stand_ins, stand_in);
  return stand_in;
}

Value *view_descriptor(Builder *b, const Type *box_type, const View *view) {
  Builder outside = builder_after_value(view->box);
  Value *original = fir_temporary(&outside, view->box->type);
  fir_store(&outside, view->box, original);
  Value *from = fir_convert(&outside, original, PTR);

  Values words = {0};
  vec_push(&words, view_address(b, view));
  vec_push(&words, view->element_bytes);
  vec_push(&words, llvm_load(&outside, I64, llvm_offset(&outside, from, DESCRIPTOR_KIND)));
  for (int k = 0; k < view->rank; k++) {
    vec_push(&words, view->dims[k].lower);
    vec_push(&words, view->dims[k].extent);
    vec_push(&words, view_stride_bytes(b, view, k));
  }
  while (8 * (int64_t)words.count < llvm_size_of(fir_type(box_type)->llvm))
    vec_push(&words, llvm_load(&outside, I64, llvm_offset(&outside, from, 8L * words.count)));

  Value *descriptor = fir_temporary(b, box_type), *to = fir_convert(b, descriptor, PTR);
  VEC_FOR_EACH (word, words)
    llvm_store(b, word, llvm_offset(b, to, 8L * word_index));
  return descriptor;
}

void replace_stand_ins(Views *views) {
  // A later one may take its type from an earlier one.
  while (views->stand_ins.count) {
    Value *stand_in = vec_pop(&views->stand_ins);
    const View *view = map_get(&views->of_value, stand_in);
    bool is_box = fir_type_of(stand_in)->kind == FIR_BOX;
    FOR_EACH_USE (use, stand_in) {
      Builder b = builder_before(use->user);
      Value *real = view_descriptor(&b, is_box ? stand_in->type : fir_unwrap(stand_in->type), view);
      real = is_box ? fir_load(&b, real) : real;
      if (view->is_present) {
        Value *absent = fir_build(&b, "fir.absent", NO_VALUES, real->type);
        real = fir_build(&b, "arith.select", VALUES(view->is_present, real, absent), real->type);
      }
      use_set(use, real);
    }
  }
}

// ---- Accesses

static Value *element_address(Views *views, Builder *b, const Op *coor) {
  View view = operand_view(views, b, coor, fir_segment_value(coor, COOR_LENGTHS));
  Values indices = fir_segment(coor, COOR_INDICES);
  const Value *slice = fir_segment_value(coor, SEGMENT_SLICE);
  if (indices.count != view.rank)
    return NULL;
  for (int k = 0; k < view.rank; k++) {
    if (slice && is_triplet(slice, k)) {
      advance(b, &view, k, op_operand(slice->op, 3 * k));
      view.dims[k] = triplet(b, view.dims[k], slice, k);
    }
    advance(b, &view, k, indices.items[k]);
  }
  return view_address(b, &view);
}

// What the op would return, or nothing if the view cannot say.
static Values answer(Builder *b, const Op *op, const View *view) {
  Values results = {0};
  int64_t k;
  if (is_op(op, "fir.box_addr")) {
    vec_push(&results, view_address(b, view));
  } else if (is_op(op, "fir.box_elesize")) {
    vec_push(&results, view->element_bytes);
  } else if (equals(fir_callee(op), "_FortranAIsContiguous") ||
             (is_op(op, "fir.is_contiguous_box") && !op_attr(op, FIELD_innermost))) {
    vec_push(&results, is_contiguous(b, view));
  } else if (is_op(op, "fir.box_dims") && match_int(op_operand(op, 1), &k) && k < view->rank) {
    vec_push(&results, view->dims[k].lower);
    vec_push(&results, view->dims[k].extent);
    vec_push(&results, view_stride_bytes(b, view, (int)k));
  } else if (fir_component(op) >= 0 && fir_data(fir_type_of(op_operand(op, 0)))->llvm) {
    const Type *record = fir_data(fir_type_of(op_operand(op, 0)))->llvm;
    vec_push(&results,
             llvm_offset(b, view_address(b, view), llvm_member_offset(record, fir_component(op))));
  }
  return results;
}

void lower_array_accesses(Views *views, Op *construct) {
  Ops ops = ops_preorder(construct);
  Map answers = {0};
  VEC_FOR_EACH (op, ops) {
    if (!op->operands.count || !op->results.count)
      continue;
    Builder b = builder_before(op);
    Values results = {0};
    if (is_op(op, "fir.array_coor") && is_understood(op)) {
      Value *address = element_address(views, &b, op);
      if (address)
        vec_push(&results, address);
    } else if (fir_type_of(op_operand(op, 0))->kind == FIR_BOX) {
      const View *view = derived_view(views, op_operand(op, 0));
      results = view ? answer(&b, op, view) : results;
    }
    VEC_FOR_EACH (result, results) {
      Value *old = op_result(op, result_index), *new = fir_convert(&b, result, old->type);
      // operand_view() looks for the box behind an address, so those are replaced last.
      if (is_op(op, "fir.box_addr"))
        map_put(&answers, op, new);
      else
        value_replace(old, new);
    }
  }
  VEC_FOR_EACH (op, ops)
    if (map_get(&answers, op))
      value_replace(op_result(op, 0), map_get(&answers, op));
}
