// Our declarations of the driver API agree with the toolkit's.
// REQUIRES: ptxas
// RUN: export include="$(dirname "$(command -v ptxas)")/../include"
// RUN: if [ -e "$include/cuda.h" ]; then \
// RUN:   clang -fsyntax-only -Werror -I "$include" -I %root/runtime %s; fi
#include <cuda.h>

#include "device/nvidia/driver.h"

#define X(name, value) _Static_assert(name == value, #name);
CUDA_CONSTANTS(X)
#undef X

// cuda.h renames a function by a macro, which `name` goes through and `#name` does not.
#define TEXT(name) #name
#define X(name, suffix, ...)                                                                       \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult(__VA_ARGS__)), #name);    \
  _Static_assert(sizeof(TEXT(name)) == sizeof(#name suffix), #name);
CUDA_FUNCTIONS(X)
CUDA_OPTIONAL_FUNCTIONS(X)

_Static_assert(sizeof(CUDA_MEMCPY2D) == 128 && offsetof(CUDA_MEMCPY2D, dstMemoryType) == 72, "layout");
_Static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS) == 72 && offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams) == 40, "layout");
