// Where private variables live. One that a group shares is in shared memory if it fits, and else in
// the block's slab of scratch memory, as is a thread's own array that is too large for its stack.
#include "passes/to_simt/kernel.h"

enum { SHARED_BUDGET = 24 << 10, MAX_STACK_BYTES = 16 << 10, ALIGNMENT = 16, SLAB_WAVES = 2 };

Value *reserve_shared(Kernel *k, int64_t bytes) {
  Value *base = build_simt(&k->entry, OP_SIMT_SHARED, NO_VALUES);
  Value *address = llvm_offset(&k->entry, base, k->shared_bytes);
  k->shared_bytes += (bytes + ALIGNMENT - 1) & -ALIGNMENT;
  return address;
}

static Value *aligned(Builder *b, Value *bytes) {
  return llvm_and(b, llvm_add(b, bytes, llvm_i64(b, ALIGNMENT - 1)), llvm_i64(b, -ALIGNMENT));
}

Value *reserve_slab(Kernel *k, Value *bytes) {
  int64_t known = 0;
  Value *offset = match_int(k->slab_bytes, &known) ? llvm_i64(&k->entry, known)
                                                   : compute_pass_in(k->region, k->slab_bytes);
  k->slab_bytes = llvm_add(&k->host, k->slab_bytes, aligned(&k->host, bytes));
  return offset;
}

// Which of the block's copies is this thread's.
static Value *copy_index(Kernel *k, Group owner) {
  return owner == WHOLE_BLOCK
             ? llvm_i64(&k->entry, 0)
             : llvm_resize_unsigned(&k->entry, owner == ONE_ROW ? k->row : k->thread, I64);
}

static Value *in_slab(Kernel *k, Op *alloca, Group owner) {
  Builder *host = &k->host, *b = &k->entry;
  Value *count = llvm_resize(host, compute_on_host(k->region, op_operand(alloca, 0)), I64);
  Value *element = llvm_i64(host, llvm_size_of(op_type_attr(alloca, "elem_type")));
  Value *bytes = aligned(host, llvm_mul(host, llvm_max(host, count, llvm_i64(host, 0)), element));
  Value *copies = owner == WHOLE_BLOCK ? llvm_i64(host, 1)
                  : owner == ONE_ROW   ? k->rows
                                       : llvm_mul(host, k->rows, k->lanes);
  Value *offset = reserve_slab(k, llvm_mul(host, bytes, copies));
  Value *own = llvm_mul(b, copy_index(k, owner), compute_pass_in(k->region, bytes));
  k->waves = k->waves && k->waves < SLAB_WAVES ? k->waves : SLAB_WAVES;
  return slab_address(k, b, k->blocks.index, llvm_add(b, offset, own));
}

// A variable that no shared loop can name is used by the group's leader alone, and is its own.
static Group owner_of(const Kernel *k, const Op *alloca) {
  return k->max_threads > 1 && !op_attr(alloca, GW_EXCLUSIVE) ? group_of(alloca) : ONE_THREAD;
}

static void place(Kernel *k, Op *alloca) {
  Group owner = owner_of(k, alloca);
  int64_t count = 0;
  bool is_fixed = match_int(op_operand(alloca, 0), &count);
  int64_t bytes =
      (count * llvm_size_of(op_type_attr(alloca, "elem_type")) + ALIGNMENT - 1) & -ALIGNMENT;
  if (owner == ONE_THREAD &&
      (is_fixed ? bytes <= MAX_STACK_BYTES : !is_host_computable(k->region, op_operand(alloca, 0))))
    return;
  int64_t all = bytes * (owner == ONE_ROW ? k->max_rows : 1);
  Value *address = NULL;
  if (owner != ONE_THREAD && is_fixed && k->shared_bytes + all <= SHARED_BUDGET) {
    Builder *b = &k->entry;
    address = llvm_element(b, I8, reserve_shared(k, all),
                           llvm_mul(b, copy_index(k, owner), llvm_i64(b, bytes)));
  } else if (is_host_computable(k->region, op_operand(alloca, 0))) {
    address = in_slab(k, alloca, owner);
  } else {
    diag_error(alloca->loc,
               "the size of an array that threads share must be known before the region starts");
    return;
  }
  op_replace(alloca, VALUES(address));
}

void place_private_memory(Kernel *k) {
  Ops allocas = ops_with_code(k->region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas)
    place(k, alloca);
}
