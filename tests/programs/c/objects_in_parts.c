// One object in several mappings, and pointers in no clause whose sections are hard to infer.
// FLAGS: -pthread
#include "Inputs/expect.h"

#include <openacc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 300 };

static int *counting(int count) {
  int *numbers = malloc(count * sizeof *numbers);
  for (int i = 0; i < count; i++)
    numbers[i] = i;
  return numbers;
}

static void two_sections(void) {
  int *u = counting(N), order[] = {2, 0, 1};
#pragma acc parallel loop copyin(u[0 : 3]) copyout(u[N - 3 : 3])
  for (int i = 0; i < 3; i++)
    u[N - 3 + i] = 10 * u[i];
  EXPECT(u[N - 1] == 20);

#pragma acc enter data copyin(u[0 : 3])
#pragma acc enter data copyin(u[100 : 3])
  int *same = u + 100;
#pragma acc parallel loop present(u[0 : 3], u[100 : 3], same[0 : 3])
  for (int i = 0; i < 3; i++) {
    same[i] += 1;
    u[100 + i] += u[i];
  }
#pragma acc parallel loop
  for (int i = 0; i < 3; i++)
    u[order[i]] = u[100 + order[i]];
#pragma acc exit data copyout(u[0 : 3], u[100 : 3])
  EXPECT(u[2] == 105 && u[102] == 105 && u[50] == 50);
  free(u);
}

static void two_halves(void) {
  int *u = counting(N);
#pragma acc enter data copyin(u[0 : 100])
#pragma acc enter data copyin(u[100 : N - 100])
#pragma acc parallel loop present(u[0 : N])
  for (int i = 0; i < N; i++)
    u[i] = -i;
#pragma acc update self(u[99 : 2])
  EXPECT(u[99] == -99 && u[100] == -100);
#pragma acc exit data copyout(u[0 : N])
  EXPECT(u[1] == -1 && u[N - 1] == 1 - N);
  free(u);
}

struct field {
  int count;
  double scale, *values;
};

static void scale_field(struct field *f) {
#pragma acc parallel loop
  for (int i = 0; i < f->count; i++)
    f->values[i] *= f->scale;
}

static void members(void) {
  double values[4] = {1, 2, 3, 4};
  struct field f = {4, 2, values};
#pragma acc enter data copyin(f.count, f.values[0 : 4])
#pragma acc parallel loop
  for (int i = 0; i < f.count; i++)
    f.values[i] += f.scale;
  scale_field(&f);
#pragma acc exit data delete (f.count)
  scale_field(&f);
#pragma acc exit data copyout(f.values[0 : 4])
  EXPECT(f.values == values && values[3] == 24);
}

struct pair {
  int from[4], step, to[4];
};

static void absent_member_between(struct pair *p) {
#pragma acc enter data copyin(p->from, p->to)
#pragma acc parallel loop
  for (int i = 0; i < 4; i++)
    p->to[i] = p->from[i] + p->step;
#pragma acc exit data copyout(p->to) delete (p->from)
  EXPECT(p->to[3] == 14);
}

static void nothing_is_present(void) {
  double values[4] = {1, 2, 3, 4}, *plain = values;
  struct field f = {4, 2, values};
  scale_field(&f);
#pragma acc parallel loop
  for (int i = 0; i < f.count; i++)
    if (f.values[i] > 2)
      f.values[i] += 1;
  int count = 3;
#pragma acc parallel loop copyin(count)
  for (int i = 0; i < count; i++)
    plain[i + 1] *= 10;
  EXPECT(f.values == values && values[0] == 2 && values[3] == 90);
}

static int table[N];

static void add_one(int *u, int from, int to) {
#pragma acc parallel loop
  for (int i = from; i < to; i++)
    u[i] += 1;
}

static void other_part_is_present(void) {
#pragma acc enter data copyin(table[200 : 100])
  add_one(table, 0, 100);
  add_one(table + 100, 0, 50);
  add_one(table, 150, 250);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    table[i] += 10;
#pragma acc exit data copyout(table[200 : 100])
  for (int i = 0; i < N; i++)
    EXPECT(table[i] == 10 + (i < 250));
}

