// A team of a constant size, even one behind variables, is a block of that size with plain barriers.
// RUN: gwcc -O2 -mp=gpu -acc=sim -c %s -o %t.o 2>&1 -print-ir-after=simt-to-calls \
// RUN:   | FileCheck %s --implicit-check-not=__gw_barrier_any
#include <omp.h>

// CHECK: "gw-max-threads", "96"
// CHECK: llvm.call @__gw_barrier()
void reverse(int teams, int *values) {
  int rows = 3, columns = 32, threads = rows * columns;
#pragma omp target teams num_teams(teams) thread_limit(threads) is_device_ptr(values)
  {
    int tile[96];
#pragma omp parallel
    {
      int me = omp_get_thread_num(), *own = values + omp_get_team_num() * threads + me;
      tile[me] = *own;
#pragma omp barrier
      *own = tile[threads - 1 - me];
    }
  }
}
