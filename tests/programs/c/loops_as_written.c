// A loop runs the iterations that C gives it, whatever its types and whatever its body changes.
#include "Inputs/expect.h"

#include <limits.h>
#include <math.h>
#include <stddef.h>

#define SAME_SUM(header)                                                                           \
  do {                                                                                             \
    unsigned long want = 0, got = 0;                                                               \
    for header                                                                                     \
      want += 2 * (unsigned long)i + 1;                                                            \
    _Pragma("acc parallel loop reduction(+:got)") for header got += 2 * (unsigned long)i + 1;      \
    EXPECT(got == want);                                                                           \
  } while (0)

static void conversions(int first, unsigned un, size_t n, int step, double real) {
  SAME_SUM((int i = first; i < un; i++));
  SAME_SUM((long i = first; i <= n; i++));
  SAME_SUM((size_t i = 0; i + 4 <= n; i += 4));
  SAME_SUM((unsigned i = 0; i - 1 < un; i++));
  SAME_SUM((size_t i = first + 2; i < n; i++));
  SAME_SUM((size_t i = n - 1; i != (size_t)-1; i--));
  SAME_SUM((unsigned i = un - 1; i != UINT_MAX; i--));
  SAME_SUM((unsigned char i = 250; i != (unsigned char)un; i++));
  SAME_SUM((unsigned i = 3 * un; i > 0; i += -3U));
  SAME_SUM((int i = 10; i < 5; i += step));
  SAME_SUM((int i = first, end = un; (size_t)end > 1 + (size_t)i; i++));
  SAME_SUM((short i = first; i < real; i++));
  SAME_SUM((__int128 i = ((__int128)1 << 70) + first; i < ((__int128)1 << 70) + un; i++));
}

static void changing_bounds(void) {
  int reached[4], steps[4], found[4], after[4], k;
#pragma acc parallel loop copyout(reached, steps, found, after)
  for (int r = 0; r < 4; r++) {
    int tail = 1, stride = 1, count = 0;
#pragma acc loop
    for (int head = 0; head < tail; head++)
      if (tail < 10 + r)
        tail++, count++;
    reached[r] = count;
    count = 0;
#pragma acc loop seq
    for (int j = 0; j < 100; j += stride)
      stride *= 2, count++;
    steps[r] = count;
#pragma acc loop seq
    for (k = 0; k < r; k++)
      count++;
    found[r] = k;
#pragma acc loop vector reduction(+ : count)
    for (k = 1; k < 10; k += 2)
      count++;
    after[r] = k;
  }
  EXPECT_ALL(4, reached[i] == 9 + i && steps[i] == 6 && found[i] == i && after[i] == 11);

  int n = 4, sum = 0;
#pragma acc kernels loop
  for (int i = 0; i < n; i++) {
    sum += i;
    if (i == 3)
      n = 6;
  }
  EXPECT(sum == 15 && n == 6);
}

// Every thread has its own index, wherever that is declared.
int shared_index;
#pragma acc declare create(shared_index)
#pragma acc routine seq
__attribute__((noinline)) static int triangle(int n) {
  int sum = 0;
#pragma acc loop seq
  for (shared_index = 0; shared_index < n; shared_index++)
    sum += shared_index;
  return sum;
}

static void nests(size_t zero) {
  enum { DEPTH = 2, N = 40 };
  int a[N][N] = {{0}};
  register int j;
#pragma acc parallel loop collapse(DEPTH) copy(a)
  for (int i = 0; i < N; i++)
    for (j = i; j < N; j++)
      a[i][j] += triangle(j);
#pragma acc parallel loop collapse(DEPTH) copy(a)
  for (int i = 0; i < N; i++)
    for (size_t k = zero - 1; k < N; k++)
      a[i][0] = -1;
  EXPECT_ALL(N * N, a[i / N][i % N] == (i % N < i / N ? 0 : i % N * (i % N - 1) / 2));
}

// Each call of alloca() gives new memory, which outlives the iteration.
static int sum_of_list(int n) {
  struct Node {
    int value;
    struct Node *next;
  } *head = NULL;
  for (int i = 1; i <= n; i++) {
    struct Node *node = __builtin_alloca(sizeof *node);
    *node = (struct Node){i, head};
    head = node;
  }
  int sum = 0;
  for (int i = 0; i < n; i++, head = head->next)
    sum += head->value;
  return sum;
}

static int remaining = 10;
#pragma acc routine seq
__attribute__((noinline)) static void shrink(int *limit) {
  --*limit;
}
#pragma acc routine seq
__attribute__((noinline)) static void use_one(void) {
  remaining--;
}

static void limits_changed_by_routines(void) {
  int limit = 10, trips = 0;
#pragma acc kernels loop
  for (int i = 0; i < limit; i++)
    shrink(&limit), trips++;
#pragma acc parallel loop auto reduction(+ : trips)
  for (int i = 0; i < remaining; i++)
    use_one(), trips++;
  EXPECT(trips == 10);
  long last = 0;
#pragma acc parallel num_gangs(1) copy(last)
  {
    __int128 wide;
#pragma acc loop vector
    for (wide = 1; wide < 9; wide += 3)
      ;
    last = (long)wide;
  }
  EXPECT(last == 10);
}

int main(void) {
  limits_changed_by_routines();
  int sum;
#pragma acc serial copyout(sum)
  sum = sum_of_list(6);
  EXPECT(sum == 21);
  conversions(-3, 10, 3, -1, NAN);
  conversions(2, 9, 14, 1, 7.5);
  conversions(0, 0, 0, -2, -1);
  changing_bounds();
  nests(0);
  return failures != 0;
}
