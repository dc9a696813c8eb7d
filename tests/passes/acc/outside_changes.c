// RUN: gwcc -acc=sim -Minfo -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS
// RUN: not gwcc -acc=sim -DCOUNT -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=COUNT
#include <stdio.h>

#pragma acc routine seq
double weigh(const double *by, double x);

// SYMBOLS-NOT: W halve.effects
// SYMBOLS: W twice.effects
// SYMBOLS: w weigh.effects
#pragma acc routine seq
static double halve(double x) {
  return x / 2;
}

#pragma acc routine seq
double twice(double x) {
  return 2 * x;
}

// CHECK: tested at run time: no routine of another file changes 'by'
// CHECK: gpu: loop is parallel: gang, worker, vector
void weigh_all(double *a, int n, double by) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    a[i] = weigh(&by, halve(a[i]));
#ifdef COUNT
    // COUNT: :[[@LINE+1]]:{{.*}} cannot use the count that 'printf' returns
    a[i] = printf("%d\n", i);
#endif
    if (a[i] < 0 && printf("%d\n", i) < 0)
      a[i] = 0;
  }
}
