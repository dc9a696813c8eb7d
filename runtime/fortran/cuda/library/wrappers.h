// What the generated wrappers of cuBLAS and cuSPARSE share.
#ifndef GANGWAY_FORTRAN_CUDA_LIBRARY_WRAPPERS_H
#define GANGWAY_FORTRAN_CUDA_LIBRARY_WRAPPERS_H

#include "gangway/abi/cuda.h"

#include <stdbool.h>

// Makes the call with the handle's pointer mode set for where the scalar is.
#define IN_POINTER_MODE(get, set, handle, scalar, call)                                            \
  int32_t get(void *, int32_t *), set(void *, int32_t);                                            \
  int32_t old = 0, wanted = __gw_cuda_memory_of(scalar) == GW_DEVICE_MEMORY;                       \
  bool differs = !get(handle, &old) && old != wanted;                                              \
  if (differs)                                                                                     \
    set(handle, wanted);                                                                           \
  int32_t status = call;                                                                           \
  if (differs)                                                                                     \
    set(handle, old);                                                                              \
  return status

// ---- BLAS's own interface

// The current device's, for this thread.
void *__gw_cublasGetHandle(void);
// Whether the array is for the host's BLAS, which must then have been linked.
bool __gw_blas_is_for_host(const void *array, void (*routine)(void), const char *name);
// The value that cuBLAS has for a letter such as 'T' or 'L'.
int32_t __gw_blas_option(const char *letter);
void __gw_blas_check(int32_t status, const char *name);

#endif
