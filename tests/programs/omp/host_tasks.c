// Device constructs among the host's tasks, and beside a file that was built without offloading.
// ENV: GANGWAY_SIM_DEVICES=2
#include "../c/Inputs/expect.h"
#include <omp.h>

// As a file that was compiled with -mp alone names them.
int plain_num_devices(void) __asm__("omp_get_num_devices");
void plain_set_default_device(int device) __asm__("omp_set_default_device");

static void defaults(void) {
  int devices = omp_get_num_devices(), inherited[2], where = -1;
  EXPECT(plain_num_devices() == devices);
#pragma omp parallel num_threads(2)
  omp_set_default_device(omp_get_thread_num() ? devices : 0);
  plain_set_default_device(devices ? devices - 1 : 0);
#pragma omp parallel num_threads(2)
  inherited[omp_get_thread_num()] = omp_get_default_device();
#pragma omp target map(where)
  where = omp_get_device_num();
  EXPECT_ALL(2, inherited[i] == (devices ? devices - 1 : 0) && where == inherited[i]);
}

// The construct runs after the event, with the firstprivate values from before it.
static void detached(int *results) {
  int input = 0, scale = 3;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t arrived;
#pragma omp task detach(arrived) depend(out : input)
    results[0] = -1;
#pragma omp target teams distribute parallel for nowait depend(in : input) map(to : input)         \
    map(from : results[0 : 4])
    for (int i = 0; i < 4; i++)
      results[i] = input * scale + i;
    scale = 100;
    input = 5;
    omp_fulfill_event(arrived);
  }
  EXPECT_ALL(4, results[i] == 15 + i);
}

int main(void) {
  defaults();
  detached((int[4]){0});
  return failures != 0;
}
