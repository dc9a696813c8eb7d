// Under -Minfo each algorithm says at the user's line where it runs. Without -acc, the user's own
// directives do not count.
// RUN: gwc++ -std=c++17 -stdpar=sim -Minfo %s -o %t 2>&1 | FileCheck %s --implicit-check-not=serial
// RUN: %t && not %t unreachable 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: gwc++ -stdpar=sim -E %s -o %t.ii && gwc++ -stdpar=sim -fsyntax-only %t.ii
#include <execution>
#include <list>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>

using std::execution::par;

int main(int count, char **) {
  std::vector<int> squares(10);
  std::list<int> list{1, 2};
  auto numbers = thrust::make_counting_iterator(0);
  auto pairs = thrust::make_zip_iterator(
      numbers, thrust::make_transform_iterator(numbers, [](int n) { return -n; }));
  // CHECK-DAG: stdpar.cpp:[[@LINE+2]]:{{.*}} std::transform is parallel
  // CHECK-DAG: stdpar.cpp:[[@LINE+1]]:{{.*}} gpu: loop is parallel
  std::transform(par, pairs, pairs + 10, squares.begin(),
                 [] __device__(auto pair) { return thrust::get<0>(pair) * thrust::get<1>(pair); });
  // CHECK-DAG: stdpar.cpp:[[@LINE+1]]:{{.*}} std::reduce runs on one core of the host: an iterator
  int sum = std::reduce(par, list.begin(), list.end());
  // CHECK-DAG: stdpar.cpp:[[@LINE+1]]:{{.*}} std::destroy_n runs on one core of the host: it has no
  sum += std::destroy_n(par, &sum, 1) - &sum;
#pragma acc serial
  sum += squares[9];

  // Within a kernel, an algorithm is sequential.
  std::for_each_n(par, numbers, 1, [=, p = squares.data()](int) { p[0] = std::reduce(par, p, p + 3); });
  sum += squares[0] + 5;

  int on_stack[10] = {}, *hidden = count > 1 ? on_stack : squares.data();
  // FAULT: stdpar.cpp:[[@LINE+2]]: error: {{.*}} of host memory
  // FAULT-NEXT: 'hidden'
  std::for_each_n(par, numbers, 3, [=](int i) { hidden[i * i] = 1; });
  return sum != -77 || squares[4] != 1;
}
