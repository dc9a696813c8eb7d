// The parallel algorithms against their sequential versions, at sizes around a tile's.
// FLAGS: -stdpar -std=c++20 -Wno-deprecated-declarations
// ENV: ACC_NUM_CORES=3
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <execution>
#include <list>
#include <numeric>
#include <ranges>
#include <string>
#include <vector>

using std::execution::par;
using std::execution::par_unseq;
using Numbers = std::vector<int>;

#define ALL(range) (range).begin(), (range).end()
// Both versions must give the same result, and leave the same in `a` and `b`.
#define SAME(algorithm, ...)                                                                       \
  {                                                                                                \
    a = input, b.assign(input.size(), 0);                                                          \
    auto parallel = (std::algorithm(par, __VA_ARGS__));                                            \
    auto first = a, second = b;                                                                    \
    std::copy(ALL(input), a.begin()), std::fill(ALL(b), 0);                                        \
    assert(parallel == std::algorithm(__VA_ARGS__) && first == a && second == b);                  \
  }

static Numbers scrambled(int count) {
  Numbers numbers(count);
  for (unsigned state = count; int &number : numbers)
    number = int((state = state * 1664525 + 1013904223) >> 12) % 20000 - 10000;
  return numbers;
}

// Composition does not commute.
struct Affine {
  unsigned scale, shift;
  char mark;
  Affine operator*(Affine next) const { return {scale * next.scale, shift * next.scale + next.shift}; }
};

static void compare(const Numbers &input) {
  Numbers a, b;
  int limit = 5000;
  auto is_large = [&](int n) { return n > limit; };
  SAME(transform, ALL(a), a.rbegin(), b.begin(), std::minus<>());
  SAME(reduce, ALL(a), 7L);
  SAME(reduce, ALL(a), 0, std::bit_xor<>());
  SAME(inclusive_scan, ALL(a), a.begin());
  SAME(exclusive_scan, ALL(a), b.begin(), 3L);
  SAME(copy_if, ALL(a), b.begin(), is_large);
  SAME(stable_partition, ALL(a), is_large);
  SAME(find_if, ALL(a), [](int n) { return n > 9998; });
  SAME(max_element, ALL(a));

  std::vector<Affine> maps(input.size()), expected = maps;
  auto to_map = [](int n) { return Affine{n | 1u, unsigned(n)}; };
  std::transform_inclusive_scan(par, ALL(input), maps.begin(), std::multiplies<>(), to_map);
  std::transform_inclusive_scan(ALL(input), expected.begin(), std::multiplies<>(), to_map);
  for (size_t i = 0; i < input.size(); i++)
    assert(maps[i].scale == expected[i].scale && maps[i].shift == expected[i].shift);

  auto by_hundreds = [](int x, int y) { return x / 100 < y / 100; };
  a = b = input;
  std::stable_sort(par, ALL(a), by_hundreds);
  std::stable_sort(ALL(b), by_hundreds);
  assert(a == b);

  // Zeros of both signs are equal, and so keep their order.
  std::vector<float> reals, sorted;
  for (int n : input)
    reals.push_back(n % 9 ? n / 8.f : n * 0.f);
  sorted = reals;
  std::stable_sort(par, ALL(reals), std::greater<>());
  std::stable_sort(ALL(sorted), std::greater<>());
  for (size_t i = 0; i < input.size(); i++)
    assert(reals[i] == sorted[i] && std::signbit(reals[i]) == std::signbit(sorted[i]));
}

struct Grid {
  std::vector<double> cells = std::vector<double>(100, 1);
  double rate = 2;
  void grow() {
    auto indices = std::views::iota(0, 100);
    std::for_each(par_unseq, ALL(indices), [this](int i) { cells[i] *= rate; });
  }
};

__attribute__((noinline)) static double scaled(const Grid &grid, int i) {
  return grid.cells[i] * grid.rate;
}

static void stack_variables() {
  Grid grid;
  grid.grow();
  std::array<double, 100> table;
  int found = -1, weights[] = {1, 10};
  auto indices = std::views::iota(0, 100);
  std::for_each(par, ALL(indices), [&](int i) {
    table[i] = scaled(grid, i) * weights[i % 2] + i;
    if (i == 42)
      found = i;
  });
  assert(table[98] == 102 && table[99] == 139 && found == 42);

  auto wide = std::views::iota(0L, 100L);
  assert(*std::find(par, ALL(wide), 7) == 7);

  int ones[40], kept[20];
  std::fill(par, ones, ones + 40, 1);
  std::inclusive_scan(par, ones, ones + 40, ones);
  assert(std::copy_if(par, ones, ones + 40, kept, [](int n) { return n % 2; }) == kept + 20);
  assert(kept[19] == 39 && std::transform_reduce(par, ones, ones + 3, ones + 1, 0) == 20);

  // An algorithm works on the device's copy of what is present.
#pragma acc data copy(ones)
  {
#pragma acc parallel loop
    for (int i = 0; i < 40; i++)
      ones[i] = -ones[i];
    std::inclusive_scan(par, ones, ones + 40, ones);
    auto read_last = [&](int) { return ones[39]; };
    assert(std::transform_reduce(par, kept, kept + 1, 0, std::plus<>(), read_last) == -820);
  }
  assert(ones[39] == -820);

  int left[] = {1, 2, 2, 5}, right[] = {2, 2, 2, 3}, both[6];
  assert(std::set_union(par, left, left + 4, right, right + 4, both) == both + 6);
  assert(both[3] == 2 && both[4] == 3 && both[5] == 5);
}

static void host_only() {
  std::list<int> list{1, 2, 3};
  std::vector<std::string> words;
  for (int n : scrambled(13000))
    words.push_back(std::to_string(n));
  std::sort(par, ALL(words));
  assert(std::reduce(par, ALL(list)) == 6 && std::is_sorted(ALL(words)) && !words[0].empty());
}

int main() {
  for (int count : {0, 1, 33, 7168, 7937, 17011})
    compare(scrambled(count));
  stack_variables();
  host_only();
}
