// OpenMP's device memory routines, on the present table that OpenACC uses too.
// ENV: GANGWAY_SIM_DEVICES=2
#include <assert.h>
#include <omp.h>
#include <openacc.h>

static void rectangle(int device, int host) {
  int grid[3][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}, corner[2][2];
  int *copy = omp_target_alloc(sizeof grid, device);
  assert(!omp_target_memcpy(copy, grid, sizeof grid, 0, 0, device, host));
#pragma omp target is_device_ptr(copy) device(device)
  copy[11] = 0;
  assert(!omp_target_memcpy_rect(corner, copy, sizeof(int), 2, (size_t[]){2, 2}, (size_t[]){0, 0},
                                 (size_t[]){1, 2}, (size_t[]){2, 2}, (size_t[]){3, 4}, host, device));
  assert(corner[0][0] == 7 && corner[1][0] == 11 && corner[1][1] == 0);
  omp_target_free(copy, device);
}

static void association(int device) {
  int value = 0;
  int *copy = omp_target_alloc(2 * sizeof value, device);
  omp_set_default_device(device);
  acc_set_device_num(device, acc_device_not_host);
  assert(!omp_target_associate_ptr(&value, copy, sizeof value, sizeof value, device));
  assert(acc_deviceptr(&value) == copy + 1 && omp_get_mapped_ptr(&value, device) == copy + 1);
#pragma omp target map(value)
  value = 5;
  assert(value == 0);
  acc_update_self(&value, sizeof value);
  assert(value == 5 && !omp_target_disassociate_ptr(&value, device));
  assert(!omp_target_is_present(&value, device));
  omp_target_free(copy, device);
}

int main(void) {
  int host = omp_get_initial_device();
  assert(host == omp_get_num_devices() && omp_is_initial_device() && !omp_target_alloc(1, host + 1));
  for (int device = 0; device <= host; device++)
    rectangle(device, host);
  for (int device = 0; device < host; device++)
    association(device);
}
