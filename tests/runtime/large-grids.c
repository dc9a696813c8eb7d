// A loop with more blocks than a grid holds takes several launches, here on a mock of the driver.
// REQUIRES: libdevice
// RUN: bash %S/Inputs/build-mock %t && cd %t
// RUN: gwcc -O2 -acc=gpu -gpu=notile %s -o grids
// RUN: env LD_LIBRARY_PATH=%t MOCK_GRIDS=1 ./grids | FileCheck %s --match-full-lines

static void mark_first(char *marks, long count, long kept) {
#pragma acc parallel loop copyout(marks[0 : kept])
  for (long i = 0; i < count; i++)
    if (i < kept)
      marks[i] = 1;
}

int main(void) {
  char marks[8];
  // CHECK: 2147483647 blocks from 0
  mark_first(marks, 256 * 2147483647L, sizeof marks);
  // CHECK-NEXT: 2147483647 blocks from 0
  // CHECK-NEXT: 2147483647 blocks from 2147483647
  // CHECK-NEXT: 2 blocks from 4294967294
  // CHECK-NOT: {{.+}}
  mark_first(marks, 1L << 40, sizeof marks);
}
