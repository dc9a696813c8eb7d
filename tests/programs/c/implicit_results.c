// What a construct stores in variables of no clause reaches the host as in the sequential program,
// and so does what a loop makes of a reduction's running value.
// FLAGS: -w
// SOURCES: Inputs/set_globals.c
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 600 };
static double a[N], b[N];
static int failures;
#define EXPECT(condition) (failures += !(condition) && printf("line %d fails\n", __LINE__))

static void sums_and_maxima(void) {
  double sum = 1, most = -1, least = 99, odd = 0;
  double complex both = 0;
  int count = 0, any = 0, all = 1;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    sum += a[i];
    most = most > a[i] ? most : a[i];
    if (a[i] < least)
      least = a[i];
    both += a[i] + I;
    count++;
    double x = a[i];
    any = any || x == 50;
    all = all && x < 50;
  }
  EXPECT(sum == 1851 && most == 50 && least == 0 && both == 1850 + N * I);
  EXPECT(count == N && any && !all);
#pragma acc parallel
  for (int step = 0; step < 3; step++) {
#pragma acc loop gang
    for (int j = 0; j < 6; j++)
#pragma acc loop vector
      for (int i = 1; i < 100; i += 2)
        odd += i;
  }
  EXPECT(odd == 3 * 6 * 2500);
  // No operator of a clause does this, so the loop keeps its order.
  unsigned hash = 1, expected = 1;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    hash = 31 * hash + i;
  for (int i = 0; i < N; i++)
    expected = 31 * expected + i;
  EXPECT(hash == expected);
  struct {
    double most;
  } member = {0};
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (a[i] > member.most)
      member.most = a[i];
  EXPECT(member.most == 50);
  // No gang may start the sum off again.
  for (int round = 0; round < 10; round++) {
#pragma acc parallel
    {
      sum = round;
#pragma acc loop reduction(+ : sum)
      for (int i = 0; i < N; i++)
        sum += a[i];
    }
    EXPECT(sum == 1850 + round);
  }
  // Present, but in no reduction clause.
  most = 0;
#pragma acc data copy(most)
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (a[i] > most)
      most = a[i];
  EXPECT(most == 50);
}

static void flags_and_temporaries(void) {
  int found = -1, missing = 0, seen = 0, kept = 7;
  double last = 0, scratch = 42;
#pragma acc parallel loop firstprivate(kept)
  for (int i = 0; i < N; i++) {
    if (a[i] == 50)
      found = i;
    if (a[i] < 0)
      missing = 1;
    if (!seen && a[i] == 50)
      seen = 1;
    kept += i;
    last = 2 * i + 0.5;
    scratch = a[i] + 1;
    b[i] = scratch * scratch;
  }
  EXPECT(found == 123 && !missing && seen && last == 2 * N - 1.5);
  EXPECT(kept == 7 && scratch == 42 && b[123] == 51 * 51);
  int outside = 1;
#pragma acc serial
  outside = 2;
  EXPECT(outside == 1);
  volatile int is_seen = 0;
  _Atomic int visits = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    visits++;
    if (a[i] == 50)
      is_seen = 1;
  }
  EXPECT(is_seen && visits == N);
  double even = 0, odd = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    *(i & 1 ? &odd : &even) += i;
  EXPECT(odd - even == N / 2);
  double before = 0;
#pragma acc serial
  for (int i = 0; i < N; i++) {
    if (a[i] == 50) {
      found = -i;
      break;
    }
    before += a[i];
  }
  EXPECT(found == -123 && before == 363);
  double total = 0;
#pragma acc parallel
  {
#pragma acc loop
    for (int i = 0; i < N; i++)
      total += a[i];
    b[0] = total;
  }
  EXPECT(total == 1850 && b[0] == 1850);
}

static void last_hits(void) {
  int at = -1, never = N, row = -1, column = -1, run = 0, count = 0;
  double value = 0, *place = NULL;
#pragma acc parallel loop reduction(+ : count)
  for (int i = 0; i < N; i++) {
    if (a[i] == 3) {
      at = i, value = -1.0 / i, place = &a[i];
      b[i] = i, count++;
    }
    if (a[i] < 0)
      never = i;
  }
  EXPECT(at == 598 && value == -1.0 / 598 && place == a + 598 && never == N && count == 86);
#pragma acc parallel loop collapse(2)
  for (int j = 0; j < 20; j++)
    for (int i = 0; i < 30; i++)
      if (a[30 * j + i] == 5 && j < 18)
        row = j, column = i;
  EXPECT(30 * row + column == 537);
  double scratch[2];
#pragma acc parallel private(scratch) num_gangs(4)
#pragma acc loop gang
  for (int j = 0; j < 20; j++) {
    scratch[j & 1] = 1;
#pragma acc loop vector
    for (int i = 0; i < 30; i++)
      if (a[30 * j + i] == scratch[j & 1])
        at = 30 * j + i;
  }
  EXPECT(at == 596);
#pragma acc parallel loop copy(at)
  for (int i = 0; i < N; i++)
    if (a[i] == 4)
      at = i;
  EXPECT(at == 592);
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++)
    if (a[i] == 2)
      at = N - i;
  EXPECT(at == 3);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    if (a[i] == 6)
      run = 0;
    else
      run++;
  EXPECT(run == 5);
}

