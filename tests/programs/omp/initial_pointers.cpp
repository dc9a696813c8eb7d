// Addresses in the initial values of `declare target` variables lead to the device's copies.
// DEVICES: sim nvidia
#include "../c/Inputs/expect.h"

static int unlisted = 3, *link = &unlisted;
static int choose(int i) {
  static volatile int zero;
  return i + zero;
}

#pragma omp declare target
double table[4] = {1, 2, 3, 4}, neighbour[4];
double *second = table + 1, *end = table + 4, *chosen = table + choose(2);
struct Row {
  int count;
  const char *name;
} rows[2] = {{3, "abc"}, {2, "bc"}};
int **chain = &link;
#pragma omp end declare target

int main() {
  double sum = 0;
  long length = 0;
  int letters = 0, deep = 0;
  second = nullptr;
  unlisted = 9;
#pragma omp target map(from : sum, length, letters, deep)
  {
    table[1] = 20;
    table[2] = 300;
    sum = *second + *chosen;
    length = end - table;
    letters = rows[0].name[0] + rows[1].name[1];
    deep = **chain + (link == &unlisted);
  }
  EXPECT(sum == 320 && length == 4 && letters == 'a' + 'c' && deep == 4);
  EXPECT(table[1] == 2 && end == table + 4);
  return failures != 0;
}
