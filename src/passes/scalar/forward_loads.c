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
  int first = known.count > MAX_KNOWN ? known.count - MAX_KNOWN : 0;
  for (int i = first; i < known.count; i++) {
    bool is_lost = is_clobbered(known.items[i].access, accesses);
    if (is_lost && !kept.items) {
      kept = (Contents){known.items + first, i - first, 0};
    } else if (!is_lost && kept.items) {
      vec_push(&kept, known.items[i]);
    }
  }
  return kept.items ? kept : known;
}

static Value *content_of(Contents known, MemoryAccess access) {
  for (int i = known.count - 1; i >= 0 && i >= known.count - MAX_KNOWN; i--) {
    Content content = known.items[i];
    int64_t distance = 0;
    if (content.value->type == accessed_type(access.op) &&
        constant_distance(content.access, access, &distance) && distance == 0)
      return content.value;
  }
  return NULL;
}

static bool forward_in_block(Block *block, Contents known) {
  bool changed = false;
  known.capacity = 0; // the caller's list is not ours to grow
  FOR_EACH_OP (op, block) {
    bool is_simple = is_plain_load(op) || is_plain_store(op);
    MemoryAccesses accesses = memory_accesses(op);
    Value *content = is_simple ? content_of(known, accesses.items[0]) : NULL;
    if (content && (op->code == OP_LLVM_LOAD || content == op_operand(op, 0))) {
      op_replace(op, op->code == OP_LLVM_LOAD ? VALUES(content) : NO_VALUES);
      changed = true;
      continue;
    }

    Contents after = accesses.count > 0 && !is_plain_load(op) ? surviving(known, accesses) : known;
    if (is_loop(op) || op->code == OP_SCF_IF) {
      VEC_FOR_EACH (region, op->regions) {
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
