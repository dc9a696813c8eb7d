// A program may wait for its queues, use their data and reset the GPU through CUDA.
// DEVICES: nvidia
#include <assert.h>
#include <dlfcn.h>
#include <openacc.h>

enum { COUNT = 5000 };

static int steps[2] = {3, 4};
#pragma acc declare copyin(steps)

#define CUDA(name, Parameters) ((int(*) Parameters)dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name))

#pragma acc routine seq
static int slowly(int i) {
  for (volatile int wait = 0; wait < 20000; wait++)
    continue;
  return i * steps[0];
}

static void use_gpu(void) {
  int a[COUNT] = {0}, b[COUNT] = {0};
  long sum = 0;
#pragma acc data create(a)
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < COUNT; i++)
      a[i] = slowly(i);
#pragma acc update self(a) async(1)
    assert(!CUDA(cuCtxSynchronize, (void))());
    assert(a[COUNT - 1] == 3 * (COUNT - 1));

#pragma acc parallel loop async(2)
    for (int i = 0; i < COUNT; i++)
      a[i] = slowly(i) + 1;
    // The default stream waits for the queues.
    assert(!CUDA(cuMemcpyDtoH_v2, (void *, void *, size_t))(b, acc_deviceptr(a), sizeof a));
    assert(b[COUNT - 1] == 3 * (COUNT - 1) + 1);

#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < COUNT; i++)
      sum += a[i] - 3 * i;
  }
  assert(sum == COUNT);
}

static void reset(void) {
  assert(!CUDA(cuDevicePrimaryCtxReset_v2, (int))(0));
}

int main(void) {
  use_gpu();
  acc_shutdown(acc_device_nvidia);
  reset();
  acc_init(acc_device_nvidia);
  use_gpu();
  reset();
  use_gpu();
  reset();
}
