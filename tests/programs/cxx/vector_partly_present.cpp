// A container's end pointer stays with its start when only some of the elements are present.
#include "../c/Inputs/expect.h"

#include <vector>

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
  return failures != 0;
}
