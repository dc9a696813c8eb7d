// What the ops of structured llvm code do to memory.
#ifndef GANGWAY_ANALYSIS_EFFECTS_H
#define GANGWAY_ANALYSIS_EFFECTS_H

#include "ir/op.h"

// An address as `base + variable + constant`.
typedef struct {
  Value *base;
  const char *variable; // interned, and equal for equal polynomials; NULL if unknown
  int64_t constant;
} Location;

typedef struct AddressFacts {
  Location location;
  struct Trace *trace;
} AddressFacts;

typedef struct {
  Op *op;
  Value *address; // NULL: any memory, as for an unknown call
  bool reads, writes;
  int64_t size;        // in bytes; 0 if unknown
  AddressFacts *facts; // what analysis/alias.h has worked out so far; may be NULL
} MemoryAccess;
typedef VEC(MemoryAccess) MemoryAccesses;

// What `op` and everything nested in it does, in program order.
MemoryAccesses memory_accesses(Op *op);
bool writes_memory(Op *op);

// Whether the results depend on the operands alone, and nothing else happens.
bool is_pure(const Op *op);
// Pure, and safe to run where the source did not run it.
bool is_speculatable(const Op *op);
// Neither volatile nor atomic.
bool is_plain_load(const Op *op);
bool is_plain_store(const Op *op);
// The address of a load or store, and the type that it moves.
Value *accessed_address(const Op *op);
const Type *accessed_type(const Op *op);

// Takes the part of the name after "llvm.intr.".
bool is_intrinsic(const Op *op, const char *name);
// A memcpy or memmove. Its operands are the destination, the source and the size.
bool is_memory_copy(const Op *op);
// A lifetime, debug or other marker, which a pass may drop.
bool is_annotation(const Op *op);

#endif
