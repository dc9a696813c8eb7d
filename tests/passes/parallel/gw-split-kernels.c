// RUN: gwcc -acc=sim -O2 -c -o /dev/null -print-ir-after=gw-split-kernels %s 2>&1 | FileCheck %s

// CHECK-LABEL: llvm.func {{.*}}@steps
// CHECK: acc.kernel_environment
// CHECK-NOT: acc.compute_region
// CHECK: scf.for
// CHECK: acc.compute_region
// CHECK: gw.parallel
// CHECK: acc.compute_region
// CHECK-NOT: scf.for
// CHECK: llvm.store
// CHECK: acc.compute_region
// CHECK: gw.parallel
void steps(int n, double *restrict a, double *restrict b) {
#pragma acc kernels present(a, b)
  for (int t = 0; t < n; t++) {
    for (int i = 1; i < n; i++)
      b[i] = a[i - 1];
    b[0] = t;
    for (int i = 0; i < n; i++)
      a[i] = b[i];
  }
}

// The loop overwrites what it needs, so an earlier kernel has to read it.
// CHECK-LABEL: llvm.func {{.*}}@scale
// CHECK: acc.create
// CHECK: acc.compute_region
// CHECK: llvm.load
// CHECK: %[[FIRST:.*]] = launch.device_value
// CHECK: acc.compute_region {{.*}} = %[[FIRST]]
void scale(int n, double *a) {
#pragma acc kernels present(a)
  {
    double first = a[0];
    for (int i = 0; i < n; i++)
      a[i] /= first;
  }
}
