// RUN: gwcc -acc=sim,host -O2 -gpu=nofuse -verify-each -c -print-ir-after=gw-elide-waits %s -o %t 2>&1 | FileCheck %s
// RUN: gwcc -acc=sim -O2 -gpu=noelide -S -emit-llvm %s -o - | not grep '__gw_await\|@__gw_run(ptr %'
#define STEP _Pragma("acc parallel loop present(a[0:n])") for (int i = 0; i < n; i++) a[i] += 1
void observe(void);

// CHECK-LABEL: llvm.func @in_a_row(
// CHECK: %[[FIRST:.*]] = launch.end
// CHECK-NEXT: llvm.br ^{{.*}}(%[[FIRST]] : !launch.token)
// CHECK: launch.begin "parallel" {{.*}} after %
// CHECK: %[[SECOND:.*]] = launch.end
// CHECK-NEXT: launch.wait %[[SECOND]]
void in_a_row(int n, float *a) {
  STEP;
  STEP;
}

// CHECK-LABEL: llvm.func @time_steps(
// CHECK-DAG: launch.no_work
// CHECK-DAG: launch.begin "parallel" {{.*}} after %
// CHECK-DAG: launch.wait
// CHECK: llvm.call @observe
void time_steps(int n, float *a, int steps) {
  for (int step = 0; step < steps; step++) {
    STEP;
  }
  observe();
}

// CHECK-LABEL: llvm.func @observed(
// CHECK-NOT: after %
// CHECK: llvm.return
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

// CHECK-LABEL: llvm.func @conditional(
// CHECK: launch.begin "parallel" {{.*}} after %
void conditional(int n, double *a, int on_device) {
  for (int step = 0; step < n; step++) {
#pragma acc parallel loop present(a[0 : n]) if (on_device)
    for (int i = 0; i < n; i++)
      a[i] += step;
  }
}

// CHECK-LABEL: llvm.func @step(
// CHECK: llvm.call @step.chained
// CHECK: launch.wait
// CHECK: llvm.func internal @step.chained(
// CHECK: launch.begin "parallel" {{.*}} after %
// CHECK: launch.hand_over %
void step(int n, float *a) {
  STEP;
}

static int larger(int a, int b) {
  return a > b ? a : b;
}

// CHECK-LABEL: llvm.func @calls_step(
// CHECK: llvm.call @larger
// CHECK-NOT: launch.wait
// CHECK: launch.hand_over %
// CHECK-NEXT: llvm.call @step.chained
// CHECK-NEXT: launch.receive
// CHECK-NOT: launch.wait
// CHECK: llvm.br
void calls_step(int n, float *a, int steps) {
  for (int i = 0; i < steps; i++)
    step(larger(n, i), a);
}
