// What a clause's variable means follows from its declaration, and from what is on the device.
#include "Inputs/expect.h"

#include <openacc.h>
#include <stdlib.h>

enum { N = 16 };
typedef double Grid[N][N];

static void array_parameters(int n, double fixed[N][N], Grid named, double sized[static n][n]) {
  int last = N - 1, *column = &last;
#pragma acc data copy(fixed, named, sized[:][:]) copyin(column[0 : 1])
#pragma acc parallel loop default(present)
  for (int i = 0; i < N; i++) {
    fixed[i][*column] += 1;
    named[i][*column] += 2;
    sized[i][*column] += 3;
  }
  {
    double *fixed = NULL;
#pragma acc serial copy(fixed)
    fixed++;
    EXPECT((size_t)fixed == sizeof(double));
  }
}

struct Field {
  double *values;
};

static void bare_pointers(void) {
  double *p = calloc(N, sizeof *p);
  struct Field f = {calloc(N, sizeof *p)};
#pragma acc enter data copyin(p[0 : N], f, (&f)->values[0 : N])
#pragma acc parallel loop present(p, f)
  for (int i = 0; i < N; i++)
    p[i] = f.values[i] = i;
#pragma acc update self(p)
  EXPECT_ALL(N, p[i] == i);
#pragma acc exit data delete(p) copyout(f.values)
#pragma acc exit data delete(f)
  EXPECT_ALL(N, f.values[i] == i);
  EXPECT(acc_is_present(p, 8) == acc_is_present(&failures, 1));

#pragma acc data copy(p)
#pragma acc parallel loop copyout(p)
  for (int i = 0; i < N; i++)
    p[i] = -i;
  EXPECT_ALL(N, p[i] == -i);

  // Where the pointer itself is on the device, it is what the clause means.
#pragma acc enter data copyin(p)
#pragma acc exit data delete(p)
  EXPECT(acc_is_present(&p, sizeof p) == acc_is_present(&failures, 1));
  free(p);
  free(f.values);
}

static void prepare(double *p, int n) {
#pragma acc enter data create(p[n])
}

static void fetch(double *p, int n) {
#pragma acc exit data copyout(p[n])
}

static void lengths(int n) {
  double whole[N], *p = whole;
  prepare(p, n);
#pragma acc parallel loop present(p[0 : n])
  for (int i = 0; i < n; i++)
    p[i] = i;
  fetch(p, n);
  EXPECT_ALL(n, p[i] == i);
}

static void single_elements(double *p, int n, int k) {
#pragma acc data copyin(p[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      p[i] = -i;
#pragma acc update self(p[k])
    EXPECT(p[k] == -k);
  }
  p[0] = 5;
#pragma acc serial copyout(p[k])
  p[k] = 7;
  EXPECT(p[0] == 5 && p[k] == 7);
}

static void rows(double **a, int n, int m, double scratch[2]) {
#pragma acc parallel loop copy(a[n][m]) private(scratch)
  for (int i = 0; i < n; i++) {
    double *at;
    scratch[1] = i;
#pragma acc loop
    for (at = a[i]; at < a[i] + m - 1; at++)
      *at = 0;
    *at = scratch[1];
  }
}

static void elements(int k, int m) {
  int a[4] = {0, 10, 20, 30}, *p = a;
#pragma acc parallel loop reduction(+ : a[k]) copy(a)
  for (int i = 0; i < 100; i++) {
    int sum = 0;
    for (int k = 2; k < 4; k++)
      sum += a[k];
    a[k] += sum;
  }
  EXPECT(a[0] == 5000);
#pragma acc parallel loop reduction(+ : p[k]) copy(p[0 : 4])
  for (int i = 0; i < 100; i++)
    p[m] += p[1];
  EXPECT(a[0] == 6000);
#pragma acc parallel reduction(+ : a[k]) copy(a)
#pragma acc loop gang reduction(+ : a[k])
  for (int i = 0; i < 10; i++) {
#pragma acc loop vector reduction(+ : a[k])
    for (int j = 0; j < 10; j++)
      a[k] += 1;
    a[k] += a[1];
  }
  EXPECT(a[0] == 6200 && a[1] == 10);
}

static int tick(void) {
  int seen;
#pragma acc serial copyout(seen)
  {
    static int calls = 10;
    seen = ++calls;
  }
  return seen;
}

static void always(void) {
  const int folded = 4;
  int a[folded][folded];
#pragma acc enter data create(a)
  a[3][3] = 1;
#pragma acc serial copy(always : a)
  a[3][3]++;
  EXPECT(a[3][3] == 2);
#pragma acc exit data delete(a)
}

int main(void) {
  static Grid a, b, c;
  array_parameters(N, a, b, c);
  EXPECT_ALL(N, a[i][N - 1] == 1 && b[i][N - 1] == 2 && c[i][N - 1] == 3);
  bare_pointers();
  double *p = malloc(N * sizeof *p);
  lengths(N);
  single_elements(p, N, 3);
  rows((double *[]){p, p + 4}, 2, 3, NULL);
  EXPECT(p[2] == 0 && p[6] == 1);
  free(p);
  elements(0, 0);
  EXPECT(tick() == 11 && tick() == 12);
  always();
  return failures != 0;
}
