/* solver.h's wave, with a synchronous construct in a function for each kernel. */
#include "solver.h"

static void push_x(int n, double *u, const double *p) {
#pragma acc parallel loop present(u, p)
  for (int k = 0; k < n * n - n; k++)
    PUSH_X(u, p, k);
}

static void push_y(int n, double *v, const double *p) {
#pragma acc parallel loop present(v, p)
  for (int k = 0; k < n * n - n; k++)
    PUSH_Y(v, p, k, n);
}

static void squeeze(int n, double *p, const double *u, const double *v, double source) {
#pragma acc parallel loop present(p, u, v)
  for (int k = n; k < n * n; k++)
    SQUEEZE(p, u, v, k, n, source);
}

static void solve(int n, double *p, double *u, double *v, int has_source) {
  for (int step = 0; step < STEPS; step++) {
    push_x(n, u, p);
    push_y(n, v, p);
    squeeze(n, p, u, v, source_at(step, has_source));
  }
}

int main(void) {
  for (int has_source = 0; has_source < 2; has_source++) {
    int n = SIDE, runs = 0;
    double *p = rnd(n * n, 1), *u = calloc(2 * n * n, sizeof *u);
#pragma acc data copy(p[0 : n * n]) copyin(u[0 : 2 * n * n])
    TIME((solve(n, p, u, u + n * n, has_source), runs++));
    report(has_source ? "solver:source" : "solver", is_right(p, n, runs, has_source));
  }
  return failures;
}
