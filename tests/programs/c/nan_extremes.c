// Maxima and minima give the NaN, and the zero, that the sequential loop gives, however they are
// spelt and whether or not a clause names them.
#include <math.h>
#include <stdio.h>

enum { N = 700 };
static double a[N];
static int failures;

#define IF_GREATER(m, x) if (x > m) m = x
#define IF_NOT_LESS(m, x) if (x >= m) m = x
#define MAX_MACRO(m, x) m = m > x ? m : x
#define MIN_MACRO(m, x) m = m < x ? m : x
#define FMAX(m, x) m = fmax(m, x)
#define FMAX_OF_SOME(m, x) if (i % 3 == 0) m = fmax(m, x)
#define FMAX_OF_MAGNITUDE(m, x) m = fmax(m, fabs(x))
#define FMIN(m, x) m = fmin(x, m)
#define KEEP_NAN(m, x) if (x > m || isnan(x)) m = x
#define PRAGMA(text) _Pragma(#text)

// Each spelling runs plainly, with a clause, and in kernels without one.
#define SPELLING(STEP, operator)                                                                   \
  static void run_##STEP(double first, double *results) {                                          \
    double plain = first, named = first, found = first;                                            \
    for (int i = 0; i < N; i++)                                                                    \
      STEP(plain, a[i]);                                                                           \
    PRAGMA(acc parallel loop reduction(operator: named))                                           \
    for (int i = 0; i < N; i++)                                                                    \
      STEP(named, a[i]);                                                                           \
    PRAGMA(acc kernels)                                                                            \
    for (int i = 0; i < N; i++)                                                                    \
      STEP(found, a[i]);                                                                           \
    results[0] = plain, results[1] = named, results[2] = found;                                    \
  }
SPELLING(IF_GREATER, max)
SPELLING(IF_NOT_LESS, max)
SPELLING(MAX_MACRO, max)
SPELLING(MIN_MACRO, min)
SPELLING(FMAX, max)
SPELLING(FMAX_OF_SOME, max)
SPELLING(FMAX_OF_MAGNITUDE, max)
SPELLING(FMIN, min)
SPELLING(KEEP_NAN, max)

static int is_same(double x, double y) {
  return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}

static void check(const char *name, void (*run)(double, double *), double first, int line) {
  double r[3];
  run(first, r);
  if (is_same(r[0], r[1]) && is_same(r[0], r[2]))
    return;
  printf("line %d, %s: %g with a clause and %g without, not %g\n", line, name, r[1], r[2], r[0]);
  failures++;
}
#define CHECK(STEP, first) check(#STEP, run_##STEP, first, __LINE__)
#define CHECK_CHOICES(first)                                                                       \
  (CHECK(IF_GREATER, first), CHECK(IF_NOT_LESS, first), CHECK(MAX_MACRO, first),                   \
   CHECK(MIN_MACRO, first), CHECK(KEEP_NAN, first))
#define CHECK_LIBM(first)                                                                          \
  (CHECK(FMAX, first), CHECK(FMAX_OF_SOME, first), CHECK(FMAX_OF_MAGNITUDE, first),                \
   CHECK(FMIN, first))

static void fill(double value, double step) {
  for (int i = 0; i < N; i++)
    a[i] = step ? value + step * (i % 97) : value;
}

// A loop that need not be parallel also forgets what came before a NaN.
static void check_rows(void) {
  double most[N / 100];
  fill(1, 1);
  a[198] = NAN;
#pragma acc parallel loop copyout(most)
  for (int row = 0; row < N / 100; row++) {
    double m = 0;
    for (int i = 0; i < 100; i++)
      MAX_MACRO(m, a[100 * row + i]);
    most[row] = m;
  }
  failures += most[0] != 97 || most[1] != a[199];
}

int main(void) {
  fill(NAN, 0);
  CHECK_CHOICES(1), CHECK_LIBM(1), CHECK_CHOICES(NAN), CHECK_LIBM(NAN);
  fill(-40, 1);
  CHECK_CHOICES(1), CHECK_LIBM(NAN), CHECK(IF_GREATER, NAN);
  a[N - 1] = NAN;
  CHECK_CHOICES(1), CHECK_LIBM(1);
  a[N - 1] = 0, a[300] = NAN;
  CHECK(IF_GREATER, 1), CHECK(KEEP_NAN, 1), CHECK_LIBM(1);
  fill(-INFINITY, 0);
  CHECK_LIBM(NAN);
  fill(-0.0, 0);
  CHECK_CHOICES(0.0);
  fill(0.0, 0);
  CHECK_CHOICES(-0.0);
  check_rows();
  return failures != 0;
}
