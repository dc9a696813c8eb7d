// Assignment to a whole allocatable in a construct. If the shapes differ, Fortran reallocates the
// left side, which only the host can do. So the host compares them before the construct where it
// can, and reallocates; elsewhere the device compares them, and stops if they differ.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/host_values.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"

// Where values are built: in the construct, or on the host if `construct` is set.
typedef struct {
  Builder *b;
  const Op *construct;
  Map *copies;
} Site;

static Value *value_at(const Site *site, Value *value) {
  return site->construct ? build_on_host(site->b, site->construct, value, site->copies) : value;
}

// ---- The shape of the right side

// One extent or lower bound: a value, a dimension of a box or an expression, or a constant.
typedef struct {
  Value *value, *array;
  int64_t number;
} Bound;

static int rank_of(const Value *value) {
  return fir_rank(fir_type_of(value));
}

static Bound extent_of(Value *array, int k) {
  const Op *op = array->op;
  int64_t fixed = fir_data(fir_type_of(array))->extents.items[k], dim;
  if (fixed != DYNAMIC_SIZE)
    return (Bound){.number = fixed};
  const Value *shape = hlfir_shape(made_by(array, "hlfir.elemental hlfir.designate hlfir.declare"));
  if (made_by(shape, "fir.shape fir.shape_shift"))
    return (Bound){.value = op_operand(shape->op, made_by(shape, "fir.shape") ? k : 2 * k + 1)};
  if (is_op(op, "hlfir.matmul")) {
    bool is_left = k == 0 && rank_of(op_operand(op, 0)) == 2;
    return extent_of(op_operand(op, !is_left), !is_left);
  }
  if (is_op(op, "hlfir.transpose"))
    return extent_of(op_operand(op, 0), 1 - k);
  if (is_op(op, "hlfir.cshift hlfir.eoshift hlfir.no_reassoc hlfir.as_expr"))
    return extent_of(op_operand(op, 0), k);
  if (is_op(op,
            "hlfir.sum hlfir.product hlfir.maxval hlfir.minval hlfir.count hlfir.any hlfir.all") &&
      match_int(without_converts(op_operand(op, 1)), &dim))
    return extent_of(op_operand(op, 0), k + (k >= dim - 1));
  return (Bound){.array = array, .number = k};
}

// Only a whole variable has lower bounds of its own.
static Bound lower_bound_of(Value *array, int k) {
  if (made_by(array, "fir.load"))
    return (Bound){.array = array, .number = k};
  return (Bound){.value = hlfir_lower_bound(array, k), .number = 1};
}

enum { LOWER_BOUND = 0, EXTENT = 1 }; // among the results of fir.box_dims

static Value *build_bound(const Site *site, Bound bound, int result) {
  Builder *b = site->b;
  if (!bound.array)
    return bound.value ? fir_convert(b, value_at(site, bound.value), type_index())
                       : fir_index(b, bound.number);
  Value *array = value_at(site, bound.array);
  if (fir_type_of(array)->kind == FIR_BOX)
    return op_result(fir_box_dims(b, array, (int)bound.number), result);
  Value *shape = fir_build(b, "hlfir.shape_of", VALUES(array),
                           type_opaque(format("!fir.shape<%d>", rank_of(array))));
  Value *extent = fir_build(b, "hlfir.get_extent", VALUES(shape), type_index());
  op_set_attr(extent->op, FIELD_dim, attr_int(type_index(), bound.number));
  return extent;
}

static bool is_bound_known(const Invariants *invariants, Bound bound) {
  const Value *source = bound.value ? bound.value : bound.array;
  return !source || is_known_on_host(invariants, source);
}

// ---- Comparing

static bool has_deferred_length(const Op *assignment) {
  const FirType *element = fir_element(fir_type_of(op_operand(assignment, 1)));
  return element->kind == FIR_CHARACTER && element->length == DYNAMIC_SIZE &&
         !op_attr(assignment, FIELD_keep_lhs_length_if_realloc);
}

