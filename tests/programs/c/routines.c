// Routines at every level, bound routines, and the C that kernels may hold.
// SOURCES: Inputs/other_file.c
#include "Inputs/expect.h"

#include <assert.h>
#include <math.h>
#include <openacc.h>

enum { N = 64 };

#pragma acc routine seq
int triple(int x);
void fill_row(int *row, int count, int value);
#pragma acc routine(fill_row) vector
#pragma acc routine(fmin) seq

#pragma acc routine vector
static int sum_row(const int *row) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int j = 0; j < N; j++)
    sum += row[j];
  return sum;
}

#pragma acc routine worker
static void sum_rows(int (*rows)[N], int count, int *sums) {
#pragma acc loop worker
  for (int i = 0; i < count; i++)
    sums[i] = sum_row(rows[i]);
}

#pragma acc routine gang
static void sum_all(int (*rows)[N], int *sums) {
#pragma acc loop gang
  for (int i = 0; i < N; i += 8)
    sum_rows(rows + i, 8, sums + i);
}

static void levels(void) {
  static int rows[N][N];
  int sums[N];
#pragma acc parallel loop gang copyout(rows)
  for (int i = 0; i < N; i++)
    fill_row(rows[i], N, triple(i));
#pragma acc parallel copyin(rows) copyout(sums)
  sum_all(rows, sums);
  EXPECT_ALL(N, sums[i] == 3 * i * N);
  EXPECT(sum_row(rows[2]) == 6 * N);
}

static int on_device(void) {
  return 2;
}

#pragma acc routine seq bind(on_device)
static int where(void) {
  return 1;
}

#pragma acc routine seq nohost
static int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

#pragma acc routine seq
static int find(const int *values, int wanted) {
#pragma acc loop seq
  for (int i = 0; i < 4; i++)
    if (values[i] == wanted)
      return i;
  return -1;
}

typedef struct {
  double x, y, z;
} Point;

static Point scaled(Point p, double factor) {
  Point result = p;
  result.x *= factor;
  result.z = fmin(result.z, hypot(3, factor));
  return result;
}

static void calls(Point origin) {
  Point points[N];
  int answers[4];
#pragma acc parallel loop copyout(points)
  for (int i = 0; i < N; i++) {
    assert(i < N);
    points[i] = scaled(origin, sqrt(16.0 + 0 * i));
  }
  EXPECT_ALL(N, points[i].x == 4 && points[i].y == 2 && fabs(points[i].z - 5) < 1e-12);
#pragma acc serial copyout(answers)
  {
    int values[4] = {5, 6, 7, 8};
    answers[0] = where();
    answers[1] = fibonacci(10);
    answers[2] = find(values, 7);
    answers[3] = acc_on_device(acc_device_not_host);
    if (acc_on_device(acc_device_host))
      fflush(stdout);
  }
  EXPECT(where() == 1 && (answers[0] == 2 || !answers[3]) && answers[1] == 55 && answers[2] == 2);
}

int main(void) {
  levels();
  calls((Point){1, 2, 30});
  return failures != 0;
}
