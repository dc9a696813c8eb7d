// Array assignments and temporaries in device code, where the Fortran runtime and the heap are
// slow.
#include "dialect/acc/acc.h"
#include "frontend/fortran/fir/host_values.h"
#include "frontend/fortran/fir/variable.h"
#include "frontend/fortran/passes/passes.h"

#include <string.h>

// ---- Assignments

// An array with the shape to index it by, which a box does not need.
typedef struct {
  Value *array, *shape;
} Operand;

static Value *element_of(Builder *b, Operand operand, Values indices) {
  const Type *type = fir_wrap("ref", fir_element_type(operand.array->type));
  if (!fir_rank(fir_type_of(operand.array)))
    return fir_build(b, "fir.box_addr", VALUES(operand.array), type);
  Op *coor = fir_build(b, "fir.array_coor", VALUES(operand.array), type)->op;
  if (operand.shape)
    op_add_operand(coor, operand.shape);
  VEC_FOR_EACH (index, indices)
    op_add_operand(coor, index);
  fir_set_segments(coor, (int32_t[]){1, operand.shape != NULL, 0, indices.count, 0}, 5);
  return op_result(coor, 0);
}

static void copy_elements(Builder b, Operand to, Operand from, Values extents) {
  Values indices = fir_unordered_loops(&b, extents);
  fir_store(&b, fir_load(&b, element_of(&b, from, indices)), element_of(&b, to, indices));
}

static Values extents_of(Builder *b, Value *box) {
  Values extents = {0};
  for (int k = 0; k < fir_rank(fir_type_of(box)); k++)
    vec_push(&extents, op_result(fir_box_dims(b, box, k), 1));
  return extents;
}

static Operand heap_array(Builder *b, const Type *element, Values extents) {
  Text dimensions = {0};
  for (int k = 0; k < extents.count; k++)
    text_add(&dimensions, "?x");
  const char *inner = fir_wrap("array", element)->name + sizeof "!fir.array";
  const Type *type = type_opaque(format("!fir.array<%s%s", text_string(&dimensions), inner));
  Value *array = fir_build(b, "fir.allocmem", extents, fir_wrap("heap", type));
  op_set_attr(array->op, FIELD_in_type, attr_type(type));
  fir_set_segments(array->op, (int32_t[]){0, extents.count}, 2);
  const Type *shape = type_opaque(format("!fir.shape<%d>", extents.count));
  return (Operand){array, fir_build(b, "fir.shape", extents, shape)};
}

static bool is_temporary(Value *value) {
  while (value->op && value->op->operands.count && fir_is_addressing(value->op))
    value = op_operand(value->op, 0);
  if (made_by(value, "fir.declare"))
    return starts_with(op_text_attr(value->op, FIELD_uniq_name), ".tmp");
  return made_by(value, "fir.allocmem");
}

// Flang passes the left side as a descriptor that it stores just before the call.
static Op *store_before(const Op *call, const Value *reference) {
  for (Op *op = call->prev; op && !is_op(op, "fir.call"); op = op->prev)
    if (is_op(op, "fir.store") && op_operand(op, 1) == reference)
      return op;
  return NULL;
}

static void inline_assignment(Op *call) {
  Value *reference = without_converts(op_operand(call, 0));
  Op *store = made_by(reference, "fir.alloca") ? store_before(call, reference) : NULL;
  // OpenMP's recipe has just made the private copy, with the original's shape.
  bool is_new_copy =
      op_enclosing(call, OP_OMP_PRIVATE) && fir_referenced_box(fir_type_of(reference));
  if (!store && !is_new_copy)
    return;
  Builder b = builder_before(call);
  Operand to = {store ? op_operand(store, 0) : fir_load(&b, reference), NULL},
          from = {without_converts(op_operand(call, 1)), NULL};
  const FirType *type = fir_type_of(to.array);
  const Type *element = fir_element_type(to.array->type);
  if (type->is_polymorphic || !fir_element(type)->llvm || fir_has_allocatable(fir_element(type)) ||
      element != fir_element_type(from.array->type))
    return;
  Values extents = extents_of(&b, to.array);
  if (is_new_copy || !fir_rank(fir_type_of(from.array)) || is_temporary(from.array) ||
      is_temporary(to.array)) {
    copy_elements(b, to, from, extents);
  } else { // the two sides may overlap
    Operand copy = heap_array(&b, element, extents);
    copy_elements(b, copy, from, extents);
    copy_elements(b, to, copy, extents);
    build_named(&b, "fir.freemem", VALUES(copy.array), NO_TYPES);
  }
  op_erase(call);
  if (store)
    op_erase(store);
}

