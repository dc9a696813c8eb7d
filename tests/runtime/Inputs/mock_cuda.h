// What tests call in the mock driver. MOCK_GPUS lists its GPUs' capabilities, as in "70 90".
#ifndef GANGWAY_TESTS_MOCK_CUDA_H
#define GANGWAY_TESTS_MOCK_CUDA_H

#include "device/nvidia/driver.h"

#include <stdbool.h>

CUresult cuInit(unsigned flags);
CUresult cuCtxSynchronize(void);
CUresult cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, CUstream stream);
CUresult cuDevicePrimaryCtxReset(CUdevice device);

// What a call that needs a context returns in this thread.
CUresult mock_status(void);
// As cudaSetDevice and cudaGetDevice, but a thread with no context is on GPU -1.
void mock_set_gpu(int number);
int mock_gpu(void);
bool mock_has_context(int number);

// The kernels that have run, as a hash of their order and of the two parameters after the scratch.
extern unsigned long mock_trace;
extern int mock_launches, mock_replays, mock_node_updates, mock_waits, mock_modules;

#endif
