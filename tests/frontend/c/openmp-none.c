// RUN: gwcc -mp=gpu -acc=sim -emit-mlir %s -o %t.mlir
// RUN: not gwcc -mp=gpu -acc=sim -DWRONG -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
int on_device;
#pragma omp declare target(on_device)

void work(float *a, int n, int k) {
  int i, j, own, table[4] = {0};
#ifndef WRONG
#pragma omp target teams distribute default(none) shared(a, n, table) map(a[ : n])
  for (i = 0; i < n; i++) {
    static int calls;
#pragma omp parallel for private(own)
    for (j = 0; j < 4; j++) {
      own = table[j] + calls;
      a[i] = own + sizeof k;
    }
  }
#pragma omp target defaultmap(none) map(a[ : n]) firstprivate(k)
  a[k] = on_device;
#else
  // CHECK: none.c:[[@LINE+1]]:{{.*}} error: 'k' is in no clause, but 'default(none)' asks for one
#pragma omp target parallel default(none) shared(a) map(a[ : n])
  a[0] = k;
  // CHECK: none.c:[[@LINE+1]]:{{.*}} error: 'table' is in no clause, but 'defaultmap(none)' asks for one
#pragma omp target defaultmap(none : aggregate) map(a[ : n])
  a[k] = table[k];
#endif
}