// Flang keeps the default of component `x` of type `_QMgridTcell` in the global
// `_QMgridE.di.cell.x`.
static const Op *default_value_of(const Op *module, const Type *record, const char *component) {
  const char *name = strchr(record->name, '<') + 1;
  name = arena_string(name, strcspn(name, "{(<>"));
  const char *tag = strrchr(name, 'T');
  return tag ? symbol_lookup(module, intern(format("%.*sE.di.%s.%s", (int)(tag - name), name,
                                                   tag + 1, component)))
             : NULL;
}

static bool copy_defaults(Op *call, Value *box) {
  const Type *record = fir_element_type(box->type);
  const FirType *type = fir_type(record);
  Ops defaults = {0};
  bool has_any = false;
  VEC_FOR_EACH (field, type->fields) {
    const Op *value = default_value_of(op_root(call), record, type->field_names.items[field_index]);
    if (!value && fir_element(field)->kind == FIR_RECORD)
      return false;
    has_any |= value != NULL;
    vec_push(&defaults, (Op *)value);
  }
  if (!has_any)
    return false;
  Builder b = builder_before(call);
  Values indices = fir_unordered_loops(&b, extents_of(&b, box));
  Value *object = fir_convert(&b, element_of(&b, (Operand){box, NULL}, indices), PTR);
  VEC_FOR_EACH (value, defaults) {
    if (!value)
      continue;
    Value *from = fir_convert(&b, fir_address_of(&b, value), PTR);
    Value *to = llvm_offset(&b, object, llvm_member_offset(type->llvm, value_index));
    llvm_memcpy(&b, to, from, llvm_i64(&b, llvm_size_of(type->fields.items[value_index]->llvm)));
  }
  return true;
}

// Leaves types with descriptors to the device's library.
static void inline_initialization(Op *call) {
  Value *box = without_converts(op_operand(call, 0));
  const FirType *type = fir_type_of(box);
  if (type->kind != FIR_BOX || type->is_polymorphic || !fir_element(type)->llvm ||
      fir_has_descriptor(fir_element(type)))
    return;
  const Op *declare =
      made_by(box, "fir.embox") ? made_by(op_operand(box->op, 0), "fir.declare") : NULL;
  // A structure constructor goes on to assign every component.
  if ((declare && equals(op_text_attr(declare, FIELD_uniq_name), "ctor.temp")) ||
      copy_defaults(call, box))
    op_erase(call);
}

void pass_fortran_inline_runtime_assignments(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = all_device_code(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops calls = ops_named(scope, "fir.call");
    VEC_FOR_EACH (call, calls)
      if (equals(fir_callee(call), "_FortranAAssign") ||
          equals(fir_callee(call), "_FortranAAssignTemporary"))
        inline_assignment(call);
      else if (equals(fir_callee(call), "_FortranAInitialize"))
        inline_initialization(call);
  }
}

// Flang lets an atomic read assign to a variable of another type, and leaves the conversion out.
void pass_fortran_convert_atomic_reads(Op *module, const PassOptions *options) {
  (void)options;
  Ops reads = ops_with_code(module, OP_ACC_ATOMIC_READ);
  VEC_FOR_EACH (read, reads) {
    Value *variable = op_value(read, FIELD_v);
    const Type *type = op_type_attr(read, FIELD_element_type), *wanted = fir_unwrap(variable->type);
    if (type == wanted)
      continue;
    Op *statement = op_parent(read)->code == OP_ACC_ATOMIC_CAPTURE ? op_parent(read) : read;
    Builder b = builder_before(statement);
    Value *value = fir_temporary(&b, type);
    op_set_group(read, FIELD_v, VALUES(value));
    b = builder_after(statement);
    fir_store(&b, fir_convert_number(&b, fir_load(&b, value), wanted), variable);
  }
}

