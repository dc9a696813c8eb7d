/* Times a gang loop around each routine of routines.c, with short rows and with long ones. The
   routines are in this file under -DSAME_FILE, and else linked to it. */
#include "bench.h"
#include <openacc.h>

#ifdef SAME_FILE
#include "routines.c"
#else
#include "routines.h"
#endif

#define EACH_ROW(routine)                                                                          \
  _Pragma("acc parallel loop gang present(in, out)") for (long r = 0; r < rows; r++)               \
      routine(n, in + r * n, out + r * n)

#define MEASURE(routine)                                                                           \
  do {                                                                                             \
    TIME(EACH_ROW(routine));                                                                       \
    acc_update_self(out + last, n * sizeof *out);                                                  \
    routine(n, in + last, want);                                                                   \
    snprintf(name, sizeof name, #routine ":%d", n);                                                \
    report(name, near(out[last], want[0], 1e-12));                                                 \
  } while (0)

int main(void) {
  double *in = rnd(N1, 1), *out = poison(N1), *want = poison(4000);
  char name[32];
  acc_copyin(in, N1 * sizeof *in);
  acc_copyin(out, N1 * sizeof *out);
  for (int n = 40; n <= 4000; n *= 10) {
    long rows = N1 / n, last = (rows - 1) * n;
    MEASURE(scale_row);
    MEASURE(norm_row);
    MEASURE(reverse_row);
  }
  return failures;
}
