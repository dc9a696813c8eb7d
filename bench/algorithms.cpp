// The standard algorithms under -stdpar. algorithms.cu has the same with CUB.
#include "algorithms.hpp"

#include <execution>
#include <memory>
#include <numeric>
#include <ranges>

using std::execution::par;

int main(int, char **argv) {
  const Expected expected;
  std::unique_ptr<unsigned[]> input(new unsigned[key_count]), output(new unsigned[key_count]);
  unsigned *keys = input.get(), *end = keys + key_count, *out = output.get(), result = 0;
  auto indices = std::views::iota(0L, key_count);
  auto reset = [&] {
    std::transform(par, indices.begin(), indices.end(), keys, [](long i) { return key_at(i); });
  };
  auto is_sorted = [&] {
    return std::is_sorted(par, keys, end) && std::reduce(par, keys, end) == expected.sum;
  };
  auto is_scanned = [&] {
    return std::all_of(par, indices.begin(), indices.end(),
                       [=](long i) { return out[i] == (i ? out[i - 1] : 0) + keys[i]; });
  };
  unsigned *kept = out;
  bool is_ok = measure(
      ++argv, "reduce", reset, [&] { result = std::reduce(par, keys, end); },
      [&] { return result == expected.sum; });
  is_ok &= measure(
      argv, "reduce_functor", reset, [&] { result = std::reduce(par, keys, end, 0u, Larger()); },
      [&] { return result == expected.largest; });
  is_ok &= measure(argv, "scan", reset, [&] { std::inclusive_scan(par, keys, end, out); }, is_scanned);
  is_ok &= measure(
      argv, "copy_if", reset, [&] { kept = std::copy_if(par, keys, end, out, IsOdd()); },
      [&] { return kept - out == expected.odd && std::all_of(par, out, kept, IsOdd()); });
  is_ok &= measure(argv, "sort", reset, [&] { std::sort(par, keys, end); }, is_sorted);
  is_ok &= measure(argv, "sort_functor", reset, [&] { std::sort(par, keys, end, Below()); }, is_sorted);
  return !is_ok;
}