int status, calls, scale = 1;
static void note(double x) {
  status = x == 50 ? 9 : status;
}
static void count_call(void) {
  calls++;
}
#pragma acc routine seq
__attribute__((noinline)) static void set_scale(int value) {
  scale = value;
}

#pragma acc routine seq
__attribute__((noinline)) static void add_to(double *total, double x) {
  *total += x;
}

static void globals(void) {
  double total = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    add_to(&total, a[i]);
  EXPECT(total == 1850);
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    note(a[i]);
    count_call();
  }
#pragma acc serial
  count_call();
  EXPECT(status == 9 && calls == N + 1);
#pragma acc serial
  {
    set_scale(3);
    b[0] = scale;
  }
#pragma acc kernels
  {
    set_scale(4);
    for (int i = 1; i < N; i++)
      b[i] = scale;
  }
  EXPECT(b[0] == 3 && b[N - 1] == 4 && scale == 4);
}

static unsigned seed = 1;
#pragma acc routine seq
__attribute__((noinline)) static double counted(double x) {
  calls++;
  return x;
}
#pragma acc routine seq
__attribute__((noinline)) static unsigned next_random(void) {
  return seed = 69069 * seed + 1;
}

static double *chosen;
#pragma acc routine seq
__attribute__((noinline)) static void choose(double *element) {
  chosen = element;
}

static void updates_by_routines(void) {
#pragma acc serial
  choose(&a[3]);
  EXPECT(chosen == a + 3);
  calls = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    b[i] = counted(a[i]);
  EXPECT(calls == N);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    b[i] = next_random();
  unsigned last = seed;
  seed = 1;
  for (int i = 0; i < N; i++)
    EXPECT(b[i] == next_random());
  EXPECT(seed == last);
}

double field[N];
#pragma acc routine seq
void set_globals(int i);
#pragma acc routine seq
void add_elsewhere(double *total, double x);

static void globals_of_another_file(void) {
#pragma acc parallel loop
  for (int i = 0; i < N / 2; i++) {
    set_globals(N / 2 + i);
    b[i] = field[i] + 4;
  }
  EXPECT(field[N - 1] == N - 1);
#pragma acc serial
  {
    set_globals(1);
    b[N - 1] = status;
  }
  EXPECT(b[N - 1] == 11 && status == 11);
  status = 2;
#pragma acc kernels
  {
    set_globals(1);
    for (int i = 0; i < status; i++)
      b[i] = -1;
  }
  status = 2;
#pragma acc parallel num_gangs(1)
  {
    set_globals(1);
    b[0] = status;
  }
  EXPECT(b[10] == -1 && b[0] == 11);
  double total = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    add_elsewhere(&total, a[i]);
  EXPECT(total == 1850);
  // The host still knows a global bound, and so the section of a pointer in no clause.
  double *p = calloc(N, sizeof *p);
#pragma acc kernels
  {
    set_globals(2);
    for (int i = 0; i < scale; i++)
      p[i] = 1;
  }
#pragma acc serial
  {
    set_globals(2);
    for (int i = 0; i < scale; i++)
      p[i] += 1;
  }
  EXPECT(p[scale - 1] == 2);
  free(p);
}

static void pointers(void) {
  double *u = calloc(N + 1, sizeof *u), *v = calloc(N + 1, sizeof *v), *first = u, *end = a;
#pragma acc kernels copy(u[1 : N], v[1 : N], a)
  {
    for (int step = 0; step < 3; step++) {
      for (int i = 1; i <= N; i++)
        v[i] = u[i] + 1;
      double *old = u;
      u = v, v = old;
    }
    end += N;
  }
  EXPECT(v == first && u[N] == 3 && end == a + N);
  free(u), free(v);
  struct {
    double *upper;
  } view = {b + N / 2};
#pragma acc parallel loop
  for (int i = 0; i < N / 2; i++)
    view.upper[i] = b[i] + 1;
  EXPECT(b[N - 1] == 5);
  double *best = a, *next = b;
#pragma acc parallel loop copy(a, b)
  for (int i = 0; i < N; i++) {
    if (a[i] > *best)
      best = a + i;
    if (a[i] == 3)
      *next++ = i;
  }
  EXPECT(best == a + 123 && next == b + 86);
  int named = 1, *alias = &named, zero = (int)a[0];
#pragma acc kernels
  {
    alias[zero] = 7;
    b[0] = named;
  }
  EXPECT(b[0] == 7);
}

