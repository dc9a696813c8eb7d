// Directives that do not conform, but that other compilers take.
// RUN: gwcc -acc=host -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=WARN
// RUN: gwcc -w -acc=host -emit-mlir %s -o - | FileCheck %s
double g[4][8];

// WARN-DAG: :[[#@LINE+2]]:1: warning: 'routine' names no level; taking 'seq'
// CHECK: acc.routine {{.*}} func(@helper) seq
#pragma acc routine
void helper(void) {}

void f(int n, double *a) {
// WARN-DAG: :[[#@LINE+5]]:1: warning: 'a[0:n]' is named more than once; the clauses are merged
// WARN-DAG: :[[#@LINE+4]]:1: warning: 'g[4][8]' repeats the array's size
// CHECK-DAG: acc.create {{.*}}"g[4][8]"
// CHECK-DAG: acc.copyin {{.*}}acc_copy{{[>)].*}}"a[0:n]"
// CHECK: acc.data
#pragma acc data copyin(a[0:n]), copyout(a[0:n]), create(g[4][8])
  for (int k = 0; k < n; k++) {
// WARN-DAG: :[[#@LINE+3]]:1: warning: private 'k' is the index of an enclosing loop
// WARN-DAG: :[[#@LINE+2]]:1: warning: unknown device type 'tpu'
// CHECK: acc.firstprivate {{.*}}"k"
#pragma acc parallel loop private(k) device_type(tpu) vector_length(8)
    for (int i = 0; i < n; i++)
      a[i] += k;
  }
}

// CHECK: acc.create {{.*}}acc_copyout{{.*}}zero
void zeroed(int n) {
#pragma acc data create(zero: n) copyout(n)
  ;
}

double lost_sum(int n, const double *a) {
  double sum = 0;
// WARN-DAG: :[[#@LINE+1]]:1: warning: 'sum' is in no clause; taking reduction(+:sum)
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}
