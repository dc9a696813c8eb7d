// Derived types with what their components lead to: under -gpu=deepcopy in every data clause, and
// always in a private copy, whose allocatables must be its own.
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"

#include "gangway/abi/directive.h"
#include "gangway/abi/fortran.h"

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
      is_op(directive, "acc.declare_enter acc.declare_exit"))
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

// ---- Private copies

static Value *box_of(Builder *b, Value *variable) {
  const FirType *type = fir_type_of(variable)->target;
  Values operands = {0}, extents = {0};
  vec_push(&operands, variable);
  VEC_FOR_EACH (extent, type->extents)
    vec_push(&extents, fir_index(b, extent));
  if (extents.count)
    vec_push(&operands, fir_build(b, "fir.shape", extents,
                                  type_opaque(format("!fir.shape<%d>", extents.count))));
  Value *box = fir_build(b, "fir.embox", operands, fir_wrap("box", fir_unwrap(variable->type)));
  fir_set_segments(box->op, (int32_t[]){1, extents.count > 0, 0, 0, 0}, 5);
  return box;
}

static Value *untyped_box_of(Builder *b, Value *variable) {
  return fir_convert(b, box_of(b, variable), type_opaque("!fir.box<none>"));
}

static void copy_into_new(Builder *b, Value *to, Value *from) {
  Value *box = box_of(b, to), *descriptor = fir_temporary(b, box->type);
  fir_store(b, box, descriptor);
  fir_call(b, "_FortranAAssignTemporary", NULL,
           VALUES(fir_convert(b, descriptor, type_opaque("!fir.ref<!fir.box<none>>")),
                  untyped_box_of(b, from), fir_string(b, b->loc.file), llvm_i32(b, b->loc.line)));
}

static void destroy(Builder b, Value *variable) {
  fir_call(&b, "_FortranADestroyWithoutFinalization", NULL, VALUES(untyped_box_of(&b, variable)));
}

// The host's value as it is now, on the device for the time of the construct.
static Value *take_snapshot(Op *construct, Value *variable, const char *name) {
  const FirType *type = fir_type_of(variable);
  Builder b = builder_before(construct);
  Value *snapshot = fir_temporary(&b, fir_unwrap(variable->type));
  copy_into_new(&b, snapshot, variable);
  AccData data = {.var = fir_convert(&b, snapshot, PTR), .var_type = type->target->llvm};
  Deep deep = {construct, fir_element_type(variable->type), describe_clause(&b, data, type), name,
               GW_WITH_RECORDS};
  map_components(b, &deep, GW_ENTER_DATA, GW_TO);
  b = builder_after_exits(construct);
  map_components(b, &deep, GW_EXIT_DATA, 0);
  if (acc_entries(construct, ACC_CLAUSE_ASYNC).count)
    op_record_group_sizes(build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES));
  destroy(b, snapshot);
  return snapshot;
}

static void copy_in_region(Op *directive, Value *variable, const char *name) {
  Op *construct = acc_is_compute(directive) ? directive : acc_enclosing_compute(directive);
  Value *source = construct && !value_is_inside(variable, construct)
                      ? take_snapshot(construct, variable, name)
                      : variable;
  sink_addressing(directive);
  Builder b = builder_at_start(op_body(directive, 0), directive->loc);
  Value *local = fir_local(&b, fir_unwrap(variable->type), name);
  Value *storage = without_converts(variable);
  value_replace_inside(storage, fir_convert(&b, local, storage->type), directive);
  copy_into_new(&b, local, source);
  FOR_EACH_BLOCK (block, op_region(directive, 0))
    if (acc_is_op(block->last))
      destroy(builder_before(block->last), local);
}

static bool is_whole_variable(Value *variable) {
  const FirType *type = fir_type_of(variable);
  const Op *declare = made_by(variable, "fir.declare");
  return type->kind == FIR_REFERENCE && type->target->kind != FIR_BOX && type->target->llvm &&
         (declare ? !fir_declares(declare, "optional")
                  : defined_by(without_converts(variable), OP_LLVM_ALLOCA) != NULL);
}

static void replace_clauses(Op *directive, const char *group) {
  Values clauses = op_group(directive, group), kept = {0};
  VEC_FOR_EACH (clause, clauses) {
    Value *variable = acc_var(clause->op);
    const char *name = op_text_attr(clause->op, FIELD_name);
    if (!fir_has_allocatable(fir_element(fir_type_of(variable))))
      vec_push(&kept, clause);
    else if (is_whole_variable(variable))
      copy_in_region(directive, variable, name);
    else
      diag_error(clause->op->loc,
                 "'%s' has allocatable components, so it can be private only as a whole variable "
                 "of fixed size that is not optional",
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
