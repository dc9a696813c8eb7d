// RUN: gwcc -acc=sim -O2 -c -o /dev/null -print-ir-after=gw-sink-allocas %s 2>&1 | FileCheck %s

// CHECK-LABEL: llvm.func {{.*}}@filled_first
// CHECK: acc.compute_region
// CHECK: scf.for
// CHECK-NEXT: llvm.alloca {{.*}}array<4 x i32>
void filled_first(int n, int *a) {
#pragma acc kernels present(a)
  {
    int work[4];
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < 4; k++)
        work[k] = a[i] + k;
      a[i] = work[a[i] & 3];
    }
  }
}

// CHECK-LABEL: llvm.func {{.*}}@partly_filled
// CHECK: acc.compute_region
// CHECK-NOT: scf.for
// CHECK: llvm.alloca {{.*}}array<4 x i32>
// CHECK: scf.for
void partly_filled(int n, int *a) {
#pragma acc kernels present(a)
  {
    int work[4];
    for (int i = 0; i < n; i++) {
      work[i & 3] = a[i];
      a[i] = work[0];
    }
  }
}
