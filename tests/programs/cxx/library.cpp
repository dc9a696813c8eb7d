// What the C and C++ libraries give device code: the heap, strings, recursion, arrays of run-time
// size, constant tables, and objects with virtual functions that the device itself makes.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {
struct Shape {
  virtual int sides() const = 0;
  virtual ~Shape() = default;
};
struct Triangle : Shape {
  int sides() const override { return 3; }
};
struct Square : Shape {
  int sides() const override { return 4; }
};

int collatz(int n) { return n == 1 ? 0 : collatz(n % 2 ? 3 * n + 1 : n / 2) + collatz(1) + 1; }
int twice(int n) { return 2 * n; }
int square(int n) { return n * n; }
int (*const operations[])(int) = {twice, square};
const char *const names[] = {"one", "three", "eleven"};

int compute(int i) {
  Shape *shape = i % 2 ? static_cast<Shape *>(new Triangle) : new Square;
  int result = shape->sides();
  delete shape;

  int *zeros = static_cast<int *>(std::calloc(i + 1, sizeof(int)));
  int *counts = static_cast<int *>(__builtin_alloca((i + 1) * sizeof(int)));
  for (int k = 0; k <= i; k++)
    counts[k] = k + zeros[k];
  result += 10 * counts[i / 2];
  std::free(zeros);

  char name[8];
  std::strcpy(name, names[i % 3]);
  result += 100 * int(std::strlen(name)) + 1000 * (std::strcmp(name, "three") > 0 ? 2 : 1);
  std::array<int, 3> checked = {5, 6, 7};
  return result + 10000 * (collatz(i + 1) + operations[i % 2](i) + checked.at(i % 3));
}
} // namespace

int main() {
  const int count = 12;
  int results[count];
#pragma acc parallel loop copyout(results)
  for (int i = 0; i < count; i++)
    results[i] = compute(i);
  int wrong = 0;
  for (int i = 0; i < count; i++) {
    if (results[i] != compute(i)) {
      std::printf("result %d is %d, not %d\n", i, results[i], compute(i));
      wrong++;
    }
  }
  return wrong != 0;
}
