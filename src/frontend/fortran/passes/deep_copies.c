// Derived types with what their components lead to: under -gpu=deepcopy in every data clause, and
// always in a private copy, whose allocatables must be its own.
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"

#include "gangway/abi/directive.h"
#include "gangway/abi/fortran.h"
#include "ir/print.h"

// ---- Mapping

typedef struct {
  const Op *directive;
  const Type *record;
  Value *records; // a descriptor of those to search
  const char *name;
  int extent;
} Deep;

static Value *queue_of(Builder *b, const Op *directive) {
  const AccEntry *async = acc_takes_clause(directive, ACC_CLAUSE_ASYNC)
                              ? acc_entry_or_default(directive, ACC_CLAUSE_ASYNC, ACC_DEVICE_NVIDIA)
                              : NULL;
  return async && async->values.count ? fir_convert(b, async->values.items[0], I64)
                                      : llvm_i64(b, async ? GW_ASYNC_NOVAL : GW_ASYNC_SYNC);
}

static void map_components(Builder b, const Deep *deep, GwDirectiveKind kind, int flags) {
  const Op *directive = deep->directive;
  if (op_has_group(directive, FIELD_ifCond) && op_value(directive, FIELD_ifCond))
    b = fir_when(&b, op_value(directive, FIELD_ifCond));
  Value *type = fir_build(&b, "fir.type_desc", NO_VALUES, fir_wrap("tdesc", deep->record));
  op_set_attr(type->op, FIELD_in_type, attr_type(deep->record));
  fir_call(&b, "__gw_fortran_map_components", NULL,
           VALUES(llvm_i32(&b, kind), llvm_i32(&b, flags), llvm_i32(&b, deep->extent),
                  queue_of(&b, directive), fir_convert(&b, type, fir_wrap("ref", I8)),
                  fir_convert(&b, deep->records, fir_wrap("ref", I8)), fir_string(&b, deep->name)));
}

// `bounds` are those of a lowered clause.
static Value *describe_records(Builder *b, Value *base, int64_t bytes, Values bounds) {
  enum { RANK_SHIFT = 32 };
  Values words = {0};
  vec_push(&words, base);
  vec_push(&words, llvm_i64(b, bytes));
  vec_push(&words, llvm_i64(b, (int64_t)bounds.count << RANK_SHIFT));
  VEC_FOR_EACH (each, bounds) {
    AccBounds dim = acc_read_bounds(each->op);
    Value *stride = dim.stride_in_bytes ? dim.stride : llvm_mul(b, dim.stride, words.items[1]);
    Value *extent = llvm_add(b, llvm_sub(b, dim.upper, dim.lower), llvm_i64(b, 1));
    words.items[0] = llvm_element(b, I8, words.items[0], llvm_mul(b, dim.lower, stride));
    vec_push(&words, dim.lower);
    vec_push(&words, llvm_max(b, extent, llvm_i64(b, 0)));
    vec_push(&words, stride);
  }
  words.items[0] = llvm_select(b, fir_is_null(b, base), base, words.items[0]);
  Value *descriptor = fir_temporary(b, type_opaque(format("!fir.array<%dxi64>", words.count)));
  descriptor = fir_convert(b, descriptor, PTR);
  VEC_FOR_EACH (word, words)
    llvm_store(b, word, llvm_offset(b, descriptor, 8L * word_index));
  return descriptor;
}

// An array of fixed size has no bounds, and a polymorphic variable has a first one for its bytes.
static Value *describe_clause(Builder *b, AccData data, const FirType *type) {
  int64_t bytes = llvm_size_of(fir_element(type)->llvm);
  Values bounds = {0};
  for (int k = data.bounds.count > fir_rank(type); k < data.bounds.count; k++)
    vec_push(&bounds, data.bounds.items[k]);
  if (!data.bounds.count)
    vec_push(&bounds,
             acc_build_bounds(
                 b, (AccBounds){.lower = llvm_i64(b, 0),
                                .upper = llvm_i64(b, llvm_size_of(data.var_type) / bytes - 1),
                                .stride = llvm_i64(b, 1)}));
  Value *descriptor = describe_records(b, data.var, bytes, bounds);
  if (!data.bounds.count)
    op_erase(bounds.items[0]->op);
  return descriptor;
}

Builder builder_after_exits(Op *directive) {
  Op *last = directive;
  while (acc_is_data_exit(last->next))
    last = last->next;
  return builder_after(last);
}

