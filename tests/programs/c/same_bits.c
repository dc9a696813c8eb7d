// A reduction gives the same bits every time, in whatever order the gangs finish.
// ENV: ACC_NUM_CORES=5
#include "Inputs/expect.h"

static float sum_of(int n, int gangs, long *count) {
  float sum = 0;
  long terms = 0;
#pragma acc parallel num_gangs(gangs) reduction(+ : sum, terms)
  {
    terms++;
#pragma acc loop gang reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += (i % 3 ? 1.0f : -4097.0f) / (float)(1 + i * i % 97);
  }
  *count = terms;
  return sum;
}

int main(void) {
  long count = 0;
  float first = sum_of(200, 5, &count);
  EXPECT_ALL(200, sum_of(200, 5, &count) == first && count == 5);
  sum_of(1000, 300, &count);
  EXPECT(count == 300);
  return failures != 0;
}
