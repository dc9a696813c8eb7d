// -Minfo names each target region's mode, and what kept it from SPMD.
// RUN: gwcc -mp=gpu -acc=sim -Minfo -verify-each -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: gwcc -mp=gpu -emit-mlir -fopenmp-assume-teams-oversubscription \
// RUN:   -fopenmp-assume-threads-oversubscription %s -o - | FileCheck %s --check-prefix=IR
#include <omp.h>

void modes(int n, int *a) {
  // CHECK: [[@LINE+3]]:1: remark: target region in SPMD mode
  // IR: omp.target kernel_type(spmd_no_loop) host_eval(
  // IR: omp.teams
#pragma omp target
#pragma omp teams
#pragma omp distribute parallel for
  for (int i = 0; i < n; i++)
    a[i] = i;

  // CHECK: [[@LINE+2]]:1: remark: {{.*}} not SPMD: its loop's bounds are known only on the device
  // IR: omp.target kernel_type(generic) map_entries(
#pragma omp target teams distribute parallel for
  for (int i = 1; i < a[0]; i++)
    a[i] = i;

  // CHECK: [[@LINE+2]]:1: remark: {{.*}} not SPMD: its loop is not shared among all threads
  // IR: omp.target kernel_type(generic) host_eval(
#pragma omp target teams distribute
  for (int i = 0; i < n; i++)
    a[i] = i;

  // CHECK: [[@LINE+2]]:1: remark: {{.*}} not SPMD: its 'parallel' holds other code than one loop
  // CHECK: [[@LINE+1]]:1: remark: gpu: the threads are numbered
#pragma omp target parallel
  a[omp_get_thread_num()] = n;

  // A region that reached the GPU has a true `if`, and so needs no care for a single thread.
  // CHECK: [[@LINE+1]]:1: remark: gpu: loop is parallel: gang
#pragma omp target parallel for if (n > 100)
  for (int i = 0; i < n; i++)
    a[i] = i;
}
