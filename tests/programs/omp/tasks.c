// Tasks in a target region, loops whose iterations keep an order, and other uses of a team.
#include "../c/Inputs/expect.h"
#include <omp.h>

enum { N = 200, THREADS = 6 };

#pragma omp declare target
static int fibonacci(int n) {
  int a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b) if (n > 5)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}
#pragma omp end declare target

static void tasks(void) {
  int out[5] = {0}, sum = 0, firsts[N];
#pragma omp target map(out, sum, firsts)
#pragma omp parallel num_threads(THREADS)
#pragma omp single
  {
    int own = 1, count = 0;
#pragma omp task depend(out : out[0]) final(1)
    {
      own += 5; // its own copy
      out[0] = own + omp_in_final();
    }
#pragma omp task depend(in : out[0]) untied
    out[1] = out[0] * 2;
#pragma omp taskwait
    out[2] = own;
    out[3] = fibonacci(8);
#pragma omp taskgroup task_reduction(+ : sum)
    for (int i = 0; i < 4; i++)
#pragma omp task in_reduction(+ : sum)
      sum += i;
#pragma omp taskloop grainsize(strict : 30) reduction(+ : sum) lastprivate(own)
    for (int i = 0; i < N; i++) {
      firsts[i] = count++;
      sum += own = i;
    }
    out[4] = own + count;
  }
  EXPECT(out[0] == 7 && out[1] == 14 && out[2] == 1 && out[3] == 21 && out[4] == N - 1);
  EXPECT(sum == 6 + N * (N - 1) / 2 && fibonacci(10) == 55);
  for (int i = 0; i < N; i++)
    EXPECT(firsts[i] == i % 30);
}

static void ordered(void) {
  int log[N], count = 0, grid[12][12], j;
#pragma omp target parallel for ordered schedule(static, 3) num_threads(THREADS) map(log, count)
  for (int i = 0; i < N; i++)
    if (i % 4)
#pragma omp ordered
      log[count++] = i;
  for (int i = 0; i < count; i++)
    EXPECT(log[i] == i + i / 3 + 1);
  EXPECT(count == N / 4 * 3);
#pragma omp target parallel for ordered(2) num_threads(THREADS) map(from : grid)
  for (int i = 0; i < 12; i++)
    for (j = 0; j < 12; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      grid[i][j] = i && j ? grid[i - 1][j] + grid[i][j - 1] : 1;
#pragma omp ordered depend(source)
    }
  EXPECT(grid[11][11] == 705432);
}

static void scans(void) {
  int upto[N], before[N], x = 10, y = 0;
#pragma omp target map(from : upto, before) map(x, y)
#pragma omp parallel num_threads(THREADS)
  {
#pragma omp for reduction(inscan, + : x)
    for (int i = 0; i < N; i++) {
      x = i;
#pragma omp scan inclusive(x)
      upto[i] = x;
    }
#pragma omp for simd reduction(inscan, max : y)
    for (int i = 0; i < N; i++) {
      before[i] = y;
#pragma omp scan exclusive(y)
      y = upto[i] > y ? upto[i] : y;
    }
  }
  for (int i = 0; i < N; i++)
    EXPECT(upto[i] == 10 + i * (i + 1) / 2 && before[i] == (i ? upto[i - 1] : 0));
  EXPECT(x == upto[N - 1] && y == x);
}

static void last_values(int n) {
  int found = -1, corner = 0, row[n], cells[N], *p = cells;
#pragma omp target teams distribute parallel for lastprivate(conditional : found)
  for (int i = 0; i < N; i++)
    if (i % 17 == 3)
      found = i;
#pragma omp target teams distribute parallel for collapse(2) lastprivate(corner)
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      corner = 100 * i + j;
  EXPECT(found == 190 && corner == 100 * (n - 2) + n - 1);
#pragma omp target map(from : cells, row)
  {
    p = cells;
#pragma omp parallel for linear(p : 2) lastprivate(row) num_threads(THREADS)
    for (int i = 0; i < N / 2; i++) {
      row[n - 1] = *p++ = i;
      *p++ = -i;
    }
  }
  EXPECT(cells[N - 2] == N / 2 - 1 && cells[7] == -3 && row[n - 1] == N / 2 - 1);
}

static void triangles(int n) {
  int j, twice[2], sum = 0, seen[N] = {0};
#pragma omp target teams distribute parallel for collapse(3) private(twice) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (j = 0; j <= i; j++)
      for (int k = j; k <= j; k++) {
        twice[i % 2] = 2 * k;
        seen[i * (i + 1) / 2 + j] += 1 + twice[i % 2];
        sum += k;
      }
  EXPECT(sum == (n + 1) * n * (n - 1) / 6 && seen[0] == 1 && seen[n * (n + 1) / 2 - 1] == 2 * n - 1);
#pragma omp target teams num_teams(3) map(seen)
#pragma omp parallel num_threads(2)
  {
    static int own;
#pragma omp allocate(own) allocator(omp_pteam_mem_alloc)
#pragma omp single
    own = omp_get_team_num();
#pragma omp single
    seen[omp_get_team_num()] = own;
  }
  EXPECT_ALL(3, seen[i] == i);
}

static void teamwork(void) {
  int got[THREADS] = {0}, total = 0, threads = 0, scale = 3;
#pragma omp target parallel num_threads(THREADS) map(got, total, threads)
  {
    int words[40], part = 1;
#pragma omp single copyprivate(words)
    {
      words[39] = 77;
      threads = omp_get_num_threads();
    }
#pragma omp scope reduction(+ : total) firstprivate(part)
    total += ++part;
#pragma omp cancel parallel if (0)
    got[omp_get_thread_num()] = words[39] + total + part;
  }
  for (int i = 0; i < threads; i++)
    EXPECT(got[i] == 78 + 2 * threads);
#pragma omp target teams num_teams(2) default(firstprivate) shared(got) map(scale)
  got[omp_get_team_num()] = scale *= 2;
  EXPECT(got[0] == 6 && got[1] == 6 && scale == 3);
  int tiles[N / 8] = {0};
#pragma omp target teams distribute parallel for
#pragma omp tile sizes(8)
  for (int i = N - 1; i >= 0; i--)
    tiles[i / 8] += i;
  EXPECT(tiles[0] == 28 && tiles[2] == 156);
}

// Two branches share a call that does not return, and nothing follows it.
static void guarded_abort(void) {
#pragma omp target
  if (omp_get_num_teams() != 1 || omp_get_team_num() != 0)
    __builtin_abort();
}

int main(void) {
  tasks();
  ordered();
  scans();
  last_values(9);
  triangles(9);
  teamwork();
  guarded_abort();
  return failures != 0;
}
