// Every kind of tile, at sizes that leave ragged edges and at sizes too small to tile.
#include <assert.h>
#include <math.h>
#include <stdlib.h>

static double *filled(int count, int seed) {
  double *values = malloc((count + 1) * sizeof *values);
  for (int i = 0; i <= count; i++)
    values[i] = (i * 7 + seed * 13) % 31 - 15;
  return values;
}

static void stream(int n) {
  double *a = filled(n, 1), *b = filled(n, 2), guard = a[n], sum = 3, expected = 3;
#pragma acc parallel loop copy(a[0:n+1]) copyin(b[0:n+1]) reduction(+:sum)
  for (int i = 0; i < n; i++) {
    a[i] = 2 * b[i];
    if (i % 97)
      sum += b[i];
  }
  for (int i = 0; i < n; i++) {
    assert(a[i] == 2 * b[i]);
    expected += i % 97 ? b[i] : 0;
  }
  assert(a[n] == guard && sum == expected);
}

static void stencil(int nz, int ny, int nx) {
  int count = nz * ny * nx;
  double *a = filled(count, 1), *b = filled(count, 2), *old = filled(count, 2), most = 0, expected = 0;
#define AT(k, j, i) a[((k) * ny + (j)) * nx + (i)]
#define SUM (AT(k - 1, j, i) + 2 * AT(k + 1, j, i) + AT(k, j - 1, i) - AT(k, j, i + 1) + AT(k, j, i))
#pragma acc parallel loop collapse(3) copyin(a[0:count]) copy(b[0:count]) reduction(max:most)
  for (int k = 1; k < nz - 1; k++)
    for (int j = 1; j < ny - 1; j++)
      for (int i = 1; i < nx - 1; i++) {
        b[(k * ny + j) * nx + i] = SUM;
        most = fmax(most, SUM + i + j + k);
      }
  for (int k = 0; k < nz; k++)
    for (int j = 0; j < ny; j++)
      for (int i = 0; i < nx; i++) {
        int p = (k * ny + j) * nx + i;
        int is_inner = k && j && i && k < nz - 1 && j < ny - 1 && i < nx - 1;
        assert(b[p] == (is_inner ? SUM : old[p]));
        expected = is_inner ? fmax(expected, SUM + i + j + k) : expected;
      }
  assert(most == expected);
}

static void transpose(int rows, int columns) {
  int count = rows * columns;
  double *a = filled(count, 1), *b = filled(count, 2), *c = filled(count, 3);
#pragma acc parallel loop collapse(2) copyin(a[0:count]) copyout(b[0:count])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      b[j * rows + i] = a[i * columns + j];
  // The contiguous loop is outermost here.
#pragma acc parallel loop copyin(b[0:count]) copyout(c[0:count])
  for (int i = 0; i < rows; i++)
#pragma acc loop
    for (int j = 0; j < columns; j++)
      c[j * rows + i] = b[j * rows + i] + i - j;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      assert(c[j * rows + i] == a[i * columns + j] + i - j);
}

static void product(int m, int n, int depth) {
  double *a = filled(m * depth, 1), *b = filled(depth * n, 2), *c = filled(m * n, 3), *old = filled(m * n, 3);
#pragma acc parallel loop collapse(2) copyin(a[0:m*depth], b[0:depth*n]) copy(c[0:m*n])
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = 0; k < depth; k++)
        old[i * n + j] += a[i * depth + k] * b[k * n + j];
      assert(c[i * n + j] == old[i * n + j]);
    }
}

static void staged(int m, int n, int depth) {
  double *a = filled(m * depth, 1), *b = filled((depth + 1) * n, 2), *c = filled(m * n, 3), *old = filled(m * n, 3);
  double *pull = filled(n, 4), total = 0;
#pragma acc parallel loop collapse(2) copyin(a[0:m*depth], b[0:depth*n]) copy(c[0:m*n]) reduction(+:total)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      double sum = c[i * n + j];
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * n + j] + b[k];
      c[i * n + j] = sum;
      total += sum + 1;
    }
#pragma acc parallel loop copyin(b[0:n]) copyout(pull[0:n])
  for (int i = 0; i < n; i++) {
    double sum = 0, own = b[i];
    for (int j = 0; j < n; j++)
      sum += fabs(b[j] - own) * j;
    pull[i] = sum;
  }
  for (int i = 0; i < m * n; i++) {
    for (int k = 0; k < depth; k++)
      old[i] += a[i / n * depth + k] * b[k * n + i % n] + b[k];
    assert(c[i] == old[i]);
    total -= c[i] + 1;
  }
  for (int i = 0; i < n * n; i++)
    pull[i / n] -= fabs(b[i % n] - b[i / n]) * (i % n);
  for (int i = 0; i < n; i++)
    assert(pull[i] == 0 && total == 0);
}

// No reduction clause allows another order, so these sums must be the serial ones to the bit.
static void ordered_sums(int rows, int width) {
  float *restrict a = malloc((rows * width + 1) * sizeof *a), *restrict sums = malloc(rows * sizeof *sums);
  for (int i = 0; i < rows * width; i++)
    a[i] = (i % 3 ? 1.0f : -1e5f) / (float)(i % 1013 + 1);
#pragma acc parallel loop copyin(a[0:rows*width+1]) copyout(sums[0:rows])
  for (int i = 0; i < rows; i++) {
    float sum = 0.25f;
    for (int k = 0; k < width - i % 5; k++)
      sum += a[i * width + k];
    sums[i] = sum;
  }
  for (int i = 0; i < rows; i++) {
    volatile float sum = 0.25f;
    for (int k = 0; k < width - i % 5; k++)
      sum += a[i * width + k];
    assert(sums[i] == sum);
  }
}

static void histogram(int n, int bins) {
  int *restrict keys = malloc(n * sizeof *keys), *restrict counts = calloc(bins, sizeof *counts);
  for (int i = 0; i < n; i++)
    keys[i] = (int)(i * 2654435761U % (unsigned)bins);
#pragma acc parallel loop copyin(keys[0:n]) copy(counts[0:bins])
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    counts[keys[i]] -= 2;
  }
#pragma acc parallel loop copyin(keys[0:n]) reduction(+:counts[0:bins])
  for (int i = 0; i < n; i++)
    counts[keys[i]] += 3;
  for (int i = 0; i < n; i++)
    counts[keys[i]]--;
  for (int i = 0; i < bins; i++)
    assert(counts[i] == 0);
}

int main(void) {
  for (int n = 0; n < 3000000; n = 11 * n + 1)
    stream(n);
  stencil(3, 3, 3), stencil(2, 9, 9), stencil(13, 19, 211), stencil(43, 171, 199), stencil(900, 5, 7);
  stencil(11, 5, 300), stencil(31, 67, 404);
  transpose(1, 1), transpose(3, 700), transpose(131, 203), transpose(701, 907);
  product(1, 1, 1), product(7, 5, 0), product(203, 397, 3), product(771, 803, 2);
  staged(3, 5, 2), staged(70, 131, 0), staged(70, 131, 32), staged(70, 131, 37), staged(403, 539, 17);
  ordered_sums(1, 0), ordered_sums(67, 3), ordered_sums(301, 45);
  histogram(1, 1), histogram(20011, 7), histogram(20011, 4500);
}
