// Which pointers in structured llvm code can reach the same memory, and what ops do to memory.
#ifndef GANGWAY_ANALYSIS_ALIAS_H
#define GANGWAY_ANALYSIS_ALIAS_H

#include "ir/op.h"

// The pointer that address arithmetic starts from: an alloca, a block argument, a load...
Value *pointer_base(Value *pointer);
// Whether any offsets from the two can overlap. Looks through a compute region's arguments.
bool may_alias(Value *a, Value *b);

typedef struct {
  Op *op;
  Value *address; // NULL: any memory, as for an unknown call
  bool reads, writes;
} MemoryAccess;
typedef VEC(MemoryAccess) MemoryAccesses;

// What `op` and everything nested in it does, in program order.
MemoryAccesses memory_accesses(Op *op);

#endif
