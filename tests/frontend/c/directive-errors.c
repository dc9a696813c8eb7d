// What is wrong within one directive.
// RUN: not gwcc -acc=host -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not test -e %t.o
void f(int n, double *a) {
// CHECK: :[[#@LINE+1]]:1: error: unknown directive 'acc paralel'
#pragma acc paralel
// CHECK: :[[#@LINE+1]]:1: error: expected a directive after 'acc'
#pragma acc
// CHECK: :[[#@LINE+1]]:1: error: unknown clause 'copyinn' on 'data'
#pragma acc data copyinn(a[0:n])
// CHECK: :[[#@LINE+1]]:1: error: clause 'private' is not allowed on 'kernels'
#pragma acc kernels private(n)
// CHECK: :[[#@LINE+1]]:1: error: unmatched '(' in directive
#pragma acc data copy(a[0:n]
// CHECK: :[[#@LINE+1]]:1: error: expected '(' after 'copy'
#pragma acc data copy
// CHECK: :[[#@LINE+1]]:1: error: expected a variable in 'copy'
#pragma acc data copy(a[0:n], 3)
// CHECK: :[[#@LINE+1]]:1: error: expected a section of the form [start:length] in 'copy'
#pragma acc data copy(a[0:n:2])
// CHECK: :[[#@LINE+1]]:1: error: 'a[0:n].x' takes a member of a section
#pragma acc data copy(a[0:n].x)
// CHECK: :[[#@LINE+1]]:1: error: 'copyin' has no 'zero' modifier
#pragma acc data copyin(zero: a[0:n])
// CHECK: :[[#@LINE+1]]:1: error: expected one of + * max min & | ^ && ||, then a colon, in 'reduction'
#pragma acc parallel reduction(/: n)
// CHECK: :[[#@LINE+1]]:1: error: 'n' is in both 'private' and 'firstprivate'
#pragma acc parallel private(n) firstprivate(n)
// CHECK: :[[#@LINE+1]]:1: error: clauses 'seq' and 'gang' exclude each other
#pragma acc loop seq gang
// CHECK: :[[#@LINE+1]]:1: error: clause 'if' appears twice
#pragma acc parallel if(n) if(n)
// CHECK: :[[#@LINE+1]]:1: error: clause 'copy' may not follow 'device_type'
#pragma acc parallel device_type(nvidia) copy(n)
// CHECK: :[[#@LINE+1]]:1: error: too many values in 'num_gangs'
#pragma acc parallel num_gangs(1, 2, 3, 4)
// CHECK: :[[#@LINE+1]]:1: error: a gang dimension must be 1, 2 or 3
#pragma acc loop gang(dim: 4)
// CHECK: :[[#@LINE+1]]:1: error: expected a constant from 1 to 16 in 'collapse'
#pragma acc loop collapse(0)
// CHECK: :[[#@LINE+1]]:1: error: 'update' needs a clause that names data
#pragma acc update async
// CHECK: :[[#@LINE+1]]:1: error: expected one of 'none present' in 'default'
#pragma acc parallel default(shared)
  ;
}
