// The routines of the module cublas that take no handle.
#include "fortran/cuda/library/wrappers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 32 };

int32_t cublasCreate_v2(void **handle);
int32_t cublasDestroy_v2(void *handle);
const char *cublasGetStatusString(int32_t status);
int32_t __gw_cudaGetDevice(int32_t *number);
int32_t __gw_cudaSetDevice(int32_t number);

static void **current_handle(void) {
  static _Thread_local void *handles[MAX_DEVICES];
  int32_t number = 0;
  __gw_cudaGetDevice(&number);
  return &handles[number];
}

int32_t __gw_cublasInit(void) {
  int32_t number = 0;
  if (*current_handle())
    return 0;
  __gw_cudaGetDevice(&number);
  __gw_cudaSetDevice(number); // which cuBLAS must find as its own current device
  return cublasCreate_v2(current_handle());
}

int32_t __gw_cublasShutdown(void) {
  void *handle = *current_handle();
  *current_handle() = NULL;
  return handle ? cublasDestroy_v2(handle) : 0;
}

void *__gw_cublasGetHandle(void) {
  __gw_blas_check(__gw_cublasInit(), "cublasCreate");
  return *current_handle();
}

static _Noreturn void stop(const char *name, const char *cause) {
  fprintf(stderr, "gangway: error: %s: %s\n", name, cause);
  exit(1);
}

bool __gw_blas_is_for_host(const void *array, void (*routine)(void), const char *name) {
  if (__gw_cuda_memory_of(array) >= GW_DEVICE_MEMORY)
    return false;
  if (!routine)
    stop(name, "the arrays are the host's, and the program has no shared BLAS library for those");
  return true;
}

int32_t __gw_blas_option(const char *letter) {
  return strchr("LlNn", *letter)     ? 0
         : strchr("Cc", *letter)     ? 2
         : strchr("TtUuRr", *letter) ? 1
                                     : -1;
}

void __gw_blas_check(int32_t status, const char *name) {
  if (status)
    stop(name, cublasGetStatusString(status));
}
