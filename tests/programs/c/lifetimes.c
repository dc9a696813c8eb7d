// DEVICES: sim nvidia
#include "Inputs/expect.h"

#include <openacc.h>

enum { N = 64 };
static void *addresses[2];

static __attribute__((noinline)) void leave_on_device(void) {
  int by_directive[N] = {0}, by_routine[N] = {0};
#pragma acc enter data copyin(by_directive)
  acc_copyin(by_routine, sizeof by_routine);
  addresses[0] = by_directive;
  addresses[1] = by_routine;
}

// The members of a struct in no clause are attached for the construct, if their data is present.
static void members(void) {
  static float cells[N];
  struct {
    int count;
    float *cells, *absent;
  } grid = {N, cells, NULL};
  acc_create(cells, sizeof cells);
#pragma acc parallel loop
  for (int i = 0; i < grid.count; i++)
    grid.cells[i] = grid.absent ? -1 : i;
  acc_copyout(cells, sizeof cells);
  EXPECT_ALL(N, cells[i] == i);
  EXPECT(grid.cells == cells);
}

int main(void) {
  leave_on_device();
  EXPECT_ALL(2, !acc_is_present(addresses[i], sizeof(int)));
  members();
  return failures != 0;
}
