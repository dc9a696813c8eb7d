// Private copies, reductions and atomics, on each kind of C type and in each form of statement.
#include "Inputs/expect.h"

#include <complex.h>
#include <stdbool.h>
#include <stdlib.h>

enum { N = 200 };

static double global_scratch[3];
static long global_sum;

static void privates(int width) {
  int out[N], *z = malloc(4 * sizeof *z), seeds[3] = {1, 2, 3}, *seed = seeds, vla[width];
#pragma acc parallel loop gang private(z[0 : 4], global_scratch, vla) firstprivate(seed[1 : 2]) copyout(out)
  for (int i = 0; i < N; i++) {
#pragma acc loop vector
    for (int k = 0; k < 4; k++)
      z[k] = i * k;
    global_scratch[2] = z[3];
    vla[width - 1] = seed[2];
    out[i] = (int)global_scratch[2] + vla[width - 1];
  }
  EXPECT_ALL(N, out[i] == 3 * i + 3);
  free(z);
}

static void reductions(void) {
  unsigned most = 1, most_by_parity[2] = {0, 0};
  signed char least = 0;
  bool any = false;
  float negative = 0;
  double complex product = 1, sum = 0;
  int *bins = calloc(5, sizeof *bins);
  struct {
    int count;
    double total;
  } both = {0, 0};
#pragma acc parallel loop reduction(max : most, most_by_parity) reduction(min : least) \
    reduction(+ : any, sum, bins[0 : 5], both, global_sum) reduction(* : product) reduction(- : negative)
  for (int i = 0; i < N; i++) {
    unsigned value = i == 77 ? 3000000000U : (unsigned)i;
    most = value > most ? value : most;
    most_by_parity[i % 2] = value > most_by_parity[i % 2] ? value : most_by_parity[i % 2];
    least = -(i % 100) < least ? (signed char)-(i % 100) : least;
    any += i % 2;
    sum += 1 + 2 * I;
    product *= i < 3 ? I : 1;
    bins[i % 5]++;
    both.count++;
    both.total += 0.5;
    global_sum += i;
    negative -= 1;
  }
  EXPECT(most == 3000000000U && most_by_parity[0] == N - 2 && most_by_parity[1] == most);
  EXPECT(least == -99 && *(unsigned char *)&any == 1 && negative == -N);
  EXPECT(sum == N + 2 * N * I && product == -I);
  EXPECT_ALL(5, bins[i] == N / 5);
  EXPECT(both.count == N && both.total == N / 2 && global_sum == N * (N - 1) / 2);
  free(bins);
}

// The elements that no clause names stay shared.
static void elements(int *row, int last) {
  double sums[3] = {1, 2, 5};
#pragma acc parallel loop gang reduction(+ : sums[0], sums[1])
  for (int i = 0; i < N; i++) {
    sums[0] += sums[2];
#pragma acc loop vector reduction(+ : sums[1])
    for (int j = 0; j < 3; j++)
      sums[1] += j;
  }
  EXPECT(sums[0] == 1 + 5 * N && sums[1] == 2 + 3 * N && sums[2] == 5);
#pragma acc parallel loop reduction(+ : row[last]) copy(row[0 : last + 1])
  for (int j = 0; j < last; j++)
    row[last] += row[j];
  EXPECT(row[last] == 10);
#pragma acc parallel num_gangs(2) reduction(+ : sums[0])
  sums[0] += sums[2];
  EXPECT(sums[0] > 1 + 5 * N && sums[0] <= 11 + 5 * N);
}

static void bump(long *counter) {
#pragma acc atomic
  ++*counter;
}

static void atomics(void) {
  int up = 0, down = 0, flips = 3, chain = 0, tickets[N] = {0}, next = 0, last = -1, swapped = 0;
  long calls = 0;
  double half = 0;
  unsigned bits = 0;
  short small = 0;
#pragma acc parallel loop copy(up, down, flips, chain, tickets, next, last, swapped, calls, half, bits, small)
  for (int i = 0; i < N; i++) {
    int ticket, old;
    long wide;
#pragma acc atomic update
    up = 2 + up;
#pragma acc atomic
    (down)--;
#pragma acc atomic
    flips = 10 - flips;
#pragma acc atomic
    chain = chain - i + 1;
#pragma acc atomic
    half += i % 2 ? 1 : 0;
#pragma acc atomic
    bits |= 1U << i % 32;
#pragma acc atomic
    small += 2;
    bump(&calls);
#pragma acc atomic capture
    ticket = next++;
#pragma acc atomic capture
    {
      tickets[ticket] += 3;
      wide = tickets[ticket];
    }
#pragma acc atomic capture
    {
      old = last;
      last = 1;
    }
#pragma acc atomic
    swapped += old + (int)wide - 3;
  }
  EXPECT(up == 2 * N && down == -N && flips == 3 && chain == N - N * (N - 1) / 2);
  EXPECT(half == N / 2 && bits == ~0U && small == 2 * N && calls == N && swapped == N - 2);
  EXPECT_ALL(N, tickets[i] == 3);

  double copy;
#pragma acc serial copy(half) copyout(copy)
  {
#pragma acc atomic write
    half = 7;
#pragma acc atomic read
    copy = half;
  }
#pragma acc atomic capture
  up = down *= 2;
  bump(&calls);
  EXPECT(copy == 7 && up == -2 * N && calls == N + 1);
}

int main(void) {
  privates(5);
  reductions();
  elements((int[]){1, 2, 3, 4}, 3);
  atomics();
  return failures != 0;
}
