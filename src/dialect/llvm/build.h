// Building and reading llvm ops. The integer builders fold constants and identities.
#ifndef GANGWAY_DIALECT_LLVM_BUILD_H
#define GANGWAY_DIALECT_LLVM_BUILD_H

#include "dialect/llvm/types.h"
#include "ir/builder.h"

// The values of the ops' `predicate`, `overflowFlags`, `bin_op` and `ordering` attributes.
typedef enum { EQ, NE, SLT, SLE, SGT, SGE, ULT, ULE, UGT, UGE } IntPredicate;
typedef enum {
  FCMP_OEQ = 1,
  FCMP_OGT,
  FCMP_OGE,
  FCMP_OLT,
  FCMP_OLE,
  FCMP_ONE,
  FCMP_ORD,
  FCMP_UEQ,
  FCMP_UGT,
  FCMP_UGE,
  FCMP_ULT,
  FCMP_ULE,
  FCMP_UNE,
  FCMP_UNO,
} FloatPredicate;
enum { NO_SIGNED_WRAP = 1, NO_UNSIGNED_WRAP = 2 };
typedef enum {
  ATOMIC_XCHG,
  ATOMIC_ADD,
  ATOMIC_SUB,
  ATOMIC_AND,
  ATOMIC_NAND,
  ATOMIC_OR,
  ATOMIC_XOR,
  ATOMIC_MAX,
  ATOMIC_MIN,
  ATOMIC_UMAX,
  ATOMIC_UMIN,
  ATOMIC_FADD,
  ATOMIC_FSUB,
  ATOMIC_FMAX,
  ATOMIC_FMIN,
} AtomicOp;
enum { ORDER_MONOTONIC = 2 };

// In `rawConstantIndices`, stands for the next dynamic index.
#define GEP_DYNAMIC INT32_MIN

// Whether the value is an integer constant of the llvm or arith dialect; `out` may be NULL.
bool match_int(const Value *value, int64_t *out);
bool is_int(const Value *value, int64_t expected);
// The predicate that holds when this one does not, and the one for swapped operands.
IntPredicate opposite_predicate(IntPredicate predicate);
IntPredicate mirrored_predicate(IntPredicate predicate);
// The llvm.call's direct callee, or NULL.
const char *llvm_callee(const Op *call);
// Whether the op, which may be NULL, calls one of the functions; spaces separate their names.
bool llvm_is_call_to(const Op *op, const char *names);

Value *llvm_int(Builder *b, const Type *type, int64_t value);
Value *llvm_i32(Builder *b, int64_t value);
Value *llvm_i64(Builder *b, int64_t value);
Value *llvm_float(Builder *b, const Type *type, double value);
Value *llvm_zero(Builder *b, const Type *type);
Value *llvm_undef(Builder *b, const Type *type);

// Any op whose result has the type of its two operands.
Value *llvm_binary(Builder *b, OpCode code, Value *lhs, Value *rhs);
// The same with a promise of no signed overflow.
Value *llvm_add(Builder *b, Value *lhs, Value *rhs);
Value *llvm_sub(Builder *b, Value *lhs, Value *rhs);
Value *llvm_mul(Builder *b, Value *lhs, Value *rhs);
Value *llvm_and(Builder *b, Value *lhs, Value *rhs);
Value *llvm_or(Builder *b, Value *lhs, Value *rhs);
Value *llvm_not(Builder *b, Value *condition);
Value *llvm_min(Builder *b, Value *lhs, Value *rhs);
Value *llvm_max(Builder *b, Value *lhs, Value *rhs);
// For a non-negative dividend and a positive divisor.
Value *llvm_ceil_div(Builder *b, Value *lhs, Value *rhs);
Value *llvm_icmp(Builder *b, IntPredicate predicate, Value *lhs, Value *rhs);
Value *llvm_fcmp(Builder *b, FloatPredicate predicate, Value *lhs, Value *rhs);
Value *llvm_select(Builder *b, Value *condition, Value *if_true, Value *if_false);
// An op named like "llvm.intr.maxnum", with the type of its first operand.
Value *llvm_intrinsic(Builder *b, const char *name, Values operands);

Value *llvm_cast(Builder *b, OpCode code, Value *value, const Type *type);
// Truncates or extends an integer as needed.
Value *llvm_resize(Builder *b, Value *value, const Type *type);
Value *llvm_resize_unsigned(Builder *b, Value *value, const Type *type);
Value *llvm_extract(Builder *b, Value *aggregate, int64_t index);
Value *llvm_insert(Builder *b, Value *aggregate, Value *member, int64_t index);

// A NULL count means one.
Value *llvm_alloca(Builder *b, const Type *type, Value *count);
Value *llvm_load(Builder *b, const Type *type, Value *address);
Op *llvm_store(Builder *b, Value *value, Value *address);
// `&base[index]`, with no promise of staying in bounds.
Value *llvm_element(Builder *b, const Type *element, Value *base, Value *index);
Value *llvm_offset(Builder *b, Value *base, int64_t bytes);
Op *llvm_memcpy(Builder *b, Value *to, Value *from, Value *bytes);
// Relaxed. Both return the old value.
Value *llvm_atomic(Builder *b, AtomicOp op, Value *address, Value *value);
Value *llvm_compare_exchange(Builder *b, Value *address, Value *expected, Value *desired);

// Adds a function with an entry block to the end of the module.
Op *llvm_define(Op *module, Loc loc, const char *name, const Type *function_type, bool is_internal);
// Calls a function of the builder's module, declaring it if need be. A NULL `result` means void.
Value *llvm_call(Builder *b, const char *name, const Type *result, Values args);
// Adds a weak array of i32 zeros to the start of the module, which all files that name it share.
Op *llvm_define_locks(Op *module, const char *name, int64_t words);
Value *llvm_address_of(Builder *b, const char *symbol);
// The address of a constant, NUL-terminated copy.
Value *llvm_string(Builder *b, const char *string);

#endif
