// The data environment, on devices that have their own memory. OpenACC shares it.
// DEVICES: sim nvidia
// SOURCES: Inputs/device_library.c
#include "../c/Inputs/expect.h"
#include <omp.h>
#include <openacc.h>
#include <stdlib.h>

#pragma omp declare target
extern int scale;
int scaled(int x);
#pragma omp end declare target

int linked[4];
#pragma omp declare target link(linked)

static void counts(void) {
  int a[4] = {1, 1, 1, 1}, x = 1;
#pragma omp target data map(to : a)
  {
    a[0] = 2;
#pragma omp target map(tofrom : a) map(from : x)
    x = a[0]++;
    EXPECT(x == 1 && a[0] == 2);
    a[1] = 5;
#pragma omp target map(always, tofrom : a[1 : 1])
    a[1]++;
    EXPECT(a[1] == 6);
#pragma omp target update to(a[2 : 1]) from(a[0 : 1]) if (x == 1)
    EXPECT(a[0] == 2);
#pragma omp target exit data map(delete : a)
    EXPECT(!omp_target_is_present(a, omp_get_default_device()));
  }
#pragma omp target
  x = 7;
  EXPECT(x == 1);
#pragma omp target defaultmap(tofrom : scalar)
  x = 7;
  EXPECT(x == 7);
}

static void pointers(int n) {
  struct {
    int count, *items;
  } list = {n, calloc(n, sizeof(int))};
#pragma omp target enter data map(to : list, list.items[0 : n])
#pragma omp target teams distribute parallel for map(present, alloc : list)
  for (int i = 0; i < n; i++)
    list.items[i] = i + list.count;
  int *items = list.items, *middle = items + 2;
#pragma omp target data use_device_ptr(items)
  {
    EXPECT(items == acc_deviceptr(list.items));
#pragma omp target is_device_ptr(items)
    items[0] = -middle[0];
  }
#pragma acc serial present(items[0 : n])
  items[1] = 42;
#pragma omp target exit data map(from : list.items[0 : n]) map(release : list)
  EXPECT(items[0] == -2 - n && items[1] == 42 && items[n - 1] == 2 * n - 1);

  // A pointer that is not mapped keeps its value.
  int *device = omp_target_alloc(n * sizeof(int), omp_get_default_device());
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    device[i] = i;
  omp_target_memcpy(items, device, n * sizeof(int), 0, 0, omp_get_initial_device(),
                    omp_get_default_device());
  EXPECT_ALL(n, items[i] == i);
  omp_target_free(device, omp_get_default_device());
  free(items);

  int row[n];
#pragma omp target data map(from : row) use_device_addr(row)
#pragma omp target has_device_addr(row)
  row[3] = 9;
  EXPECT(row[3] == 9);
}

static void globals(void) {
  int result = 0;
#pragma omp target map(from : result)
  result = scaled(2) + scale++;
  EXPECT(result == 9 && scale == 3);
#pragma omp target update from(scale)
  EXPECT(scale == 4);
#pragma omp target map(from : linked)
  linked[2] = scaled(1);
  EXPECT(linked[2] == 4);
}

static void host_fallback(void) {
  int on_host[3];
#pragma omp target
  on_host[0] = omp_is_initial_device();
#pragma omp target if (on_host[0])
  on_host[1] = omp_is_initial_device();
#pragma omp target device(omp_get_initial_device())
  on_host[2] = omp_is_initial_device();
  EXPECT(!on_host[0] && on_host[1] && on_host[2]);
#pragma omp target
  on_host[0] = omp_get_device_num();
  EXPECT(on_host[0] == omp_get_default_device());
}

static void tasks(void) {
  int a[2] = {0, 0}, *p = a, step = 3, seen = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : a)
    a[0] = 10;
#pragma omp target enter data map(to : a) depend(inout : a) nowait
    for (int i = 0; i < 4; i++) {
#pragma omp target depend(inout : a) nowait
      a[0] += i;
    }
#pragma omp task depend(inout : a) firstprivate(step)
#pragma omp target
    p[1] = p[0] + step;
#pragma omp target exit data map(from : a) depend(inout : a) nowait
#pragma omp task depend(in : a)
    seen = a[1];
  }
  EXPECT(seen == 19);

  int slots[4];
#pragma omp parallel for num_threads(4)
  for (int t = 0; t < 4; t++)
#pragma omp target map(from : slots[t : 1])
    slots[t] = t * step;
  EXPECT_ALL(4, slots[i] == 3 * i);
}

int main(void) {
  counts();
  pointers(50);
  globals();
  host_fallback();
  tasks();
  return failures != 0;
}
