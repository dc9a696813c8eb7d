// Combined and composite loop constructs, with their data-sharing clauses.
#include "../c/Inputs/expect.h"
#include <omp.h>

enum { N = 1000 };

static void combined(int n, double *a) {
  double sum = 0, top = -1e9;
  unsigned low = -1;
#pragma omp target teams distribute parallel for simd map(from : a[0 : n]) reduction(+ : sum) \
    reduction(max : top) reduction(min : low)
  for (int i = n - 1; i >= 0; i--) {
    a[i] = -i - 1;
    sum += a[i];
    top = a[i] > top ? a[i] : top;
    low = i + 5U < low ? i + 5U : low;
  }
  EXPECT(sum == -n * (n + 1) / 2 && top == -1 && low == 5);

  int grid[20][30], j, last = 0, temporary;
#pragma omp target teams distribute parallel for collapse(2) private(temporary) lastprivate(last, j)
  for (int i = 0; i < 20; i++)
    for (j = 29; j > -1; j--) {
      temporary = i * 100;
      last = grid[i][j] = temporary + j;
    }
  EXPECT(last == 1900 && j == -1);
  EXPECT_ALL(600, grid[i / 30][i % 30] == i / 30 * 100 + i % 30);
}

static void nested(void) {
  int rows[40], total = 0;
#pragma omp target map(tofrom : total)
#pragma omp teams distribute reduction(+ : total)
  for (int i = 0; i < 40; i++) {
    int row = 0;
#pragma omp parallel for reduction(+ : row)
    for (int k = 0; k <= i; k++)
      row += k;
    total += rows[i] = row;
  }
  EXPECT(total == 10660);
  EXPECT_ALL(40, rows[i] == i * (i + 1) / 2);

#pragma omp target teams loop
  for (int i = 0; i < 40; i++) {
    int row = 0;
#pragma omp loop reduction(+ : row)
    for (int k = 0; k < i; k++)
      row += 2;
    rows[i] = row;
  }
  EXPECT_ALL(40, rows[i] == 2 * i);
}

static void arrays(int *counts) {
  int parity[2] = {0, 0};
#pragma omp target teams distribute parallel for reduction(+ : parity, counts[1 : 3])
  for (int i = 0; i < N; i++) {
    parity[i % 2]++;
    counts[1 + i % 3]++;
  }
  EXPECT(parity[0] == 500 && parity[1] == 500);
  EXPECT(counts[0] == 7 && counts[1] == 334 && counts[2] == 333 && counts[3] == 333);
}

// A thread's copy lasts for all its iterations.
static void carried(void) {
  int seen = 100, order[12], weights[3] = {1, 2, 3};
#pragma omp target parallel for num_threads(3) schedule(static, 2) firstprivate(seen, weights)
  for (int i = 0; i < 12; i++)
    order[i] = seen++ + weights[0] - 1;
  EXPECT(seen == 100);
  EXPECT_ALL(12, order[i] == 100 + i % 2 + i / 6 * 2);
}

static void simd(void) {
  int a[N] = {1, 1, 1, 1}, position = 10, after = 0;
#pragma omp target simd safelen(4)
  for (int i = 4; i < N; i++)
    a[i] = a[i - 4] + 1;
  EXPECT_ALL(N, a[i] == i / 4 + 1);

#pragma omp target map(tofrom : position, after)
  {
    int i;
#pragma omp simd linear(position : 2)
    for (i = 0; i < 50; i += 5) {
      a[position] = -1;
      position += 2;
    }
    after = i;
  }
  EXPECT(position == 30 && after == 50 && a[10] == -1 && a[28] == -1 && a[11] == 3);
}

// The bound is in device memory, where it differs from the host's.
static void device_bound(void) {
  int n[1] = {3}, count = 0;
#pragma omp target data map(to : n)
  {
    n[0] = 9;
#pragma omp target teams distribute parallel for reduction(+ : count)
    for (int i = 0; i < n[0]; i++)
      count++;
  }
  EXPECT(count == (omp_get_num_devices() ? 3 : 9));
}

int main(void) {
  static double a[N];
  combined(N, a);
  nested();
  arrays((int[]){7, 0, 0, 0});
  carried();
  simd();
  device_bound();
  return failures != 0;
}
