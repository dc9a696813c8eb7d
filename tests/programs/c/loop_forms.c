// Every form of loop header visits the iterations that it does without the directive.
#include "Inputs/expect.h"

#include <stddef.h>
#include <string.h>

enum { N = 100 };

#define SAME_VISITS(header, position)                                                              \
  do {                                                                                             \
    int want[N] = {0}, got[N] = {0};                                                               \
    for header                                                                                     \
      want[position]++;                                                                            \
    _Pragma("acc parallel loop copy(got)") for header got[position]++;                             \
    EXPECT(!memcmp(want, got, sizeof got));                                                        \
  } while (0)

static void headers(int n, int three, unsigned un, double limit) {
  int i;
  SAME_VISITS((int k = 0; k < n; k++), k);
  SAME_VISITS((i = 1; i <= n - 1; ++i), i);
  SAME_VISITS((i = n - 1; i >= 0; i--), i);
  SAME_VISITS((i = n - 1; i > 0; i -= three), i);
  SAME_VISITS((i = n - 1; 2 < i; i += -three), i);
  SAME_VISITS((i = 5; n > i; i = i + three + 1), i);
  SAME_VISITS((i = 5; (i < n); i = three + i), i);
  SAME_VISITS((i = 90; i >= 7; i = i - 4), i);
  SAME_VISITS((i = 0; i != n; i++), i);
  SAME_VISITS((i = n - 1; i != 3; i--), i);
  SAME_VISITS((i = -20; i < 20; i += 7), i + 20);
  SAME_VISITS((i = 9; i < 9; i++), i);
  SAME_VISITS((i = 0; i + three - 1 < n; i += 2), i);
  SAME_VISITS((i = 9; i > 10; i -= three), i);
  SAME_VISITS((i = 0; i < limit; i++), i);
  SAME_VISITS((i = 0; i <= limit; i++), i);
  SAME_VISITS((i = n - 1; i > limit; i--), i);
  SAME_VISITS((i = n - 1; i >= limit; i--), i);
  SAME_VISITS((unsigned u = un; u > 0; u--), u - 1);
  SAME_VISITS((unsigned u = 4000000000U; u < 4000000000U + un; u++), u - 4000000000U);
  SAME_VISITS((size_t s = 0; s < un >> 1; s += 2), s);
  SAME_VISITS((signed char c = -50; c < 50; c++), c + 50);
  SAME_VISITS((long long w = 1LL << 40; w < (1LL << 40) + n; w++), w - (1LL << 40));
}

static void pointer_index(void) {
  double a[N];
#pragma acc parallel loop copyout(a)
  for (double *p = a; p < a + N; p++)
    *p = (double)(p - a);
  EXPECT_ALL(N, a[i] == i);
}

static void nests(int rows, int columns) {
  int a[7][9] = {{0}}, i, j;
#pragma acc parallel loop collapse(2) private(i, j) copy(a)
  for (i = rows - 1; i >= 0; i--) {
    for (j = 0; j < columns; j++) {
      if (j == 4)
        continue;
      a[i][j] += 10 * i + j;
    }
  }
#pragma acc parallel loop collapse(force : 2) copy(a)
  for (i = 0; i < rows; i++) {
    int hundreds = 100 * i;
    for (j = 0; j < columns; j++)
      a[i][j] += hundreds;
  }
#pragma acc parallel loop tile(4, *) copy(a)
  for (i = 0; i < rows; i++)
    for (j = 0; j < columns; j++)
      a[i][j]++;
  EXPECT_ALL(63, a[i / 9][i % 9] == 1 + 100 * (i / 9) + (i % 9 == 4 ? 0 : 10 * (i / 9) + i % 9));
}

// `seq` takes any loop.
static void sequential(void) {
  int steps[N];
#pragma acc parallel loop copyout(steps)
  for (int i = 0; i < N; i++) {
    int count = 0, scratch;
#pragma acc loop seq
    for (int k = 1; k <= i; k *= 2)
      count++;
#pragma acc loop seq private(scratch)
    for (int k = 0; k < N; k++) {
      scratch = k * k;
      if (scratch > 10)
        break;
      count += 100;
    }
#pragma acc loop seq
    for (int k = 0; k < 6; k++) {
      count += 1000;
      k++;
    }
    steps[i] = count;
  }
  EXPECT_ALL(N, steps[i] == 3400 + (i ? 32 - __builtin_clz((unsigned)i) : 0));
}

// The outer index is listed by mistake, as real code does.
static void enclosing_index(void) {
  int a[4][N], k, j;
  for (k = 0; k < 4; k++) {
#pragma acc parallel loop private(j, k) copy(a)
    for (j = 0; j < N; j++)
      a[k][j] = k;
  }
  EXPECT_ALL(4 * N, a[i / N][i % N] == i / N);
  for (k = 0; k < 4; k++)
#pragma acc serial private(k) copy(a)
    a[k][0] = -k;
  EXPECT_ALL(4, a[i][0] == -i);
}

static void jumps_within(void) {
  int a[N];
#pragma acc parallel loop copyout(a)
#pragma unroll 2
  for (int i = 0; i < N; i++) {
#pragma acc cache(a[i : 1])
    switch (i % 3) {
    case 0:
      a[i] = 5;
      break;
    case 1:
      goto seven;
    default:
      a[i] = ({ int nine = 9; nine; });
    }
    continue;
  seven:
    a[i] = 7;
  }
  EXPECT_ALL(N, a[i] == 5 + 2 * (i % 3));
}

int main(void) {
  headers(N, 3, N, 41.5);
  pointer_index();
  nests(7, 9);
  sequential();
  enclosing_index();
  jumps_within();
  return failures != 0;
}
