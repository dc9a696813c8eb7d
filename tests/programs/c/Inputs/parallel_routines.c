#include "parallel_routines.h"

int halo;

void scale_row(Shape shape, long row, double *a) {
  shape.rows = row + 2;
#pragma acc loop vector
  for (long c = 0; c < shape.columns; c++)
    a[row * shape.stride + c] *= shape.rows;
}

double reversed_dot(int n, const double *row) {
  double first[8], sum = 0;
#pragma acc loop vector
  for (int i = 0; i < 8; i++)
    first[7 - i] = row[i % n];
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += row[i] * first[i % 8];
  return sum;
}

void smooth(int n, double *row) {
  double padded[n + 2 * halo];
  _Alignas(64) double ends[2];
  ends[0] = row[0] + (unsigned long)ends % 64;
  ends[1] = row[n - 1];
#pragma acc loop vector
  for (int i = -halo; i < n + halo; i++)
    padded[i + halo] = i < 0 ? ends[0] : i >= n ? ends[1] : row[i];
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    row[i] = padded[i] + padded[i + 2 * halo];
}

long halve_and_sum(int n, const double *row) {
  if (n < 2)
    return n ? (long)row[0] : 0;
  double half[n / 2];
#pragma acc loop vector
  for (int i = 0; i < n / 2; i++)
    half[i] = row[i] + row[n - 1 - i];
  return (long)half[n / 2 - 1] + halve_and_sum(n / 2, half);
}

void reverse_rows(int rows, const int *lengths, int stride, double *a) {
#pragma acc loop worker
  for (int r = 0; r < rows; r++) {
    int n = lengths[r];
    double copy[n];
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      copy[n - 1 - i] = a[r * stride + i];
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      a[r * stride + i] = copy[i];
  }
}

void add_one(int n, double *a) {
#pragma acc loop gang vector
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

void smooth_all(int rows, int n, double *a) {
#pragma acc loop gang
  for (int r = 0; r < rows; r++)
    smooth(n, a + r * n);
}

void sum_rows(int rows, int n, const double *a, double *sums) {
#pragma acc loop gang(static : 2)
  for (int r = 0; r < rows; r++) {
    double sum = 0;
#pragma acc loop worker vector reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[r * n + i];
    sums[r] = sum;
  }
}
