// Directives work in exit handlers and destructors that were registered before the device opened,
// and may wait there for work that main left in a queue.
#include <cstdlib>

enum { COUNT = 1000 };

static void expect(bool holds) {
  if (!holds)
    _Exit(1);
}

static int stages;
static int field[COUNT];

static void advance() {
#pragma acc parallel loop present(field)
  for (int i = 0; i < COUNT; i++)
    field[i]++;
#pragma acc update self(field)
  expect(field[COUNT - 1] == COUNT - 1 + ++stages);
}

static struct Owner {
  ~Owner() {
    advance();
  }
} owner;

static void handler() {
#pragma acc wait(1)
  expect(field[COUNT - 1] == COUNT - 1);
  advance();
}

__attribute__((destructor)) static void last() {
  int sum = 0;
#pragma acc parallel loop reduction(+ : sum) present(field)
  for (int i = 0; i < COUNT; i++)
    sum += field[i] - i;
#pragma acc exit data delete(field)
  expect(stages == 2 && sum == 2 * COUNT);
}

int main() {
  atexit(handler);
#pragma acc enter data create(field)
#pragma acc parallel loop present(field) async(1)
  for (int i = 0; i < COUNT; i++)
    field[i] = i;
#pragma acc update self(field) async(1)
}
