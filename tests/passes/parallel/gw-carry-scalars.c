// RUN: gwcc -acc=sim -O2 -c -o /dev/null -print-ir-after=gw-carry-scalars %s 2>&1 | FileCheck %s

// CHECK-LABEL: llvm.func {{.*}}@largest
// CHECK: acc.compute_region
// CHECK: llvm.load %[[MOST:[a-z0-9]+]]
// CHECK: scf.while
// CHECK-NOT: llvm.store
// CHECK: scf.yield
// CHECK: llvm.store %{{.*}}, %[[MOST]]
double largest(int n, double *a) {
  double most = 0;
#pragma acc kernels present(a)
  for (int i = 0; i < n; i++)
    if (a[i] > most)
      most = a[i];
  return most;
}
