// Thread queries and orphaned directives in functions that are not inlined.
// SOURCES: Inputs/orphans.c
#include "Inputs/orphans.h"
#include "../c/Inputs/expect.h"
#include <omp.h>

static int deepest(int n) {
  return n ? deepest(n - 1) + deepest(n / 2) * (n < 0) : omp_get_thread_num();
}

static void queries(void) {
  int inside[3][5], earlier[3], after[3], wrong = 0, alone = 0;
#pragma omp target teams num_teams(3)
  {
    int team = omp_get_team_num();
    earlier[team] = whoami();
#pragma omp parallel num_threads(5)
    inside[team][deepest(3)] = whoami() * levels_after_region();
    after[team] = whoami() + levels_after_region();
  }
  EXPECT_ALL(15, inside[i / 5][i % 5] == 5000000 + i / 5 * 1000 + i % 5);
  EXPECT_ALL(3, earlier[i] == 1000000 + 1000 * i && after[i] == earlier[i]);

#pragma omp target map(alone)
  alone = whoami();
  EXPECT(alone == 1000000 && whoami() == 1000000);

#pragma omp target teams distribute parallel for thread_limit(7) collapse(2) reduction(+ : wrong)
  for (int i = 0; i < 10; i++)
    for (int j = 9; j > 0; j -= 2)
      wrong += whoami() / 1000000 > 7 || whoami() % 1000 >= whoami() / 1000000;
#pragma omp target teams distribute num_teams(4) reduction(+ : wrong)
  for (int i = 0; i < 50; i++)
    wrong += whoami() > 1003000 || whoami() % 1000;
  EXPECT(!wrong);
}

static void directives(void) {
  int owners[12] = {0}, tile[50], parts[37], sum = 0, sums[4], counter = 0;
#pragma omp target teams num_teams(3)
  share_teams(owners, 12);
  EXPECT_ALL(12, owners[i] == i / 2 % 3);

#pragma omp target parallel num_threads(37) map(sum)
  sum_reversed(tile, 50, &sum, parts);
  EXPECT(sum == 19600);
  EXPECT_ALL(37, parts[i] == sum);

#pragma omp target teams distribute
  for (int i = 0; i < 4; i++)
    sums[i] = sum_in_parallel(10 + i);
  EXPECT_ALL(4, sums[i] == (10 + i) * (9 + i) / 2);

#pragma omp target teams distribute parallel for map(counter)
  for (int i = 0; i < 300; i++)
    count(&counter);
  EXPECT(counter == 300);
}

// The same functions serve the host's own threads.
static void on_the_host(void) {
  int tile[50], parts[3], sum = 0, counter = 0, names[3];
#pragma omp parallel num_threads(3)
  {
    names[omp_get_thread_num()] = whoami();
    sum_reversed(tile, 50, &sum, parts);
    for (int i = 0; i < 100; i++) {
      count(&counter);
#pragma omp critical(counter)
      counter++;
    }
  }
  EXPECT(sum == 19600 && counter == 600 && sum_in_parallel(10) == 45);
  EXPECT_ALL(3, names[i] == 3000000 + i);
}

// The region has one copy of a scalar in no clause, which all its teams share.
static void tickets(void) {
  int next = 0, taken[600] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 600; i++)
    taken[take_ticket(&next)] = 1;
  EXPECT(next == 0);
  EXPECT_ALL(600, taken[i] == 1);
}

int main(void) {
  queries();
  directives();
  on_the_host();
  tickets();
  return failures != 0;
}
