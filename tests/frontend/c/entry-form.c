// The ops that directives become.
// RUN: gwcc -acc=host -emit-mlir %s -o - | gangway-opt | FileCheck %s --implicit-check-not=__gw --implicit-check-not=unrelated
#include <math.h>
#include <openacc.h>

#define WIDTH 64
#define ON_GPU device_type(nvidia)

static double half(double x) {
  return x / 2;
}

// CHECK-LABEL: llvm.func{{.*}}nest
// CHECK: llvm.alloca{{.*}}gw.name = "a", gw.restrict
// CHECK: acc.parallel combined(loop) {{.*}}async{{.*}}vector_length(%{{.*}} : i64 [#acc.device_type<nvidia>])
// CHECK: acc.reduction {{.*}}"sum"
// CHECK: acc.loop combined(parallel) gang({{.*}}dim={{.*}}control(%[[I:arg[0-9]+]] : i64, %[[J:arg[0-9]+]] : i64)
// CHECK: llvm.trunc{{.*}}%[[I]]{{.*(nsw|overflowFlags = 1)}}
// CHECK: llvm.trunc{{.*}}%[[J]]{{.*(nuw|overflowFlags = 2)}}
// CHECK-NOT: llvm.call
// CHECK: llvm.fdiv
// CHECK: llvm.intr.exp
// CHECK: acc.yield
// CHECK: acc.copyout
double nest(int n, double *restrict a) {
  double sum = 0;
#pragma acc parallel loop gang(dim:2) collapse(2) reduction(+:sum) copy(a[0:n*WIDTH]) async \
    ON_GPU vector_length(WIDTH)
  for (int i = 0; i < n; i++)
    for (unsigned j = 0; j < WIDTH; j++)
      sum += exp(half(a[i * WIDTH + j]));
  return sum;
}

// CHECK-LABEL: llvm.func{{.*}}rows
// CHECK: acc.bounds
// CHECK: acc.bounds {{.*}}gw.indirect
// CHECK: acc.enter_data
// CHECK: acc.serial
// CHECK: acc.on_device
// CHECK: acc.atomic.update
// CHECK-NEXT: ^bb0(%[[OLD:.*]]: i32):
// CHECK-NEXT: %[[NEW:.*]] = {{"?}}llvm.add{{.*}}%[[OLD]]
// CHECK-NEXT: acc.yield %[[NEW]]
void rows(int n, int **p) {
#pragma acc enter data copyin(p[0:n][0:n])
#pragma acc serial
#pragma acc atomic
  p[0][0] += acc_on_device(acc_device_nvidia);
}

// Code without directives stays in LLVM, even if MLIR could not hold it.
void unrelated(void) {
  __asm__ goto("" : : : : out);
out:;
}
