// What the host and the queues see of memory that both reach.
// FLAGS: -gpu=managed
#include "Inputs/expect.h"

#include <stdlib.h>

int main(void) {
  enum { N = 20000 };
  int *a = calloc(N, sizeof *a), *seen = calloc(3, sizeof *seen);
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma acc update self(a[0 : N])
  EXPECT(a[N - 1] == N - 1);

#pragma acc enter data copyin(a[0 : N])
#pragma acc parallel loop async(1)
  for (int i = 0; i < N; i++)
    a[i] = -i;
#pragma acc exit data copyout(a[0 : N])
  EXPECT(a[N - 1] == 1 - N);

  for (int round = 0; round < 3; round++) {
    a[round] = 10 + round;
#pragma acc serial firstprivate(a[0 : N]) async(1)
    seen[round] = a[round];
    a[round] = -1;
  }
#pragma acc wait
  EXPECT(seen[0] == 10 && seen[2] == 12);
  return failures != 0;
}
