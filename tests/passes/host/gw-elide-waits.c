// RUN: gwcc -acc=sim -O2 -S -emit-llvm %s -o - | FileCheck %s
// RUN: gwcc -acc=sim -O2 -gpu=noelide -S -emit-llvm %s -o - | not grep '__gw_end_early\|__gw_settle'
#define STEP _Pragma("acc parallel loop present(a[0:n])") for (int i = 0; i < n; i++) a[i] += 1
void observe(void);

// CHECK-LABEL: define {{.*}} @in_a_row(
// CHECK: call void @__gw_end_early(
// CHECK-NOT: @__gw_settle
// CHECK: call void @__gw_end(
void in_a_row(int n, float *a) {
  STEP;
  STEP;
}

// CHECK-LABEL: define {{.*}} @time_steps(
// CHECK-DAG: call void @__gw_end_early(
// CHECK-DAG: call void @__gw_settle()
void time_steps(int n, float *a, int steps) {
  for (int step = 0; step < steps; step++) {
    STEP;
  }
  observe();
}

// CHECK-LABEL: define {{.*}} @observed(
// CHECK-NOT: @__gw_end_early
// CHECK: ret void
void observed(int n, float *a, volatile int *flag, _Atomic int *counter, float *b) {
  STEP;
  observe();
  STEP;
  *flag = 1;
  STEP;
  ++*counter;
  STEP;
  for (int i = 0; i < n; i++)
    b[i] = 0;
  STEP;
}

// CHECK-LABEL: @conditional(
// CHECK: call void @__gw_end_early(
void conditional(int n, double *a, int on_device) {
  for (int step = 0; step < n; step++) {
#pragma acc parallel loop present(a[0 : n]) if (on_device)
    for (int i = 0; i < n; i++)
      a[i] += step;
  }
}
