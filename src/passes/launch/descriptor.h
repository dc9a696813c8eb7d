// Encodes launch ops as the constant GwConstruct of gangway/abi/directive.h, and calls the runtime
// with it and the values that are not constant.
#ifndef GANGWAY_PASSES_LAUNCH_DESCRIPTOR_H
#define GANGWAY_PASSES_LAUNCH_DESCRIPTOR_H

#include "passes/launch/host.h"

typedef struct {
  const Op *begin;  // a launch.begin, or NULL
  const Op *kernel; // a launch.kernel, or NULL; with a `begin`, it may take that one's addresses
  uint32_t flags;   // GwConstruct's
} Described;

// Calls `name(first, descriptor, values...)`.
Value *call_with_descriptor(Builder *b, const char *name, const Type *result, Value *first,
                            Described described);

// The call for a launch.gangs. Returns NULL, since it has no result.
Value *call_gangs(Builder *b, const Op *op);

#endif
