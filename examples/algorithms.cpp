// The standard algorithms on a GPU, with no directive: the median and the sum of a million samples.
//   gwc++ -O2 -std=c++20 -stdpar algorithms.cpp
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <execution>
#include <numeric>
#include <ranges>
#include <vector>

int main() {
  using std::execution::par;
  std::vector<double> samples(1000001);
  auto indices = std::views::iota(0, int(samples.size()));
  std::for_each(par, indices.begin(), indices.end(), [&](int i) { samples[i] = std::sin(i); });
  std::sort(par, samples.begin(), samples.end());
  double sum = std::reduce(par, samples.begin(), samples.end());
  std::printf("median %.3f, sum %.3f\n", std::abs(samples[samples.size() / 2]), sum);
}
