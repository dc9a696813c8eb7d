// Splits a small aggregate that is accessed only at constant offsets into an alloca for each
// scalar. Copies, fills and accesses to several members at once are taken apart to match.
#include "analysis/alias.h"
#include "dialect/gw/gw.h"
#include "dialect/gw/reduction.h"
#include "dialect/llvm/build.h"
#include "passes/scalar/scalar.h"

enum { MAX_PIECES = 128 };

typedef struct {
  int64_t offset;
  const Type *type;
  Value *slot;
} Piece;
typedef VEC(Piece) Pieces;

// A load, store, accumulation, copy or fill of a part of the alloca.
typedef struct {
  Op *op;
  int operand;
  int64_t offset, size;
} Part;
typedef VEC(Part) Parts;

static int64_t end_of(Piece piece) {
  return piece.offset + llvm_size_of(piece.type);
}

// Adds the scalars of a type to pieces that overlap none of them, or agree with them in size.
static bool add_scalars(Pieces *pieces, const Type *type, int64_t offset, bool may_skip) {
  if (is_llvm_aggregate(type)) {
    for (int64_t i = 0; i < llvm_member_count(type); i++) {
      if (i > MAX_PIECES || !add_scalars(pieces, llvm_member_type(type, i),
                                         offset + llvm_member_offset(type, i), may_skip))
        return false;
    }
    return true;
  }
  Piece new = {offset, type, NULL};
  for (int i = 0; i < pieces->count; i++) {
    Piece old = pieces->items[i];
    if (old.offset < end_of(new) && new.offset < end_of(old))
      return may_skip || (old.offset == new.offset && end_of(old) == end_of(new));
  }
  vec_push(pieces, new);
  return pieces->count <= MAX_PIECES;
}

static bool is_typed_access(const Op *op, int operand) {
  if (op->code == OP_GW_ACCUMULATE)
    return operand == 1 && reduction_of(op) != REDUCE_COMPLEX_MUL;
  return is_plain_load(op) || (is_plain_store(op) && operand == 1);
}

static bool find_parts(Value *pointer, Parts *parts) {
  int64_t offset = 0;
  if (strip_constant_offsets(pointer, &offset)->op->code != OP_LLVM_ALLOCA)
    return false;
  FOR_EACH_USE (use, pointer) {
    Op *op = use->user;
    Part part = {op, use_index(use), offset, 0};
    if (op->code == OP_LLVM_GETELEMENTPTR) {
      if (!find_parts(op_result(op, 0), parts))
        return false;
      continue;
    }
    if (is_typed_access(op, part.operand))
      part.size = llvm_size_of(accessed_type(op));
    else if ((is_memory_copy(op) &&
              pointer_base(op_operand(op, 1 - part.operand)) != pointer_base(pointer)) ||
             (is_intrinsic(op, "memset") && is_int(op_operand(op, 1), 0)))
      match_int(op_operand(op, 2), &part.size);
    if (part.size <= 0 && !is_annotation(op))
      return false;
    vec_push(parts, part);
  }
  return true;
}

// The accesses choose the pieces. What only copies touch is cut by the declared type, then in
// bytes.
static bool choose_pieces(Op *alloca, Parts parts, Pieces *pieces) {
  const Type *type = op_type_attr(alloca, FIELD_elem_type);
  bool is_copied = false;
  VEC_FOR_EACH (part, parts) {
    if (!is_typed_access(part.op, part.operand))
      is_copied |= part.size > 0;
    else if (!add_scalars(pieces, accessed_type(part.op), part.offset, false))
      return false;
  }
  if (is_copied && !add_scalars(pieces, type, 0, true))
    return false;
  VEC_FOR_EACH (part, parts) {
    if (is_typed_access(part.op, part.operand))
      continue;
    for (int64_t byte = 0; byte < part.size; byte++) {
      if (!add_scalars(pieces, I8, part.offset + byte, true))
        return false;
    }
  }
  VEC_FOR_EACH (part, parts) {
    for (int i = 0; part.size && i < pieces->count; i++) {
      Piece piece = pieces->items[i];
      int64_t end = part.offset + part.size;
      if ((piece.offset < part.offset && part.offset < end_of(piece)) ||
          (piece.offset < end && end < end_of(piece)))
        return false;
    }
  }
  return true;
}

static Value *slot_at(Pieces pieces, int64_t offset) {
  int i = 0;
  while (pieces.items[i].offset != offset)
    i++;
  return pieces.items[i].slot;
}

