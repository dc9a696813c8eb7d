// RUN: gwcc -acc=sim -O2 -c -o /dev/null -Minfo %s 2>&1 | FileCheck %s --implicit-check-not='private instead'

double temporaries(int n, double *a) {
  double dead, live = 0, read_next_time = 0;
  for (int round = 0; round < n; round++) {
    // CHECK: [[@LINE+1]]:{{.*}} 'dead' is not used after the region, and is private instead
#pragma acc kernels present(a)
    for (int i = 0; i < n; i++) {
      dead = live = a[i] + read_next_time;
      read_next_time = a[i] = dead * dead;
    }
  }
  dead = 1;
  return dead + live;
}
