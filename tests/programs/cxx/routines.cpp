// Routines that are templates, overloads, members and lambdas, on managed containers.
// FLAGS: -gpu=managed
#include "../c/Inputs/expect.h"

#include <openacc.h>
#include <vector>

namespace rows {
#pragma acc routine vector
template <class T> T sum(const T *row, int count) {
  T total = 0;
#pragma acc loop vector reduction(+ : total)
  for (int j = 0; j < count; j++)
    total += row[j];
  return total;
}

void clear(int *row, int count) {
#pragma acc loop vector
  for (int j = 0; j < count; j++)
    row[j] = 0;
}
#pragma acc routine(clear) vector
} // namespace rows

static auto on_device = [](int x) { return x + 2; };

#pragma acc routine seq bind(on_device)
static int where(int x) {
  return x + 1;
}

int main() {
  const int n = 40;
  std::vector<int> matrix(n * n, 2), sums(n);
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) {
    sums[i] = rows::sum(&matrix[i * n], n);
    rows::clear(&matrix[i * n], n);
  }
  EXPECT_ALL(n, sums[i] == 2 * n && matrix[i * n + i] == 0);
#pragma acc parallel loop
  for (int &sum : sums)
    sum = acc_on_device(acc_device_not_host) ? where(0) : 2;
  EXPECT_ALL(n, sums[i] == 2);
  EXPECT(where(0) == 1);
  return failures != 0;
}
