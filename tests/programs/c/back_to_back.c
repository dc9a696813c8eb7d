// Synchronous constructs that follow one another may share a wait. Nothing may show that.
// ENV: GANGWAY_OVERTAKE=1
#include <openacc.h>

enum { N = 1 << 14 };
static int a[N], b[N];

int main(int argc, char **argv) {
  (void)argv;
  int on_device = argc > 5, sum = 0;
#pragma acc data copy(a, b)
  {
    for (int step = 0; step < 5; step++) {
#pragma acc parallel loop
      for (int i = 0; i < N; i++)
        a[i] += 1;
    }
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] *= 2;
    // Another queue must find the synchronous work done.
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      b[i] = a[i];
#pragma acc wait(1)
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      b[i] += 1;
#pragma acc update self(b)
    sum += b[N - 1];
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      b[i] += 1;
#pragma acc serial if (on_device)
    a[0] = 0;
#pragma acc update self(b) async(2)
#pragma acc wait(2)
    sum += b[0];
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      b[i] += 1;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < 10; i++)
      sum += b[i];
  }
  return sum != 11 + 12 + 130 || !acc_async_test_all();
}
