// Pointers in no clause, in loops over blocks whose bounds divide or stop at an edge.
// DEVICES: sim nvidia
#include <assert.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
enum { N = 36 };

// With no blocks nothing divides, so the host must not either.
static void add_by_blocks(int *p, int n, int blocks) {
#pragma acc kernels
  for (int block = 0; block < blocks; block++)
    for (int i = 0; i < n / blocks; i++)
      p[block * (n / blocks) + i] += 1;
#pragma acc parallel loop
  for (int block = 0; block < blocks; block++)
    for (int i = block * n / blocks; i < (block + 1) * n / blocks; i++)
      p[i] += 2;
}

static void transpose(int *to, const int *from, int n, int size) {
#pragma acc parallel loop collapse(2)
  for (int top = 0; top < n; top += size)
    for (int left = 0; left < n; left += size)
      for (int i = top; i < MIN(top + size, n); i++)
        for (int j = left; j < left + size && j < n; j++)
          to[j * n + i] = from[i * n + j];
}

int main(void) {
  int *p = malloc(2 * N * N * sizeof *p), *q = p + N * N;
  for (int i = 0; i < N * N; i++)
    p[i] = i;
  for (int blocks = 0; blocks < 4; blocks++)
    add_by_blocks(p, N * N, blocks);
  transpose(q, p, N, 7);
  for (int i = 0; i < N * N; i++)
    assert(p[i] == i + 9 && q[i % N * N + i / N] == i + 9);
  // An estimate that reaches into the neighbour must still find each array's own copy.
#pragma acc data copy(p[0 : N * N])
#pragma acc data copyin(q[0 : N * N])
  {
    add_by_blocks(q, N * N, 3);
    transpose(p, q, N, 10);
  }
  for (int i = 0; i < N * N; i++)
    assert(p[i] == i + 12);
  // Or with only one of them present.
#pragma acc data copyin(p[0 : N * N])
  transpose(q, p, N, 25);
  for (int i = 0; i < N * N; i++)
    assert(q[i % N * N + i / N] == i + 12);
#pragma acc data copy(q[0 : N * N])
  transpose(p, q, N, 25);
  for (int i = 0; i < N * N; i++)
    assert(p[i] == i + 12);
  free(p);
}
