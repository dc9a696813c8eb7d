// Neighbouring constructs give the same results whether or not the host lets them share a kernel.
#include "../c/Inputs/expect.h"

enum { N = 1000 };
static double x[N + 1], y[N + 1], z[N + 1];

static double update(int n, double *a, double *b, double *c) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    b[i] = 2 * a[i];
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += c[i] = b[i] + a[i];
  return sum;
}

static void shifted(int n, double *a, double *b, double *c, double *d) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    b[i] = a[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    d[i] = c[i] + a[i];
}

// The second construct needs the first one's result, and the third its neighbours' elements.
static void dependent(int n, double *a, double *b) {
  double most = 0;
#pragma acc parallel loop reduction(max : most)
  for (int i = 0; i < n; i++)
    most = a[i] > most ? a[i] : most;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = most - a[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    b[i] = a[n - 1 - i];
}

static void in_one_construct(int rows, int n, double *a, double *b, double *sums) {
  double first = 0, second = 1;
#pragma acc kernels
  {
    for (int j = 0; j < rows; j++)
      for (int i = 0; i < n; i++)
        first += b[j * n + i] = a[j * n + i] + 1;
    for (int j = 0; j < rows; j++)
      for (int i = 0; i < n; i++)
        second += a[j * n + i] -= b[j * n + i];
  }
  sums[0] = first, sums[1] = second;
}

// A stored product is rounded before the next construct subtracts from it.
static void rounded(int n, double *a, double *b, double scale, double product) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    b[i] = a[i] * scale;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] = b[i] - product;
}

static void fill(void) {
  for (int i = 0; i <= N; i++)
    x[i] = i, y[i] = z[i] = -1;
}

int main(void) {
  double sum = 0, sums[2];
  fill();
#pragma acc data copy(x, y, z)
  sum = update(N, x, y, z);
  EXPECT(sum == 3 * N * (N - 1) / 2);
  EXPECT_ALL(N, y[i] == 2 * i && z[i] == 3 * i);

  fill();
  EXPECT(update(N, x, y, z) == sum);
  EXPECT_ALL(N, y[i] == 2 * i && z[i] == 3 * i);

  // The second construct reads what the first writes in its next iteration.
  fill();
#pragma acc data copy(x, y, z)
  shifted(N, x, y, y + 1, z);
  EXPECT_ALL(N - 1, z[i] == 2 * i + 1);

  fill();
#pragma acc data copy(x, y)
  dependent(N, x, y);
  EXPECT_ALL(N, y[i] == i);

  fill();
#pragma acc data copy(x, y)
  in_one_construct(10, N / 10, x, y, sums);
  EXPECT(sums[0] == N * (N + 1) / 2 && sums[1] == 1 - N);
  EXPECT_ALL(N, x[i] == -1 && y[i] == i + 1);

  x[0] = 0.1;
#pragma acc data copy(x, y)
  rounded(1, x, y, 0.3, 0.1 * 0.3);
  EXPECT(x[0] == 0);
  return failures != 0;
}
