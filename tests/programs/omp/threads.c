// Regions that can tell their teams and threads apart, or make them wait for one another.
#include "../c/Inputs/expect.h"
#include <omp.h>

static void numbers(void) {
  int owner[64], teams = 0, threads = 0, visits = 0;
#pragma omp target teams distribute parallel for num_teams(4) num_threads(2) \
    dist_schedule(static, 8) schedule(static, 4) map(from : teams, threads)
  for (int i = 0; i < 64; i++) {
    owner[i] = 10 * omp_get_team_num() + omp_get_thread_num();
    if (i == 0) {
      teams = omp_get_num_teams();
      threads = omp_get_num_threads();
    }
  }
  EXPECT(teams == 4 && threads == 2);
  EXPECT_ALL(64, owner[i] == i / 8 % 4 * 10 + i / 4 % 2);

#pragma omp target teams num_teams(5) thread_limit(7) reduction(+ : visits)
#pragma omp parallel reduction(+ : visits)
  visits++;
  EXPECT(visits == 35);

#pragma omp target parallel if (parallel : visits < 0) map(from : threads)
  threads = omp_get_num_threads();
  EXPECT(threads == 1);
}

// A barrier in a loop, with a private array and a private value alive across it.
static void tree_sum(void) {
  int sums[3], kept[64];
#pragma omp target teams num_teams(3)
  {
    int partial[64];
#pragma omp parallel num_threads(64)
    {
      int me = omp_get_thread_num(), own[2] = {me, omp_get_team_num()};
      partial[me] = own[0] + own[1];
      for (int half = 32; half; half /= 2) {
#pragma omp barrier
        if (me < half)
          partial[me] += partial[me + half];
      }
#pragma omp master
      sums[own[1]] = partial[0];
      if (own[1] == 2)
        kept[me] = own[me % 2];
    }
  }
  EXPECT_ALL(3, sums[i] == 2016 + 64 * i);
  EXPECT_ALL(64, kept[i] == (i % 2 ? 2 : i));
}

static void worksharing(int wanted) {
  int a[100], b[100], singles = 0, sum = 0, after = 0, each = 0, last = 0, done[3] = {0};
#pragma omp target parallel num_threads(wanted) map(singles, sum, after, last) reduction(+ : each)
  {
    each++;
#pragma omp for
    for (int i = 0; i < 100; i++)
      a[i] = i;
#pragma omp for reduction(+ : sum) schedule(dynamic, 3)
    for (int i = 0; i < 100; i++)
      sum += b[i] = a[99 - i];
#pragma omp single
    singles += sum;
#pragma omp sections lastprivate(last)
    {
      last = done[0] += 1;
#pragma omp section
      last = done[1] += 2;
#pragma omp section
      last = done[2] += 3;
    }
#pragma omp masked filter(1)
    after = last + singles;
    each++;
  }
  EXPECT(singles == 4950 && after == 4953 && each == 2 * wanted);
  EXPECT(done[0] == 1 && done[1] == 2 && done[2] == 3 && b[0] == 99);
}

static void exclusion(void) {
  int best = 0, where = 0, tickets[200] = {0}, next = 0;
#pragma omp target teams distribute parallel for map(best, where) num_teams(3) num_threads(5)
  for (int i = 0; i < 200; i++) {
#pragma omp critical(best)
    if (i * (150 - i) > best) {
      best = i * (150 - i);
      where = i;
    }
  }
  EXPECT(best == 5625 && where == 75);

  // The last to hold the lock is not always the last iteration.
  int turns = 0, last = -1, order[200];
#pragma omp target teams distribute parallel for map(turns, last) schedule(static, 7) num_teams(1) num_threads(4)
  for (int i = 0; i < 200; i++) {
#pragma omp critical
    {
      order[turns++] = i;
      if (i % 3)
        last = i;
    }
  }
  while (order[turns - 1] % 3 == 0)
    turns--;
  EXPECT(last == order[turns - 1]);

  // `next` is firstprivate in the target, but the teams share it.
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 200; i++) {
    int ticket;
#pragma omp atomic capture seq_cst
    ticket = next++;
    tickets[ticket] = 1;
  }
  EXPECT(next == 0);
  EXPECT_ALL(200, tickets[i] == 1);
}

#pragma omp declare target
static int me(void) {
  return omp_get_thread_num();
}

// It runs on the host too.
static int fill(int *a, int n) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] = i;
  return sum;
}
#pragma omp end declare target

static void orphan(int *a) {
#pragma omp for schedule(static)
  for (int i = 0; i < 8; i++)
    a[i] = me();
}

static void functions(void) {
  int a[50], sum = 0;
#pragma omp target map(from : sum)
  sum = fill(a, 50);
  EXPECT(sum == 1225 && a[49] == 49 && fill(a, 10) == 45);

#pragma omp target parallel num_threads(4)
  orphan(a);
  EXPECT_ALL(8, a[i] == i / 2);
#pragma omp parallel num_threads(2)
  orphan(a);
  EXPECT_ALL(8, a[i] == i / 4);
}

// One team, or one thread, keeps the order of the iterations.
static void single_file(void) {
  int a[300] = {1}, hits[40] = {0};
#pragma omp target teams distribute num_teams(1)
  for (int i = 1; i < 150; i++)
    a[i] = a[i - 1] + 1;
#pragma omp target parallel for num_threads(1)
  for (int i = 150; i < 300; i++)
    a[i] = a[i - 1] + 1;
  EXPECT_ALL(300, a[i] == i + 1);

#pragma omp target teams num_teams(3)
  {
    int step = 2;
#pragma omp loop
    for (int i = 0; i < 40; i++)
      hits[i] += step;
  }
  EXPECT_ALL(40, hits[i] == 2);
}

static void bare(void) {
  int a[2][32];
#pragma omp target teams ompx_bare num_teams(2) thread_limit(32)
  a[omp_get_team_num()][omp_get_thread_num()] = omp_get_num_threads();
  EXPECT_ALL(64, a[i / 32][i % 32] == 32);
}

int main(void) {
  numbers();
  tree_sum();
  worksharing(6);
  exclusion();
  functions();
  single_file();
  bare();
  return failures != 0;
}
