// Rows that adjoin are copied as one, and the profile notices that a loop copies them at each step.
// RUN: gwcc -acc=sim %s -o %t && env GANGWAY_PROFILE=1 GANGWAY_CHECK=1 %t 2>&1 | FileCheck %s
// CHECK-DAG: upload {{ *}}24 {{.*}} a[{{.*}}]
// CHECK-DAG: download {{ *}}12 {{.*}} a[{{.*}}]
// CHECK: note: 'a[{{.*}}]' is copied to the device again and again
#include <stdio.h>
#include <stdlib.h>

enum { N = 128 };

static double **grid(void) {
  double **rows = malloc(N * sizeof *rows), *data = calloc(N * N, sizeof *data);
  for (int i = 0; i < N; i++)
    rows[i] = data + i * N;
  return rows;
}

static void step(double **a) {
#pragma acc parallel loop collapse(2) copy(a[0 : N][0 : N])
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] += 16;
}

int main(void) {
  double **grids[] = {grid(), grid()}, **a = grids[0], sum = 0;
  for (int k = 0; k < 12; k++)
    step(grids[k % 2]);
  for (int i = 0; i < N * N; i++)
    sum += a[0][i];
  // Parts of rows do not adjoin, and what lies between them stays.
#pragma acc data copyin(a[0 : N][0 : N])
  {
    a[0][N - 1] = 1;
#pragma acc update self(a[0 : N][0 : N - 1])
  }
  return sum != 96.0 * N * N || a[0][N - 1] != 1;
}
