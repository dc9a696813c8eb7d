// RUN: gwcc -acc=sim %s -o %t
// RUN: %t
// RUN: not --crash %t 1 2>&1 | FileCheck %s
int main(int count, char **words) {
  static double a[100];
#pragma acc parallel loop reduction(+ : a[0 : 4])
  for (int i = 0; i < 50; i++)
    // CHECK: reduced_section.c:[[@LINE+1]]:{{.*}}within the reduced 'a[0:4]'
    a[i % 4] += count > 1 ? a[50 + i] : 1;
  return a[0] != 13;
}
