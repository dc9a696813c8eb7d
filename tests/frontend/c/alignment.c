// RUN: gwcc -acc=sim -mp=gpu -O2 -c -print-ir-after=acc-implicit-data %s -o %t 2>&1 | FileCheck %s

// The array is aligned to 16 bytes, which its private copy need not be.
// CHECK: acc.loop
// CHECK: llvm.store {{.*}}alignment = 8 : i64{{.*}} : f64
// CHECK: llvm.intr.memset{{.*}}llvm.align = 8 :
void private_array(int n, double *out) {
  double window[4];
#pragma acc parallel loop private(window) copyout(out[0 : n])
  for (int i = 0; i < n; i++) {
    window[0] = i;
    __builtin_memset(&window[2], 0, 2 * sizeof(double));
    out[i] = window[i & 2];
  }
}

// CHECK-LABEL: @private_in_target(
// CHECK-NOT: llvm.store {{.*}}alignment = 16
// CHECK: llvm.return
void private_in_target(int n, double *out) {
  double window[4];
#pragma omp target teams distribute parallel for private(window) map(from : out[0 : n])
  for (int i = 0; i < n; i++) {
    window[0] = window[2] = i;
    out[i] = window[i & 2];
  }
}
