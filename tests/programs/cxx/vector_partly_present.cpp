// A container's end pointer stays with its start when only some of the elements are present, and
// a base class reaches the members of the class derived from it.
#include "../c/Inputs/expect.h"

#include <vector>

template <class Derived> struct Stepper {
  int count = 4;
  void step(int *x) {
#pragma acc parallel loop copy(x[0 : count])
    for (int i = 0; i < count; i++)
      x[i] *= static_cast<Derived *>(this)->factor;
  }
};

struct Doubler : Stepper<Doubler> {
  long factor = 2;
};

int main() {
  std::vector<int> v(100, 1);
  int *p = v.data();
#pragma acc parallel loop copy(p[0 : 10])
  for (int i = 0; i < 10; i++)
    p[i] = v.empty() ? -1 : v.size();
  EXPECT(v[9] == 100);
#pragma acc parallel loop copy(p[20 : 10])
  for (int i = 20; i < 30; i++)
    v[i] = v.end() - v.begin();
  EXPECT(v[29] == 100);
  Doubler().step(p);
  EXPECT(v[3] == 200);

  std::vector<int> absent(50, 3);
#pragma acc parallel loop
  for (size_t i = 1; i < absent.size(); i++)
    if (absent[i] > 0)
      absent[i] = absent.size();
  EXPECT(absent[0] == 3 && absent[49] == 50);
  return failures != 0;
}
