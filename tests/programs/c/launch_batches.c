// Launches that are held and replayed keep their order and their parameters.
#include <assert.h>
#include <openacc.h>

enum { N = 70, STEPS = 403 };

typedef struct {
  unsigned factor, term, unused[3];
} Line;

static void apply(unsigned *to, const unsigned *from, Line line, int queue) {
#pragma acc parallel loop present(to[0 : N], from[0 : N]) async(queue)
  for (int i = 0; i < N; i++)
    to[i] = line.factor * from[N - 1 - i] + line.term;
}

static void solve(unsigned *a, unsigned *b, unsigned *bias, int drift, int period, int queue) {
  for (int step = 0; step < STEPS; step++) {
    apply(b, a, (Line){3, (unsigned)(step * drift)}, queue);
    apply(a, b, (Line){5, 1}, queue);
    if (step % period == 0) {
      *bias = (unsigned)step;
#pragma acc update device(bias[0 : 1]) async(queue)
    }
#pragma acc parallel loop present(a[0 : N], b[0 : N], bias[0 : 1]) async(queue)
    for (int i = 0; i < N; i++)
      b[i] ^= a[(i + 1) % N] + *bias;
    unsigned *old = a;
    a = b;
    b = old;
  }
}

static void solve_on_host(unsigned *a, unsigned *b, int drift, int period) {
  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < N; i++)
      b[i] = 3 * a[N - 1 - i] + (unsigned)(step * drift);
    for (int i = 0; i < N; i++)
      a[i] = 5 * b[N - 1 - i] + 1;
    for (int i = 0; i < N; i++)
      b[i] ^= a[(i + 1) % N] + (unsigned)(step - step % period);
    unsigned *old = a;
    a = b;
    b = old;
  }
}

int main(void) {
  static unsigned a[N], b[N], c[N], d[N], bias;
  for (int variant = 0; variant < 8; variant++) {
    int drift = variant & 1, period = variant & 2 ? 3 : STEPS;
    for (int i = 0; i < N; i++)
      a[i] = c[i] = (unsigned)(i * i + variant);
#pragma acc data copy(a, b) create(bias)
    {
      solve(a, b, &bias, drift, period, variant & 4 ? 1 : acc_async_sync);
#pragma acc wait
    }
    solve_on_host(c, d, drift, period);
    for (int i = 0; i < N; i++)
      assert(a[i] == c[i] && b[i] == d[i]);
  }
}