static int direction_of(AccDataClause clause) {
  switch (clause) {
  case ACC_DATA_COPY:
    return GW_TO | GW_FROM;
  case ACC_DATA_COPYIN:
  case ACC_DATA_COPYIN_READONLY:
  case ACC_DATA_UPDATE_DEVICE:
    return GW_TO;
  case ACC_DATA_COPYOUT:
  case ACC_DATA_COPYOUT_ZERO:
  case ACC_DATA_UPDATE_HOST:
  case ACC_DATA_UPDATE_SELF:
    return GW_FROM;
  default:
    return clause == ACC_DATA_CREATE || clause == ACC_DATA_CREATE_ZERO || clause == ACC_DATA_DELETE
               ? 0
               : -1;
  }
}

void map_deeply(Op *directive, const Op *clause, const Value *variable) {
  const FirType *type = fir_type_of(variable);
  int flags = direction_of(clause_kind(clause));
  if (flags < 0 || !fir_has_descriptor(fir_element(type)) || !fir_element(type)->llvm ||
      op_attr(directive, CARRIER) || is_op(directive, "acc.declare_enter acc.declare_exit"))
    return;
  // That a construct only reads the record says nothing of its components' data.
  flags |= acc_is_implicit(clause) && flags ? GW_FROM : 0;
  Builder b = builder_before(directive);
  Deep deep = {directive, fir_element_type(variable->type),
               describe_clause(&b, acc_read_data(clause), type), op_text_attr(clause, FIELD_name),
               GW_WITH_POINTERS};
  if (directive->code == OP_ACC_ENTER_DATA) {
    map_components(builder_after(directive), &deep, GW_ENTER_DATA, flags);
  } else if (directive->code == OP_ACC_EXIT_DATA) {
    map_components(b, &deep, GW_EXIT_DATA,
                   flags | (op_attr(directive, FIELD_finalize) ? GW_FINALIZE : 0));
  } else if (directive->code == OP_ACC_UPDATE) {
    map_components(b, &deep, GW_UPDATE, flags | GW_IF_PRESENT);
  } else {
    deep.extent |= GW_WITH_RECORDS;
    map_components(b, &deep, GW_ENTER_DATA, flags & GW_TO);
    map_components(builder_after_exits(directive), &deep, GW_EXIT_DATA, flags & GW_FROM);
  }
}

// ---- Private copies. Each is an allocatable, so that one routine makes those of any size.

static const Type *holder_type(const Value *variable) {
  const Type *data = variable->type;
  while (fir_type(data)->kind == FIR_REFERENCE || fir_type(data)->kind == FIR_BOX)
    data = fir_unwrap(data);
  Text extents = {0};
  for (int k = 0; k < fir_rank(fir_type(data)); k++)
    text_add(&extents, "?x");
  if (extents.length)
    data = type_opaque(
        format("!fir.array<%s%s>", text_string(&extents), type_to_text(fir_element_type(data))));
  return fir_wrap("box", fir_wrap("heap", data));
}

static Value *box_of(Builder *b, Value *variable) {
  const FirType *type = fir_type_of(variable);
  if (type->kind == FIR_BOX || fir_referenced_box(type))
    return type->kind == FIR_BOX ? variable : fir_load(b, variable);
  const Op *declare = made_by(variable, "fir.declare");
  Values extents = {0};
  VEC_FOR_EACH (extent, type->target->extents)
    vec_push(&extents, fir_index(b, extent));
  return fir_embox(b, variable,
                   declare ? fir_segment_value(declare, SEGMENT_SHAPE) : fir_shape(b, extents),
                   NULL, fir_wrap("box", fir_unwrap(variable->type)));
}

static Value *untyped(Builder *b, Value *value) {
  bool is_box = fir_type_of(value)->kind == FIR_BOX;
  return fir_convert(b, value, type_opaque(is_box ? "!fir.box<none>" : "!fir.ref<!fir.box<none>>"));
}

static Value *address_in(Builder *b, Value *box) {
  const Type *target = fir_unwrap(box->type);
  return fir_build(b, "fir.box_addr", VALUES(box),
                   fir_type(target)->kind == FIR_REFERENCE ? target : fir_wrap("ref", target));
}

static Builder when_allocated(Builder *b, Value *box) {
  return fir_when(b, llvm_not(b, fir_is_null(b, address_in(b, box))));
}

static void fill_holder(Builder *b, Value *holder, Value *from) {
  const Type *type = fir_unwrap(holder->type);
  Values zeros = {0};
  while (zeros.count < fir_rank(fir_type(type)))
    vec_push(&zeros, fir_index(b, 0));
  Value *nothing = fir_build(b, "fir.zero_bits", NO_VALUES, fir_unwrap(type));
  fir_store(b, fir_embox(b, nothing, fir_shape(b, zeros), NULL, type), holder);
  Value *box = box_of(b, from);
  Builder inside = when_allocated(b, box);
  fir_call(&inside, "_FortranAAssignTemporary", NULL,
           VALUES(untyped(&inside, holder), untyped(&inside, box), fir_string(&inside, b->loc.file),
                  llvm_i32(&inside, b->loc.line)));
}

