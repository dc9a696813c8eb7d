// Things that the host has and a GPU must be given another way: 128-bit integers, and the value of
// a thread-local variable.
#include <stdio.h>

static _Thread_local int offset;

static double through_wide(double x) {
  __int128 wide = (__int128)(x * 0x1p70);
  unsigned __int128 positive = (unsigned __int128)(x * x * 0x1p80);
  return (double)(wide / 3) + (float)(wide % 1000) + (double)(positive / (unsigned)(x * x + 1));
}

int main(void) {
  double results[8];
  offset = -4;
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < 8; i++)
    results[i] = through_wide(i + offset);
  int wrong = 0;
  for (int i = 0; i < 8; i++)
    wrong += results[i] != through_wide(i + offset);
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