static Value *differ(Builder *b, Value *x, Value *y) {
  return llvm_icmp(b, NE, fir_convert(b, x, I64), fir_convert(b, y, I64));
}

static Value *length_of(Builder *b, Value *string) {
  const FirType *type = fir_element(fir_type_of(string));
  if (type->length != DYNAMIC_SIZE && type->kind == FIR_CHARACTER)
    return llvm_i64(b, type->length);
  if (fir_type_of(string)->kind == FIR_BOX)
    return llvm_binary(b, OP_LLVM_SDIV, fir_build(b, "fir.box_elesize", VALUES(string), I64),
                       llvm_i64(b, type->character_bytes));
  if (made_by(string, "hlfir.declare"))
    return fir_segment_value(string->op, DECLARE_LENGTHS);
  if (made_by(string, "hlfir.designate"))
    return op_operand(string->op, string->op->operands.count - 1);
  return fir_build(b, "hlfir.get_length", VALUES(string), type_index());
}

static Value *address_in(Builder *b, Value *box) {
  return fir_build(b, "fir.box_addr", VALUES(box), fir_unwrap(box->type));
}

static Value *must_reallocate(const Site *site, const Op *assignment) {
  Builder *b = site->b;
  Value *from = op_operand(assignment, 0);
  Value *box = fir_load(b, value_at(site, op_operand(assignment, 1)));
  Value *must = fir_is_null(b, address_in(b, box));
  for (int k = 0; k < rank_of(from); k++)
    must = llvm_or(b, must,
                   differ(b, build_bound(site, extent_of(from, k), EXTENT),
                          op_result(fir_box_dims(b, box, k), EXTENT)));
  if (has_deferred_length(assignment))
    must = llvm_or(b, must, differ(b, length_of(b, box), length_of(b, from)));
  return must;
}

static void check_shapes(const Site *site, const Op *assignment, const char *hindrance) {
  Builder b = fir_when(site->b, must_reallocate(site, assignment));
  b.loc = assignment->loc;
  const char *message = format("this assignment must reallocate '%s', but %s; allocate it before "
                               "the construct",
                               place_name(place_of(op_operand(assignment, 1))), hindrance);
  fir_fail(&b, message);
}

// ---- Reallocating

static void release(Builder *b, Value *variable, Loc loc) {
  Place place = place_of(variable);
  const Op *global = global_of(place.declare);
  Value *old = address_in(b, fir_load(b, variable));
  Builder inside = fir_when(b, llvm_not(b, fir_is_null(b, old)));
  if (!op_attr(global ? global : place.declare, ACC_DECLARE_ATTR))
    fir_call(&inside, "__gw_fortran_require_absent", NULL,
             VALUES(fir_convert(&inside, old, fir_wrap("ref", I8)),
                    fir_string(&inside, format("%s:%u: this assignment must reallocate '%s'",
                                               loc.file, loc.line, place_name(place)))));
  build_named(&inside, "fir.freemem", VALUES(old), NO_TYPES);
}

static void reallocate(const Site *site, const Op *assignment) {
  Builder b = fir_when(site->b, must_reallocate(site, assignment));
  Site inside = {&b, site->construct, site->copies};
  Value *from = op_operand(assignment, 0), *variable = value_at(&inside, op_operand(assignment, 1));
  Values extents = {0}, bounds = {0};
  for (int k = 0; k < rank_of(from); k++) {
    vec_push(&extents, build_bound(&inside, extent_of(from, k), EXTENT));
    vec_push(&bounds, build_bound(&inside, lower_bound_of(from, k), LOWER_BOUND));
    vec_push(&bounds, vec_last(&extents));
  }
  release(&b, variable, assignment->loc);
  const Type *box_type = fir_unwrap(variable->type), *heap = fir_unwrap(box_type);
  Value *memory = fir_build(&b, "fir.allocmem", extents, heap);
  op_set_attr(memory->op, FIELD_in_type, attr_type(fir_unwrap(heap)));
  op_set_attr(memory->op, FIELD_fir_must_be_heap, attr_bool(true));
  fir_set_segments(memory->op, (int32_t[]){0, extents.count}, 2);
  Value *shape = extents.count
                     ? fir_build(&b, "fir.shape_shift", bounds,
                                 type_opaque(format("!fir.shapeshift<%d>", extents.count)))
                     : NULL;
  fir_store(&b, fir_embox(&b, memory, shape, NULL, box_type), variable);
}

