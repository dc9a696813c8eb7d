// RUN: gwcc -acc=sim -O2 -c -o /dev/null -print-ir-after=gw-read-on-host %s 2>&1 | FileCheck %s

typedef struct {
  double values[20];
} Table;

// CHECK-LABEL: llvm.func {{.*}}@members
// CHECK-NOT: acc.firstprivate_map
// CHECK: acc.compute_region
// CHECK-NOT: llvm.load
// CHECK: acc.yield
void members(double *a, Table *from) {
  Table table = *from;
#pragma acc parallel firstprivate(table) present(a)
  a[0] = table.values[3] + table.values[7];
}

double global;

// A global may be on the device with another value, but the parameter cannot be.
// CHECK-LABEL: llvm.func {{.*}}@scalars
// CHECK-NOT: acc.copyin
// CHECK-NOT: launch.device_value {{.*}}"factor"
// CHECK: launch.device_value {{.*}}"global"
// CHECK-NOT: launch.device_value
// CHECK: acc.compute_region
void scalars(int n, double *a, double factor) {
#pragma acc kernels present(a)
  for (int i = 0; i < n; i++)
    a[i] = global * factor;
}
