// The nvidia device's ways of copying, and its pool, on a mock of the driver.
// RUN: bash %S/Inputs/build-mock %t && cd %t
// RUN: clang -O1 -I %root/runtime -I %root/runtime/include %s libcuda.so.1 \
// RUN:   -L %build/lib -lgangway -o copies
// RUN: env LD_LIBRARY_PATH=%t:%build/lib ACC_DEVICE_TYPE=nvidia ACC_NUM_CORES=3 ./copies
// RUN: env LD_LIBRARY_PATH=%t:%build/lib ACC_DEVICE_TYPE=nvidia GANGWAY_OVERTAKE=1 ./copies
#include "Inputs/mock_cuda.h"

#include <assert.h>
#include <openacc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void round_trip(size_t count, int queue) {
  size_t bytes = count * sizeof(int);
  int *a = malloc(bytes), *b = calloc(count, sizeof(int)), *c = calloc(count, sizeof(int));
  for (size_t i = 0; i < count; i++)
    a[i] = (int)i + queue;
  acc_copyin_async(a, bytes, queue);
  acc_memcpy_from_device_async(b, acc_deviceptr(a), bytes, queue);
  acc_delete_async(a, bytes, queue);
  // This must neither reuse the block that is still being read, nor let `b` be uploaded early.
  acc_copyin(c, bytes);
  acc_memcpy_to_device_async(acc_deviceptr(c), b, bytes, queue);
  acc_copyout_async(c, bytes, queue);
  acc_wait_async(queue, 9);
  acc_wait(9);
  assert(!memcmp(a, b, bytes) && !memcmp(a, c, bytes));
  free(a), free(b), free(c);
}

static void *small_trips(void *queue) {
  for (int i = 0; i < 100; i++)
    round_trip(10, i % 2 ? (int)(size_t)queue : acc_async_sync);
  return NULL;
}

// The program waits through CUDA, after one queue has overwritten what another delivers.
static void wait_through_cuda(void) {
  int first = 1, second = 2, result = 0;
  void *one = acc_copyin(&first, sizeof first), *two = acc_copyin(&second, sizeof second);
  acc_memcpy_from_device_async(&result, one, sizeof result, 1);
  acc_wait_async(1, 2);
  acc_memcpy_from_device_async(&result, two, sizeof result, 2);
  cuCtxSynchronize();
  assert(result == 2);
  result = 3;
  acc_wait_all();
  assert(result == 3);
  acc_delete(&first, sizeof first), acc_delete(&second, sizeof second);
}

// A library is still writing to memory that the program has freed.
static void free_behind_library(void) {
  int theirs = 1, ours = 2;
  void *stream = acc_get_cuda_stream(7), *block = acc_malloc(sizeof(int));
  cuMemcpyHtoDAsync_v2(block, &theirs, sizeof theirs, stream);
  acc_free(block);
  acc_copyin(&ours, sizeof ours);
  cuCtxSynchronize();
  acc_copyout(&ours, sizeof ours);
  assert(ours == 2);
}

int main(void) {
  free_behind_library();
  wait_through_cuda();
  size_t counts[] = {1, 16384, 16385, 600001, 3000001, 600001};
  for (int i = 0; i < 6; i++) {
    round_trip(counts[i], acc_async_sync);
    round_trip(counts[i], 1);
  }
  pthread_t threads[4];
  for (size_t i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, small_trips, (void *)i);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);

  void *block = acc_malloc(1 << 20);
  acc_wait_all();
  acc_free(block);
  assert(acc_malloc(1 << 20) == block);
}
