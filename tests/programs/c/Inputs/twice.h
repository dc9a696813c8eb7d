// Runs each case on the host alone and then offloaded, from the same data, and compares the two.
// A case puts `if (on)` on its constructs. All values are small integers, so sums are exact.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 48, SIZE = N * N };

typedef double Case(int on, int n, double *a, double *b, int *index);
#define CASE(name) static double name(int on, int n, double *a, double *b, int *index)
#define CHECK(name) failures += differs(#name, name)

static int differs(const char *name, Case *run) {
  static const int sizes[] = {N, 37, 1, 0};
  for (int s = 0; s < 4; s++) {
    double *data[2], results[2];
    int *index[2];
    for (int on = 0; on < 2; on++) {
      data[on] = malloc(sizeof(double[2 * SIZE]));
      index[on] = malloc(sizeof(int[SIZE]));
      for (int i = 0; i < 2 * SIZE; i++)
        data[on][i] = (i * 7 + 3) % 23 - 11;
      for (int i = 0; i < SIZE; i++)
        index[on][i] = (i * 5 + 1) % N;
      results[on] = run(on, sizes[s], data[on], data[on] + SIZE, index[on]);
    }
    int wrong = results[0] != results[1] || memcmp(index[0], index[1], sizeof(int[SIZE]));
    for (int i = 0; i < 2 * SIZE; i++)
      wrong |= data[0][i] != data[1][i];
    for (int on = 0; on < 2; on++) {
      free(data[on]);
      free(index[on]);
    }
    if (wrong) {
      printf("%s differs for n = %d (results %g and %g)\n", name, sizes[s], results[0], results[1]);
      return 1;
    }
  }
  return 0;
}
