// The llvm dialect's types, and their layout on a 64-bit host, which device code shares.
#ifndef GANGWAY_DIALECT_LLVM_TYPES_H
#define GANGWAY_DIALECT_LLVM_TYPES_H

#include "ir/type.h"

// All are TYPE_DIALECT. By name:
//   llvm.ptr     width is the address space
//   llvm.array   width elements of types[0]
//   llvm.struct  types; label if identified; LLVM_PACKED, LLVM_OPAQUE
//   llvm.func    types[0] is the result, the rest are the parameters; LLVM_VARIADIC
//   llvm.void
enum { LLVM_PACKED = 1, LLVM_OPAQUE = 2, LLVM_VARIADIC = 4 };

const Type *llvm_ptr_type(int address_space);
const Type *llvm_void_type(void);
const Type *llvm_array_type(const Type *element, int64_t count);
const Type *llvm_struct_type(Types fields);
// A NULL result means void.
const Type *llvm_function_type(const Type *result, Types parameters);
#define PTR llvm_ptr_type(0)

bool is_llvm_ptr(const Type *type);
bool is_llvm_void(const Type *type);
bool is_llvm_array(const Type *type);
bool is_llvm_struct(const Type *type);
bool is_llvm_aggregate(const Type *type);

// Of an array or struct.
int64_t llvm_member_count(const Type *aggregate);
const Type *llvm_member_type(const Type *aggregate, int64_t index);
int64_t llvm_member_offset(const Type *aggregate, int64_t index);

// With padding, as between array elements.
int64_t llvm_size_of(const Type *type);
int64_t llvm_align_of(const Type *type);

#endif
