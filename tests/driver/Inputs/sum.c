#include <stdio.h>

int main(void) {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += i;
  printf("sum %d\n", sum);
  return sum != 5050;
}
