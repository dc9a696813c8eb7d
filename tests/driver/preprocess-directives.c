// -E replaces the macros in directives, so that its output compiles and changes when they do.
// RUN: gwcc -acc=host -E -DCOUNT=100 %s -o %t.i && FileCheck %s < %t.i
// RUN: gwcc -acc=host -c %t.i -o %t.o
// RUN: gwcc -acc=host -E -P -DCOUNT=100 %s | FileCheck %s
#define UPDATE(x) _Pragma("acc update device(a[0:HALF])")
#define HALF (COUNT / 2)
void f(int *a) {
// CHECK: #pragma acc update self ( a [ 0 : 100 ] )
#pragma acc update self(a[0:COUNT])
// CHECK: #pragma acc update device ( a [ 0 : ( 100 / 2 ) ] )
  UPDATE(a)
// CHECK: #pragma acc wait(1)
#pragma acc wait(1)
}
