// The builders of memory accesses, functions, calls and globals.
#include "dialect/llvm/build.h"

#include "support/uniquer.h"

#include <inttypes.h>
#include <string.h>

// The source may ask for more alignment than a struct's members need, up to what divides its size.
static void align_for_any_struct(Op *alloca, const Type *type, bool is_array) {
  enum { MOST_FOR_ARRAYS = 16, MOST = 64 };
  for (; is_llvm_array(type); type = llvm_member_type(type, 0))
    is_array = true;
  int64_t bits =
      is_llvm_struct(type) ? llvm_size_of(type) | (is_array ? MOST_FOR_ARRAYS : MOST) : 0;
  if (bits && (bits & -bits) > llvm_align_of(type))
    op_set_attr(alloca, FIELD_alignment, attr_int(I64, bits & -bits));
}

Value *llvm_alloca(Builder *b, const Type *type, Value *count) {
  Op *op = build(b, OP_LLVM_ALLOCA, VALUES(count ? count : llvm_i64(b, 1)), TYPES(PTR));
  op_set_attr(op, FIELD_elem_type, attr_type(type));
  align_for_any_struct(op, type, count);
  return op_result(op, 0);
}

Value *llvm_load(Builder *b, const Type *type, Value *address) {
  return op_result(build(b, OP_LLVM_LOAD, VALUES(address), TYPES(type)), 0);
}

Op *llvm_store(Builder *b, Value *value, Value *address) {
  return build(b, OP_LLVM_STORE, VALUES(value, address), NO_TYPES);
}

Value *llvm_element(Builder *b, const Type *element, Value *base, Value *index) {
  if (is_int(index, 0))
    return base;
  Op *op = build(b, OP_LLVM_GETELEMENTPTR, VALUES(base, index), TYPES(base->type));
  op_set_attr(op, FIELD_elem_type, attr_type(element));
  op_set_attr(op, FIELD_rawConstantIndices, attr_i32_array((int32_t[]){GEP_DYNAMIC}, 1));
  return op_result(op, 0);
}

Value *llvm_offset(Builder *b, Value *base, int64_t bytes) {
  return bytes ? llvm_element(b, I8, base, llvm_i64(b, bytes)) : base;
}

Op *llvm_memcpy(Builder *b, Value *to, Value *from, Value *bytes) {
  Op *op = build_named(b, "llvm.intr.memcpy", VALUES(to, from, bytes), NO_TYPES);
  op_set_attr(op, FIELD_isVolatile, attr_bool(false));
  return op;
}

Value *llvm_atomic(Builder *b, AtomicOp op, Value *address, Value *value) {
  Op *atomic = build(b, OP_LLVM_ATOMICRMW, VALUES(address, value), TYPES(value->type));
  op_set_attr(atomic, FIELD_bin_op, attr_int(I64, op));
  op_set_attr(atomic, FIELD_ordering, attr_int(I64, ORDER_MONOTONIC));
  return op_result(atomic, 0);
}

Value *llvm_compare_exchange(Builder *b, Value *address, Value *expected, Value *desired) {
  Op *op = build(b, OP_LLVM_CMPXCHG, VALUES(address, expected, desired),
                 TYPES(llvm_struct_type(TYPES(expected->type, I1))));
  op_set_attr(op, FIELD_success_ordering, attr_int(I64, ORDER_MONOTONIC));
  op_set_attr(op, FIELD_failure_ordering, attr_int(I64, ORDER_MONOTONIC));
  return llvm_extract(b, op_result(op, 0), 0);
}

static Op *add_symbol(Op *module, Loc loc, OpCode code, const char *name, const char *linkage) {
  // A debug scope belongs to one function only.
  loc.full = NULL;
  Builder b = builder_at_end(op_body(module, 0), loc);
  Op *op = build(&b, code, NO_VALUES, NO_TYPES);
  op_set_attr(op, FIELD_sym_name, attr_string(name));
  op_set_attr(op, FIELD_linkage, attr_opaque(format("#llvm.linkage<%s>", linkage)));
  return op;
}

