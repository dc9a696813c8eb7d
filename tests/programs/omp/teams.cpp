// Teams in C++: cleanups around thread queries, templates, and a thread's variable that others use.
#include "../c/Inputs/expect.h"
#include <omp.h>

#pragma omp declare target
struct Counted {
  int *count;
  ~Counted() {
#pragma omp atomic
    ++*count;
  }
};

int counted_thread(int *count) {
  Counted guard{count};
  return omp_get_thread_num();
}
#pragma omp end declare target

template <int Threads, class Kernel> static void launch(int teams, Kernel kernel) {
#pragma omp target teams num_teams(teams) thread_limit(Threads) firstprivate(kernel)
  {
    int tile[Threads];
#pragma omp parallel num_threads(Threads)
    kernel(tile);
  }
}

static void cleanups() {
  int count = 0, sum = 0;
#pragma omp target parallel num_threads(5) reduction(+ : sum) map(count)
  sum += counted_thread(&count);
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += counted_thread(&count);
  EXPECT(count == 7 && sum == 11);
}

static void lambda_with_barrier() {
  int values[96], *out = values;
#pragma omp target data map(from : out[0 : 96]) use_device_ptr(out)
  launch<48>(2, [=](int *tile) {
    int me = omp_get_thread_num();
    tile[me] = me;
#pragma omp barrier
    out[omp_get_team_num() * 48 + me] = tile[47 - me];
  });
  EXPECT_ALL(96, values[i] == 47 - i % 48);
}

static void published_variable(int index) {
  int seen[2][8];
#pragma omp target teams num_teams(2)
  {
    int *shown;
#pragma omp parallel num_threads(8)
    {
      int own[2] = {omp_get_thread_num(), omp_get_team_num() + 10 * omp_get_thread_num()};
      if (own[0] == 5)
        shown = own;
#pragma omp barrier
      seen[omp_get_team_num()][own[0]] = shown[index];
#pragma omp barrier
    }
  }
  EXPECT_ALL(16, seen[i / 8][i % 8] == 50 + i / 8);
}

int main(int argc, char **) {
  cleanups();
  lambda_with_barrier();
  published_variable(argc > 0);
  return failures != 0;
}
