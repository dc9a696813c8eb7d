// Another team may change a mapped variable wherever this one takes a lock or flushes.
// RUN: gwcc -O2 -mp=gpu -acc=sim -c %s -o %t.o 2>&1 -print-ir-after=gw-simplify | FileCheck %s

// CHECK-LABEL: llvm.func @twice
// CHECK: llvm.call @__gw_omp_leave_critical
// CHECK: llvm.call @__gw_omp_enter_critical
// CHECK-NEXT: llvm.load
int twice(void) {
  int total = 0;
#pragma omp target teams distribute map(total)
  for (int i = 0; i < 100; i++) {
#pragma omp critical
    total += i;
#pragma omp critical
    total += i;
  }
  return total;
}

// CHECK-LABEL: llvm.func @flushed
// CHECK: llvm.fence
// CHECK: llvm.load
// CHECK: llvm.sub
void flushed(int *seen) {
  int value = 0;
#pragma omp target teams num_teams(2) map(value, seen[ : 2])
  {
    int before = value;
#pragma omp flush
    seen[value - before] = 1;
  }
}
