// Loops of `kernels` give the sequential result, whether or not they can run in parallel.
#include "Inputs/twice.h"

#define DATA copy(a[0 : SIZE], b[0 : SIZE], index[0 : SIZE])

CASE(recurrences) {
#pragma acc kernels if (on) DATA
  {
    for (int i = 1; i < n * n; i++)
      a[i] = a[i - 1] + b[i];
    for (int i = 0; i < n * n - 3; i++)
      b[i] = b[i + 3] + 1;
    for (int i = 0; i < n * n; i++)
      a[index[i]] += b[i];
  }
  return 0;
}

CASE(sweeps) {
#pragma acc kernels if (on) DATA
  {
    for (int j = 1; j < n; j++)
      for (int i = 0; i < n; i++)
        a[j * n + i] += a[(j - 1) * n + i];
    for (int i = 0; i < n; i++)
      for (int j = n - 2; j >= 0; j--)
        b[j * n + i] -= b[(j + 1) * n + i];
    for (int j = 1; j < n; j++)
      for (int i = 0; i < n - 1; i++)
        a[j * n + i] = a[(j - 1) * n + i + 1] + 1;
  }
  return 0;
}

CASE(triangles) {
#pragma acc kernels if (on) DATA
  {
    for (int k = 0; k < n && k < 3; k++)
      for (int j = k + 1; j < n; j++)
        for (int i = k + 1; i < n; i++)
          a[j * n + i] -= a[j * n + k] * a[k * n + i];
    for (int j = 0; j < n; j++)
      for (int i = 0; i <= j; i++)
        b[j * n + i] += i;
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        b[j * n + i] = b[i * n + j] + 1;
  }
  return 0;
}

CASE(strides) {
#pragma acc kernels if (on) DATA
  {
    for (int i = 0; i < n * n / 2; i++)
      a[2 * i] = a[2 * i + 1];
    for (int i = 1; i < n * n; i += 3)
      b[i] = b[i - 1] * 2;
    for (int i = 0; i < n; i++)
      a[i] = a[i + n] + a[i];
    for (int i = 0; i < n * n / 2; i++)
      b[2 * i] = b[i] + 1;
  }
  return 0;
}

static void add_rows(int on, int rows, int columns, int stride, double *a) {
#pragma acc kernels if (on) copy(a[0 : SIZE])
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < columns; i++)
      a[j * stride + i] = a[j * stride + i] / 2 + j;
}

CASE(leading_dimension) {
  add_rows(on, n, n, N, a);
  add_rows(on, n, n, 40, b);
  add_rows(on, n / 8, n, 0, b);
  return 0;
}

static void shift(int on, int n, double *to, const double *from) {
#pragma acc kernels if (on)
  for (int i = 0; i < n; i++)
    to[i] = from[i] + 1;
}

CASE(overlap) {
#pragma acc data if (on) DATA
  {
    shift(on, n * n, a, b);
    shift(on, n * n / 2, a + 1, a);
    shift(on, n * n / 2, b, b + 5);
    shift(on, n * n / 2, b + SIZE / 2, b);
  }
  shift(on, n * n, a, a);
  shift(on, n * n / 2, b + 9, b);
  return 0;
}

CASE(counters) {
  size_t count = (size_t)n * n;
  unsigned width = n;
#pragma acc kernels if (on) DATA
  {
    for (size_t i = 0; i < count; i++)
      a[i] += 1;
    for (unsigned j = 0; j < width; j++)
      for (unsigned i = 0; i != width; i++)
        b[j * width + i] += a[i * width + j];
    for (double *p = a; p < a + count; p += 2)
      *p *= 2;
    for (size_t i = count; i-- > 0;)
      b[i] -= 3;
    for (unsigned char i = 0; i < width; i++)
      a[i] += i;
    int i = 0;
    do
      b[i] += 5;
    while (++i < n * n);
    for (int j = 0, k = 7; j < n; j++, k += 3)
      a[k] = j;
  }
  return 0;
}

static double grid[N][N], cube[8][N][5];

CASE(declared_arrays) {
#pragma acc kernels if (on) DATA
  {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        grid[j][i] = a[j * n + i];
    for (int k = 0; k < 8; k++)
      for (int j = 0; j < n; j++)
        for (int m = 0; m < 5; m++)
          cube[k][j][m] = m ? cube[k][j][m - 1] + 1 : grid[j][k % n];
    for (int j = 0; j < n; j++)
      b[j] = cube[j % 8][j][4];
  }
  return 0;
}

static void smooth(int on, int n, double **to, double **from) {
#pragma acc kernels if (on) copy(to[0 : N][0 : N]) copyin(from[0 : N][0 : N])
  for (int j = 0; j < n; j++)
    for (int i = 1; i < n; i++)
      to[j][i] = j > 0 ? from[j - 1][i] + from[j][i - 1] : 1;
}

CASE(tables_of_rows) {
  double *of_a[N], *of_b[N], *repeated[N];
  for (int j = 0; j < N; j++) {
    of_a[j] = a + j * N;
    of_b[j] = b + (j * 7 % N) * N;
    repeated[j] = b + j / 2 * N;
  }
  smooth(on, n, of_b, of_a);
  smooth(on, n, repeated, of_a);
  smooth(on, n, of_a, of_a);
  return 0;
}

typedef struct {
  int count;
  double *to, *from;
} Job;

CASE(members) {
  Job job = {n * n, a, b};
#pragma acc kernels if (on) copyin(job, job.from[0 : SIZE]) copy(job.to[0 : SIZE])
  for (int i = 0; i < job.count; i++)
    job.to[i] += job.from[i];
  return 0;
}

CASE(control_on_the_host) {
  double total = 0;
  int rounds = 0;
#pragma acc kernels if (on) DATA
  {
    for (int t = 0; t < 3; t++) {
      for (int i = 1; i < n * n - 1; i++)
        b[i] = a[i - 1] - a[i + 1];
      if (t != 1)
        for (int i = 0; i < n * n; i++)
          a[i] = b[i] + t;
      a[0] += 1;
    }
    do {
      total = 0;
      for (int i = 0; i < n * n; i++) {
        a[i] += 100;
        total += a[i];
      }
    } while (++rounds < 9 && total < 700000);
    double first = a[0];
    for (int i = 0; i < n * n; i++)
      a[i] += first + total;
    if (b[3] > 0)
      for (int i = 0; i < index[2] * n; i++)
        b[i] = 1;
  }
  return total + rounds;
}

int main(void) {
  int failures = 0;
  CHECK(recurrences);
  CHECK(sweeps);
  CHECK(triangles);
  CHECK(strides);
  CHECK(leading_dimension);
  CHECK(overlap);
  CHECK(counters);
  CHECK(declared_arrays);
  CHECK(tables_of_rows);
  CHECK(members);
  CHECK(control_on_the_host);
  return failures;
}