static Value *load_pieces(Builder *b, Pieces pieces, const Type *type, int64_t offset) {
  if (!is_llvm_aggregate(type))
    return llvm_load(b, type, slot_at(pieces, offset));
  Value *whole = llvm_undef(b, type);
  for (int64_t i = 0; i < llvm_member_count(type); i++) {
    Value *member =
        load_pieces(b, pieces, llvm_member_type(type, i), offset + llvm_member_offset(type, i));
    whole = llvm_insert(b, whole, member, i);
  }
  return whole;
}

// Repeats a store or accumulation for each scalar of the value.
static void write_pieces(Builder *b, Pieces pieces, const Op *op, Value *value, int64_t offset) {
  if (is_llvm_aggregate(value->type)) {
    for (int64_t i = 0; i < llvm_member_count(value->type); i++)
      write_pieces(b, pieces, op, llvm_extract(b, value, i),
                   offset + llvm_member_offset(value->type, i));
  } else if (op->code == OP_GW_ACCUMULATE) {
    build_accumulate(b, reduction_of(op), value, slot_at(pieces, offset));
  } else {
    llvm_store(b, value, slot_at(pieces, offset));
  }
}

static void copy_piece(Builder *b, Part part, Piece piece) {
  if (!is_memory_copy(part.op)) {
    llvm_store(b, llvm_zero(b, piece.type), piece.slot);
    return;
  }
  Value *other = llvm_offset(b, op_operand(part.op, 1 - part.operand), piece.offset - part.offset);
  Value *value = llvm_load(b, piece.type, part.operand == 0 ? other : piece.slot);
  Op *store = llvm_store(b, value, part.operand == 0 ? piece.slot : other);
  // The other side may be a member of a packed struct.
  const Attr *attrs = op_attr(part.op, FIELD_arg_attrs);
  const Attr *known =
      attrs ? dictionary_get(attrs->elements.items[1 - part.operand], "llvm.align") : NULL;
  if (known && known->integer < llvm_align_of(piece.type))
    op_set_attr(part.operand == 0 ? value->op : store, FIELD_alignment,
                attr_int(I64, known->integer));
}

static void rewrite_part(Part part, Pieces pieces) {
  Op *op = part.op;
  Builder b = builder_before(op);
  if (op->code == OP_LLVM_LOAD) {
    value_replace(op_result(op, 0), load_pieces(&b, pieces, accessed_type(op), part.offset));
  } else if (is_typed_access(op, part.operand)) {
    write_pieces(&b, pieces, op, op_operand(op, 0), part.offset);
  } else {
    VEC_FOR_EACH (piece, pieces) {
      if (is_intrinsic(op, "lifetime.start"))
        llvm_store(&b, llvm_undef(&b, piece.type), piece.slot);
      else if (piece.offset >= part.offset && piece.offset < part.offset + part.size)
        copy_piece(&b, part, piece);
    }
  }
  op_erase(op);
}

static void erase_with_users(Op *op) {
  while (op_result(op, 0)->uses)
    erase_with_users(op_result(op, 0)->uses->user);
  op_erase(op);
}

static bool is_whole_scalar(Op *alloca, Parts parts) {
  const Type *type = op_type_attr(alloca, FIELD_elem_type);
  VEC_FOR_EACH (part, parts) {
    if (!is_typed_access(part.op, part.operand) || accessed_type(part.op) != type ||
        accessed_address(part.op)->op != alloca)
      return false;
  }
  return true;
}

static void split_alloca(Op *alloca) {
  Parts parts = {0};
  Pieces pieces = {0};
  if (!match_int(op_operand(alloca, 0), NULL) || !find_parts(op_result(alloca, 0), &parts) ||
      (is_whole_scalar(alloca, parts) &&
       !is_llvm_aggregate(op_type_attr(alloca, FIELD_elem_type))) ||
      !choose_pieces(alloca, parts, &pieces))
    return;
  Builder b = builder_before(alloca);
  VEC_FOR_EACH (piece, pieces) {
    Value *slot = llvm_alloca(&b, piece.type, NULL);
    op_set_attr(slot->op, GW_NAME, op_attr(alloca, GW_NAME));
    pieces.items[piece_index].slot = slot;
  }
  VEC_FOR_EACH (part, parts) {
    rewrite_part(part, pieces);
  }
  erase_with_users(alloca);
}

void split_allocas(Op *region) {
  Ops allocas = ops_with_code(region, OP_LLVM_ALLOCA);
  VEC_FOR_EACH (alloca, allocas) {
    split_alloca(alloca);
  }
}
