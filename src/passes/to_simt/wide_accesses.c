// A thread that takes several neighbouring values, such as the members of a struct, can move up to
// 16 bytes with one instruction if they are aligned. The host tests the arrays for that.
#include "analysis/affine.h"
#include "passes/schedule/strides.h"
#include "passes/to_simt/tile_builder.h"

enum { WIDEST_BYTES = 16 };

// The largest power of two that divides the offset, with or without its constant.
static int64_t alignment_of(Polynomial offset, bool with_constant) {
  int64_t bits = offset.is_unknown ? 1 : WIDEST_BYTES;
  VEC_FOR_EACH (term, offset.terms)
    bits |= with_constant || term.atoms.count ? term.coefficient : 0;
  return bits & -bits;
}

WideAccesses find_wide_accesses(Kernel *k, Band band) {
  WideAccesses wide = {0};
  Builder *b = &k->host;
  Value *misaligned = llvm_i64(b, 0);
  Map tested = {0};
  MemoryAccesses accesses = memory_accesses(band_innermost(band));
  VEC_FOR_EACH (access, accesses) {
    if (!is_plain_load(access.op) && !is_plain_store(access.op))
      continue;
    Value *base = NULL;
    Polynomial offset = polynomial_of_address(access.address, &base);
    if (alignment_of(offset, false) <= access.size || !compute_operand_of(base) ||
        !stride_in(access.address, band_innermost(band)))
      continue;
    vec_push(&wide.accesses, access.op);
    if (set_add(&tested, base))
      misaligned =
          llvm_or(b, misaligned, llvm_cast(b, OP_LLVM_PTRTOINT, compute_operand_of(base), I64));
  }
  if (wide.accesses.count < 2)
    return (WideAccesses){0};
  misaligned = llvm_and(b, misaligned, llvm_i64(b, WIDEST_BYTES - 1));
  wide.is_aligned = compute_pass_in(k->region, llvm_icmp(b, EQ, misaligned, llvm_i64(b, 0)));
  diag_remark(band_innermost(band)->loc,
              "gpu: neighbouring values move together, if the arrays are aligned");
  return wide;
}

void assume_aligned(WideAccesses wide) {
  VEC_FOR_EACH (op, wide.accesses) {
    Value *base = NULL;
    op_set_attr(
        op, FIELD_alignment,
        attr_int(I64, alignment_of(polynomial_of_address(accessed_address(op), &base), true)));
  }
}