// ---- Values that WHERE and FORALL save

// The iteration's position in the loops between the op and `outer`, from 1. They become unordered.
static Value *iteration_number(Op *op, const Block *outer) {
  Builder b = builder_before(op);
  Value *number = llvm_i64(&b, 1), *stride = number;
  for (; op->block != outer; op = op_parent(op)) {
    Op *loop = op_parent(op);
    if (!is_op(loop, "fir.do_loop"))
      continue;
    op_set_attr(loop, FIELD_unordered, attr_unit());
    Value *first = fir_convert(&b, op_operand(loop, 0), I64),
          *step = fir_convert(&b, op_operand(loop, 2), I64);
    Value *done = llvm_sub(&b, fir_convert(&b, block_arg(op_body(loop, 0), 0), I64), first);
    Value *span =
        llvm_add(&b, llvm_sub(&b, fir_convert(&b, op_operand(loop, 1), I64), first), step);
    number = llvm_add(&b, number, llvm_mul(&b, llvm_binary(&b, OP_LLVM_SDIV, done, step), stride));
    stride = llvm_mul(&b, stride, llvm_binary(&b, OP_LLVM_SDIV, span, step));
  }
  return fir_convert(&b, number, type_index());
}

// Flang packs them with a counter, which orders the iterations; but the array has room for all.
static void index_by_iteration(const Op *declare) {
  FOR_EACH_USE (use, op_result(declare, 0)) {
    Value *index =
        is_op(use->user, "fir.array_coor") ? fir_segment_value(use->user, COOR_INDICES) : NULL;
    Op *load = made_by(index, "fir.load");
    if (!load || !op_ancestor_in(load, declare->block))
      continue;
    Value *counter = op_operand(load, 0);
    op_replace(load, VALUES(iteration_number(load, declare->block)));
    bool is_read = false;
    FOR_EACH_USE (other, counter)
      is_read |= !is_op(other->user, "fir.store");
    while (!is_read && counter->uses)
      op_erase(counter->uses->user);
  }
}

void pass_fortran_index_saved_values(Op *module, const PassOptions *options) {
  (void)options;
  Ops declares = ops_named(module, "fir.declare");
  VEC_FOR_EACH (declare, declares) {
    const char *name = op_text_attr(declare, FIELD_uniq_name);
    if ((equals(name, ".tmp.where") || equals(name, ".tmp.forall")) &&
        acc_enclosing_compute(declare))
      index_by_iteration(declare);
  }
}

// ---- Storage

// The fir.freemem of an allocation, if that is in the same block; else NULL.
static Op *release_of(Value *address, const Block *block) {
  FOR_EACH_USE (use, address) {
    Op *user = use->user;
    if (is_op(user, "fir.freemem"))
      return user->block == block ? user : NULL;
    Op *release = derives_address(user) ? release_of(op_result(user, 0), block) : NULL;
    if (release)
      return release;
  }
  return NULL;
}

// Whether computing the value reads what may be absent, or lies behind a pointer or a subscript; or
// divides.
static bool may_fault(const Value *value, const Op *construct) {
  const Op *op = value->op;
  if (!value_is_inside(value, construct))
    return is_op(op, "fir.declare") && fir_declares(op, "optional");
  bool may = (is_op(op, "fir.load") && value_is_inside(op_operand(op, 0), construct)) ||
             (is_op(op, "arith.divsi arith.remsi") &&
              !match_int(without_converts(op_operand(op, 1)), NULL));
  VEC_FOR_EACH (use, op->operands)
    may |= may_fault(use.value, construct);
  return may;
}

// Zero if the construct is known not to reach the allocation.
static Value *size_on_host(Op *construct, const Op *allocation, Value *size, bool is_path_known) {
  Builder b = builder_before(construct);
  Map copies = {0};
  if (!is_path_known || op_parent(allocation) == construct)
    return build_on_host(&b, construct, size, &copies);
  Value *variable = fir_temporary(&b, size->type);
  fir_store(&b, fir_convert(&b, llvm_i64(&b, 0), size->type), variable);
  Builder reached = follow_path_on_host(construct, allocation, &copies);
  fir_store(&reached, build_on_host(&reached, construct, size, &copies), variable);
  return fir_load(&b, variable);
}

