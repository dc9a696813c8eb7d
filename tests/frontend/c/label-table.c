// RUN: not gwcc -acc=host -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: :[[#@LINE+1]]: error: a function with directives, or one that they call, cannot keep the addresses of labels
int f(int n) {
  static void *const table[] = {&&even, &&odd};
#pragma acc wait
  goto *table[n % 2];
even:
  return 0;
odd:
  return 1;
}
