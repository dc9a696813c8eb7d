// Pointers in no clause, under subscripts that wrap around, stop at an edge or split an index.
// DEVICES: sim nvidia
#include <assert.h>
#include <stdlib.h>

static void run(int rows, unsigned columns) {
  int n = rows * columns, *p = malloc(n * sizeof *p), *q = malloc(n * sizeof *q);
  for (int i = 0; i < n; i++)
    p[i] = i;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    q[i] = p[i > 0 ? i - 1 : 0] + p[i < n - 1 ? i + 1 : i] + p[i >> 1] + p[i & 15];
  assert(q[0] == 1 && q[n - 1] == 2 * n - 3 + (n - 1) / 2 + ((n - 1) & 15));
#pragma acc kernels
  for (int j = 0; j < rows; j++)
    for (unsigned i = 0; i < columns; i++)
      q[j * columns + i] = p[(j + 1) % rows * columns + (i + columns - 1) % columns];
  assert(q[0] == 2 * (int)columns - 1 && q[n - 1] == (int)columns - 2);
#pragma acc parallel loop
  for (int k = 0; k < n; k++)
    p[k % rows * (int)columns + k / rows] = -k;
  assert(p[1] == -rows && p[n - 1] == 1 - n);
  // A short counter that passes its maximum compares as a very large unsigned number.
  for (size_t limit = 20; limit <= 200; limit += 180) {
    int count = 0;
#pragma acc kernels copyin(q[0 : n])
    for (signed char i = 1; i < limit; i++)
      count += q[i] >= 0;
    assert(count == (limit == 20 ? 19 : 127));
  }
  free(p), free(q);
}

int main(void) {
  run(10, 30);
}
