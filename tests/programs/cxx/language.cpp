// Directives among templates, classes, references, lambdas, exceptions and host threads.
// FLAGS: -std=c++17 -fopenmp
#include "../c/Inputs/expect.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <openacc.h>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

constexpr int N = 50;

template <class T> class Buffer {
  T total = 0;
  T *values;
  int count;

public:
  explicit Buffer(int count);
  virtual ~Buffer() {
#pragma acc exit data delete (values[:count], this)
    delete[] values;
  }
#pragma acc routine seq
  T &operator[](int i) const {
    return values[i];
  }
  void fill(const T &value) {
#pragma acc parallel loop present(this[0 : 1])
    for (int i = 0; i < count; i++)
      (*this)[i] = value;
  }
  T sum() const {
    T result = 0;
#pragma acc parallel loop present(values[0 : count]) reduction(+ : result)
    for (int i = 0; i < count; i++)
      result += values[i];
    return result;
  }
};

template <class T> Buffer<T>::Buffer(int count) : values(new T[count]), count(count) {
#pragma acc enter data copyin(this) create(values[0 : count])
}

template class Buffer<float>;

struct Tally {
  long total = 0;
  int scale = 3;
  Tally();
  void add(int count) {
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < count; i++)
      total += scale;
  }
};

Tally::Tally() {
#pragma acc wait
}

static void classes() {
  Buffer<float> floats(N);
  Buffer<long> longs(2 * N);
  floats.fill(0.5F);
  longs.fill(3);
  EXPECT(floats.sum() == N / 2 && longs.sum() == 6 * N);
  Tally tally;
  tally.add(N);
  EXPECT(tally.total == 3 * N);
}

static void references(int (&array)[N], double &sum, const int &step, std::pair<int, int> pair) {
  auto [low, high] = pair;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < std::min<int>(N, high); i++) {
    array[i] = std::max(i * step, low);
    sum += std::sqrt(4.0);
  }
}

namespace algorithms {
template <class Function> void for_each(int count, Function function) {
#pragma acc parallel loop
  for (int i = 0; i < count; i++)
    function(i);
}
} // namespace algorithms

static void lambdas() {
  std::vector<int> storage(N);
  int *p = storage.data(), offset = 4, count = 0;
#pragma acc data copy(p[0 : N])
  {
    auto store = [=, &count](auto factor) {
#pragma acc parallel loop reduction(+ : count)
      for (int i = 0; i < N; i++) {
        auto twice = [&] { return factor * i; };
        p[i] = twice() + offset;
        count++;
      }
    };
    store(2);
    int *device = static_cast<int *>(acc_deviceptr(p));
    algorithms::for_each(N, [=](int i) { device[i]++; });
  }
  EXPECT(count == N);
  EXPECT_ALL(N, storage[i] == 2 * i + 5);
}

static void ranges() {
  std::array<int, N> numbers{};
  double plain[3] = {1, 2, 3};
  std::complex<double> product = 1;
#pragma acc parallel loop copy(numbers)
  for (int &number : numbers)
    number += 2;
#pragma acc parallel loop copy(numbers)
  for (auto at = numbers.begin(); at != numbers.end(); ++at)
    *at *= 3;
#pragma acc parallel loop reduction(* : product)
  for (const auto &factor : plain)
    product *= std::complex<double>(0, factor);
  EXPECT_ALL(N, numbers[i] == 6);
  EXPECT(product == std::complex<double>(0, -6));
}

static void refuse(bool yes) {
  if (yes)
    throw std::runtime_error("refused");
}

// An exception ends a data region as reaching its end does.
static void exceptions(bool throws) {
  int a[N] = {}, b[N] = {}, reached = 0;
  try {
    std::string outer(100, 'x');
#pragma acc data copy(a)
    {
      std::string inner(100, 'y');
#pragma acc data copy(b)
      {
#pragma acc parallel loop
        for (int i = 0; i < N; i++)
          a[i] = b[i] = 1;
        refuse(throws);
      }
      reached++;
    }
    reached++;
  } catch (const std::runtime_error &) {
    reached = -1;
  }
  EXPECT(reached == (throws ? -1 : 2) && a[N - 1] == 1 && b[0] == 1);
}

static void host_threads() {
  long sums[4], scale = 2;
#pragma omp parallel for num_threads(4)
  for (int t = 0; t < 4; t++) {
    long sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += t * scale;
    sums[t] = sum;
  }
  EXPECT_ALL(4, sums[i] == 2 * N * i);
}

int main() {
  classes();
  int array[N];
  double sum = 1;
  references(array, sum, 2, {7, 99});
  EXPECT(sum == 1 + 2 * N && array[0] == 7 && array[N - 1] == 2 * N - 2);
  lambdas();
  ranges();
  exceptions(false);
  exceptions(true);
  host_threads();
  return failures != 0;
}
