// What is wrong between a directive and the code around it.
// RUN: not gwcc -acc=host -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
int g;
// CHECK: :[[#@LINE+1]]:1: error: 'routine' names 'nowhere', which is not declared
#pragma acc routine(nowhere) seq
// CHECK: :[[#@LINE+1]]:1: error: 'update' must be inside a function
#pragma acc update device(g)

void f(int n, int *a) {
// CHECK: :[[#@LINE+1]]:1: error: expected a 'for' loop after 'parallel loop'
#pragma acc parallel loop
  while (n--)
    ;
#pragma acc parallel loop
  // CHECK: :[[#@LINE+1]]:3: error: the loop of 'parallel loop' cannot be counted: it must step 'i' alone
  for (int i = 1; i < n; i *= 2)
    ;
#pragma acc parallel loop
  // CHECK: :[[#@LINE+1]]:3: error: {{.*}} its test must compare 'i' with a fixed limit
  for (int i = 0; i < n && a[i]; i++)
    ;
// CHECK: :[[#@LINE+1]]:1: error: the 2 loops must be tightly nested
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++) {
    a[i] = 0;
    for (int j = 0; j < n; j++)
      ;
  }
#pragma acc parallel loop tile(2, 2)
  for (int i = 0; i < n; i++)
    // CHECK: :[[#@LINE+1]]:5: error: with 'tile', a loop's bounds cannot depend on a loop of the same
    for (int j = 0; j < i; j++)
      ;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    if (a[i])
      // CHECK: :[[#@LINE+1]]:7: error: 'break' jumps out of the 'parallel loop' construct of line [[#@LINE-3]]
      break;
#pragma acc data copy(n)
  // CHECK: :[[#@LINE+1]]:3: error: 'return' jumps out of the 'data' construct
  return;
#pragma acc kernels
  // CHECK: :[[#@LINE+1]]:3: error: 'goto' jumps out of the 'kernels' construct
  goto end;
#pragma acc parallel
  {
// CHECK: :[[#@LINE+1]]:1: error: 'update' is not allowed inside the 'parallel' construct
#pragma acc update self(n)
#pragma acc atomic
    // CHECK: :[[#@LINE+1]]:5: error: the statement of this 'atomic' must have the form 'x++'
    n = a[0] + 1;
  }
end:;
// CHECK: :[[#@LINE+1]]:1: error: expected a statement after 'serial'
#pragma acc serial
}
