#include "orphans.h"
#include <omp.h>

static int thread(void) {
  return omp_get_thread_num();
}

#pragma omp declare target
int whoami(void) {
  return 1000000 * omp_get_num_threads() + 1000 * omp_get_team_num() + thread();
}

int take_ticket(int *next) {
  int ticket;
#pragma omp atomic capture
  ticket = (*next)++;
  return ticket;
}

int sum_in_parallel(int n) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += i * (omp_get_level() > 0) + (whoami() < 0);
  return sum;
}

int levels_after_region(void) {
  sum_in_parallel(3);
  return omp_get_level();
}

void share_teams(int *owners, int n) {
#pragma omp distribute dist_schedule(static, 2)
  for (int i = 0; i < n; i++)
    owners[i] += omp_get_team_num();
}

static int total;

void sum_reversed(int *tile, int n, int *sum, int *parts) {
#pragma omp single
  total = 0;
#pragma omp for
  for (int i = 0; i < n; i++)
    tile[i] = i;
#pragma omp for reduction(+ : total) schedule(runtime)
  for (int i = 0; i < n; i++)
    total += i * tile[n - 1 - i];
  parts[thread()] = total;
#pragma omp barrier
#pragma omp masked
  *sum = parts[omp_get_num_threads() - 1];
}

void count(int *counter) {
#pragma omp critical(counter)
  *counter = *counter % 1000 + 1;
}
#pragma omp end declare target
