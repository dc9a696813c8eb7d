// A `declare target` variable starts on the device with what its initialiser computes.
#include "../c/Inputs/expect.h"

#include <omp.h>

static volatile int seed = 6;
int computed = 7 * seed;
#pragma omp declare target(computed)

int main() {
  int is_device = 0, seen = 0;
  computed = 1;
#pragma omp target map(from : is_device, seen)
  {
    is_device = !omp_is_initial_device();
    seen = computed;
  }
  EXPECT(seen == (is_device ? 42 : 1));
  return failures != 0;
}