// A temporary that the whole construct shares becomes an array that it creates on the device.
static bool share(Op *allocation, Op *release, Op *construct) {
  Invariants invariants = invariants_of(construct);
  bool is_path_known = is_path_known_on_host(&invariants, allocation);
  VEC_FOR_EACH (use, allocation->operands)
    if (!is_known_on_host(&invariants, use.value) ||
        (!is_path_known && may_fault(use.value, construct)))
      return false;
  Builder b = builder_before(construct);
  Map copies = {0};
  VEC_FOR_EACH (use, allocation->operands)
    map_put(&copies, use.value, size_on_host(construct, allocation, use.value, is_path_known));
  Value *array = op_result(build_clone(&b, allocation, &copies), 0);
  op_replace(allocation, VALUES(array));
  op_set_operand(release, 0, array);
  op_move_after(release, construct);
  return true;
}

static void move_to_stack(Op *allocation, Op *release) {
  Builder b = builder_before(allocation);
  const FirType *type = fir_type(op_type_attr(allocation, FIELD_in_type));
  Value *count = NULL;
  if (!type->llvm) {
    Views views = {0};
    View view = view_of_variable(&views, &b, op_result(allocation, 0), false);
    count = view.rank ? llvm_i64(&b, 1) : view.element_bytes;
    if (view.rank)
      count = llvm_mul(&b, view.dims[view.rank - 1].stride, view.dims[view.rank - 1].extent);
    count = llvm_max(&b, count, llvm_i64(&b, 0));
    op_erase(view.base->op);
    type = fir_element(type);
  }
  Value *address = llvm_alloca(&b, type->llvm ? type->llvm : I8, count);
  op_replace(allocation, VALUES(fir_convert(&b, address, op_result(allocation, 0)->type)));
  op_erase(release);
}

static bool is_in_parallel_loop(const Op *op, bool is_fixed_size) {
  while ((op = op_enclosing(op, OP_ACC_LOOP)))
    if (is_fixed_size || !op_attr(op, UNDIRECTED_LOOP) || op_attr(op, UNORDERED_LOOP))
      return true;
  return false;
}

static void place_allocation(Op *allocation, Op *scope) {
  Op *release = release_of(op_result(allocation, 0), allocation->block);
  if (!release || op_attr(allocation, FIELD_fir_must_be_heap))
    return;
  bool is_fixed_size = allocation->operands.count == 0;
  bool is_shared = acc_is_compute(scope) && !is_in_parallel_loop(allocation, is_fixed_size);
  if (is_shared && share(allocation, release, scope))
    return;
  // What the construct shares, or a routine makes when the host calls it, may not fit a stack.
  if (is_fixed_size || (acc_is_compute(scope) && !is_shared))
    move_to_stack(allocation, release);
}

// A variable of a BLOCK construct belongs where the source declares it.
static void place_declaration(Op *declare) {
  Value *storage = op_operand(declare, 0);
  Op *alloca = made_by(storage, "fir.alloca");
  if (alloca && value_has_one_use(storage) && fir_type_of(storage)->target->llvm) {
    Builder b = builder_before(declare);
    const char *name = op_text_attr(alloca, FIELD_bindc_name);
    storage = fir_local(&b, op_type_attr(alloca, FIELD_in_type), name);
    op_replace(alloca, VALUES(storage));
  }
  op_replace(declare, VALUES(storage));
}

void pass_fortran_place_temporaries(Op *module, const PassOptions *options) {
  (void)options;
  Ops scopes = device_scopes(module);
  VEC_FOR_EACH (scope, scopes) {
    Ops ops = ops_preorder(scope);
    VEC_FOR_EACH (op, ops) {
      if (is_op(op, "fir.declare") && (acc_is_compute(scope) || op_enclosing(op, OP_ACC_LOOP)))
        place_declaration(op);
      else if (is_op(op, "fir.allocmem"))
        place_allocation(op, scope);
    }
  }
}
