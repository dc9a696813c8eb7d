// Gang loops of one kernel with the same bounds give an index to the same gang, whatever their
// bodies hold. Large private arrays lie interleaved, and keep each thread's values.
#include <assert.h>

enum { N = 700, M = 40, STEPS = 3 };
static double s[N], q[N][M];

static void check(double step) {
  for (int j = 0; j < N; j++)
    for (int t = 0; t < M; t++) {
      assert(q[j][t] == step * STEPS * (STEPS + 1) / 2);
      q[j][t] = s[j] = 0;
    }
}

static void interleaved_privates(int n, int m) {
#pragma acc parallel loop
  for (int j = 0; j < n; j++) {
    double column[m];
    column[0] = j;
    for (int t = 1; t < m; t++)
      column[t] = column[t - 1] + t;
    for (int t = 0; t < m; t++)
      q[j][t] = column[(t * 7 + j) % m];
  }
  for (int j = 0; j < n; j++)
    for (int t = 0, u = j % m; t < m; t++, u = (t * 7 + j) % m)
      assert(q[j][t] == j + u * (u + 1) / 2);
}

int main(void) {
  volatile int columns = N, depth = M;
  int n = columns, m = depth;
#pragma acc parallel
  for (int step = 0; step < STEPS; step++) {
#pragma acc loop gang vector
    for (int j = 0; j < n; j++)
      s[j] += 1;
#pragma acc loop gang vector
    for (int j = 0; j < n; j++)
      for (int t = 0; t < m; t++)
        q[j][t] += s[j];
  }
  check(1);
#pragma acc parallel num_gangs(7)
  for (int step = 0; step < STEPS; step++) {
#pragma acc loop gang(static : *) vector
    for (int j = 0; j < n; j++)
      s[j] += 2;
#pragma acc loop gang(static : *)
    for (int j = 0; j < n; j++)
#pragma acc loop vector
      for (int t = 0; t < m; t++)
        q[j][t] += s[j];
  }
  check(2);
  interleaved_privates(n, m);
}
