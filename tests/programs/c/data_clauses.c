// Data clauses on every shape of variable. Where the device has memory of its own, the program also
// checks what must not have been copied.
#include "Inputs/expect.h"

#include <openacc.h>
#include <stdlib.h>

#define N 40
#define SECTION(array) array[0 : N]

static int is_separate;
static double grid[4][8];
static const int table[4] = {2, 3, 5, 7};

static void sections(void) {
  int a[N] = {0}, *p = calloc(N, sizeof *p);
#pragma acc data copy(a[10:], p[:5])
  {
    EXPECT(!is_separate || !acc_is_present(a, sizeof a[0]));
#pragma acc parallel loop present(a[10 : N - 10], p)
    for (int i = 0; i < 5; i++)
      a[10 + i] = p[i] = table[i % 4];
    EXPECT(!is_separate || a[10] == 0);
#pragma acc update self(a[11])
    EXPECT(a[11] == 3 && (!is_separate || a[12] == 0));
  }
  EXPECT(a[14] == 2 && p[3] == 7);

int *alias = p;
#pragma acc serial copyin(alias) copy(alias[0 : N])
  alias[7] = 8;
  EXPECT(p[7] == 8);

#pragma acc enter data pcopyin(SECTION(p))
#pragma acc serial default(present)
  p[N - 1] = 1;
#pragma acc exit data delete (p)
  EXPECT(!is_separate || (!acc_is_present(p, 1) && p[N - 1] == 0));
  free(p);
}

static void matrices(int rows, int columns) {
  double vla[rows][columns], (*pointer)[columns] = vla;
#pragma acc parallel loop collapse(2) copyout(vla, grid[4][8])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      vla[i][j] = grid[i][j] = i * columns + j;
#pragma acc parallel loop copy(pointer[1 : 2][:], grid[1 : 2][2 : 3])
  for (int j = 2; j < 5; j++)
    pointer[2][j] = grid[2][j] = -1;
  EXPECT_ALL(32, vla[i / 8][i % 8] == (i >= 18 && i < 21 ? -1 : i));
  EXPECT_ALL(32, grid[i / 8][i % 8] == vla[i / 8][i % 8]);
}

static void rows_of_pointers(int count) {
  int **rows = malloc(count * sizeof *rows), *fixed[2];
  for (int i = 0; i < count; i++)
    rows[i] = calloc(N, sizeof **rows);
  fixed[0] = calloc(N, sizeof **fixed);
  fixed[1] = calloc(N, sizeof **fixed);
#pragma acc data copyin(rows[0 : count][0 : N]) copyout(fixed[:][0 : N])
  {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < count; i++)
      for (int j = 0; j < N; j++)
        rows[i][j] = i + j;
#pragma acc parallel loop
    for (int j = 0; j < N; j++) {
      fixed[0][j] = rows[0][j];
      fixed[1][j] = rows[2][j];
    }
#pragma acc update host(rows[1][0 : N], rows[2][5])
  }
  EXPECT_ALL(N, rows[1][i] == 1 + i && fixed[0][i] == i && fixed[1][i] == 2 + i);
  EXPECT(rows[2][5] == 7 && (!is_separate || rows[2][6] == 0));
}

typedef struct {
  int count;
  float *values;
  struct {
    short tags[4];
  } inner;
} Series;

static void members(Series *absent) {
  float values[N] = {0};
  Series series = {N, values, {{1, 2, 3, 4}}}, *pointer = &series;
#pragma acc parallel loop copy(series.values[0 : N], series)
  for (int i = 0; i < series.count; i++)
    series.values[i] = series.inner.tags[i % 4];
  EXPECT(series.values == values);
  EXPECT_ALL(N, values[i] == i % 4 + 1);

#pragma acc enter data copyin(values, pointer[0 : 1])
#pragma acc enter data attach(pointer->values)
#pragma acc serial present(pointer)
  pointer->inner.tags[2] = (short)(pointer->values[3] = 9);
#pragma acc update self(pointer->inner.tags[1 : 2])
#pragma acc exit data detach(pointer->values) copyout(values) delete (pointer[0 : 1])
  EXPECT(values[3] == 9 && series.inner.tags[2] == 9);

#pragma acc update device(absent->values[0 : absent->count]) if (absent)
}

static void device_pointers(void) {
  int a[N] = {0}, *p = a, *device = NULL;
#pragma acc data copyout(zero : a)
  {
#pragma acc host_data use_device(p)
    device = p;
    EXPECT(device == acc_deviceptr(a));
#pragma acc host_data use_device(a)
    EXPECT(&a[3] == device + 3);
#pragma acc host_data use_device(a) if (0)
    EXPECT(&a[0] == p);
#pragma acc parallel loop deviceptr(device)
    for (int i = 0; i < N; i++)
      device[i] += i;
  }
  EXPECT_ALL(N, a[i] == i);
#pragma acc host_data use_device(p) if_present
  EXPECT(p == a);
}

static void reference_counts(void) {
  int a[N] = {0}, unmapped = 0;
#pragma acc enter data copyin(readonly : a) async(1)
#pragma acc enter data copyin(a), wait(1)
#pragma acc serial copyin(a) copyout(a) no_create(unmapped) async(2)
  a[0] = 1;
#pragma acc wait(devnum : 0 : queues : 1, 2)
#pragma acc update self(unmapped) if_present
  EXPECT(!is_separate || a[0] == 0);
#pragma acc exit data copyout(a) finalize
  EXPECT(a[0] == 1 && (!is_separate || !acc_is_present(a, sizeof a)));
}

static int offset = 5, counts[N];
#pragma acc declare copyin(offset) create(counts)

#pragma acc routine seq
static void count(int i) {
  counts[i] = i + offset;
}

static int declared(int *out, int leave_early) {
  int scratch[N];
#pragma acc declare create(scratch) copyout(out[0 : N])
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    count(i);
    out[i] = scratch[i] = counts[i];
  }
  if (leave_early)
    return 1;
#pragma acc serial
  out[0] = -scratch[1];
  return 0;
}

static int remembered(void) {
  static int calls[1];
#pragma acc declare copyin(calls)
  int result;
#pragma acc serial copyout(result)
  result = ++calls[0];
  return result;
}

static void declarations(void) {
  int out[N];
  EXPECT(declared(out, 1) == 1 && out[0] == 5 && out[N - 1] == N + 4);
  offset = 7;
#pragma acc update device(offset)
  EXPECT(declared(out, 0) == 0 && out[0] == -8);
  EXPECT(remembered() == 1 && remembered() == 2);
}

int main(void) {
#pragma acc init
#pragma acc set default_async(3) device_num(0)
  EXPECT(acc_get_default_async() == 3 && _OPENACC == 202211);
#pragma acc serial copyout(is_separate)
  is_separate = acc_on_device(acc_device_not_host);
  is_separate &= acc_get_device_type() != acc_device_multicore;
  sections();
  matrices(4, 8);
  rows_of_pointers(3);
  members(NULL);
  device_pointers();
  reference_counts();
  declarations();
#pragma acc shutdown
  return failures != 0;
}
