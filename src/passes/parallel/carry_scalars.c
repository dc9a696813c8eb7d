// gw-carry-scalars: a scalar in device memory that a loop nest of `kernels` writes is loaded before
// the nest and stored after it. In between it is an SSA value, and so can be recognised as a
// counter, a reduction or a temporary.
#include "analysis/alias.h"
#include "analysis/loops.h"
#include "dialect/gw/gw.h"
#include "dialect/llvm/build.h"
#include "passes/parallel/environment.h"
#include "passes/scalar/scalar.h"

static bool is_conditional(const Op *op, const Op *loop) {
  const Op *branch = op_enclosing(op, OP_SCF_IF);
  return branch && op_is_inside(branch, loop);
}

static bool can_carry(const Op *loop, MemoryAccess place, MemoryAccesses accesses) {
  Readability readability = readability_of(place.op);
  if (value_is_inside(place.address, loop) || readability == MAYBE_UNMAPPED)
    return false;
  bool is_safe = readability == ALWAYS_MAPPED;
  VEC_FOR_EACH (other, accesses) {
    if (other.address != place.address) {
      if (accesses_may_alias(place, other))
        return false;
    } else if ((!is_plain_load(other.op) && !is_plain_store(other.op)) ||
               accessed_type(other.op) != accessed_type(place.op)) {
      return false;
    } else {
      is_safe |= !is_conditional(other.op, loop);
    }
  }
  return is_safe;
}

static void carry(Op *loop, MemoryAccess place, MemoryAccesses accesses) {
  const Type *type = accessed_type(place.op);
  Builder b = builder_before(loop);
  Value *slot = slot_before(loop, llvm_load(&b, type, place.address));
  if (pointer_name(place.address))
    op_set_attr(slot->op, GW_NAME, attr_string(pointer_name(place.address)));
  VEC_FOR_EACH (other, accesses) {
    if (other.address == place.address)
      op_set_operand(other.op, other.op->code == OP_LLVM_STORE, slot);
  }
  b = builder_after(loop);
  llvm_store(&b, llvm_load(&b, type, slot), place.address);
}

static void carry_scalars(Op *region) {
  Ops loops = is_kernels_region(region) ? loops_in(region) : (Ops){0};
  bool changed = false;
  VEC_FOR_EACH (loop, loops) {
    if (op_enclosing(loop, OP_SCF_FOR) != op_enclosing(region, OP_SCF_FOR) ||
        op_enclosing(loop, OP_SCF_WHILE) != op_enclosing(region, OP_SCF_WHILE))
      continue;
    MemoryAccesses accesses = memory_accesses(loop);
    Map seen = {0};
    VEC_FOR_EACH (access, accesses) {
      if (is_plain_store(access.op) && clause_behind(pointer_base(access.address)) &&
          set_add(&seen, access.address) && can_carry(loop, access, accesses)) {
        carry(loop, access, accesses);
        changed = true;
      }
    }
  }
  if (changed)
    clean_region(region);
}

void pass_gw_carry_scalars(Op *root, const PassOptions *options) {
  (void)options;
  for_each_compute_region(root, carry_scalars);
}
