// RUN: gwcc -acc=sim -O2 -c -o /dev/null -Minfo %s 2>&1 | FileCheck %s --implicit-check-not='tested at run time'
// RUN: gwcc -acc=sim -O2 -c -o /dev/null -Minfo -gpu=noversion %s 2>&1 | FileCheck %s --check-prefix=OFF

void plain(int n, double *a, double *b) {
  // CHECK: [[@LINE+1]]:{{.*}} tested at run time: 'a', 'b' do not overlap
#pragma acc kernels present(a, b)
  // CHECK: [[@LINE+2]]:{{.*}} loop is parallel
  // OFF: [[@LINE+1]]:{{.*}} loop is sequential: 'a' may overlap 'b'
  for (int i = 0; i < n; i++)
    a[i] = b[i];
}

void restricted(int n, double *restrict a, double *b) {
#pragma acc kernels present(a, b)
  for (int i = 0; i < n; i++)
    a[i] = b[i];
}

void recurrence(int n, double *a, double *b) {
#pragma acc kernels present(a, b)
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] + b[i];
}

void padded(int n, int stride, double *a) {
  // CHECK: [[@LINE+1]]:{{.*}} tested at run time: subscripts stay within their strides
#pragma acc kernels present(a)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[j * stride + i] += 1;
}

void inner_loop(unsigned n, float *a, float *b) {
  // CHECK: [[@LINE+1]]:{{.*}} tested at run time: 'b', 'a' do not overlap
#pragma acc parallel loop present(a, b)
  for (unsigned j = 1; j < n; j++)
    // CHECK: [[@LINE+1]]:{{.*}} loop is parallel
    for (unsigned i = 0; i < n; i++)
      b[j * n + i] = a[(j - 1) * n + i];
}

void rows(int n, double **a, double **b) {
  // CHECK: [[@LINE+1]]:{{.*}} tested at run time: the rows of 'a', the rows of 'b' do not overlap
#pragma acc kernels present(a, b)
  // CHECK: [[@LINE+1]]:{{.*}} loop is parallel
  for (int j = 1; j < n; j++)
    // CHECK: [[@LINE+1]]:{{.*}} loop is parallel
    for (int i = 0; i < n; i++)
      a[j][i] += b[j - 1][i];
}