static void empty_holder(Builder b, Value *holder) {
  Value *box = fir_load(&b, holder);
  b = when_allocated(&b, box);
  fir_call(&b, "_FortranADestroyWithoutFinalization", NULL, VALUES(untyped(&b, box)));
  build_named(&b, "fir.freemem", VALUES(address_in(&b, box)), NO_TYPES);
}

// The host's value as it is now, on the device for the time of the construct.
static Value *take_snapshot(Op *construct, Value *variable, const char *name) {
  Builder b = builder_before(construct);
  Value *snapshot = fir_temporary(&b, holder_type(variable));
  fill_holder(&b, snapshot, variable);
  Deep deep = {construct, fir_element_type(variable->type), snapshot, name, GW_WITH_RECORDS};
  map_components(b, &deep, GW_ENTER_DATA, GW_TO);
  b = builder_after_exits(construct);
  map_components(b, &deep, GW_EXIT_DATA, 0);
  if (acc_entries(construct, ACC_CLAUSE_ASYNC).count)
    op_record_group_sizes(build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES));
  empty_holder(b, snapshot);
  return snapshot;
}

static Value *held_as(Builder *b, Value *holder, const Type *type) {
  if (fir_referenced_box(fir_type(type)))
    return holder;
  Value *box = fir_load(b, holder);
  return fir_convert(b, fir_type(type)->kind == FIR_BOX ? box : address_in(b, box), type);
}

// A copy of an outer copy is made from the outer one's holder, which knows its size.
static Value *source_of(Value *variable) {
  Value *value = variable;
  while (made_by(value, "fir.convert fir.box_addr fir.load") &&
         !fir_referenced_box(fir_type_of(value)))
    value = op_operand(value->op, 0);
  return fir_referenced_box(fir_type_of(value)) ? value : variable;
}

static void copy_in_region(Op *directive, Value *variable, const char *name) {
  Op *construct = acc_is_compute(directive) ? directive : acc_enclosing_compute(directive);
  Value *source = construct && !value_is_inside(variable, construct)
                      ? take_snapshot(construct, variable, name)
                      : source_of(variable);
  sink_addressing_up_to(directive, variable);
  Builder b = builder_at_start(op_body(directive, 0), directive->loc);
  Value *holder = fir_local(&b, holder_type(variable), name);
  Op *before_copy = b.before->prev;
  value_replace_inside(variable, held_as(&b, holder, variable->type), directive);
  Builder start = builder_after(before_copy);
  fill_holder(&start, holder, source);
  FOR_EACH_BLOCK (block, op_region(directive, 0))
    if (acc_is_op(block->last))
      empty_holder(builder_before(block->last), holder);
}

// An array of run-time size is given to its clause in a box.
static Value *variable_of_clause(const Op *clause) {
  Value *variable = acc_var(clause);
  return made_by(variable, "fir.embox fir.rebox") && !fir_segment_value(variable->op, SEGMENT_SLICE)
             ? op_operand(variable->op, 0)
             : variable;
}

// A private pointer has no target of its own.
static bool needs_own_components(const Value *variable) {
  const FirType *type = fir_type_of(variable), *box = fir_referenced_box(type);
  return fir_has_allocatable(fir_element(type)) && !(box && box->is_pointer);
}

static bool is_whole_variable(Value *variable) {
  const FirType *type = fir_type_of(variable), *box = fir_referenced_box(type);
  const Op *declare = made_by(variable, "fir.declare");
  return !(box ? box : type)->is_polymorphic &&
         (declare ? !fir_declares(declare, "optional")
                  : defined_by(without_converts(source_of(variable)), OP_LLVM_ALLOCA) != NULL);
}

static void replace_clauses(Op *directive, const char *group) {
  Values clauses = op_group(directive, group), kept = {0};
  VEC_FOR_EACH (clause, clauses) {
    Value *variable = variable_of_clause(clause->op);
    const char *name = op_text_attr(clause->op, FIELD_name);
    if (!needs_own_components(variable))
      vec_push(&kept, clause);
    else if (is_whole_variable(variable))
      copy_in_region(directive, variable, name);
    else
      diag_error(clause->op->loc,
                 "'%s' has allocatable components, so it can be private only as a whole variable "
                 "that is neither optional nor polymorphic",
                 name);
  }
  op_set_group(directive, group, kept);
  VEC_FOR_EACH (clause, clauses)
    if (!clause->uses)
      op_erase(clause->op);
}

void pass_fortran_copy_private_types(Op *module, const PassOptions *options) {
  (void)options;
  Ops directives = ops_named(module, "acc.parallel acc.serial acc.loop");
  VEC_FOR_EACH (directive, directives) {
    replace_clauses(directive, FIELD_privateOperands);
    replace_clauses(directive, FIELD_firstprivateOperands);
  }
}