static void running_values(void) {
  double best = 10, sum = 5, row;
  int at = -1, bins[40] = {0}, slot[N];
#pragma acc parallel loop reduction(max : best)
  for (int i = 0; i < N; i++)
    if (a[i] > best)
      best = a[i], at = i;
#pragma acc kernels loop reduction(+ : sum)
  for (int i = 0; i < N; i++)
    b[i] = sum += a[i];
  EXPECT(best == 50 && at == 123 && sum == 1855 && b[N - 1] == 1855 && b[1] == 6);
#pragma acc parallel loop reduction(+ : bins)
  for (int i = 0; i < N; i++)
    slot[i] = bins[i % 40]++;
  EXPECT(slot[N - 1] == N / 40 - 1 && bins[3] == N / 40);
#pragma acc parallel loop gang private(row)
  for (int j = 0; j < 6; j++) {
    row = j;
#pragma acc loop vector reduction(+ : row)
    for (int i = 0; i < 100; i++)
      b[100 * j + i] = ++row;
  }
  EXPECT(b[N - 1] == 105);
}

static struct {
  int calls[2];
  unsigned seed;
} generator = {.seed = 1};
#pragma acc routine seq
__attribute__((noinline)) static unsigned next_of_generator(void) {
  generator.calls[1]++;
  return generator.seed = 69069 * generator.seed + 1;
}

static void fixed_places(void) {
  struct {
    int count, at;
    double best;
  } s = {0};
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    if (a[i] == 3)
      b[s.count++] = i;
    if (a[i] > s.best)
      s.best = a[i], s.at = i;
  }
  EXPECT(s.count == 86 && b[85] == 598 && s.at == 123);
#pragma acc parallel loop
  for (int i = 0; i < N; i++)
    b[i] = next_of_generator();
  EXPECT(generator.calls[1] == N && b[N - 1] == generator.seed && b[0] == 69070);
  int places[] = {1, N - 1};
#pragma acc enter data copyin(b[0 : 10])
#pragma acc parallel loop
  for (int i = 0; i < 2; i++)
    b[places[i]] = -5;
#pragma acc exit data copyout(b[0 : 10])
  EXPECT(b[1] == -5 && b[N - 1] == -5);
  double scratch[3];
  int at = -1, limit = N, *alias = &limit;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 3; k++)
      scratch[k] = i + k;
    b[i] = scratch[i % 3];
  }
  for (int i = 0; i < N; i++)
    EXPECT(b[i] == i + i % 3);
#pragma acc parallel loop tile(4, 4)
  for (int j = 0; j < 20; j++)
    for (int i = 0; i < 30; i++)
      if (a[30 * j + i] == 3 && (j < 19 || i < 9))
        at = 30 * j + i;
#pragma acc kernels loop
  for (int i = 0; i < limit; i++) {
    b[i] = -1;
    *alias = 9;
  }
  EXPECT(at == 577 && b[8] == -1 && b[9] == 9);
}

static void untouched_truths(void) {
  int skipped = 5, reached = 5, nested = 5;
#pragma acc kernels
  for (int i = 0; i < N / 100; i++) {
    double x = a[i];
    if (x < 0)
      skipped = skipped || x < -1;
    if (x == 3)
      reached = reached && x > 0;
    for (int j = 0; j < 100; j++) {
      double y = a[100 * i + j];
      if (y < 0)
        nested = nested && y < -1;
    }
  }
  EXPECT(skipped == 5 && reached == 1 && nested == 5);
}

static void atomics_in_order(void) {
  int next = 0, ticket[N], mixed[2] = {1, 1};
#pragma acc kernels
  for (int i = 0; i < N; i++) {
#pragma acc atomic capture
    ticket[i] = next++;
  }
#pragma acc kernels
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    mixed[i & 1] += i;
#pragma acc atomic
    mixed[i & 1] &= i;
  }
  int own[3] = {0, 4, 0}, taken = 0;
#pragma acc serial firstprivate(own) copy(taken)
  {
#pragma acc atomic capture
    taken = ++own[1];
  }
  EXPECT(taken == 5 && own[1] == 4);
  int expected[2] = {1, 1};
  for (int i = 0; i < N; i++) {
    EXPECT(ticket[i] == i);
    expected[i & 1] = (expected[i & 1] + i) & i;
  }
  EXPECT(mixed[0] == expected[0] && mixed[1] == expected[1]);
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = i % 7;
  a[123] = 50, a[N - 1] += 9;
  sums_and_maxima();
  flags_and_temporaries();
  last_hits();
  globals();
  updates_by_routines();
  globals_of_another_file();
  pointers();
  running_values();
  fixed_places();
  untouched_truths();
  atomics_in_order();
  return failures != 0;
}
