/* The vector routines that calls.c times. */
#pragma acc routine vector
void scale_row(int n, const double *in, double *out);
#pragma acc routine vector
void norm_row(int n, const double *in, double *out);
#pragma acc routine vector
void reverse_row(int n, const double *in, double *out);
