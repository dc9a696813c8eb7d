// RUN: not gwcc -acc=host -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:

void scale(int n, double *listed, double factor) {
  double table[4] = {0}, sum = 0, own;
#pragma acc data copy(listed[0 : n]) default(none)
  // CHECK-DAG: default-none.c:[[@LINE+2]]:{{.*}}error: 'table' is in no data clause
  // CHECK-DAG: default-none.c:[[@LINE+1]]:{{.*}}error: 'factor' is in no data clause
#pragma acc parallel loop firstprivate(n) private(own) reduction(+ : sum)
  for (int i = 0; i < n; i++) {
    own = table[i % 4] * factor;
    sum += listed[i] = own;
  }
}
