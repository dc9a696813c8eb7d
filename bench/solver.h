/* A wave on a small staggered grid: three kernels a step, each shorter than its launch. With a
   source, the last kernel has a new argument in every step. */
#include "bench.h"

int SIDE = 128, STEPS = 2000;

#define PUSH_X(u, p, k) (u[k] += 0.5 * (p[k + 1] - p[k]))
#define PUSH_Y(v, p, k, n) (v[k] += 0.5 * (p[k + n] - p[k]))
#define SQUEEZE(p, u, v, k, n, source) (p[k] += 0.5 * (u[k] - u[k - 1] + v[k] - v[k - n]) + source)

static double source_at(int step, int has_source) {
  return has_source ? 1.0 / (step + 100) : 0;
}

/* A weighted sum of the pressures after `runs` runs from rnd(n * n, 1). */
static double expected_sum(int n, int runs, int has_source) {
  double *p = rnd(n * n, 1), *u = (double *)calloc(2 * n * n, sizeof *u), *v = u + n * n, sum = 0;
  for (int step = 0; step < runs * STEPS; step++) {
    for (int k = 0; k < n * n - n; k++)
      PUSH_X(u, p, k), PUSH_Y(v, p, k, n);
    for (int k = n; k < n * n; k++)
      SQUEEZE(p, u, v, k, n, source_at(step % STEPS, has_source));
  }
  for (int k = 0; k < n * n; k++)
    sum += p[k] * (k % 7);
  free(p), free(u);
  return sum;
}

static int is_right(const double *p, int n, int runs, int has_source) {
  double sum = 0;
  for (int k = 0; k < n * n; k++)
    sum += p[k] * (k % 7);
  return near(sum, expected_sum(n, runs, has_source), 1e-7);
}
