// std::vector in kernels with no data clauses, because the heap is managed memory.
//
//   gwc++ -acc -gpu=managed -O2 vector.cpp && ./a.out
#include <cmath>
#include <cstdio>
#include <vector>

template <class Function> double integrate(const std::vector<double> &points, Function f) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (size_t i = 1; i < points.size(); i++)
    sum += (points[i] - points[i - 1]) * (f(points[i]) + f(points[i - 1])) / 2;
  return sum;
}

int main() {
  std::vector<double> points(100001);
#pragma acc parallel loop
  for (size_t i = 0; i < points.size(); i++)
    points[i] = M_PI * double(i) / double(points.size() - 1);
  double area = integrate(points, [](double x) { return std::sin(x); });
  std::printf("the area under one arch of the sine is %.6f\n", area);
}
