#include "passes/to_simt/estimate.h"

#include "analysis/loops.h"
#include "dialect/acc/acc.h"
#include "passes/to_simt/kernel.h"

enum { MAX_STAND_IN_BYTES = 512 };

static Value *is_null(Builder *b, Value *pointer) {
  return llvm_icmp(b, EQ, pointer, llvm_zero(b, PTR));
}

static bool is_unknown(const Value *guess) {
  return defined_by(guess, OP_LLVM_ZERO);
}

// Only a whole variable in a clause is sure to be readable on the host.
static Value *host_variable(Estimator *e, Value *operand) {
  const Op *clause = operand->op;
  bool is_whole = clause && acc_is_data_entry(clause) && clause->code != OP_ACC_DEVICEPTR &&
                  !op_group(clause, FIELD_bounds).count;
  return is_whole ? op_operand(clause, 0) : llvm_zero(e->host, PTR);
}

static Value *estimate_argument(Estimator *e, Value *argument) {
  Value *operand = compute_operand_of(argument);
  if (!operand)
    return llvm_zero(e->host, argument->type);
  if (!e->is_launch)
    return estimate(e, operand);
  return is_llvm_ptr(operand->type) ? host_variable(e, operand) : operand;
}

static Value *estimate_load(Estimator *e, const Op *load) {
  Builder *b = e->host;
  const Type *type = accessed_type(load);
  Value *address = estimate(e, accessed_address(load));
  if (is_unknown(address))
    return llvm_zero(b, type);
  Op *branch = scf_if(b, is_null(b, address), TYPES(type));
  Builder absent = builder_in(branch, 0), present = builder_in(branch, 1);
  scf_set_yield(branch, 0, VALUES(llvm_zero(&absent, type)));
  scf_set_yield(branch, 1, VALUES(llvm_load(&present, type, address)));
  return op_result(branch, 0);
}

static void replay_write(Estimator *e, Op *write, Value *alloca, Value *stand_in) {
  Builder *b = e->host;
  bool is_copy = is_memory_copy(write);
  int64_t offset = 0, bytes = is_copy ? 0 : llvm_size_of(accessed_type(write));
  if (strip_constant_offsets(op_operand(write, !is_copy), &offset) != alloca ||
      (is_copy && !match_int(op_operand(write, 2), &bytes)) || offset < 0 ||
      offset + bytes > llvm_size_of(op_type_attr(stand_in->op, FIELD_elem_type)))
    return;
  Value *source = estimate(e, op_operand(write, is_copy));
  Value *target = llvm_offset(b, stand_in, offset);
  if (!is_copy) {
    llvm_store(b, source, target);
  } else if (!is_unknown(source)) {
    Builder present = builder_in(scf_if(b, is_null(b, source), NO_TYPES), 1);
    llvm_memcpy(&present, target, source, llvm_i64(&present, bytes));
  }
}

static void collect_writes(Value *address, Ops *writes) {
  FOR_EACH_USE (use, address) {
    if (use->user->code == OP_LLVM_GETELEMENTPTR && use_index(use) == 0)
      collect_writes(op_result(use->user, 0), writes);
    else if (is_plain_store(use->user) || is_memory_copy(use->user))
      vec_push(writes, use->user);
  }
}

// Arguments passed by reference and Fortran's descriptors are small variables like this.
static Value *estimate_variable(Estimator *e, Value *alloca) {
  const Type *type = op_type_attr(alloca->op, FIELD_elem_type);
  if (!is_int(op_operand(alloca->op, 0), 1) || llvm_size_of(type) > MAX_STAND_IN_BYTES)
    return llvm_zero(e->host, PTR);
  const Op *function = e->host->block->region->op;
  if (function->code != OP_LLVM_FUNC)
    function = op_enclosing(function, OP_LLVM_FUNC);
  Builder entry = builder_at_start(op_body(function, 0), e->host->loc);
  Value *stand_in = llvm_alloca(&entry, type, NULL);
  llvm_store(e->host, llvm_zero(e->host, type), stand_in);
  map_put(&e->guesses, alloca, stand_in);
  Ops writes = {0};
  collect_writes(alloca, &writes);
  VEC_FOR_EACH (write, writes)
    replay_write(e, write, alloca, stand_in);
  return stand_in;
}

static bool is_host_global(const Op *address) {
  const Op *symbol = symbol_lookup(op_root(address), op_text_attr(address, FIELD_global_name));
  return symbol->code == OP_LLVM_GLOBAL && !op_attr(symbol, FIELD_thread_local_);
}

static Value *estimate_pointer(Estimator *e, Value *pointer) {
  Builder *b = e->host;
  int64_t offset = 0;
  Value *base = strip_constant_offsets(pointer, &offset);
  if (base != pointer) {
    base = estimate(e, base);
    return is_unknown(base) ? base
                            : llvm_select(b, is_null(b, base), base, llvm_offset(b, base, offset));
  }
  if (defined_by(pointer, OP_LLVM_ALLOCA))
    return estimate_variable(e, pointer);
  if (defined_by(pointer, OP_LLVM_ADDRESSOF) && is_host_global(pointer->op))
    return llvm_address_of(b, op_text_attr(pointer->op, FIELD_global_name));
  return llvm_zero(b, PTR);
}

static Value *estimate_arithmetic(Estimator *e, Value *value) {
  Builder *b = e->host;
  Map operands = {0};
  VEC_FOR_EACH (use, value->op->operands)
    map_put(&operands, use.value, estimate(e, use.value));
  Op *copy = build_clone(b, value->op, &operands);
  copy->loc = b->loc;
  if (op_has_trait(copy, MAY_TRAP) && !is_speculatable(copy)) {
    Builder before = builder_before(copy);
    op_set_operand(copy, 1,
                   llvm_max(&before, op_operand(copy, 1), llvm_int(&before, value->type, 1)));
  }
  return op_result(copy, value->index);
}

static Value *guess(Estimator *e, Value *value) {
  const Op *op = value->op;
  if (!op)
    return estimate_argument(e, value);
  if (is_llvm_ptr(value->type))
    return estimate_pointer(e, value);
  if (is_plain_load(op))
    return estimate_load(e, op);
  bool is_arithmetic = is_pure(op) && !op->regions.count && op->code != OP_LLVM_CALL &&
                       !is_simt_op(op) &&
                       (!op_has_trait(op, MAY_TRAP) || value->type->kind == TYPE_INTEGER);
  return is_arithmetic ? estimate_arithmetic(e, value) : llvm_zero(e->host, value->type);
}

Value *estimate(Estimator *e, Value *value) {
  if (!map_get(&e->guesses, value))
    map_put(&e->guesses, value, guess(e, value));
  return map_get(&e->guesses, value);
}
