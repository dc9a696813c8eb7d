// Loops over 8- and 16-bit counters are counted, so pointers in no clause get their sections.
#include <stdlib.h>

int main(int argc, char **argv) {
  (void)argv;
  int n = 45 + argc;
  double *z = calloc(400, sizeof *z), sum = 0;
#pragma acc kernels
  for (short i = -4; i != 36; i++)
    z[i + 4] = 1;
#pragma acc kernels
  for (unsigned char i = 5; i + 4 <= n; i++)
    z[i + 107] = 100;
#pragma acc kernels
  for (unsigned short i = n; i > 0; i--)
    z[i + 200] = 10000;
  for (int i = 0; i < 400; i++)
    sum += z[i];
  // This one wraps on its way.
  int steps = 0;
#pragma acc kernels
  for (unsigned char i = 250; i != n; i++)
    steps++;
  free(z);
  return sum != 40 + 3800 + 460000 || steps != 52;
}
