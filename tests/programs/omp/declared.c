// Mappers, declared reductions, iterators, strides and allocators.
#include "../c/Inputs/expect.h"
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>

enum { N = 300 };

typedef struct {
  int n;
  double *data;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.n])
#pragma omp declare mapper(head : Vector v) map(v) map(iterator(i = 0 : 2), tofrom : v.data[i])

typedef struct {
  int tag;
  Vector sides[2];
} Pair;

typedef struct List {
  int value;
  struct List *next;
} List;
#pragma omp declare mapper(List l) map(l, l.next[0 : l.next ? 1 : 0])

typedef struct {
  int count;
} Tally;
#pragma omp declare mapper(Tally t) map(always, tofrom : t)

static Vector vector(int n) {
  return (Vector){n, calloc((size_t)n, sizeof(double))};
}

static void mappers(void) {
  Vector v = vector(N);
  Pair pair = {7, {vector(2), vector(3)}};
  List last = {3, NULL}, middle = {2, &last}, first = {1, &middle};
#pragma omp target teams loop
  for (int i = 0; i < v.n; i++)
    v.data[i] = i;
#pragma omp target map(mapper(head), tofrom : v) map(pair, first)
  {
    pair.sides[1].data[2] = pair.tag + v.data[1]++;
    for (List *l = &first; l; l = l->next)
      l->value *= 10;
  }
  EXPECT(v.data[N - 1] == N - 1 && v.data[1] == 2 && pair.sides[1].data[2] == 8 && last.value == 30);
  Tally tally = {1};
#pragma omp target data map(alloc : tally)
#pragma omp target
  tally.count++;
  EXPECT(tally.count == 2);
  free(v.data), free(pair.sides[0].data), free(pair.sides[1].data);
}

typedef struct {
  double value;
  int place;
} Best;
#pragma omp declare reduction(best : Best : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = omp_orig)
#pragma omp declare reduction(larger : int, unsigned : omp_out = omp_in > omp_out ? omp_in : omp_out)

static void reductions(void) {
  struct Sum {
    long low, high;
  } sums[3] = {{1, 1}}, total = {0};
#pragma omp declare reduction(+ : struct Sum : omp_out.low += omp_in.low, omp_out.high += omp_in.high)
  Best best = {-1, -1};
  unsigned top = 0;
  int count = 0;
#pragma omp target teams distribute parallel for reduction(best : best) reduction(larger : top)    \
    reduction(+ : sums[1 : 2], count) num_teams(3) thread_limit(70)
  for (int i = 0; i < N; i++) {
    if (i * 7 % N > best.value)
      best = (Best){i * 7 % N, i};
    top = top > 0U - i ? top : 0U - i;
    sums[1 + i % 2].low += i;
    count++;
  }
  EXPECT(best.value == N - 1 && best.place == 257 && top == ~0U && count == N);
  EXPECT(sums[0].low == 1 && sums[1].low == 22350 && sums[2].low == 22500);
#pragma omp target parallel num_threads(5) map(total)
  for (int round = 0; round < 2; round++)
#pragma omp for reduction(+ : total)
    for (int i = 0; i < N; i++)
      total.high++;
  EXPECT(total.high == 2 * N);
}

static void sections(void) {
  int grid[6][8] = {{0}}, *flat = grid[0], *rows[3];
  for (int i = 0; i < 3; i++)
    rows[i] = calloc((size_t)i + 1, sizeof(int));
#pragma omp target map(iterator(i = 0 : 3), tofrom : rows[i][0 : i + 1])
  for (int i = 0; i < 3; i++)
    rows[i][i] = i + 1;
  for (int i = 0; i < 3; i++) {
    EXPECT(rows[i][i] == i + 1);
    free(rows[i]);
  }
#pragma omp target data map(alloc : grid)
  {
#pragma omp target
    for (int i = 0; i < 48; i++)
      grid[i / 8][i % 8] = i;
#pragma omp target update from(grid[1 : 2 : 3][1 : : 3])
#pragma omp target update from((([6][8])flat)[2 : 2][7])
  }
  EXPECT(grid[1][1] == 9 && grid[4][7] == 39 && grid[3][7] == 31);
  EXPECT(!omp_get_num_devices() || (!grid[1][2] && !grid[2][1] && !grid[5][7]));
}

static void through_pointers(void) {
  double data[4] = {0};
  Pair pair = {7, {{4, data}}};
  struct Holder {
    int scale;
    Pair *pair;
  } holder = {2, &pair}, *h = &holder;
#pragma omp target map(h->pair->sides[0].data[0 : 4])
  for (int i = 0; i < h->pair->sides[0].n; i++)
    h->pair->sides[0].data[i] = h->scale;
#pragma omp target enter data map(to : holder)
#pragma omp target enter data map(to : holder.pair->sides[1].n)
#pragma omp target
  holder.pair->sides[1].n = 5;
#pragma omp target exit data map(from : holder.pair->sides[1].n)
#pragma omp target exit data map(from : holder)
  EXPECT(data[3] == 2 && pair.sides[1].n == 5 && holder.pair == &pair);
}

static void allocators(void) {
  omp_alloctrait_t traits[] = {{omp_atk_alignment, 512}};
  omp_allocator_handle_t wide;
  uintptr_t low_bits = 0;
  int x = 4, y, sum = 0;
#pragma omp target uses_allocators(wide(traits)) map(low_bits, sum)
  {
    char text[3] = {5}, small[3];
#pragma omp allocate(text) allocator(wide)
#pragma omp allocate(small) align(64)
    int *heap = omp_calloc(2, sizeof *heap, wide);
    heap = omp_realloc(heap, 64, wide, wide);
#pragma omp parallel num_threads(3) firstprivate(x) allocate(wide : x) private(y)                  \
    allocate(align(128) : y) reduction(| : low_bits)
    low_bits |= (uintptr_t)&x % 512 | (uintptr_t)&y % 128 | (x != 4);
    low_bits |= (uintptr_t)text % 512 | (uintptr_t)small % 64 | (uintptr_t)heap % 512;
    sum = text[0] + heap[1] + (omp_get_wtime() > 0);
    omp_free(heap, wide);
  }
  EXPECT(!low_bits && sum == 6);
}

int main(void) {
  mappers();
  reductions();
  sections();
  through_pointers();
  allocators();
  return failures != 0;
}
