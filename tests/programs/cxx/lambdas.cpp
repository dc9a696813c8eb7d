// What a lambda or a functor holds reaches the device with no clause on it.
// FLAGS: -mp=gpu
#include "../c/Inputs/expect.h"

enum { N = 100 };

template <class Body> void for_all(int n, Body body) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    body(i);
}

template <class Body> void for_all_in_openmp(int n, const Body &body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    body(i);
}

struct Scale {
  double factor, *data;
  void operator()(int i) const { data[i] *= factor; }
};

struct Field {
  double values[N], shift = 3;
  void fill() {
    for_all(N, [this](int i) { values[i] = shift + i; });
  }
};

struct Counter {
  int count = 7, steps[2];
  Counter() { steps[1] = 2; }
};

static void private_objects() {
  Counter counter, counters[2];
  counter.count = 1;
  int out[N];
#pragma acc parallel loop private(counter, counters) copyout(out)
  for (int i = 0; i < N; i++)
    out[i] = counter.count + counters[1].steps[1];
  EXPECT_ALL(N, out[i] == 9);
#pragma omp target teams distribute parallel for private(counter) map(from : out)
  for (int i = 0; i < N; i++)
    out[i] = counter.count;
  EXPECT_ALL(N, out[i] == 7);
}

int main() {
  double *a = new double[N], weights[2] = {1, 2};
  int offset = 1, last = 0;
#pragma acc enter data create(a[0 : N])
  for_all(N, [=](int i) { a[i] = weights[i % 2] + offset; });
  for_all(N, Scale{2, a});
  auto read = [&](int i) { return a[i]; };
  for_all_in_openmp(N, [&](int i) {
    a[i] = read(i) + 1;
    if (i == N - 1)
      last = i;
  });
#pragma acc data copyin(offset)
  {
#pragma acc serial present(offset)
    offset = 10;
    for_all(N, [&](int i) { a[i] += offset; });
  }
#pragma acc exit data copyout(a[0 : N])
  EXPECT_ALL(N, a[i] == (i % 2 ? 17 : 15));
  EXPECT(last == N - 1);
  delete[] a;

  Field field;
  field.fill();
  EXPECT_ALL(N, field.values[i] == 3 + i);
  private_objects();
  return failures != 0;
}
