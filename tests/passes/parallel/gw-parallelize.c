// RUN: gwcc -acc=sim -O2 -c -o /dev/null -Minfo -gpu=nosink %s > %t 2>&1
// RUN: FileCheck %s < %t

double grid[64][64];

void subscripts(int n, int m, double *restrict a, int *restrict index) {
#pragma acc kernels present(a, index)
  {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} sequential: dependence on 'a': an iteration reads what an earlier one writes (distance 2)
    for (int i = 2; i < n; i++)
      a[i] = a[i - 2];
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
    for (int i = 0; i < n; i++)
      a[2 * i] = a[2 * i + 3];
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
    for (int i = 0; i < n; i++)
      a[i] = a[n + i];
    // CHECK-DAG: [[@LINE+1]]:{{.*}} sequential: two iterations may write the same element of 'a'
    for (int i = 0; i < n; i++)
      a[index[i]] = i;
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
    for (int i = 0; i < n; i++)
      a[index[i]] = 1;
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
    for (int i = 1; i < n - 1; i++)
      // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
      for (int k = 0; k < m; k++)
        // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
        for (int j = 0; j < m; j++)
          a[(k * m + j) * n + i] *= 2;
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
    for (int j = 0; j < n; j++)
      for (int i = 0; i < m; i++)
        grid[j][i] += 1;
  }
}

double scalars(int n, double *a) {
  double sum = 0, last = 0, running = 0, positive = 0;
#pragma acc kernels present(a)
  {
    // CHECK-DAG: [[@LINE+2]]:{{.*}} implicit reduction(+) on 'sum'
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel
    for (int i = 0; i < n; i++)
      sum += last = a[i];
    // CHECK-DAG: [[@LINE+1]]:{{.*}} sequential: 'running' carries a value from one iteration to the next
    for (int i = 0; i < n; i++)
      a[i] = running += a[i];
    // CHECK-DAG: [[@LINE+1]]:{{.*}} sequential: the last value assigned to 'positive' is used after the loop
    for (int i = 0; i < n; i++)
      if (a[i] > 0)
        positive = a[i] * 2;
  }
  return sum + last + running + positive;
}

void not_independent(int n, double *a) {
  double previous = 0;
  // CHECK-DAG: warning: the loop runs sequentially, since 'previous' carries a value
#pragma acc parallel loop present(a)
  for (int i = 0; i < n; i++)
    a[i] = previous = a[i] - previous;
}

void two_limits(int n, int tile, double *a) {
#pragma acc parallel loop gang present(a)
  for (int left = 0; left < n; left += tile)
    // CHECK-DAG: [[@LINE+1]]:{{.*}} loop is parallel, as one with the loop over its tiles
    for (int j = left; j < left + tile && j < n; j++)
      a[j] += 1;
}
