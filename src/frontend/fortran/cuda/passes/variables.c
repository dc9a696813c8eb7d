// cuda-place-variables. In host code, the address of a device variable is the device's:
//
// - an allocatable or a pointer keeps its descriptor on the host, and names its allocator there;
// - a local variable is allocated where it is declared;
// - a static one keeps its place on the host, by which the present table finds its true memory.
#include "analysis/results.h"
#include "dialect/acc/acc.h"
#include "frontend/fortran/cuda/passes/memory.h"
#include "passes/pass.h"

static Value *allocate(Builder *b, const char *function, const Op *declare, Value *first) {
  Value *variable = op_result(declare, 0), *bytes = variable_bytes(b, declare);
  if (!bytes)
    return first;
  tell_place(b);
  return call_cuda_runtime(b, function, fir_wrap("ref", I8),
                           VALUES(first, bytes, llvm_i32(b, memory_of(variable)),
                                  fir_string(b, name_for_messages(variable))));
}

// ---- Local variables

static void release_at(Op *end, Value *holder) {
  Builder b = builder_before(end);
  call_cuda_runtime(&b, "__gw_cuda_release", NULL, VALUES(fir_load(&b, holder)));
}

// The memory of a BLOCK's variable is given back when the BLOCK is next entered, or the procedure
// or the construct around it ends.
static void place_local(Op *declare) {
  Region *region = declare->block->region;
  Builder b = builder_at_start(region->first, declare->loc);
  Value *holder = fir_temporary(&b, fir_wrap("llvm_ptr", I8));
  fir_store(&b, fir_convert(&b, llvm_i64(&b, 0), fir_unwrap(holder->type)), holder);
  b = builder_before(declare);
  Value *address = allocate(&b, "__gw_cuda_local", declare, fir_load(&b, holder));
  fir_store(&b, fir_convert(&b, address, fir_unwrap(holder->type)), holder);
  Value *old = op_operand(declare, 0);
  op_set_operand(declare, 0, fir_convert(&b, address, old->type));
  fir_erase_if_dead(old);
  FOR_EACH_BLOCK (block, region)
    if (!block->last->successors.count && !is_op(block->last, "fir.unreachable"))
      release_at(block->last, holder);
}

// ---- Static variables

static Value *static_address(Builder *b, const Op *declare) {
  Value *host = op_operand(declare, 0);
  return fir_convert(b, allocate(b, "__gw_cuda_static", declare, host), host->type);
}

// A WHERE, a FORALL or an assignment with vector subscripts copies the arrays declared outside it.
static Op *statement_of(Op *op) {
  Op *statement = op;
  for (Op *outer = op_parent(op); outer; outer = op_parent(outer))
    if (is_op(outer, "hlfir.where hlfir.forall hlfir.region_assign"))
      statement = outer;
  return statement;
}

// The compute construct that the op is in or is a clause of; else its statement.
static Op *construct_of(Op *op) {
  if (acc_enclosing_compute(op))
    return acc_enclosing_compute(op);
  if (acc_is_data_exit(op))
    return construct_of(acc_device_var(op)->op);
  if (acc_is_data_entry(op))
    FOR_EACH_USE (use, op_result(op, 0))
      if (acc_is_compute(use->user))
        return use->user;
  return statement_of(op);
}

// The program may change devices at any time, so each use asks again. A procedure that a construct
// calls may reach the variable by its name.
static Op *declare_again(Op *declare, Op *before, const Op *construct) {
  Builder b = builder_before(before);
  Value *address = static_address(&b, declare);
  Op *copy = build_clone(&b, declare, &(Map){0});
  op_set_operand(copy, 0, address);
  if (ops_named(construct, "fir.call").count)
    op_set_attr(copy, FIELD_fortran_attrs, attr_opaque("#fir.var_attrs<target>"));
  return copy;
}

static void translate_uses(const Op *function, const Map *statics) {
  Ops ops = ops_preorder(function);
  Map copies_for = {0};
  VEC_FOR_EACH (op, ops) {
    for (int i = 0; i < op->operands.count; i++) {
      Value *variable = op_operand(op, i);
      if (!variable->op || !set_has(statics, variable->op))
        continue;
      Op *construct = construct_of(op);
      if (!map_get(&copies_for, construct))
        map_put(&copies_for, construct, NEW(Map));
      Map *copies = map_get(&copies_for, construct);
      if (!map_get(copies, variable->op))
        map_put(
            copies, variable->op,
            declare_again(variable->op, op_is_inside(op, construct) ? construct : op, construct));
      op_set_operand(op, i, op_result(map_get(copies, variable->op), variable->index));
    }
  }
}

static bool is_used(const Op *declare) {
  return op_result(declare, 0)->uses || op_result(declare, 1)->uses;
}

static void place_variable(Op *declare, Map *statics) {
  Value *storage = op_operand(declare, 0), *variable = op_result(declare, 0);
  GwMemory memory = memory_of(variable);
  if (fir_referenced_box(fir_type_of(storage)) || !is_used(declare) ||
      (memory != GW_DEVICE_MEMORY && memory != GW_MANAGED_MEMORY))
    return;
  Builder b = builder_before(declare);
  if (fir_segment_value(declare, DECLARE_STORAGE))
    diag_error(declare->loc, "'%s' is %s, so it cannot be in a common block or an equivalence",
               name_for_messages(variable), op_text_attr(declare, CUDA_MEMORY));
  else if (made_by(storage, "fir.alloca") && !fir_segment_value(declare, DECLARE_SCOPE))
    place_local(declare);
  else if (made_by(storage, "fir.address_of") && memory == GW_MANAGED_MEMORY)
    op_set_operand(declare, 0, static_address(&b, declare));
  else if (made_by(storage, "fir.address_of") && !fir_declares(declare, "parameter"))
    set_add(statics, declare);
}

