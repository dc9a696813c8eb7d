// Where the variables of CUDA Fortran are, and what its passes share.
#ifndef GANGWAY_FRONTEND_FORTRAN_CUDA_PASSES_MEMORY_H
#define GANGWAY_FRONTEND_FORTRAN_CUDA_PASSES_MEMORY_H

#include "frontend/fortran/fir/fir.h"
#include "gangway/abi/cuda.h"

// On an hlfir.declare, or the hlfir.designate of a component: device, constant, managed, pinned,
// shared, or dynamic for a shared array of assumed size (string).
#define CUDA_MEMORY "gw.memory"
// On a global subroutine: the most threads of a block and the least blocks, or 0 (array of i32).
#define CUDA_KERNEL "gw.launch_bounds"

// On a device procedure: for each argument that is passed by address, its name, how many bytes a
// launch must copy from there, and a set of ArgumentFlag (array of arrays).
#define CUDA_ARGUMENTS "gw.arguments"
typedef enum {
  IS_DESCRIPTOR = 1 << 0,
  IS_OPTIONAL = 1 << 1,
  IS_UNSHARED = 1 << 2, // nothing else changes its data while a thread runs
} ArgumentFlag;
// On a kernel: it may print (unit).
#define CUDA_PRINTS "gw.prints"

// Of the data that a variable, an address or a descriptor leads to.
GwMemory memory_of(const Value *value);
// Whether the value is the address of device data, or a box that describes some.
bool is_on_device(const Value *value);
// The argument or the storage that the value leads into.
const Value *storage_of(const Value *value);
const char *name_for_messages(const Value *value);

// The ops that run on the host alone, and among them the constructs that do not.
Ops host_ops(const Op *module);
bool is_device_construct(const Op *op);

// The size of an hlfir.declare's variable, or NULL after an error.
Value *variable_bytes(Builder *b, const Op *declare);
// Calls the runtime, which takes any address as a pointer and any box as a descriptor.
Value *call_cuda_runtime(Builder *b, const char *name, const Type *result, Values arguments);
// Tells the runtime the builder's place in the source, for its messages.
void tell_place(Builder *b);

#endif
