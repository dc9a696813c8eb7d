// Code between loop levels, private variables that a group shares, and launch sizes.
#include <assert.h>
#include <complex.h>
#include <stdlib.h>

enum { ROWS = 37, LAYERS = 5 };

static void between_levels(int n, int workers, int lanes) {
  int *a = calloc(ROWS * LAYERS * n + 1, sizeof *a), sums[ROWS][LAYERS], visits[ROWS] = {0}, tickets[ROWS];
  int next = 0;
  long total = 5, expected = 5;
#pragma acc parallel loop gang num_workers(workers) vector_length(lanes) copy(a[0:ROWS*LAYERS*n+1], next) reduction(+:total)
  for (int i = 0; i < ROWS; i++) {
    int ticket;
    visits[i]++;
#pragma acc atomic capture
    ticket = next++;
#pragma acc loop worker reduction(+:total)
    for (int j = 0; j < LAYERS; j++) {
      int *line = a + (i * LAYERS + j) * n, sum = j;
      sums[i][j] = visits[i];
#pragma acc loop vector
      for (int k = 0; k < n; k++)
        line[k] += sums[i][j] + k + ticket;
#pragma acc loop vector reduction(+:sum)
      for (int k = 0; k < n; k++)
        sum += line[n - 1 - k] - ticket;
      sums[i][j] += sum;
      total += sum;
    }
    tickets[i] = ticket;
    visits[i] += sums[i][LAYERS - 1];
  }
  for (int i = 0; i < ROWS; i++) {
    for (int j = 0; j < LAYERS; j++) {
      assert(sums[i][j] == 1 + j + n * (n + 1) / 2);
      expected += sums[i][j] - 1;
    }
    assert(visits[i] == 1 + sums[i][LAYERS - 1] && (!n || a[i * LAYERS * n] == 1 + tickets[i]));
  }
  assert(total == expected && next == ROWS);
}

static void shared_privates(int rows, int n) {
  int *out = malloc(rows * sizeof *out), *line = malloc(n * sizeof *line), small[40];
#pragma acc parallel loop gang private(line[0:n], small) copyout(out[0:rows])
  for (int i = 0; i < rows; i++) {
    int most = -1;
#pragma acc loop vector
    for (int k = 0; k < 40; k++)
      small[k] = i + k;
    for (int round = 0; round < 2; round++) {
#pragma acc loop vector
      for (int k = 0; k < n; k++)
        line[k] = small[39 - k % 40] + round;
      line[0] += 100;
#pragma acc loop vector reduction(max:most)
      for (int k = 0; k < n; k++)
        most = line[n - 1 - k] > most ? line[n - 1 - k] : most;
    }
    out[i] = most;
  }
  for (int i = 0; i < rows; i++)
    assert(out[i] == i + 140);

  // Private to the gang, so its iterations may not run side by side.
#pragma acc parallel private(small) copyout(out[0:rows])
#pragma acc loop gang
  for (int i = 0; i < rows; i++) {
    for (int k = 0; k < 40; k++)
      small[k] = i * k;
    out[i] = small[i % 40];
  }
  for (int i = 0; i < rows; i++)
    assert(out[i] == i * (i % 40));
}

static void large_private(int n) {
  double work[5000], out[300];
#pragma acc parallel loop private(work)
  for (int i = 0; i < 300; i++) {
    work[0] = i;
    for (int k = 1; k < n; k++)
      work[k] = work[k - 1] + 1;
    out[i] = work[n - 1] + work[i % n];
  }
  for (int i = 0; i < 300; i++)
    assert(out[i] == 2 * i + n - 1 + i % n);
}

// The value that a row is divided by is read before any lane overwrites it.
static void read_before_lanes(int n) {
  double *a = malloc(ROWS * n * sizeof *a);
  for (int i = 0; i < ROWS * n; i++)
    a[i] = 2 * (i % n + 1);
#pragma acc parallel loop gang copy(a[0:ROWS*n])
  for (int i = 0; i < ROWS; i++) {
    double first = a[i * n];
#pragma acc loop vector
    for (int k = 0; k < n; k++)
      a[i * n + k] /= first;
  }
  for (int i = 0; i < ROWS * n; i++)
    assert(a[i] == i % n + 1);
}

static void gangs(int count) {
  int started = 0, cells[6][10] = {0};
#pragma acc parallel num_gangs(count) reduction(+:started)
  started += 1;
  assert(started == count);
#pragma acc parallel num_gangs(count, 2)
#pragma acc loop gang(dim:2)
  for (int i = 0; i < 6; i++)
#pragma acc loop gang(dim:1)
    for (int j = 0; j < 10; j++)
      cells[i][j] += i + j;
  for (int i = 0; i < 60; i++)
    assert(cells[i / 10][i % 10] == i / 10 + i % 10);
}

static void odd_types(int n) {
  double complex turn = 1;
  signed char least = 100;
  short bits = 0;
  _Bool all = 1;
#pragma acc parallel loop reduction(*:turn) reduction(min:least) reduction(^:bits) reduction(&&:all)
  for (int i = 0; i < n; i++) {
    turn *= I;
    least = 50 - i % 60 < least ? 50 - i % 60 : least;
    bits ^= 1 << i % 2;
    all = all && i != 700;
  }
  assert(turn == -1 && least == -9 && bits == 3 && !all);
}

int main(void) {
  between_levels(0, 1, 32), between_levels(70, 1, 128), between_levels(9, 4, 4);
  between_levels(45, 3, 64), between_levels(5, 1, 1);
  shared_privates(3, 500), shared_privates(301, 41);
  large_private(7), large_private(5000);
  read_before_lanes(3), read_before_lanes(1000);
  gangs(1), gangs(7);
  odd_types(10002);
}