// ---- Allocatables and pointers

static void choose_allocator(Op *before, Value *descriptor, GwMemory memory) {
  Builder b = builder_before(before);
  tell_place(&b);
  call_cuda_runtime(
      &b, "__gw_cuda_choose_allocator", NULL,
      VALUES(descriptor, llvm_i32(&b, memory), fir_string(&b, name_for_messages(descriptor))));
}

// The host sets up a source's values, or a type's defaults, in its own memory.
static void follow_allocation(Op *call, Value *descriptor) {
  GwMemory memory = memory_of(descriptor);
  bool has_values = ends_with(fir_callee(call), "Source") ||
                    fir_element(fir_type_of(descriptor))->kind == FIR_RECORD;
  bool moves = memory == GW_DEVICE_MEMORY && has_values;
  choose_allocator(call, descriptor, moves ? GW_HOST_MEMORY : memory);
  Builder b = builder_after(call);
  if (moves)
    call_cuda_runtime(&b, "__gw_cuda_move_to_device", NULL, VALUES(descriptor, op_result(call, 0)));
}

static void follow_descriptor(Op *op) {
  bool assigns = is_op(op, "hlfir.assign") && op_attr(op, FIELD_realloc);
  const char *callee = fir_callee(op);
  bool allocates = starts_with(callee, "_FortranAAllocatableAllocate") ||
                   starts_with(callee, "_FortranAPointerAllocate");
  if (!assigns && !allocates && !starts_with(callee, "_FortranAPointerDeallocate"))
    return;
  Value *descriptor = without_converts(op_operand(op, assigns));
  if (memory_of(descriptor) == GW_HOST_MEMORY)
    return;
  if (allocates)
    follow_allocation(op, descriptor);
  else
    choose_allocator(op, descriptor, memory_of(descriptor));
}

// ---- Compute constructs

static bool has_clause(const Op *construct, const Value *variable) {
  VEC_FOR_EACH (use, construct->operands)
    if (acc_is_data_entry(use.value->op) && acc_var(use.value->op)->op == variable->op)
      return true;
  return false;
}

// The runtime knows device memory when it sees it, so this is for scalars, and for speed.
static void pass_device_variables(Op *construct) {
  Values outside = op_live_ins(construct);
  VEC_FOR_EACH (value, outside) {
    if (!made_by(value, "hlfir.declare") || memory_of(value) != GW_DEVICE_MEMORY ||
        has_clause(construct, value))
      continue;
    Builder b = builder_before(construct);
    Value *variable = op_result(value->op, fir_type_of(op_result(value->op, 0))->kind == FIR_OTHER);
    Op *clause = acc_build_entry(&b, OP_ACC_DEVICEPTR,
                                 (AccData){.var = variable,
                                           .var_type = I8,
                                           .is_implicit = true,
                                           .name = name_for_messages(value)});
    acc_set_entries(clause, ACC_CLAUSE_ASYNC, acc_entries(construct, ACC_CLAUSE_ASYNC));
    op_add_to_group(construct, FIELD_dataClauseOperands, op_result(clause, 0));
  }
}

static bool is_kernel_do(const Op *construct) {
  AccEntries queues = acc_entries(construct, ACC_CLAUSE_ASYNC);
  return queues.count && queues.items[0].values.count &&
         equals(fir_callee(without_converts(queues.items[0].values.items[0])->op),
                "__gw_cuda_queue");
}

static bool sets_host_array(const Op *construct) {
  Ops assigns = ops_named(construct, "hlfir.assign");
  VEC_FOR_EACH (assign, assigns) {
    const Value *target = op_operand(assign, 1);
    if ((made_by(target, "hlfir.designate") || fir_rank(fir_type_of(target))) &&
        memory_of(target) != GW_DEVICE_MEMORY && memory_of(target) != GW_MANAGED_MEMORY)
      return true;
  }
  return false;
}

// The host goes on at once, unless results are to be copied back to it.
static void settle_results(Op *kernel_do) {
  op_set_attr(kernel_do, GW_IMPLIES_RESULTS, attr_unit());
  if (sets_host_array(kernel_do))
    acc_set_entries(kernel_do, ACC_CLAUSE_ASYNC, (AccEntries){0});
}

void pass_cuda_place_variables(Op *module, const PassOptions *options) {
  (void)options;
  Ops ops = host_ops(module);
  Map statics = {0};
  VEC_FOR_EACH (op, ops) {
    if (is_op(op, "hlfir.declare") && op_attr(op, CUDA_MEMORY))
      place_variable(op, &statics);
    else if (op->block)
      follow_descriptor(op);
  }
  FOR_EACH_OP (function, op_body(module, 0))
    if (statics.count && function->code == OP_FUNC_FUNC)
      translate_uses(function, &statics);
  VEC_FOR_EACH (op, ops) {
    if (acc_is_compute(op) && is_kernel_do(op))
      settle_results(op);
    if (acc_is_compute(op))
      pass_device_variables(op);
  }
}
