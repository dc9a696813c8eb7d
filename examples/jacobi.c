// Relaxes the temperature of a plate with one hot edge.
//
//   gwcc -acc -O2 -Minfo jacobi.c && ./a.out [SIZE [STEPS]]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef _OPENACC
#include <openacc.h>
#endif

// One sweep from `old` to `new`. Returns the largest change.
static double relax(int n, const double *restrict old, double *restrict new) {
  double change = 0;
#pragma acc parallel loop collapse(2) reduction(max : change)                                      \
    present(old[0 : n * n], new[0 : n * n])
  for (int j = 1; j < n - 1; j++) {
    for (int i = 1; i < n - 1; i++) {
      int at = j * n + i;
      new[at] = 0.25 * (old[at - 1] + old[at + 1] + old[at - n] + old[at + n]);
      change = fmax(change, fabs(new[at] - old[at]));
    }
  }
  return change;
}

static double seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static const char *device_name(void) {
#ifdef _OPENACC
  acc_device_t type = acc_get_device_type();
  return acc_get_property_string(acc_get_device_num(type), type, acc_property_name);
#else
  return "one core";
#endif
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 2048;
  int steps = argc > 2 ? atoi(argv[2]) : 300;
  if (n < 3 || n > 40000) {
    fprintf(stderr, "the size must be from 3 to 40000\n");
    return 1;
  }
  double *a = calloc((size_t)n * n, sizeof *a), *b = calloc((size_t)n * n, sizeof *b);
  if (!a || !b) {
    fprintf(stderr, "out of memory\n");
    return 1;
  }
  for (int i = 0; i < n; i++)
    a[i] = b[i] = 100;

  double change = 0, elapsed;
#pragma acc data copy(a[0 : n * n]) copyin(b[0 : n * n])
  {
    double start = seconds();
    for (int step = 0; step < steps; step += 2) {
      relax(n, a, b);
      change = relax(n, b, a);
    }
    elapsed = seconds() - start;
  }
  printf("last change %.6f, %.4f beside the hot edge, on %s in %.4f s\n", change, a[n + n / 2],
         device_name(), elapsed);
  free(a);
  free(b);
}
