// Local arrays of run-time size, from those that fit a GPU thread's stack to those that are far too
// large for it, made and dropped again in a loop.
#include <stdio.h>

enum { ITERATIONS = 256, ROUNDS = 3 };

static long checksum(int size, int seed) {
  long outer[size], total = 0;
  for (int k = 0; k < size; k++)
    outer[k] = k + seed;
  for (int round = 1; round <= ROUNDS; round++) {
    int inner[size * round];
    for (int k = 0; k < size * round; k++)
      inner[k] = (int)outer[k / round] ^ round;
    total += inner[seed % size] + inner[size * round - 1];
  }
  return total + outer[seed % size];
}

int main(void) {
  int wrong = 0;
  for (int size = 3; size < 20000; size *= 9) {
    long results[ITERATIONS];
#pragma acc parallel loop copyout(results)
    for (int i = 0; i < ITERATIONS; i++)
      results[i] = checksum(size + i % 2, i);
    for (int i = 0; i < ITERATIONS; i++)
      wrong += results[i] != checksum(size + i % 2, i);
  }
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
