// `capture` gives managed memory a copy of its own, which later clauses and pointers find.
// FLAGS: -gpu=managed
// DEVICES: sim nvidia
#include "Inputs/expect.h"
#include <stdlib.h>

int main(void) {
  int *a = calloc(8, sizeof *a), seen = -1;
#pragma acc data copy(capture : a[0 : 8])
  {
    a[1] = 5;
#pragma acc serial copyout(seen)
    seen = a[1], a[2] = 7;
    EXPECT(seen == 0 && a[2] == 0);
#pragma acc update self(a[2 : 1])
    EXPECT(a[2] == 7);
  }
  EXPECT(a[1] == 0);
  free(a);
  return failures != 0;
}
