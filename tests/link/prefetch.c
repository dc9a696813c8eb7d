// A kernel of one thread asks for what its loop will load. Its scratch scalar stays in a register.
// REQUIRES: libdevice, ptxas
// RUN: mkdir -p %t && cd %t && gwcc -Werror -O2 -acc=gpu -gpu=cc90,keep -c %s
// RUN: FileCheck %s < prefetch.ptx
// CHECK: .maxntid 1{{$}}
// CHECK: prefetch.L1
void running_sums(int n, const long *terms, long *sums) {
  long sum;
#pragma acc parallel loop seq num_gangs(1) present(terms, sums)
  for (int i = 0; i < n; i++) {
    if (i == 0)
      sum = 0;
    sum += terms[i];
    sums[i] = sum;
  }
}
