// The sections end where the arrays do: `sim` faults on any byte that is missing, and the guard
// pages on any that is copied in excess.
// RUN: gwcc -acc=sim -O2 -Minfo %s -o %t 2>&1 | FileCheck %s
// RUN: env ACC_DEVICE_TYPE=sim %t
#include <sys/mman.h>
#include <unistd.h>

static int *between_guards(int bytes) {
  char *pages = mmap(0, 3 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + bytes, bytes, PROT_READ | PROT_WRITE);
  return (int *)(pages + bytes);
}

void gather(int n, int *a, int *index) {
  // CHECK: [[@LINE+1]]:{{.*}} 'a' must be present: its extent does not follow from the loops
#pragma acc kernels
  for (int i = 0; i < n; i++)
    a[index[i]] = i;
}

int main(void) {
  int n = getpagesize() / sizeof(int);
  int *a = between_guards(getpagesize()), *b = between_guards(getpagesize());
  for (int i = 0; i < n; i++)
    a[i] = i;
  // CHECK: [[@LINE+2]]:{{.*}} implicit copy of what the loops touch through 'b'
  // CHECK: [[@LINE+1]]:{{.*}} implicit copyin of what the loops touch through 'a'
#pragma acc parallel loop
  for (int i = 0; i < n + 5; i++) {
    if (i == 0 || i == n - 1)
      b[i] = -1;
    else if (i < n)
      b[i] = a[i - 1] + a[i + 1];
    for (int k = 0; k < n - 100000; k++)
      b[i] += a[i + n];
  }
  return b[0] != -1 || b[n - 2] != 2 * (n - 2) || b[n - 1] != -1;
}