static Op *declare(Op *module, Loc loc, const char *name, const Type *type, bool is_internal) {
  Op *function = add_symbol(module, loc, OP_LLVM_FUNC, name, is_internal ? "internal" : "external");
  op_set_attr(function, FIELD_function_type, attr_type(type));
  return function;
}

Op *llvm_define(Op *module, Loc loc, const char *name, const Type *function_type,
                bool is_internal) {
  Op *function = declare(module, loc, name, function_type, is_internal);
  Block *entry = region_add_block(op_region(function, 0));
  for (int i = 1; i < function_type->types.count; i++)
    block_add_arg(entry, function_type->types.items[i]);
  return function;
}

IntPredicate opposite_predicate(IntPredicate predicate) {
  static const IntPredicate opposite[] = {NE, EQ, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT};
  return opposite[predicate];
}

IntPredicate mirrored_predicate(IntPredicate predicate) {
  static const IntPredicate mirrored[] = {EQ, NE, SGT, SGE, SLT, SLE, UGT, UGE, ULT, ULE};
  return mirrored[predicate];
}

const char *llvm_callee(const Op *call) {
  return call->code == OP_LLVM_CALL ? op_text_attr(call, FIELD_callee) : NULL;
}

bool llvm_is_call_to(const Op *op, const char *names) {
  return op && op->code == OP_LLVM_CALL && llvm_callee(op) && has_word(names, llvm_callee(op));
}

static Op *module_of(const Builder *b) {
  return op_root(b->block->region->op);
}

Value *llvm_call(Builder *b, const char *name, const Type *result, Values args) {
  if (result && is_llvm_void(result))
    result = NULL;
  if (!symbol_lookup(module_of(b), name))
    declare(module_of(b), NO_LOC, name, llvm_function_type(result, value_types(args)), false);
  Op *call = build(b, OP_LLVM_CALL, args, result ? TYPES(result) : NO_TYPES);
  op_set_attr(call, FIELD_callee, attr_symbol(name));
  op_set_attr(call, FIELD_op_bundle_sizes, attr_i32_array(NULL, 0));
  return result ? op_result(call, 0) : NULL;
}

Op *llvm_define_locks(Op *module, const char *name, int64_t words) {
  const Type *type = llvm_array_type(I32, words);
  Builder b = builder_at_start(op_body(module, 0), NO_LOC);
  Op *locks = build(&b, OP_LLVM_GLOBAL, NO_VALUES, NO_TYPES);
  op_set_attr(locks, FIELD_sym_name, attr_string(name));
  op_set_attr(locks, FIELD_linkage, attr_opaque("#llvm.linkage<weak>"));
  op_set_attr(locks, FIELD_global_type, attr_type(type));
  op_set_attr(locks, FIELD_addr_space, attr_int(I32, 0));
  b = builder_at_end(region_add_block(op_region(locks, 0)), NO_LOC);
  build(&b, OP_LLVM_RETURN, VALUES(llvm_zero(&b, type)), NO_TYPES);
  return locks;
}

Value *llvm_address_of(Builder *b, const char *symbol) {
  Op *op = build(b, OP_LLVM_ADDRESSOF, NO_VALUES, TYPES(PTR));
  op_set_attr(op, FIELD_global_name, attr_symbol(symbol));
  return op_result(op, 0);
}

Value *llvm_string(Builder *b, const char *string) {
  // Named by content, so that equal strings share one global.
  const char *name = format("gw_string_%016" PRIx64, hash_bytes(0, string, strlen(string)));
  if (!symbol_lookup(module_of(b), name)) {
    size_t size = strlen(string) + 1;
    Op *global = add_symbol(module_of(b), NO_LOC, OP_LLVM_GLOBAL, name, "private");
    op_set_attr(global, FIELD_global_type, attr_type(llvm_array_type(I8, (int64_t)size)));
    op_set_attr(global, FIELD_constant, attr_unit());
    op_set_attr(global, FIELD_addr_space, attr_int(I32, 0));
    op_set_attr(global, FIELD_value, attr_bytes(string, size));
  }
  return llvm_address_of(b, name);
}
