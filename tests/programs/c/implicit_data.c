// What the standard implies for variables in no clause, and for constructs that stay on the host.
#include <assert.h>
#include <openacc.h>
#include <stdlib.h>

enum { N = 100 };

static int global_scalar = 3;
static int global_array[N];
static int lookup[4] = {1, 2, 3, 4};
static int calls;
static _Thread_local int per_thread = 4;

static void scalars_and_arrays(int n) {
  int kept = 5, copied = 5, vla[n];
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    kept = i;
    global_array[i] = vla[i] = global_scalar + i;
  }
#pragma acc kernels
  copied += global_scalar;
  assert(kept == 5 && copied == 8 && global_array[N - 1] == N + 2 && vla[7] == 10);
}

// `sum` is each gang's own; `total` is the host's, though only an inner loop names it.
static void reduced_scalars(void) {
  int sum = -1, total = 0, rows[N];
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    sum = 0;
#pragma acc loop vector reduction(+ : sum) reduction(+ : total)
    for (int j = 0; j < i; j++) {
      sum += j;
      total++;
    }
    rows[i] = sum;
  }
  assert(sum == -1 && total == 4950 && rows[N - 1] == 4851);
}

static void sections_of_pointers(void) {
  int *p = calloc(N, sizeof *p), *q = calloc(N, sizeof *q), *bins = calloc(N, sizeof *bins);
#pragma acc data copy(p[50 : 50], q[50 : 50])
  for (int turn = 0; turn < 3; turn++) {
#pragma acc parallel loop
    for (int i = 50; i < N; i++)
      q[i] = p[i] + 1;
    int *other = p;
    p = q;
    q = other;
  }
  assert(p[50] == 3 && q[N - 1] == 2);
#pragma acc parallel loop reduction(+ : bins[10 : 5]) private(q[20 : 2]) firstprivate(p[60 : 4])
  for (int i = 0; i < N; i++) {
    q[21] = p[63];
    bins[10 + i % 5] += q[21];
  }
  assert(bins[9] == 0 && bins[14] == 60 && q[21] == 0);
  free(p);
  free(q);
  free(bins);
}

// The array is only read by name.
static void written_through_pointer(void) {
  int a[N] = {0}, *alias = a;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    alias[i] = a[i] + 1;
  assert(a[N - 1] == 1);
}

static void members(void) {
  struct Mesh {
    int in[N], out[N], count, *cells;
  } mesh = {.in = {7}, .count = N, .cells = calloc(N, sizeof(int))}, *to_mesh = &mesh;
#pragma acc data copyin(mesh.in[0 : N]) copyout(mesh.out[0 : N])
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    mesh.out[i] = mesh.in[i] + 1;
  assert(mesh.out[0] == 8 && mesh.out[1] == 1);
#pragma acc data copy(mesh.cells[0 : N])
#pragma acc parallel loop
  for (int i = 0; i < mesh.count; i++)
    mesh.cells[i] = i;
#pragma acc parallel loop copy(to_mesh->cells[0 : N])
  for (int i = 0; i < to_mesh->count; i++)
    to_mesh->cells[i] *= 2;
  assert(mesh.cells[N - 1] == 2 * N - 2);
  free(mesh.cells);
}

// Only the sections are on the device, not the pointers that lead to them.
static void pointers_to_sections(void) {
  int first[N] = {0}, second[N] = {0}, k = 1;
  struct Pair {
    int *from, *to;
  } pair = {first, second}, *to_pair = &pair;
#pragma acc data copy(to_pair->from[0 : N], to_pair->to[0 : N])
  for (int turn = 0; turn < 3; turn++) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      to_pair->to[i] = to_pair->from[i] + 1;
    pair = (struct Pair){pair.to, pair.from};
  }
  assert(first[5] == 2 && second[5] == 3);
  int *rows[] = {first, second}, **table = rows;
#pragma acc parallel loop copy(table[k][0 : N])
  for (int i = 0; i < N; i++)
    table[k][i] += per_thread;
  assert(second[5] == 7);
}

static int look_up(int i) {
#pragma acc atomic
  calls++;
  return lookup[i % 4];
}

static void globals_of_callees(void) {
  int sum = 0;
  lookup[0] = 11;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += look_up(i);
  assert(sum == 500 && calls == N);
}

static void conditions(int offloads) {
  int a[N], scratch = 1, sum = 0, on_host = 0;
#pragma acc data copy(a) if (offloads)
#pragma acc parallel loop private(scratch) reduction(+ : sum) if (offloads)
  for (int i = 0; i < N; i++) {
    scratch = i;
    sum += a[i] = scratch;
  }
  assert(scratch == 1 && sum == 4950 && a[N - 1] == N - 1);
#pragma acc data copy(a) if (offloads)
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    a[i]++;
#pragma acc serial self(!offloads) copy(on_host)
  on_host = acc_on_device(acc_device_host);
  assert(a[0] == 1 && (offloads || on_host));
}

int main(void) {
  scalars_and_arrays(N);
  reduced_scalars();
  sections_of_pointers();
  written_through_pointer();
  members();
  pointers_to_sections();
  globals_of_callees();
  conditions(0);
  conditions(1);
  return 0;
}
