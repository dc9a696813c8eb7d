// The value is cut into pieces, and each is put below the number of its iteration in one integer.
// The maxima of those all come from the same iteration: the last that assigned.
#include "passes/parallel/last_assignment.h"

#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "dialect/scf/build.h"

// Three pieces hold a double, and leave room to count 4e12 iterations.
enum { PIECE_BITS = 22, PIECE_MASK = (1 << PIECE_BITS) - 1 };

bool can_reduce_last_assignment(const Type *type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || is_llvm_ptr(type);
}

static Value *convert(Builder *b, Value *value, const Type *type) {
  OpCode code = is_llvm_ptr(type)          ? OP_LLVM_INTTOPTR
                : is_llvm_ptr(value->type) ? OP_LLVM_PTRTOINT
                                           : OP_LLVM_BITCAST;
  return value->type == type ? value : llvm_cast(b, code, value, type);
}

static Value *shift(Builder *b, OpCode code, Value *value, int bits) {
  return bits ? llvm_binary(b, code, value, llvm_int(b, value->type, bits)) : value;
}

// Returns the greatest key, which is zero if no iteration assigns.
static Value *reduce_piece(Op *loop, Value *bits, int start, Value *is_assigned) {
  Builder b = builder_before(loop);
  Value *zero = llvm_i64(&b, 0);
  int added = for_add_carried(loop, zero);
  b = builder_in(loop, 0);
  Value *piece = llvm_resize_unsigned(&b, shift(&b, OP_LLVM_LSHR, bits, start), I64);
  Value *number = llvm_add(&b, for_index(loop), llvm_i64(&b, 1));
  Value *key = llvm_or(&b, shift(&b, OP_LLVM_SHL, number, PIECE_BITS),
                       llvm_and(&b, piece, llvm_i64(&b, PIECE_MASK)));
  op_set_operand(op_body(loop, 0)->last, added,
                 build_combine(&b, REDUCE_UNSIGNED_MAX, for_carried(loop, added),
                               llvm_select(&b, is_assigned, key, zero)));
  return op_result(loop, added);
}

void reduce_last_assignment(Op *loop, int index, Value *is_assigned) {
  const Type *type = op_result(loop, index)->type;
  const Type *integer = is_llvm_ptr(type) ? I64 : type_int((int)type->width);
  Builder inside = builder_in(loop, 0), b = builder_after(loop);
  Value *bits = convert(&inside, for_yielded(loop, index), integer);
  Value *whole = llvm_int(&b, integer, 0), *key = NULL;
  for (int start = 0; start < (int)integer->width; start += PIECE_BITS) {
    key = reduce_piece(loop, bits, start, is_assigned);
    Value *piece = llvm_resize_unsigned(&b, llvm_and(&b, key, llvm_i64(&b, PIECE_MASK)), integer);
    whole = llvm_or(&b, whole, shift(&b, OP_LLVM_SHL, piece, start));
  }
  Value *is_found = llvm_icmp(&b, NE, key, llvm_i64(&b, 0));
  value_replace(op_result(loop, index),
                llvm_select(&b, is_found, convert(&b, whole, type), for_init(loop, index)));
}
