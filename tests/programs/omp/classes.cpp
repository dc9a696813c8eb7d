// Target regions in members, templates and lambdas.
#include "../c/Inputs/expect.h"
#include <vector>

template <class T> class Field {
public:
  explicit Field(int n) : size(n), values(new T[n]) {
#pragma omp target enter data map(to : this[0 : 1]) map(alloc : values[0 : size])
  }
  ~Field() {
#pragma omp target exit data map(release : values[0 : size], this[0 : 1])
    delete[] values;
  }
  template <class F> void fill(F f) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < size; i++)
      values[i] = f(i);
  }
  void add_to(T &sum) const {
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < size; i++)
      sum += values[i];
  }

private:
  int size;
  T *values;
};

namespace constants {
#pragma omp declare target
struct Unit {};
struct Other {};
struct Scale : Unit, Other {
  double by = 1;
} scale;
enum class Kind : int { plain };
double half = 0.5, table[2] = {1, 2};
#pragma omp end declare target
} // namespace constants

int main() {
  Field<long> field(100);
  int factor = 3;
  field.fill([=](int i) { return i * factor; });
  long sum = 1;
  field.add_to(sum);
  EXPECT(sum == 14851);

  std::vector<double> v(10);
  auto run = [&](double *p) {
#pragma omp target parallel for map(from : p[0 : v.size()])
    for (double *at = p; at < p + 10; at++)
      *at = constants::half * constants::table[1] * constants::scale.by * factor;
  };
  run(v.data());
  EXPECT_ALL(10, v[i] == 3);
  return failures != 0;
}
