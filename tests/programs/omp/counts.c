// The reference counts of members and of empty sections, and the settings of a region on the host.
// DEVICES: sim nvidia
#include "../c/Inputs/expect.h"

#include <omp.h>

struct state {
  int a, b, unused, x[4];
} global;

static int present(const void *address) {
  return omp_target_is_present(address, omp_get_default_device());
}

static void members(struct state *s) {
#pragma omp target enter data map(to : s->a, s->b, s->x[1 : 2])
#pragma omp target enter data map(alloc : s->b)
#pragma omp target exit data map(release : s->a)
  EXPECT(present(&s->a) && present(&s->b) && present(s->x + 1));
#pragma omp target exit data map(release : s->a)
  EXPECT(!present(&s->a) && !present(&s->b) && !present(s->x + 1));
}

static void whole_struct(void) {
#pragma omp target enter data map(alloc : global.a, global.b)
#pragma omp target map(global.b)
  global.b = 5;
#pragma omp target exit data map(from : global)
  EXPECT(global.b == 5 && !present(&global.a) && !present(&global.b));
}

static void empty_sections(int *p) {
#pragma omp target enter data map(to : p[ : 4])
#pragma omp target enter data map(always, to : p[ : 0])
#pragma omp target exit data map(release : p[ : 4])
  EXPECT(present(p));
#pragma omp target exit data map(delete : p[ : 0])
  EXPECT(!present(p));
}

// The task's statement does not name the section's length.
static void reduced_section(int length) {
  int sums[3] = {1, 2, 3};
#pragma omp taskgroup task_reduction(+ : sums[1 : length])
  {
#pragma omp task in_reduction(+ : sums[1 : length])
    sums[1] += 10;
#pragma omp target in_reduction(+ : sums[1 : length])
    sums[2] += 20;
#pragma omp taskloop in_reduction(+ : sums[1 : length]) collapse(2)
    for (int i = 0; i < 2; i++) {
      for (int j = 0; j < 2; j++)
        sums[2] += 100;
    }
  }
  EXPECT(sums[0] == 1 && sums[1] == 12 && sums[2] == 423);
}

static void settings(void) {
  omp_sched_t kind;
  int chunk, inherited = 0;
  omp_set_schedule(omp_sched_static, 2);
#pragma omp target if (0) map(inherited)
  {
    omp_get_schedule(&kind, &inherited);
    omp_set_schedule(omp_sched_dynamic, 4);
    omp_set_dynamic(1);
  }
  omp_get_schedule(&kind, &chunk);
  EXPECT(inherited == 2 && kind == omp_sched_static && chunk == 2 && !omp_get_dynamic());
}

int main(void) {
  struct state local = {0};
  members(&local);
  whole_struct();
  empty_sections(local.x);
  reduced_section(2);
  settings();
  return failures != 0;
}
