// Branches of every shape in device code.
#include "Inputs/twice.h"

#include <assert.h>

#define DATA copy(a[0 : SIZE], b[0 : SIZE], index[0 : SIZE])

CASE(exits) {
#pragma acc parallel loop if (on) DATA
  for (int j = 0; j < n; j++) {
    int i, k = 0;
    assert(index[j] < N);
    for (i = 0; i < n; i++) {
      if (a[j * n + i] < -8)
        continue;
      if (a[j * n + i] > 9 && i > j)
        break;
      for (k = 0; k < i; k++)
        if (a[k] == a[j * n + i] || k > 20)
          goto found;
      b[j * n + i] += 1;
    }
    index[j] = -i;
    continue;
  found:
    index[j] = i * 100 + k;
  }
  return 0;
}

CASE(switches) {
#pragma acc parallel loop if (on) DATA
  for (int i = 0; i < n * n; i++) {
    double x = a[i];
    switch (index[i] - 3) {
    case -2:
      x += 1;
    case 0:
      x *= 2;
      break;
    case 5:
    case 7:
      continue;
    case 9:
      while (x < 40) {
      case 11:
        x += 7;
      }
      break;
    default:
      x = x > 0 && b[i] > 0 ? -x : x;
    }
    a[i] = x;
  }
  return 0;
}

CASE(two_entries) {
#pragma acc parallel loop if (on) DATA
  for (int i = 0; i < n * n; i++) {
    int x = index[i], y = 1, steps = 0;
    if (x % 2)
      goto odd;
  even:
    steps += 2;
    x /= 2;
    if (x == 0)
      goto done;
  odd:;
    int swap = y;
    y = steps;
    steps = swap + 1;
    if (--x > 0)
      goto even;
  done:
    a[i] = steps * 100 + y;
  }
  return 0;
}

typedef struct {
  char tag;
  double value;
  short pair[2];
} Record;

static Record scaled(const Record *r, int by) {
  Record copy = *r;
  copy.value *= by;
  copy.pair[by % 2] += 1;
  return copy;
}

CASE(aggregates) {
  Record record = {3, 2, {5, 6}};
  int table[40];
  for (int i = 0; i < 40; i++)
    table[i] = i * i;
#pragma acc parallel loop if (on) DATA firstprivate(record, table)
  for (int i = 0; i < n * n; i++) {
    Record own = scaled(&record, index[i]);
    a[i] = own.tag + own.value + own.pair[0] * own.pair[1] + table[i % 40] + table[3];
  }
  return 0;
}

int main(void) {
  int failures = 0;
  CHECK(exits);
  CHECK(switches);
  CHECK(two_entries);
  CHECK(aggregates);
  return failures;
}
