// What differs between the targets of one binary: device_type, bind and acc_on_device.
#include <assert.h>
#include <openacc.h>
#include <stdlib.h>

enum { N = 70 };

int on_gpu(int x) {
  return x + 100;
}

#pragma acc routine(on_gpu) seq
#pragma acc routine seq bind(on_gpu)
int anywhere(int x) {
  return x;
}

static int calls_bound(int x) {
  return anywhere(x);
}

static int where(void) {
  return acc_on_device(acc_device_host) ? getenv("GANGWAY_UNSET") == NULL : 2;
}

#pragma acc routine device_type(nvidia) worker device_type(multicore) seq
static void fill(int *row, int value) {
#pragma acc loop
  for (int j = 0; j < N; j++)
    row[j] = value + j;
}

int main(void) {
  acc_device_t type = acc_get_device_type();
  int is_gpu = type != acc_device_host && type != acc_device_multicore;
  int bound = 0, place = 0, a[N][N];
#pragma acc serial copy(bound, place)
  {
    bound = anywhere(1) + calls_bound(2);
    place = where();
  }
  assert(bound == (is_gpu ? 203 : 3) && place == 1 + is_gpu && calls_bound(2) == 2);

#pragma acc data copyout(a) device_type(nvidia) async(4)
  {
#pragma acc parallel loop gang num_gangs(3) device_type(nvidia) async(4) device_type(*) num_gangs(2)
    for (int i = 0; i < N; i++)
      fill(a[i], i);
#pragma acc parallel loop tile(8, 3) device_type(nvidia) async(4) tile(*, 4)
    for (int i = N - 1; i >= 0; i--)
      for (int j = 0; j < N; j += 2)
        a[i][j] *= 2;
  }
#pragma acc wait
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      assert(a[i][j] == (i + j) * (j % 2 ? 1 : 2));
  return 0;
}
