// Each kind of bug that sim, GANGWAY_CHECK and GANGWAY_COMPARE find, and a program with none.
// RUN: gwcc -acc=sim,host -O2 %s -o %t
// RUN: export ACC_DEVICE_TYPE=sim
// RUN: env GANGWAY_CHECK=1 GANGWAY_COMPARE=1 %t correct 2>&1 | count 0
// RUN: not %t host-memory 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: not %t overrun 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: not %t partial 2>&1 | FileCheck %s --check-prefix=PARTIAL
// RUN: not env GANGWAY_CHECK=1 %t unwritten 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: not env GANGWAY_CHECK=1 %t stale 2>&1 | FileCheck %s --check-prefix=STALE
// RUN: not env GANGWAY_CHECK=1 %t conflict 2>&1 | FileCheck %s --check-prefix=CONFLICT
// RUN: not env GANGWAY_COMPARE=1 %t differs 2>&1 | FileCheck %s --check-prefix=DIFFERS
// RUN: env GANGWAY_COMPARE=1 GANGWAY_TOLERANCE=0.1 %t differs
#include <openacc.h>
#include <stdlib.h>
#include <string.h>

enum { N = 5000 };
static double a[N], b[N];
static int order[N];

static int correct(void) {
  double sum = 0;
  struct {
    double *values;
    int count;
  } list = {a, N};
#pragma acc data copyin(list, list.values[0 : N]) create(b)
  {
#pragma acc parallel loop gang
    for (int row = 0; row < 50; row++) {
      double total = 0;
#pragma acc loop vector reduction(+ : total)
      for (int i = 0; i < 100; i++)
        total += b[row * 100 + i] = list.values[row * 100 + i] + 0.1;
#pragma acc loop vector
      for (int i = 0; i < 100; i++)
        b[row * 100 + i] /= total;
    }
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += b[i];
  }
  return !(sum > 49.99 && sum < 50.01 && b[0] == 0);
}

static void gather(double *from, int count) {
#pragma acc parallel loop copyin(order) copyout(b)
  for (int i = 0; i < count; i++)
    b[i] = from[order[i]];
  // HOST: bugs.c:[[@LINE-1]]: error: kernel {{.*}} reads 8 bytes of host memory
  // HOST-NEXT: no data clause covers what 'from' points to
  // OUTSIDE: bugs.c:[[@LINE-3]]: error: {{.*}} at offset 800 of 'a{{.*}}' (800 bytes, from {{.*}}bugs.c:
  // UNWRITTEN: bugs.c:[[@LINE-4]]: error: {{.*}} of 'a' {{.*}} nothing has written
  // STALE: bugs.c:[[@LINE-5]]: error: {{.*}} offset 56 of 'a' {{.*}} the host has changed
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    a[i] = order[i] = i;
  if (!strcmp(argv[1], "correct"))
    return correct();
  if (!strcmp(argv[1], "host-memory"))
    gather(a, N);
  if (!strcmp(argv[1], "overrun")) {
#pragma acc data copyin(a[0 : 100])
    gather(a, 101);
  }
  if (!strcmp(argv[1], "partial")) {
#pragma acc enter data copyin(a[0 : 100])
    acc_present_dump();
    // PARTIAL: bugs.c:[[@LINE-2]]: 'a{{.*}}' host={{.*}} bytes=800 structured=0 dynamic=1
#pragma acc update self(a[50 : 100])
    // PARTIAL: bugs.c:[[@LINE-1]]: error: 'a{{.*}}' is partially present
    // PARTIAL-NEXT: wanted: 800 bytes
    // PARTIAL-NEXT: present: 800 bytes {{.*}} since {{.*}}bugs.c:[[@LINE-6]]
  }
  if (!strcmp(argv[1], "unwritten")) {
#pragma acc data create(a)
    gather(a, N);
  }
  if (!strcmp(argv[1], "stale")) {
#pragma acc enter data copyin(a)
    a[7] = -1;
    gather(a, N);
  }
  if (!strcmp(argv[1], "conflict")) {
#pragma acc parallel loop independent
    for (int i = 1; i < N; i++)
      a[i] += a[order[i] - 1];
    // CONFLICT: bugs.c:[[@LINE-1]]: error: {{.*}} of 'a' {{.*}} so the loop is not independent
  }
  if (!strcmp(argv[1], "differs")) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] += i == 40 && acc_on_device(acc_device_host);
    // DIFFERS: bugs.c:[[@LINE-3]]: error: {{.*}} 'a' differs at element 40: 40 on the device, 41 on the host
  }
}
