// A construct works on its own copies of descriptors. When it changes a pointer's association, as a
// swap of two time levels does, the host gets the new descriptor back, with its own address for the
// data.
#include "frontend/fortran/passes/loops.h"
#include "frontend/fortran/passes/passes.h"
#include "frontend/fortran/passes/usage.h"

// ---- Which pointers

static bool is_converted(const Value *value, const Value *from) {
  return value == from ||
         (made_by(value, "fir.convert") && is_converted(op_operand(value->op, 0), from));
}

static bool sets_pointer(const Op *op, const Value *pointer) {
  if (is_op(op, "fir.store"))
    return op_operand(op, 1) == pointer;
  return is_op(op, "fir.call") && op->operands.count && !op->results.count &&
         is_converted(op_operand(op, 0), pointer);
}

static bool reads_pointer(const Op *op, const Value *pointer) {
  VEC_FOR_EACH (use, op->operands)
    if (is_converted(use.value, pointer) && !is_op(op, "fir.convert") && !acc_is_op(op))
      return !sets_pointer(op, pointer);
  return false;
}

// Whether only constructs read it, each after setting it.
static bool is_scratch(const Value *pointer) {
  const Op *setter = NULL;
  if (!made_by(pointer, "fir.declare") || !made_by(op_operand(pointer->op, 0), "fir.alloca"))
    return false;
  Ops ops = ops_preorder(op_enclosing(pointer->op, OP_FUNC_FUNC));
  VEC_FOR_EACH (op, ops) {
    if (sets_pointer(op, pointer))
      setter = acc_enclosing_compute(op);
    else if (reads_pointer(op, pointer) && (!setter || setter != acc_enclosing_compute(op)))
      return false;
  }
  return true;
}

// What a parallel loop sets is each iteration's own.
bool is_associated_in_order(const Value *pointer, const Op *construct) {
  Ops ops = ops_named(construct, "fir.store fir.call");
  VEC_FOR_EACH (op, ops)
    if (sets_pointer(op, pointer) && runs_in_order(op))
      return true;
  return false;
}

static bool must_return(Lowering *lowering, const Op *construct, Value *pointer) {
  const FirType *box = fir_referenced_box(fir_type_of(pointer));
  if (!box || !box->is_pointer || made_by(pointer, "fir.alloca") ||
      !is_associated_in_order(pointer, construct))
    return false;
  Usage usage = {0};
  note_usage(lowering, &usage, pointer, construct);
  const Op *clause = clause_on(lowering, construct, variable_of(lowering, pointer));
  return !usage.has_private_copy && !(clause && is_private_copy(clause)) && !is_scratch(pointer);
}

// ---- Targets

// Addresses are integers, which nothing translates. The offsets bound the data around its base.
typedef struct {
  Value *host, *device, *low, *high;
} Target;
typedef VEC(Target) Targets;

static Value *as_integer(Builder *b, Value *address) {
  return llvm_cast(b, OP_LLVM_PTRTOINT, address, I64);
}

static Target measure(Lowering *lowering, Op *construct, Value *variable) {
  View view = view_at(lowering, construct, variable);
  Builder b = builder_before(construct);
  Value *zero = llvm_i64(&b, 0);
  Target target = {
      .host = as_integer(&b, view_address(&b, &view)), .low = zero, .high = view.element_bytes};
  for (int k = 0; k < view.rank; k++) {
    Value *last = llvm_max(&b, llvm_sub(&b, view.dims[k].extent, llvm_i64(&b, 1)), zero);
    Value *span = llvm_mul(&b, last, view_stride_bytes(&b, &view, k));
    target.low = llvm_add(&b, target.low, llvm_min(&b, span, zero));
    target.high = llvm_add(&b, target.high, llvm_max(&b, span, zero));
  }
  b = builder_at_start(op_body(construct, 0), construct->loc);
  view = view_of_variable(&lowering->views, &b, variable, false);
  target.device = as_integer(&b, view_address(&b, &view));
  return target;
}

static Targets find_targets(Lowering *lowering, Op *construct, Values outside) {
  Targets targets = {0};
  VEC_FOR_EACH (value, outside) {
    FirKind kind = fir_type_of(value)->kind;
    const Variable *variable =
        kind == FIR_REFERENCE || kind == FIR_BOX ? variable_of(lowering, value) : NULL;
    if (variable && variable->may_alias &&
        (variable->is_component || (made_by(value, "fir.declare") && !variable->may_be_absent)))
      vec_push(&targets, measure(lowering, construct, value));
  }
  return targets;
}

