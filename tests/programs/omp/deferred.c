// `nowait` constructs are tasks, and take their place among the host's.
#include "../c/Inputs/expect.h"
#include <omp.h>
#include <stdlib.h>

enum { PARTS = 6, N = 64 };

// Its variables have changed or ended before the task runs.
static void start(int *all, int part, int *gate) {
  int *p = all + part * N, terms[100] = {[99] = part};
#pragma omp target teams loop nowait depend(in : *gate) depend(out : p[0]) map(p[0 : N])         \
    firstprivate(terms)
  for (int i = 0; i < N; i++)
    p[i] += part + terms[99];
  p = NULL;
  terms[99] = part = -1;
}

static void behind_an_event(void) {
  int *all = calloc(PARTS * N, sizeof *all), gate = 0, sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t opened;
#pragma omp task detach(opened) depend(out : gate)
    {
    }
    for (int part = 0; part < PARTS; part++)
      start(all, part, &gate);
#pragma omp target nowait depend(iterator(part = 0 : PARTS), in : all[part * N])                  \
    map(to : all[0 : PARTS * N]) map(sum)
    for (int i = 0; i < PARTS * N; i++)
      sum += all[i];
    EXPECT(all[N] == 0);
    omp_fulfill_event(opened);
  }
  EXPECT(sum == N * PARTS * (PARTS - 1));
  free(all);
}

static void chain(void) {
  int a[N] = {0}, b[N], device = omp_get_default_device(), host = omp_get_initial_device();
  omp_depend_t on_a;
#pragma omp depobj(on_a) depend(inout : a)
#pragma omp target enter data map(to : a) nowait depend(out : a)
  for (int step = 1; step <= 10; step++)
#pragma omp target teams loop nowait depend(depobj : on_a)
    for (int i = 0; i < N; i++)
      a[i] = a[i] * 2 + step;
  omp_interop_t object = omp_interop_none;
#pragma omp interop init(targetsync : object) depend(in : a)
  EXPECT(!object || omp_get_interop_int(object, omp_ipr_device_num, NULL) == device);
#pragma omp interop destroy(object)
  EXPECT(!omp_target_memcpy_async(b, omp_get_mapped_ptr(a, device), sizeof b, 0, 0, host, device, 1,
                                 &on_a));
#pragma omp target exit data map(from : a) nowait depend(inout : omp_all_memory)
#pragma omp taskwait
#pragma omp depobj(on_a) destroy
  EXPECT(a[N - 1] == 2036 && b[0] == 2036 && object == omp_interop_none);
}

// The first to start brings the array, and the last to end takes it back.
static void shared_data(void) {
  int a[PARTS][N], sum = 0;
  for (int i = 0; i < PARTS * N; i++)
    a[i / N][i % N] = i;
#pragma omp target data map(a)
  for (int part = 0; part < PARTS; part++)
#pragma omp target teams loop nowait
    for (int i = 0; i < N; i++)
      a[part][i]++;
  for (int i = 0; i < PARTS * N; i++)
    EXPECT(a[i / N][i % N] == i + 1);
#pragma omp target enter data map(to : a) nowait
#pragma omp target
  a[0][0] = 9;
#pragma omp target exit data map(from : a)
  EXPECT(a[0][0] == 9);
#pragma omp parallel master num_threads(2)
#pragma omp taskgroup task_reduction(+ : sum)
  for (int part = 0; part < PARTS; part++)
#pragma omp target in_reduction(+ : sum) nowait
    sum += part;
  EXPECT(sum == PARTS * (PARTS - 1) / 2);
}

int main(void) {
  behind_an_event();
  chain();
  shared_data();
  return failures != 0;
}