static bool is_decidable_on_host(const Invariants *invariants, const Op *assignment) {
  Value *from = op_operand(assignment, 0);
  for (int k = 0; k < rank_of(from); k++)
    if (!is_bound_known(invariants, extent_of(from, k)) ||
        !is_bound_known(invariants, lower_bound_of(from, k)))
      return false;
  return !has_deferred_length(assignment) &&
         is_known_on_host(invariants, op_operand(assignment, 1)) &&
         is_path_known_on_host(invariants, assignment);
}

static bool is_used_before(const Op *construct, const Op *assignment) {
  Place place = place_of(op_operand(assignment, 1));
  Ops ops = ops_preorder(construct);
  for (int i = 0; ops.items[i] != assignment; i++)
    VEC_FOR_EACH (use, ops.items[i]->operands)
      if (fir_referenced_box(fir_type_of(use.value)) && is_same_place(place_of(use.value), place) &&
          !acc_is_op(ops.items[i]))
        return true;
  return false;
}

static const char *hindrance_on_host(const Op *construct, const Op *assignment) {
  const FirType *type = fir_referenced_box(fir_type_of(op_operand(assignment, 1)));
  if (type->is_polymorphic || !fir_element(type)->llvm || fir_has_allocatable(fir_element(type)))
    return "a construct cannot do that for its type";
  return is_used_before(construct, assignment) ? "the construct also uses it as it was" : NULL;
}

static void prepare_left_side(const Invariants *invariants, Op *construct, Op *assignment) {
  if (!is_decidable_on_host(invariants, assignment)) {
    Builder b = builder_before(assignment);
    check_shapes(&(Site){.b = &b}, assignment, "device code cannot do that");
    return;
  }
  Map copies = {0};
  Builder b = follow_path_on_host(construct, assignment, &copies);
  Site site = {&b, construct, &copies};
  const char *hindrance = hindrance_on_host(construct, assignment);
  if (hindrance)
    check_shapes(&site, assignment, hindrance);
  else
    reallocate(&site, assignment);
}

static void assign_in_place(Op *assignment) {
  Builder b = builder_before(assignment);
  Value *box = fir_load(&b, op_operand(assignment, 1));
  op_set_operand(assignment, 1,
                 fir_is_number(fir_data(fir_type_of(box))) ? address_in(&b, box) : box);
  op_set_attr(assignment, FIELD_realloc, NULL);
  op_set_attr(assignment, FIELD_keep_lhs_length_if_realloc, NULL);
}

static bool is_block_variable(const Value *variable, const Op *construct) {
  return made_by(variable, "hlfir.declare") && value_is_inside(variable, construct) &&
         made_by(op_operand(variable->op, 0), "fir.alloca");
}

// An array that is given a scalar must be allocated already.
static bool may_reallocate(const Op *assignment) {
  return rank_of(op_operand(assignment, 0)) == rank_of(op_operand(assignment, 1));
}

void pass_fortran_reallocate_on_host(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (construct, scopes) {
    Ops all = ops_named(construct, "hlfir.assign"), assignments = {0};
    VEC_FOR_EACH (assignment, all)
      if (op_attr(assignment, FIELD_realloc) &&
          !is_block_variable(op_operand(assignment, 1), construct))
        vec_push(&assignments, assignment);
    if (construct->code == OP_FUNC_FUNC || !assignments.count)
      continue;
    Invariants invariants = invariants_of(construct);
    VEC_FOR_EACH (assignment, assignments) {
      if (may_reallocate(assignment))
        prepare_left_side(&invariants, construct, assignment);
      assign_in_place(assignment);
    }
  }
}
