// Rows of every length, through each version that the host may pick for them. Each function also
// runs without its directives, and must leave the same bytes.
// DEVICES: sim nvidia
#include "Inputs/expect.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 40000 };
typedef void Kernel(int rows, int n, const float *in, float *out, int on);

// All terms are small integers, so that their order is no matter.
static void three_passes(int rows, int n, const float *in, float *out, int on) {
#pragma acc parallel loop if (on)
  for (int r = 0; r < rows; r++) {
    float most = -1, sum = 0;
#pragma acc loop reduction(max : most)
    for (int i = 0; i < n; i++)
      most = in[r * n + i] > most ? in[r * n + i] : most;
#pragma acc loop reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += out[r * n + i] = most - in[r * n + i];
#pragma acc loop
    for (int i = 0; i < n; i++)
      out[r * n + i] += sum + in[r * n + i];
  }
}

// The second loop reads what other lanes stored in the first.
static void mirrored(int rows, int n, const float *in, float *out, int on) {
#pragma acc parallel loop gang if (on)
  for (int r = 0; r < rows; r++) {
    float own[n];
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      own[i] = 2 * in[r * n + i];
#pragma acc loop vector
    for (int i = 0; i < n; i++)
      out[r * n + i] = own[i] + 3 * own[n - 1 - i];
  }
}

// Rounding shows any change of order.
static void prefix_sums(int rows, int n, const float *in, float *out, int on) {
#pragma acc parallel loop if (on)
  for (int r = 0; r < rows; r++) {
    out[r * n] = in[r * n];
    for (int i = 1; i < n; i++)
      out[r * n + i] = out[r * n + i - 1] + in[r * n + i] / 7;
  }
}

static void backwards_twice(int rows, int n, const float *in, float *out, int on) {
#pragma acc parallel loop if (on)
  for (int r = 0; r < rows; r++) {
    float best = -1, sum = 0;
    int at = -1;
    for (int i = n - 1; i >= 0; i--) {
      float x = in[r * n + i];
      out[r * n + i] = (float)at + x;
      if (x > best)
        best = x, at = i;
    }
    for (int i = 0; i < n; i++)
      sum += out[r * n + i] / 3;
    out[r * n] = sum + best;
  }
}

static void compare(Kernel *kernel, int rows, int n, int is_in_place) {
  static float in[SIZE], got[SIZE], want[SIZE];
  for (int i = 0; i < SIZE; i++)
    got[i] = want[i] = in[i] = (float)(i * 7919 % 61);
  kernel(rows, n, is_in_place ? want : in, want, 0);
#pragma acc data copyin(in) copy(got)
  kernel(rows, n, is_in_place ? got : in, got, 1);
  if (memcmp(got, want, sizeof got) != 0)
    failures++, fprintf(stderr, "%d rows of %d differ\n", rows, n);
}

int main(void) {
  Kernel *const kernels[] = {three_passes, mirrored, prefix_sums, backwards_twice};
  const int lengths[] = {1, 5, 33, 96, 257, 1100, 8192, 13000};
  for (int k = 0; k < 4; k++)
    for (int l = 0; l < 8; l++)
      compare(kernels[k], lengths[l] == 5 ? 5000 : 3, lengths[l], l % 2);
  return failures != 0;
}
