// The runtime routines beside directives.
// ENV: GANGWAY_SIM_DEVICES=2
#include <assert.h>
#include <openacc.h>
#include <stdlib.h>

enum { N = 1000 };
static int a[N], b[N];
static int has_own_memory;

static void add(int *p, int value, int queue) {
#pragma acc parallel loop present(p[0 : N]) async(queue)
  for (int i = 0; i < N; i++)
    p[i] += value;
}

static void reference_counts(void) {
  acc_copyin(a, sizeof a);
  acc_pcopyin(a, sizeof a);
  add(a, 1, acc_async_sync);
  acc_copyout(a, sizeof a);
  assert(acc_is_present(a, sizeof a) && a[0] == !has_own_memory);
#pragma acc exit data copyout(a)
  assert(a[N - 1] == 1 && acc_is_present(a, sizeof a) == !has_own_memory);
}

static void own_memory(void) {
  int *device = acc_malloc(sizeof a);
  acc_memcpy_to_device(device, a, sizeof a);
#pragma acc parallel loop deviceptr(device)
  for (int i = 0; i < N; i++)
    device[i] += i;
  if (has_own_memory) {
    acc_map_data(b, device, sizeof b);
    assert(acc_hostptr(device + 3) == b + 3 && acc_deviceptr(b) == device);
    int *seen = NULL, *p = b;
#pragma acc host_data use_device(p)
    seen = p;
    assert(seen == device);
#pragma acc update self(b[5 : 1])
    assert(b[4] == 0 && b[5] == 6);
    acc_unmap_data(b);
  }
  acc_memcpy_from_device(b, device, sizeof b);
  assert(b[N - 1] == N);
  acc_free(device);
}

static void queues(void) {
  acc_set_default_async(4);
  assert(acc_get_default_async() == 4);
  acc_copyin_async(a, sizeof a, acc_async_noval);
  add(a, 1, 4);
#pragma acc wait(4) async(5)
  add(a, 1, 5);
  acc_copyout_async(a, sizeof a, 5);
  assert(acc_wait_any(2, (int[]){acc_async_sync, 5}) == 1);
  assert(acc_async_test_all() && a[7] == 3);
  acc_set_default_async(acc_async_default);
}

static int *table;

__attribute__((noinline)) static int look_up(int i) {
  return table[i];
}

static void global_pointer_in_routine(void) {
  int found = 0;
  table = b;
  size_t available = acc_get_free_memory();
  acc_copyin(b, sizeof b);
  assert(!has_own_memory || acc_get_free_memory() == available - sizeof b);
#pragma acc serial copyout(found)
  found = look_up(N - 1);
  acc_delete(b, sizeof b);
  acc_clear_freelists();
  assert(found == N && table == b);
}

static void each_device(acc_device_t type) {
  int count = acc_get_num_devices(type);
  for (int number = 0; number < count; number++) {
#pragma acc set device_num(number)
    assert(acc_get_device_num(type) == number);
    assert(acc_get_property(number, type, acc_property_memory) > 0);
    assert(acc_get_property_string(number, type, acc_property_name));
    int on_device = 0;
#pragma acc serial copyout(on_device)
    on_device = acc_on_device(type);
    assert(on_device);
  }
}

int main(void) {
#pragma acc init
  acc_device_t type = acc_get_device_type();
  has_own_memory = !acc_get_property(0, type, acc_property_shared_memory_support);
  assert(acc_on_device(acc_device_host) && !acc_on_device(acc_device_not_host));
  reference_counts();
  own_memory();
  queues();
  global_pointer_in_routine();
  each_device(type);
#pragma acc shutdown
}
