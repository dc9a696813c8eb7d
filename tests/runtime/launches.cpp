// What the nvidia device asks of a mock of the driver when a program launches many small kernels.
// REQUIRES: libdevice
// RUN: bash %S/Inputs/build-mock %t && cd %t
// RUN: gwc++ -O2 -acc=gpu -I %root/runtime %s libcuda.so.1 -o launches
// RUN: env LD_LIBRARY_PATH=%t MOCK_TRACES=1 ./launches
extern "C" {
#include "Inputs/mock_cuda.h"
}

#include <cassert>
#include <openacc.h>
#include <utility>
#include <vector>

struct Line {
  int slope, offset;
};

static void fill(int *to, Line line, int queue) {
#pragma acc serial present(to[0 : 1]) async(queue)
  *to = line.slope + line.offset;
}

static void add(int *to, const int *from, int queue) {
#pragma acc serial present(to[0 : 1], from[0 : 1]) async(queue)
  *to += *from;
}

static std::vector<int> data(2);

static void observe() {
  asm volatile("");
}

// Returns the trace. A launch that is held when the program could tell would be missing from it.
template <bool IS_OBSERVED> static unsigned long solve(int steps, int drift, int queue) {
  int *a = &data[0], *b = &data[1];
#pragma acc enter data create(a[0 : 2])
  mock_trace = mock_launches = mock_replays = mock_node_updates = mock_waits = 0;
  for (int step = 0; step < steps; step++) {
    fill(&data[0], Line{step * drift, step * drift}, queue);
    if (IS_OBSERVED)
      observe();
    add(a, b, queue);
    if (IS_OBSERVED)
      observe();
    add(b, a, queue);
    std::swap(a, b);
  }
  observe();
  return mock_trace;
}

static void upload_between_kernels(int steps) {
  static int value, sum;
#pragma acc enter data create(value, sum)
  mock_waits = 0;
  observe();
  for (int step = 0; step < steps; step++) {
    value = step;
#pragma acc update device(value)
    add(&sum, &value, acc_async_sync);
  }
  observe();
  assert(mock_waits == 1);
}

int main() {
  acc_init(acc_device_nvidia);
  assert(mock_modules == 1);
  for (int queue : {(int)acc_async_sync, 3})
    for (int drift : {0, 1}) {
      unsigned long expected = solve<true>(1001, drift, queue);
      assert(mock_launches == 3003 && mock_replays == 0);
      assert(solve<false>(1001, drift, queue) == expected);
      assert(mock_launches < 300 && mock_replays > 30 && mock_waits <= 1);
      assert(drift ? mock_node_updates > 0 : mock_node_updates == 0);
    }
  acc_wait_all();
  upload_between_kernels(100);
}
