// Stencils of any radius, tiles made by hand, stores that cross, small contractions, and divisions
// by what the host knows.
// DEVICES: sim nvidia
#include "Inputs/expect.h"

#include <limits.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { N = 150, NODES = 6, CUBE = NODES * NODES * NODES };
static int a[N * N], b[N * N];

static void fill(void) {
  for (int i = 0; i < N * N; i++)
    a[i] = i, b[i] = -1;
}

static void star(int n, int radius) {
  fill();
#pragma acc parallel loop collapse(2)
  for (int j = radius; j < n - radius; j++)
    for (int i = radius; i < n - radius; i++) {
      int sum = 0;
      for (int r = 1; r <= radius; r++)
        sum += a[j * n + i - r] + a[j * n + i + r] + a[(j - r) * n + i] + a[(j + r) * n + i];
      b[j * n + i] = sum;
    }
  EXPECT_ALL(n * n, b[i] == (MIN(i / n, i % n) < radius || i / n >= n - radius || i % n >= n - radius
                                 ? -1
                                 : 4 * radius * i));
}

static void tiled_transpose(int n, int tile, int *from, int *to) {
  fill();
#pragma acc parallel loop collapse(2) copy(from[:n * n], to[:n * n])
  for (int top = 0; top < n; top += tile)
    for (int left = 0; left < n; left += tile)
      for (int i = top; i < MIN(n, top + tile); i++)
        for (int j = left; j < MIN(n, left + tile); j++) {
          int value = from[j * n + i];
          to[i * n + j] += value;
          from[j * n + i] = value + 1;
        }
  EXPECT_ALL(n * n, from[i] == i + 1 && to[i] == i % n * n + i / n - 1);
}

// The tile's number matters here, so its loop must stay.
static void numbered_tiles(int n, int tile) {
#pragma acc parallel loop
  for (int first = 0; first < n; first += tile)
    for (int i = first; i < MIN(n, first + tile); i++)
      b[i] = first;
  EXPECT_ALL(n, b[i] == i - i % tile);
}

static void contraction(int elements) {
  fill();
#pragma acc parallel loop gang
  for (int e = 0; e < elements; e++) {
    int own[CUBE];
#pragma acc loop vector collapse(3)
    for (int k = 0; k < NODES; k++)
      for (int j = 0; j < NODES; j++)
        for (int i = 0; i < NODES; i++) {
          int sum = 0;
#pragma acc loop reduction(+ : sum)
          for (int l = 0; l < NODES; l++)
            sum += a[e * CUBE + (l * NODES + j) * NODES + i];
          own[(k * NODES + j) * NODES + i] = sum + k;
        }
#pragma acc loop vector
    for (int i = 0; i < CUBE; i++)
      b[e * CUBE + CUBE - 1 - i] = own[i];
  }
  EXPECT_ALL(elements * CUBE, b[i - i % CUBE + CUBE - 1 - i % CUBE] ==
                                  6 * (i - i % CUBE + i % 36) + 15 * 36 + i % CUBE / 36);
}

#define DIVIDE(name, T)                                                                            \
  static void name(const int64_t *values, int count, T divisor) {                                  \
    T quotients[32], remainders[32];                                                               \
    _Pragma("acc parallel loop copyin(values[:count])") for (int i = 0; i < count; i++) if (       \
        divisor != 0 && divisor + 1 != 0) quotients[i] = (T)values[i] / divisor,                   \
                                          remainders[i] = (T)values[i] % divisor;                  \
    EXPECT_ALL(divisor != 0 && divisor + 1 != 0 ? count : 0,                                       \
               quotients[i] == (T)values[i] / divisor && remainders[i] == (T)values[i] % divisor); \
  }
DIVIDE(divide_int, int32_t)
DIVIDE(divide_unsigned, uint32_t)
DIVIDE(divide_long, int64_t)
DIVIDE(divide_size, uint64_t)

// The counter would pass INT_MAX if it took one step more than the source's.
static void strides(int first, int end, int step) {
  int counts[4];
  fill();
#pragma acc parallel loop
  for (int t = 0; t < 4; t++) {
    unsigned hash = 0;
#pragma acc loop seq
    for (int i = first + t; i < end; i += step)
      hash = hash * 31 + (unsigned)i + (unsigned)a[i & 63];
    counts[t] = (int)hash;
  }
  for (int t = 0; t < 4; t++) {
    unsigned hash = 0;
    for (int64_t i = first + t; i < end; i += step)
      hash = hash * 31 + (unsigned)i + (unsigned)(i & 63);
    EXPECT(counts[t] == (int)hash);
  }
}

int main(int argc, char **argv) {
  for (int radius = 0; radius < 6; radius++)
    star(N - radius % 2 * 120, radius * argc);
  tiled_transpose(N - argc, 32, a, b);
  tiled_transpose(7, 3, a, b);
  numbered_tiles(100, 7 * argc);
  contraction(5 * argc);
  const int64_t values[] = {0,          1,           -1,        2,         -2,         3,
                            7,          -7,          64,        1000003,   -641,       INT_MIN,
                            INT_MAX - 1, INT_MIN + 1, 0xfffffffe, INT64_MIN, INT64_MAX - 2, (1LL << 40) + 1};
  for (int i = 0; i < 18; i++) {
    divide_int(values, 18, (int32_t)values[i]);
    divide_unsigned(values, 18, (uint32_t)values[i]);
    divide_long(values, 18, values[i]);
    divide_size(values, 18, (uint64_t)values[i]);
  }
  strides(0, 2, 5);
  strides(-7, 100, 9);
  strides(0, 13, 3);
  strides(5, 2, 1);
  strides(INT_MIN, INT_MAX - (1 << 28), 1 << 28);
  return failures != 0;
}
