// <random> scales by an engine's range in `long double`, in a loop that a large engine keeps rolled.
#include "../c/Inputs/expect.h"

#include <cmath>
#include <random>

enum { N = 8 };

template <class Real> Real draw(int seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<Real> normal(1, 2);
  Real sum = 0;
  for (int k = 0; k < 5; k++)
    sum += normal(engine);
  return sum;
}

int main() {
  double doubles[N];
  float floats[N];
#pragma acc parallel loop copyout(doubles, floats)
  for (int i = 0; i < N; i++) {
    doubles[i] = draw<double>(i);
    floats[i] = draw<float>(i);
  }
  EXPECT_ALL(N, std::abs(doubles[i] - draw<double>(i)) < 1e-9);
  EXPECT_ALL(N, std::abs(floats[i] - draw<float>(i)) < 1e-3f);
  return failures != 0;
}
