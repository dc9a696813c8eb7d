// Addresses as a base and a fixed distance from it, to tell where two mentions of a variable meet.
#ifndef GANGWAY_FRONTEND_C_RAISE_ADDRESS_H
#define GANGWAY_FRONTEND_C_RAISE_ADDRESS_H

#include "frontend/directive/build.h"

typedef struct {
  Value *base;
  int64_t offset;
} Address;

Address split_address(Value *pointer);
// Whether the op is a GEP that split_address() looks through.
bool is_fixed_step(const Op *op);
// Whether the two are computed alike, taking loads from one place to agree.
bool same_value(Value *a, Value *b);
bool same_address(Value *a, Value *b);

#endif
