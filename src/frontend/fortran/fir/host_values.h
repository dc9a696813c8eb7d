// Computing on the host, before a compute construct, a value that the construct would compute.
#ifndef GANGWAY_FRONTEND_FORTRAN_FIR_HOST_VALUES_H
#define GANGWAY_FRONTEND_FORTRAN_FIR_HOST_VALUES_H

#include "frontend/fortran/fir/places.h"

// On a construct that stands for OpenMP's `target`, where no directive around it counts: whether
// `defaultmap` maps its scalars (bool).
#define MAPS_SCALARS "gw.maps_scalars"

typedef struct {
  const Op *construct;
  Accesses accesses;
  bool has_impure_calls;
} Invariants;
Invariants invariants_of(const Op *construct);

// Whether the value is the same wherever the construct computes it, and the host can tell what.
bool is_known_on_host(const Invariants *invariants, const Value *value);
// Builds such a value. A scalar that may be on the device is read from there.
Value *build_on_host(Builder *b, const Op *construct, Value *value, Map *copies);

// Whether the host can tell if `op` runs at all; and a place before the construct that runs if so.
bool is_path_known_on_host(const Invariants *invariants, const Op *op);
Builder follow_path_on_host(Op *construct, const Op *op, Map *copies);

// Reads a scalar that the construct would read, and does not change.
Value *read_as_construct(Builder *b, const Op *construct, Value *address);

#endif
