// A thread that waits in a loop for a later one lets it run, whether it polls a volatile variable or
// an atomic one.
// DEVICES: sim nvidia
#include <omp.h>

int main(void) {
  int order[96], turn = 95, count = 0, go = 0;
#pragma omp target teams num_teams(1) thread_limit(96) map(turn, count, go) map(from : order)
#pragma omp parallel num_threads(96)
  {
    int own = omp_get_thread_num();
    if (own == 95)
      *(volatile int *)&go = 1;
    while (!*(volatile int *)&go)
      continue;
    for (int now = -1; now != own;) {
#pragma omp atomic read acquire
      now = turn;
    }
    order[count++] = own;
#pragma omp atomic write release
    turn = own - 1;
  }
  for (int i = 0; i < 96; i++)
    if (order[i] != 95 - i)
      return 1;
  return 0;
}
