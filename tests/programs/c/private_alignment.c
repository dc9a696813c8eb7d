// Copies of variables are aligned as their accesses assume; a GPU faults otherwise.
#include <stdint.h>
#include <stdio.h>

enum { N = 1000 };

typedef struct {
  _Alignas(16) float lanes[4];
} Quad;

__attribute__((noinline)) static int is_misaligned(const Quad *quad) {
  volatile uintptr_t address = (uintptr_t)quad;
  return address % _Alignof(Quad) != 0;
}

int main(void) {
  double _Complex totals[8] = {0};
  double window[6];
  Quad quad, quads[3];
  char odd[3];
  int wrong = 0;
#pragma acc parallel loop reduction(+ : totals[0 : 8], wrong) private(odd, window[1 : 5], quad, quads)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 3; k++)
      odd[(i + k) % 3] = 1;
    window[1] = window[2] = window[3] = window[4] = window[5] = i;
    totals[i % 8] += window[1 + i % 5] * odd[i % 3];
    wrong += is_misaligned(&quad) + is_misaligned(&quads[i % 3]);
  }
  for (int k = 0; k < 8; k++)
    wrong += totals[k] != N / 8 * (k + (N - 8) / 2);
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