static Value *address_for_host(Builder *b, Targets targets, Value *device) {
  Value *host = device;
  VEC_FOR_EACH (target, targets) {
    Value *offset = llvm_binary(b, OP_LLVM_SUB, device, target.device);
    Value *is_inside =
        llvm_and(b, llvm_icmp(b, SGE, offset, target.low), llvm_icmp(b, SLT, offset, target.high));
    is_inside = llvm_and(b, is_inside, llvm_icmp(b, NE, target.device, llvm_i64(b, 0)));
    host = llvm_select(b, is_inside, llvm_binary(b, OP_LLVM_ADD, target.host, offset), host);
  }
  return host;
}

// ---- Returning

static void copy_descriptor(Builder *b, Value *to, Value *from, int64_t bytes) {
  for (int64_t at = sizeof(int64_t); at < bytes; at += sizeof(int64_t))
    llvm_store(b, llvm_load(b, I64, llvm_offset(b, from, at)), llvm_offset(b, to, at));
}

static void return_pointer(Op *construct, Value *pointer, Targets targets) {
  int64_t bytes = llvm_size_of(fir_type_of(pointer)->target->llvm);
  Builder b = builder_before(construct);
  Value *result = fir_temporary(&b, type_opaque(format("!fir.array<%dxi64>", (int)(bytes / 8))));
  FOR_EACH_BLOCK (block, op_region(construct, 0)) {
    if (!acc_is_op(block->last))
      continue;
    b = builder_before(block->last);
    Value *from = fir_build(&b, "fir.convert", VALUES(pointer), PTR),
          *to = fir_convert(&b, result, PTR);
    llvm_store(&b, address_for_host(&b, targets, as_integer(&b, llvm_load(&b, PTR, from))), to);
    copy_descriptor(&b, to, from, bytes);
  }
  b = builder_after_exits(construct);
  if (acc_entries(construct, ACC_CLAUSE_ASYNC).count)
    op_record_group_sizes(build(&b, OP_ACC_WAIT, NO_VALUES, NO_TYPES));
  b = fir_when(&b, llvm_not(&b, fir_is_null(&b, pointer)));
  fir_call(
      &b, "__gw_fortran_associate", NULL,
      VALUES(fir_convert(&b, pointer, PTR), fir_convert(&b, result, PTR), llvm_i64(&b, bytes)));
}

// Storage from the device's heap cannot become the host's.
static void check_allocations(Lowering *lowering, const Op *construct) {
  Ops frees = ops_named(construct, "fir.freemem"), stores = ops_named(construct, "fir.store");
  Map is_freed = {0};
  VEC_FOR_EACH (release, frees)
    if (place_of(op_operand(release, 0)).declare)
      set_add(&is_freed, place_of(op_operand(release, 0)).declare);
  VEC_FOR_EACH (store, stores) {
    const Op *box = made_by(op_operand(store, 0), "fir.embox");
    Value *variable = op_operand(store, 1);
    if (!box || !made_by(op_operand(box, 0), "fir.allocmem") || !made_by(variable, "fir.declare") ||
        set_has(&is_freed, variable->op) || !runs_in_order(store))
      continue;
    Usage usage = {0};
    note_usage(lowering, &usage, variable, construct);
    const Op *clause = clause_on(lowering, construct, variable_of(lowering, variable));
    if (!usage.has_private_copy && !(clause && is_private_copy(clause)))
      diag_error(store->loc,
                 "the host cannot see what a construct allocates; allocate '%s' before it",
                 variable_of(lowering, variable)->name);
  }
}

void return_associations(Lowering *lowering, Op *construct) {
  check_allocations(lowering, construct);
  Values outside = op_live_ins(construct), pointers = {0};
  VEC_FOR_EACH (value, outside)
    if (must_return(lowering, construct, value))
      vec_push(&pointers, value);
  Targets targets = pointers.count ? find_targets(lowering, construct, outside) : (Targets){0};
  VEC_FOR_EACH (pointer, pointers)
    return_pointer(construct, pointer, targets);
}
