// Constructs beside host OpenMP: outside its regions, in one of its threads, and in all at once.
// FLAGS: -mp
// ENV: ACC_NUM_CORES=3
#include <assert.h>

enum { N = 1000, THREADS = 4 };

static long sum_to(int n, int queue) {
  long sum = 0;
#pragma acc parallel loop reduction(+ : sum) async(queue)
  for (int i = 1; i <= n; i++)
    sum += i;
#pragma acc wait(queue)
  return sum;
}

int main(void) {
  assert(sum_to(N, 0) == N * (N + 1) / 2);
#pragma omp parallel num_threads(THREADS)
  {
#pragma omp single
    assert(sum_to(N, 0) == N * (N + 1) / 2);
#pragma omp for
    for (int n = 1; n <= 40; n++)
      assert(sum_to(n, n % THREADS) == n * (n + 1) / 2);
  }
}
