// What lies beyond a GPU's fixed limits: deep recursion, large and aligned local arrays, many
// kernel parameters, subnormal atomic sums, and atomics on a thread's own memory.
// DEVICES: sim nvidia
// FLAGS: -gpu=maxregcount:128
#include "Inputs/expect.h"

#include <alloca.h>
#include <stdint.h>

enum { N = 64 };
#define APART __attribute__((noinline)) static

// Runs `call`, in which `i` varies, on the device and on the host.
#define EXPECT_SAME(call)                                                                          \
  do {                                                                                             \
    long results[N];                                                                               \
    _Pragma("acc parallel loop copyout(results)") for (int i = 0; i < N; i++) results[i] = call;   \
    EXPECT_ALL(N, results[i] == call);                                                             \
  } while (0)

APART long scramble(int *array, int count, int seed) {
  for (int k = 0; k < count; k++)
    array[k] = k ^ seed;
  return array[seed % count] + array[count - 1];
}

static long descend(int depth) {
  return depth ? (descend(depth - 1) * 7 + depth) % 999983 : 1;
}

static long descend_with_arrays(int depth) {
  int array[depth * 4 + 1];
  long own = scramble(array, depth * 4 + 1, depth);
  return depth ? descend_with_arrays(depth - 1) * 3 % 999983 + own + array[depth] : own;
}

static long mixed_frame(int count) {
  int fixed[4000], small[count], large[count * 3];
  _Alignas(256) int aligned[count * 2];
  return scramble(fixed, 4000, 1) + scramble(small, count, 2) + scramble(large, count * 3, 3) +
         scramble(aligned, count * 2, 4) + (long)((uintptr_t)aligned % 256) + fixed[count] +
         small[5] + large[6];
}

static long growing_frame(int rounds) {
  int *first = alloca(64 * sizeof(int));
  long sum = scramble(first, 64, 9);
  for (int round = 0; round < rounds; round++)
    sum += scramble(alloca(256 * sizeof(int)), 256, round);
  return sum + first[7];
}

APART long sparse_frame(int count) {
  int array[count];
  return scramble(array, 100, 1) + scramble(array + count - 100, 100, 2) + array[50];
}

APART long huge_frame(int seed) {
  int huge[140000];
  return scramble(huge + 139000, 1000, seed) + scramble(huge, 1000, seed) + huge[139001];
}

APART void add_atomically(int *count, float *sum, int term) {
#pragma acc atomic
  *count += term;
#pragma acc atomic
  *sum += (float)term;
}

static long private_atomics(int term) {
  int count = 1;
  float sum = 2;
  add_atomically(&count, &sum, term);
  return count * 1000 + (long)sum;
}

static void check_subnormal_sums(float tiny) {
  static float cells[5000];
#pragma acc parallel loop copy(cells)
  for (int i = 0; i < 15000; i++) {
#pragma acc atomic
    cells[i % 5000] += i < 10000 ? tiny : 0;
  }
  EXPECT_ALL(5000, cells[i] == 2 * tiny);
}

#define EIGHT(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7)
#define SIXTY_FOUR(F, p)                                                                           \
  EIGHT(F, p##0) EIGHT(F, p##1) EIGHT(F, p##2) EIGHT(F, p##3) EIGHT(F, p##4) EIGHT(F, p##5)        \
  EIGHT(F, p##6) EIGHT(F, p##7)
#define MANY(F)                                                                                    \
  SIXTY_FOUR(F, a) SIXTY_FOUR(F, b) SIXTY_FOUR(F, c) SIXTY_FOUR(F, d) SIXTY_FOUR(F, e)             \
  SIXTY_FOUR(F, f) SIXTY_FOUR(F, g) SIXTY_FOUR(F, h) SIXTY_FOUR(F, k)
#define DECLARE(name) unsigned long name = seed += 3;
#define MIX(name) hash = hash * 31 + name;

static void check_many_parameters(unsigned long seed, short last) {
  unsigned long results[2], hash = 1;
  MANY(DECLARE)
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < 2; i++) {
    unsigned long hash = (unsigned long)i;
    MANY(MIX)
    results[i] = hash * (unsigned long)last;
  }
  MANY(MIX)
  EXPECT(results[1] == hash * (unsigned long)last);
}

int main(int argc, char **argv) {
  (void)argv;
  EXPECT_SAME(descend(900 + i));
  EXPECT_SAME(descend_with_arrays(i));
  EXPECT_SAME(mixed_frame(2500 + i));
  EXPECT_SAME(growing_frame(i));
  EXPECT_SAME(sparse_frame(1200000 + i));
  EXPECT_SAME(huge_frame(i));
  EXPECT_SAME(private_atomics(i));
  check_subnormal_sums((float)argc * 1e-42f);
  check_many_parameters((unsigned long)argc, (short)(argc + 4));
  return failures != 0;
}
