// Like a GPU, sim reads pinned memory when it comes to an async copy, and other memory at once.
// RUN: gwcc -acc=sim -gpu=pinned %s -o %t && %t
#include <assert.h>
#include <stdlib.h>

static int uploaded(int *value) {
  *value = 1;
#pragma acc enter data copyin(value[0:1]) async
  *value = 2;
#pragma acc wait
#pragma acc exit data copyout(value[0:1])
  return *value;
}

int main(void) {
  int local;
  assert(uploaded(&local) == 1 && uploaded(malloc(sizeof(int))) == 2);
}
