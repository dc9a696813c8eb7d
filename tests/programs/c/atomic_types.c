// Atomics of each width, and of the types that no instruction serves.
#include <assert.h>
#include <complex.h>

enum { N = 500 };

int main(void) {
  unsigned char byte = 0;
  short half = 0;
  unsigned product = 1, expected = 1;
  long flips = 7;
  float real = 0;
  double tickets = 0, taken[N];
  float complex small = 0;
  double complex wide = 0, seen[N];
#pragma acc parallel loop copy(byte, half, product, flips, real, tickets, small, wide)
  for (int i = 0; i < N; i++) {
#pragma acc atomic
    byte++;
#pragma acc atomic
    half -= 3;
#pragma acc atomic
    product *= 3;
#pragma acc atomic
    flips = 1 - flips;
#pragma acc atomic
    real -= 0.5F * 4;
#pragma acc atomic capture
    taken[i] = tickets++;
#pragma acc atomic
    small += 1 + 2 * I;
#pragma acc atomic capture
    seen[i] = wide += I;
  }
  double ticket_sum = 0;
  double complex seen_sum = 0;
  for (int i = 0; i < N; i++) {
    expected *= 3;
    ticket_sum += taken[i];
    seen_sum += seen[i];
  }
  assert(byte == N % 256 && half == -3 * N && product == expected && flips == 7 && real == -2 * N);
  assert(ticket_sum == N * (N - 1) / 2 && small == N + 2 * N * I && seen_sum == N * (N + 1) / 2 * I);
  return 0;
}
