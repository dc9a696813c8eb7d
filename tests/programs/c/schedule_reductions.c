// Reductions and accesses whose code depends on sizes and addresses that only the run shows.
#include "Inputs/expect.h"

#include <stdlib.h>

static int value(int i, int j) { return (i * 7 + j * 3) % 11 - 4; }

static void row_and_column_sums(int rows, int columns) {
  float *a = malloc(sizeof(float) * rows * columns), *by_row = malloc(sizeof(float) * rows);
  long *by_column = malloc(sizeof(long) * columns), total = 0, wanted_total = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      wanted_total += a[i * columns + j] = value(i, j);

#pragma acc parallel loop copyin(a[0 : rows * columns]) copyout(by_row[0 : rows])
  for (int i = 0; i < rows; i++) {
    float sum = i, largest = -9;
#pragma acc loop reduction(+ : sum) reduction(max : largest)
    for (int j = 0; j < columns; j++) {
      sum += a[i * columns + j];
      largest = a[i * columns + j] > largest ? a[i * columns + j] : largest;
    }
    by_row[i] = sum + largest;
  }
#pragma acc kernels copyin(a[0 : rows * columns]) copyout(by_column[0 : columns])
  for (int j = 0; j < columns; j++) {
    long sum = 0;
    for (int i = rows - 1; i >= 0; i--)
      sum += (long)a[i * columns + j];
    by_column[j] = 2 * sum;
    total += by_column[j];
  }

  float *in_place = malloc(sizeof(float) * columns);
#pragma acc kernels copyin(a[0 : rows * columns]) copyout(in_place[0 : columns])
  for (int j = 0; j < columns; j++) {
    in_place[j] = 1;
    for (int i = 0; i < rows; i++)
      in_place[j] += a[i * columns + j];
  }

  EXPECT_ALL(columns, 2 * in_place[i] == 2 + by_column[i]);
  EXPECT(total == 2 * wanted_total);
  for (int i = 0; i < rows; i++) {
    int sum = i, largest = -9;
    for (int j = 0; j < columns; j++)
      sum += value(i, j), largest = value(i, j) > largest ? value(i, j) : largest;
    EXPECT(failures || by_row[i] == sum + largest);
  }
  for (int j = 0; j < columns; j++) {
    long sum = 0;
    for (int i = 0; i < rows; i++)
      sum += value(i, j);
    EXPECT(failures || by_column[j] == 2 * sum);
  }
  free(a), free(by_row), free(by_column), free(in_place);
}

static void small_table(int bins) {
  enum { N = 30000 };
  double *table = calloc(bins, sizeof(double));
#pragma acc parallel loop copy(table[0 : bins])
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    table[i * 7 % bins] += 1;
  }
  EXPECT_ALL(bins, table[i] == N / bins);
  free(table);
}

static void small_histogram(void) {
  double counts[5] = {1};
#pragma acc parallel loop reduction(+ : counts)
  for (int i = 0; i < 1000; i++)
    counts[i * 3 % 5] += 1;
  EXPECT_ALL(5, counts[i] == 200 + !i);
}

// The sum has no clause, so its rounding is that of the source's order.
static void ordered_sums(int rows, int columns) {
  float *a = malloc(sizeof(float) * rows * columns), *restrict sums = calloc(rows, sizeof(float));
  for (int i = 0; i < rows * columns; i++)
    a[i] = 1.0F / (1 + i % 97);
#pragma acc parallel loop copyin(a[0 : rows * columns]) copy(sums[0 : rows])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      sums[i] += a[i * columns + j];
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int j = 0; j < columns; j++)
      sum += a[row * columns + j];
    EXPECT(failures || sums[row] == sum);
  }
  free(a), free(sums);
}

static void transposition(int rows, int columns) {
  int count = rows * columns;
  int *a = malloc(sizeof(int) * count), *restrict b = malloc(sizeof(int) * count);
  long total = 0;
  for (int i = 0; i < count; i++)
    a[i] = b[i] = i;
#pragma acc parallel loop collapse(2) copyin(a[0 : count]) copy(b[0 : count]) reduction(+ : total)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      b[j * rows + i] += 2 * a[i * columns + j];
      total += a[i * columns + j];
    }
  EXPECT_ALL(count, b[i] == i + 2 * (i % rows * columns + i / rows));
  EXPECT(total == (long)count * (count - 1) / 2);
#pragma acc parallel loop collapse(2) copyin(a[0 : count]) copyout(b[0 : count])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      b[j * rows + i] = a[i * columns + j];
  EXPECT_ALL(count, b[i] == i % rows * columns + i / rows);
  free(a), free(b);
}

typedef struct {
  float x, y, z, w;
} Point;

static void points(int misalignment) {
  enum { N = 600011 };
  float *memory = calloc(8 * N + 8, sizeof(float));
  Point *restrict from = (Point *)(memory + misalignment), *restrict to = from + N;
  for (int i = 0; i < N; i++)
    from[i] = (Point){i, 1, 2, 3};
#pragma acc data copy(memory[0 : 8 * N + 8])
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    to[i].x = from[i].w;
    to[i].y = from[i].x + from[i].y;
    to[i].z = from[i].z;
    to[i].w = 0;
  }
  EXPECT_ALL(N, to[i].x == 3 && to[i].y == i + 1 && to[i].z == 2);
  free(memory);
}

int main(void) {
  row_and_column_sums(3, 100003);
  row_and_column_sums(50021, 7);
  row_and_column_sums(33, 65);
  small_table(10);
  small_table(3000);
  small_histogram();
  ordered_sums(21, 333);
  transposition(1103, 1009);
  transposition(5, 70);
  points(0);
  points(1);
  return failures != 0;
}
