// Replaces a load with the value last read from or written to its address, and drops a store of the
// value that is already there.
#include "analysis/alias.h"
#include "analysis/loops.h"
#include "passes/scalar/scalar.h"

// Keeps the time linear in long bodies.
enum { MAX_KNOWN = 96 };

typedef struct {
  MemoryAccess access;
  Value *value;
} Content;
typedef VEC(Content) Contents;

static Contents surviving(Contents known, MemoryAccesses accesses) {
  Contents kept = {0};
  VEC_FOR_EACH(content, known) {
    if (content_index >= known.count - MAX_KNOWN && !is_clobbered(content.access, accesses))
      vec_push(&kept, content);
  }
  return kept;
}

static Value *content_of(Contents known, const Op *op) {
  for (int i = known.count - 1; i >= 0 && i >= known.count - MAX_KNOWN; i--) {
    Content content = known.items[i];
    if (content.value->type == accessed_type(op) &&
        is_same_address(content.access.address, accessed_address(op)))
      return content.value;
  }
  return NULL;
}

static bool forward_in_block(Block *block, Contents known) {
  bool changed = false;
  known.capacity = 0; // the caller's list is not ours to grow
  FOR_EACH_OP(op, block) {
    bool is_simple = is_plain_load(op) || is_plain_store(op);
    Value *content = is_simple ? content_of(known, op) : NULL;
    if (content && (op->code == OP_LLVM_LOAD || content == op_operand(op, 0))) {
      op_replace(op, op->code == OP_LLVM_LOAD ? VALUES(content) : NO_VALUES);
      changed = true;
      continue;
    }
    MemoryAccesses accesses = memory_accesses(op);
    Contents after = accesses.count > 0 && !is_plain_load(op) ? surviving(known, accesses) : known;
    if (is_loop(op) || op->code == OP_SCF_IF) {
      VEC_FOR_EACH(region, op->regions) {
        changed |= forward_in_block(region->first, is_loop(op) ? after : known);
      }
    }
    known = after;
    if (is_simple)
      vec_push(&known, (Content){accesses.items[0],
                                 op->code == OP_LLVM_LOAD ? op_result(op, 0) : op_operand(op, 0)});
  }
  return changed;
}

bool forward_loads(Op *region) {
  return forward_in_block(op_body(region, 0), (Contents){0});
}
