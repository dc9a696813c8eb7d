// Members mapped through a pointer, and what `declare target` and firstprivate variables start as.
#include "../c/Inputs/expect.h"

#include <omp.h>

int given = 7, zeros[50];
#pragma omp declare target(given, zeros)

struct state {
  double step, unused[9], x[20], *far;
};

// The teams share the target's one private copy.
static void draw_tickets(int count) {
  int next[count], drawn[100] = {0};
  next[count - 1] = 0;
#pragma omp target firstprivate(next) map(drawn)
#pragma omp teams distribute parallel for num_teams(4)
  for (int i = 0; i < 100; i++) {
    int ticket;
#pragma omp atomic capture
    ticket = next[count - 1]++;
    drawn[ticket] = 1;
  }
  EXPECT(next[count - 1] == 0);
  EXPECT_ALL(100, drawn[i]);
}

int main(void) {
  int is_device = 0, seen = 0;
  given = zeros[49] = 100;
#pragma omp target map(from : is_device, seen)
  {
    is_device = !omp_is_initial_device();
    seen = given + zeros[49];
  }
  EXPECT(seen == (is_device ? 7 : 200));

  struct state state = {.step = 2}, *s = &state;
#pragma omp target teams loop map(to : s->step) map(s->x)
  for (int i = 0; i < 20; i++)
    s->x[i] += s->step;
#pragma omp target enter data map(to : s->step, s->x[0 : 20])
#pragma omp target teams loop
  for (int i = 0; i < 20; i++)
    s->x[(int)s->step * i / 2] += s->step;
#pragma omp target exit data map(from : s->x[0 : 20]) map(release : s->step)
  EXPECT(state.x[19] == 4);

  double far[20] = {0};
  s->far = far;
#pragma omp target teams loop map(to : s->x) map(s->far[0 : 20])
  for (int i = 0; i < 20; i++)
    s->far[i] += s->x[i];
#pragma omp target teams loop map(to : state.step) map(state.far[0 : 20])
  for (int i = 0; i < 20; i++)
    state.far[i] += state.step;
#pragma omp target data map(to : s->step) map(s->far[0 : 20])
#pragma omp target teams loop
  for (int i = 0; i < 20; i++)
    s->far[i] += s->step;
  EXPECT(far[19] == 8 && s->far == far);
  draw_tickets(3);
  return failures != 0;
}
