// RUN: gwcc -acc=sim -O2 -c -o /dev/null -Minfo %s 2>&1 | FileCheck %s --implicit-check-not='moves inside'

void columns(int n, double *a) {
#pragma acc kernels present(a)
  // CHECK: [[@LINE+1]]:{{.*}} loop moves inside the loop at line [[@LINE+2]]
  for (int j = 1; j < n; j++)
    for (int i = 0; i < n; i++)
      a[j * n + i] += a[(j - 1) * n + i];
}

void diagonals(int n, double *a) {
#pragma acc kernels present(a)
  // CHECK: [[@LINE+1]]:{{.*}} loop runs on the host
  for (int j = 1; j < n; j++)
    for (int i = 1; i < n; i++)
      a[j * n + i] += a[(j - 1) * n + i - 1];
}
