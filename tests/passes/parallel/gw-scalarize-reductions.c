// RUN: gwcc -acc=sim -O2 -c -o /dev/null -print-ir-after=gw-scalarize-reductions %s 2>&1 | FileCheck %s

// One step an iteration, carried through both loops, and one accumulation.
// CHECK-LABEL: llvm.func {{.*}}@nested
// CHECK: %[[TOTAL:.*]] = scf.for {{.*}} iter_args(%[[OUTER:.*]] =
// CHECK: scf.for {{.*}} iter_args(%[[INNER:.*]] = %[[OUTER]])
// CHECK-NOT: llvm.fadd
// CHECK: gw.combine %[[INNER]],
// CHECK-NOT: gw.combine
// CHECK: gw.accumulate %[[TOTAL]],
double nested(int n, double *a) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(a)
  for (int j = 0; j < n; j++)
#pragma acc loop reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[j * n + i];
  return sum;
}

// CHECK-LABEL: llvm.func {{.*}}@large
// CHECK: gw.reduction_copy
void large(int n, int *key, int *bins) {
#pragma acc parallel loop reduction(+ : bins[0 : 100]) present(key)
  for (int i = 0; i < n; i++)
    bins[key[i]]++;
}
