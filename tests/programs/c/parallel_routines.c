// Routines of another file keep their levels, and share their variables among their threads. The
// host runs the same functions in order for the expected values.
// SOURCES: Inputs/parallel_routines.c
#include "Inputs/parallel_routines.h"

#include <assert.h>
#include <string.h>

enum { ROWS = 12, MOST = 1700 };
static double a[ROWS * MOST], expected[ROWS * MOST];

static void fill(void) {
  for (int i = 0; i < ROWS * MOST; i++)
    a[i] = expected[i] = i * 7 % 13;
}

static void compare(void) {
  assert(!memcmp(a, expected, sizeof a));
}

static void vector_routines(int n, int lanes) {
  Shape shape = {ROWS, n, n};
  double dots[ROWS];
  long sums[ROWS];
#pragma acc parallel loop gang vector_length(lanes) copy(a)
  for (int r = 0; r < ROWS; r++) {
    scale_row(shape, r, a);
    smooth(n, a + r * n);
    dots[r] = reversed_dot(n, a + r * n) + shape.rows;
    sums[r] = halve_and_sum(n, a + r * n);
  }
  for (int r = 0; r < ROWS; r++) {
    scale_row(shape, r, expected);
    smooth(n, expected + r * n);
    assert(dots[r] == reversed_dot(n, expected + r * n) + ROWS);
    assert(sums[r] == halve_and_sum(n, expected + r * n));
  }
  compare();
}

static void sizes_that_only_the_device_knows(int n) {
  int lengths[ROWS];
  for (int r = 0; r < ROWS; r++)
    lengths[r] = 1 + r * 37 % n;
#pragma acc parallel loop gang copy(a)
  for (int g = 0; g < 2; g++)
    reverse_rows(ROWS / 2, lengths + g * ROWS / 2, n, a + g * ROWS / 2 * n);
#pragma acc parallel loop gang copy(a)
  for (int r = 0; r < ROWS; r++) {
    double copy[lengths[r]];
#pragma acc loop vector
    for (int i = 0; i < lengths[r]; i++)
      copy[lengths[r] - 1 - i] = a[r * n + i];
#pragma acc loop vector
    for (int i = 0; i < lengths[r]; i++)
      a[r * n + i] += 2 * copy[i];
  }
  reverse_rows(ROWS, lengths, n, expected);
  for (int r = 0; r < ROWS; r++)
    for (int i = 0, j = lengths[r] - 1; i <= j; i++, j--) {
      double left = expected[r * n + i], right = expected[r * n + j];
      expected[r * n + i] = left + 2 * right;
      expected[r * n + j] = right + 2 * left;
    }
  compare();
}

static void gang_routines(int n) {
#pragma acc parallel copy(a)
  add_one(ROWS * n, a);
#pragma acc parallel num_gangs(5) copy(a)
  smooth_all(ROWS, n, a);
#pragma acc parallel loop gang(dim : 2) num_gangs(3, 2) copy(a)
  for (int r = 0; r < ROWS; r++)
    add_one(n, a + r * n);
#pragma acc serial copy(a)
  smooth_all(2, n, a);
  add_one(ROWS * n, expected);
  smooth_all(ROWS, n, expected);
  add_one(ROWS * n, expected);
  smooth_all(2, n, expected);
  compare();
}

static void static_loops_of_two_files(int n) {
  double sums[ROWS] = {0}, doubled[ROWS];
#pragma acc parallel num_gangs(4) copyin(a)
  {
    sum_rows(ROWS, n, a, sums);
#pragma acc loop gang(static : 2)
    for (int r = 0; r < ROWS; r++)
      doubled[r] = 2 * sums[r];
  }
  sum_rows(ROWS, n, a, sums);
  for (int r = 0; r < ROWS; r++)
    assert(doubled[r] == 2 * sums[r]);
}

int main(void) {
  halo = 2;
#pragma acc update device(halo)
  const int sizes[] = {5, 70, MOST}, lanes[] = {4, 32, 128};
  for (int i = 0; i < 3; i++) {
    fill();
    vector_routines(sizes[i], lanes[i]);
    sizes_that_only_the_device_knows(sizes[i]);
    gang_routines(sizes[i]);
    static_loops_of_two_files(sizes[i]);
  }
}
