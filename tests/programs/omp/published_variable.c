// A thread shows its own variable to the team, through a function that cannot be inlined.
// DEVICES: sim nvidia
// SOURCES: Inputs/publish.c
#include <omp.h>

void publish_elsewhere(int **slot, int *variable);

static __attribute__((noinline)) void publish(int **slot, int *variable, int depth) {
  if (depth)
    publish(slot, variable, depth - 1);
  else
    *slot = variable;
}

int main(void) {
  int seen[32] = {0};
#pragma omp target teams num_teams(1) thread_limit(32) map(seen)
  {
    int *slot, *other_slot;
#pragma omp parallel num_threads(32)
    {
      int own = omp_get_thread_num() + 7, other = omp_get_thread_num() + 100;
      if (omp_get_thread_num() == 0) {
        publish(&slot, &own, seen[0]);
        publish_elsewhere(&other_slot, &other);
      }
#pragma omp barrier
      seen[omp_get_thread_num()] = *slot + *other_slot;
#pragma omp barrier
    }
  }
  return seen[0] != 107 || seen[31] != 107;
}
