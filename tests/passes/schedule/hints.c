// Sizes that no program can observe do not stand in the schedule's way.
// RUN: gwcc -O2 -acc=sim -Minfo %s -lm -o %t 2>&1 | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=sim GANGWAY_CHECK=1 %t
#include <assert.h>
#include <math.h>

enum { N = 48 };
static float a[N][N], b[N][N], c[N][N];

static void product(int n) {
  // CHECK-DAG: :[[@LINE+3]]:{{.*}}the number of gangs follows the trip counts
  // CHECK-DAG: :[[@LINE+2]]:{{.*}}the numbers of workers and lanes follow the trip counts
  // CHECK-DAG: the inner loop's loads are staged in shared memory
#pragma acc parallel loop tile(2, 2) num_gangs(1000000) vector_length(32)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += sqrtf(a[i][k] * b[k][j]);
      c[i][j] = sum;
    }
}

static void running_sums(int n) {
#pragma acc parallel loop gang num_gangs(1)
  for (int i = 1; i < n; i++)
    a[0][i] += a[0][i - 1];
#pragma acc parallel loop num_gangs(1) vector_length(1)
  for (int i = 1; i < n; i++)
    b[0][i] += b[0][i - 1];
  // CHECK-DAG: gpu: loop is parallel: gang; there is one gang
  // CHECK-DAG: gpu: loop is sequential: the region runs on one thread
}

int main(int argc, char **argv) {
  int n = N - argc;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = (i + 1) * (i + 1), b[i][j] = 4;
  product(n);
  running_sums(n);
  for (int i = 0; i < n; i++) {
    assert(c[i][n - 1 - i] == 2 * (i + 1) * n);
    assert(a[0][i] == i + 1 && b[0][i] == 4 * (i + 1));
  }
}
