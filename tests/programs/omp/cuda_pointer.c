// Memory from CUDA's own allocator is used in place by a region that does not map it.
// DEVICES: nvidia
#include "../c/Inputs/expect.h"

#include <dlfcn.h>

enum { N = 100 };

int main(void) {
  int host[N] = {0}, *device = NULL;
#pragma omp target map(host)
  host[0] = 1;
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  int (*allocate)(int **, size_t) = (int (*)(int **, size_t))dlsym(driver, "cuMemAlloc_v2");
  EXPECT(allocate(&device, sizeof host) == 0);
#pragma omp target teams loop
  for (int i = 0; i < N; i++)
    device[i] = i;
#pragma omp target teams loop map(from : host)
  for (int i = 0; i < N; i++)
    host[i] = device[i] % 2 ? device[N - 1 - i] : -1;
  EXPECT(host[0] == -1 && host[1] == N - 2);
  return failures != 0;
}
