// What runs on the device, and how an object is made private, follow from declarations.
// SOURCES: Inputs/declarations_other.cpp
// FLAGS: -w
#include "../c/Inputs/expect.h"

#include <string.h>

enum { N = 64 };

extern "C" {
#pragma omp declare target
extern int bias;
extern int never_defined[4];
}
namespace counts {
int made, alive;
}
struct Work {
  int *data;
  Work() : data(new int[2]()) { count(1); }
  Work(const Work &other) : Work() { *this = other; }
  ~Work() { delete[] data, count(-1); }
  Work &operator=(const Work &other) { return data[0] = other.data[0], *this; }
  static void count(int change) {
#pragma omp atomic
    counts::alive += change;
  }
};
int in_threads(int) { return 2; }
int in_loop(int) { return 3; }
#pragma omp declare variant(in_threads) match(construct = {parallel})
#pragma omp declare variant(in_loop) match(construct = {parallel, for})
int where(int) { return 1; }
#pragma omp end declare target

// Its own file declares it for the device.
int square(int x);

static void objects() {
  int seen[N], kept, last, alive;
#pragma omp target map(from : seen, kept, last, alive)
  {
    {
      Work first, result, scratch;
      first.data[0] = 7;
      int *buffer = result.data;
#pragma omp parallel for firstprivate(first) lastprivate(result) private(scratch) num_threads(4)
      for (int i = 0; i < N; i++) {
        scratch.data[0] = first.data[0];
        seen[i] = scratch.data[0] + (first.data[1]++ == scratch.data[1]++);
        result.data[0] = i;
      }
      kept = first.data[1] == 0 && result.data == buffer;
      last = result.data[0];
    }
    alive = counts::alive;
  }
  EXPECT_ALL(N, seen[i] == 8);
  EXPECT(kept && last == N - 1 && alive == 0);
}

struct Small {
  int generation = 0;
  Small() = default;
  Small(const Small &other) : generation(other.generation + 1) {}
};

static void copies() {
  Small small;
  int in_target, in_serial;
  char name;
#pragma omp target firstprivate(small) map(from : in_target)
  in_target = small.generation;
#pragma acc serial firstprivate(small) copyout(in_serial, name)
  {
    in_serial = small.generation;
    name = [] { return __func__[0]; }() == 'o' ? __func__[0] : 0;
  }
  EXPECT(in_target == 1 && in_serial == 1 && name == 'c');
}

struct Sum {
  int value;
};
#pragma omp declare reduction(add:Sum : omp_out.value += omp_in.value) initializer(omp_priv = Sum{0})

static int fill(const int *a) {
  Sum sum{0};
#pragma omp parallel for reduction(add : sum)
  for (int i = 0; i < N; i++)
    sum.value += a[i];
  return sum.value;
}

struct Filler {
#pragma omp declare target
  static int rounds;
  explicit Filler() { (void)rounds; }
#pragma omp end declare target
  void operator()(int *a) const { fill(a); }
  void fill(int *a) const {
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] += square(i) + bias;
  }
};

int Filler::rounds = 5;

static void triangle() {
  int a[8][8] = {}, i, j;
#pragma omp target
  Filler::rounds++;
#pragma omp target parallel for collapse(2) lastprivate(i, j) map(a)
  for (i = 0; i < 8; i++)
    for (j = 0; j <= i; j++)
      a[i][j] = Filler::rounds;
  EXPECT(i == 8 && j == 8 && a[7][7] == 6 && a[6][7] == 0);
#pragma omp target map(a)
  {
#pragma omp loop bind(thread)
    for (i = 0; i < 5; i++)
      a[0][i] = 0;
#pragma omp parallel for simd
    for (j = 0; j < 7; j += 2)
      a[1][j] = 0;
    a[2][0] = 10 * i + j;
  }
  EXPECT(a[2][0] == 58);
  // Each iteration has an index of its own.
#pragma omp target teams distribute parallel for map(a)
  for (int k = 0; k < 4; k++) {
    k = 2 * k + 1;
    a[3][k] = -1;
  }
  EXPECT_ALL(8, (a[3][i] == -1) == i % 2);
}

static void calls() {
  int a[N] = {0}, places[3];
  bias = 100;
#pragma omp target
  bias = 1;
#pragma omp target parallel num_threads(4) map(a)
  Filler()(a);
  EXPECT(fill(a) == (N - 1) * N * (2 * N - 1) / 6 + N);
#pragma omp parallel num_threads(1)
#pragma omp target map(from : places)
  {
    places[0] = where(0);
#pragma omp parallel num_threads(1)
    {
      places[1] = [] { return where(0); }();
#pragma omp for
      {
        for (int i = 0; i < 1; i++)
          places[2] = where(0);
      }
    }
  }
  EXPECT(places[0] == 1 && places[1] == 2 && places[2] == 3);
}

int main() {
  objects();
  copies();
  calls();
  triangle();
  return failures != 0;
}
