// C++'s ways of spelling a maximum or a flag in no clause, and pointers that a construct sets.
// FLAGS: -w
#include <algorithm>
#include <cmath>
#include <iterator>

constexpr int N = 500;
static double a[N];
static double *chosen;

static void choose(int i) {
  chosen = a + i;
}

struct Seven {
  int value;
  Seven() : value(7) {}
};

static bool has_own_objects(int n) {
  Seven objects[n];
  objects[n - 1].value = 0;
  int sum = 0;
#pragma acc parallel loop private(objects) reduction(+ : sum)
  for (int i = 0; i < 10; i++)
    sum += objects[i % n].value;
  return sum == 70;
}

static bool ends_iterator() {
  using Iterator = std::reverse_iterator<double *>;
  long distance = 0;
#pragma acc parallel num_gangs(1) copy(a, distance)
  {
    Iterator first(a + 9), end(a), it = first;
#pragma acc loop vector
    for (it = first; it < end; it += 2)
      *it = 0;
    distance = it - first;
  }
  return distance == 10;
}

static bool named() {
  int count = 0, initial = 0;
#pragma acc parallel loop gang copy(count, initial)
  for (int j = 0; j < 1; j++) {
    initial = __builtin_FUNCTION()[0];
#pragma acc loop vector
    for (unsigned i = 0; i < sizeof __func__; i++)
#pragma acc atomic
      count += sizeof __func__;
  }
  return count == 36 && initial == 'n';
}

// Each sum is a member beside arrays of its own type.
struct Field {
  static constexpr int SIZE = 20000;
  double before = 0, u[SIZE], after = 0;
  struct {
    double v[SIZE], total = 0;
  } inner;

  bool sums() {
#pragma acc parallel loop
    for (int i = 0; i < SIZE; i++) {
      inner.v[i] = u[i] = i % 2;
      before += u[i];
      after += 2 * u[i];
      inner.total += 3 * inner.v[i];
    }
    return before == SIZE / 2 && after == SIZE && inner.total == 3 * SIZE / 2;
  }
};

int main() {
  static Field field;
  if (!field.sums())
    return 6;
  if (!has_own_objects(3) || !ends_iterator() || !named())
    return 5;
  for (int i = 0; i < N; i++)
    a[i] = (i * 37) % N;
  double most = 0, least = N, *found = nullptr;
  bool all = true, each = true, any = false;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    most = std::max(most, a[i]);
    least = std::min(a[i], least);
    all &= a[i] < 300;
    each = each && a[N - 1 - i] >= 0;
    any |= a[i] > 300;
    if (a[i] == 37)
      found = &a[i];
  }
  double nested = 0, listed = 0;
#pragma acc parallel loop
  for (int i = 0; i < N / 2; i++)
    nested = std::max(nested, std::max(std::abs(a[i]), i % 2 ? a[N - 1 - i] : a[N - 2 - i]));
#pragma acc parallel loop
  for (int i = 0; i < N / 2; i++)
    listed = std::max({listed, a[i], a[N - 1 - i]});
  if (nested != most || listed != most || most != N - 1 || least != 0 || all || !each || !any || found != a + 1)
    return 1;
#pragma acc serial copy(a)
  choose(5);
  if (chosen != a + 5)
    return 2;

  // The second construct's bound is still on its way back from the first.
  int count = 0, twice = 0;
#pragma acc kernels async(1)
  for (int i = 0; i < N; i++)
    count += a[i] < 100;
#pragma acc kernels async(1)
  for (int i = 0; i < count; i++)
    twice += 2 * (a[i] >= 0);
#pragma acc wait
  if (twice != 200)
    return 3;

  a[N - 1] = NAN;
  double ignoring = 0, keeping = 0;
#pragma acc parallel loop reduction(max : ignoring, keeping)
  for (int i = 0; i < N; i++) {
    ignoring = std::max(ignoring, a[i]);
    keeping = std::max(a[i], keeping);
  }
  return ignoring == N - 1 && std::isnan(keeping) ? 0 : 4;
}
