// Trip counts and last indices; see loop_bounds.h.
#include "frontend/directive/loop_bounds.h"

#include "dialect/llvm/build.h"

Value *pointer_distance(Builder *b, Value *to, Value *from) {
  return llvm_binary(b, OP_LLVM_SUB, llvm_cast(b, OP_LLVM_PTRTOINT, to, I64),
                     llvm_cast(b, OP_LLVM_PTRTOINT, from, I64));
}

Value *index_at(Builder *b, LoopBounds loop, Value *counter) {
  return loop.origin ? llvm_binary(b, OP_LLVM_ADD, loop.origin, counter) : counter;
}

Value *build_inclusive_limit(Builder *b, LoopBounds loop) {
  if (loop.is_inclusive)
    return loop.limit;
  Value *is_down = llvm_icmp(b, SLT, loop.step, llvm_i64(b, 0));
  return llvm_add(b, loop.limit, llvm_select(b, is_down, llvm_i64(b, 1), llvm_i64(b, -1)));
}

Value *build_trip_count(Builder *b, LoopBounds loop) {
  Value *span = llvm_add(b, llvm_sub(b, build_inclusive_limit(b, loop), loop.first), loop.step);
  return llvm_max(b, llvm_binary(b, OP_LLVM_SDIV, span, loop.step), llvm_i64(b, 0));
}

Value *build_final_index(Builder *b, LoopBounds loop) {
  return index_at(b, loop,
                  llvm_add(b, loop.first, llvm_mul(b, build_trip_count(b, loop), loop.step)));
}

Value *build_final_value(Builder *b, LoopBounds loop, const Type *type) {
  if (type->kind == TYPE_INTEGER && llvm_size_of(type) <= llvm_size_of(I64))
    return llvm_resize(b, build_final_index(b, loop), type);
  if (!is_llvm_ptr(type) || !loop.pointer || !is_llvm_ptr(loop.pointer->type))
    return NULL;
  Value *stride = pointer_distance(b, loop.next_pointer, loop.pointer);
  return llvm_element(b, I8, loop.pointer, llvm_mul(b, build_final_index(b, loop), stride));
}
