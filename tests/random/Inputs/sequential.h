// Runs the cases of sequential.py with arrays that lie apart, and with arrays that overlap.
#include <stdio.h>
#include <string.h>

enum { REACH = 12000, POOL = 6 * REACH };

typedef unsigned Function(int n, int m, unsigned *a, unsigned *b, unsigned *c);
typedef struct {
  int number, infers_sections;
  Function *parallel, *serial;
} Case;

static unsigned pool[POOL], grid[20][20];

static unsigned run(Function *function, int is_mapped, const int *p) {
  for (int i = 0; i < POOL; i++)
    pool[i] = i * 2654435761u >> 20;
  memcpy(grid, pool, sizeof grid);
  unsigned *a = pool + REACH, sum;
#pragma acc data copy(pool) if (is_mapped)
  sum = function(p[0], p[1], a, a + p[2], a + p[3]);
  for (int i = 0; i < POOL; i++)
    sum = sum * 33 + pool[i] + grid[i % 20][i / 20 % 20];
  return sum;
}

static int run_cases(const Case *cases, int count) {
  static const int runs[][4] = {{9, 11, 2 * REACH, 4 * REACH}, {11, 4, 2 * REACH, 4 * REACH},
                                {7, 7, 1, 4 * REACH},          {8, 9, 2 * REACH, 0},
                                {0, 3, 2 * REACH, 4 * REACH},  {2, 0, 2 * REACH, 4 * REACH}};
  int agreed = 0;
  for (const Case *c = cases; c < cases + count; c++) {
    int r = 0;
    while (r < 6 && run(c->parallel, !c->infers_sections, runs[r]) == run(c->serial, 0, runs[r]))
      r++;
    if (r < 6)
      printf("case %d differs in run %d\n", c->number, r);
    agreed += r == 6;
  }
  printf("%d of %d cases agree\n", agreed, count);
  return agreed != count;
}
