#include "routines.h"

void scale_row(int n, const double *in, double *out) {
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    out[i] = 2 * in[i];
}

void norm_row(int n, const double *in, double *out) {
  double sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += in[i] * in[i];
  out[0] = sum;
}

void reverse_row(int n, const double *in, double *out) {
  double reversed[n];
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    reversed[n - 1 - i] = in[i];
#pragma acc loop vector
  for (int i = 0; i < n; i++)
    out[i] = in[i] + reversed[i];
}