static void add_where(int *u, const int *wanted, int *rarely, int count) {
#pragma acc parallel loop
  for (int i = 0; i < count; i++) {
    u[i] += 1;
    if (wanted[i])
      rarely[i] += 5;
  }
}

// The short array ends where nothing can be read, or where the other one begins.
static void guarded_by_data(void) {
  enum { PAGE = 4096, COUNT = 3 * PAGE / sizeof(int) };
  static int wanted[COUNT] = {0, 1};
  char *pages = mmap(0, 8 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4 * PAGE, 4 * PAGE, PROT_NONE);
  int *first = (int *)pages, *u = first + 2, *last = (int *)(pages + 4 * PAGE) - 2;
  add_where(u, wanted, last, COUNT);
#pragma acc data copy(u[0 : COUNT])
  add_where(u, wanted, first, COUNT);
  EXPECT(last[1] == 5 && first[1] == 5 && u[0] == 2 && u[COUNT - 1] == 2);
}

static void gather(int count, const int *x, int step, int *y) {
#pragma acc parallel loop
  for (int i = 0; i < count; i++)
    y[i] = x[i * step];
}

static void signed_steps(void) {
  int *x = counting(N), y[10];
  for (volatile int step = -3; step <= 3; step += 3) {
    gather(10, x + 100, step, y);
    EXPECT(y[0] == 100 && y[9] == 100 + 9 * step);
  }
  free(x);
}

#pragma acc routine seq
__attribute__((noinline)) static int length(const int *start, const int *end) {
  return end - start;
}

static void end_pointers(void) {
  int *x = counting(N), *middle = x + 100, sum = 0;
#pragma acc enter data copyin(middle[0 : 100])
#pragma acc parallel loop
  for (int *p = x; p < middle; p++)
    *p = 1;
#pragma acc serial copyin(x[0 : 100]) copy(sum)
  for (int *p = x; p != middle && sum < 1000; p++)
    sum += *p;
  EXPECT(sum == 100);
  x[99] = 2;
#pragma acc serial copyin(x[0 : 100]) copyout(sum)
  {
    int *low = x, *high = middle;
    while (low < high) {
      int *half = low + (high - low) / 2;
      if (*half < 2)
        low = half + 1;
      else
        high = half;
    }
    sum = low - x;
  }
  EXPECT(sum == 99);
#pragma acc serial copyin(x[0 : 100]) copyout(sum)
  sum = length(x, middle);
  EXPECT(sum == 100);
#pragma acc exit data delete (middle[0 : 100])
  free(x);
}

static void interleaved_columns(void) {
  static int grid[4][6];
  int *edge = &grid[1][4];
#pragma acc data copy(grid[0 : 4][0 : 2])
  {
    add_one(edge, 0, 2);
    EXPECT(grid[1][5] == 1);
#pragma acc data copy(grid[0 : 4][2 : 2])
#pragma acc parallel loop
    for (int i = 0; i < 4; i++)
      grid[i][1] = grid[i][2] = i;
  }
  EXPECT(grid[3][1] == 3 && grid[3][2] == 3 && grid[1][4] == 1);
}

static void alignment(void) {
  static _Alignas(16) int words[9];
  int *work = words + 1, excess = -1;
  double *inside = (double *)(words + 4);
#pragma acc serial copyin(work[0 : 8]) present(inside[0 : 2]) copyout(excess)
  excess = (uintptr_t)inside % 16;
  EXPECT(excess == 0);
}

enum { THREADS = 3, ROUNDS = 10 };
static int matrix[N * THREADS];

static void *own_column(void *column) {
  int *a = column;
  for (int round = 0; round < ROUNDS; round++) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i * THREADS] += 1;
    a[THREADS] += 100;
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&ids[i], NULL, own_column, matrix + i);
  for (int i = 0; i < THREADS; i++)
    pthread_join(ids[i], NULL);
  for (int i = 0; i < N * THREADS; i++)
    EXPECT(matrix[i] == ROUNDS * (i / THREADS == 1 ? 101 : 1));
}

int main(void) {
  two_sections();
  two_halves();
  members();
  absent_member_between(&(struct pair){{1, 2, 3, 4}, 10});
  nothing_is_present();
  other_part_is_present();
  guarded_by_data();
  signed_steps();
  end_pointers();
  interleaved_columns();
  alignment();
  threads();
  return failures != 0;
}
