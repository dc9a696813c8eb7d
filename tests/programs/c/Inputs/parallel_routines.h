typedef struct {
  long rows, columns, stride;
} Shape;

extern int halo;
#pragma acc declare create(halo)

#pragma acc routine vector
void scale_row(Shape shape, long row, double *a);
#pragma acc routine vector
double reversed_dot(int n, const double *row);
#pragma acc routine vector
void smooth(int n, double *row);
#pragma acc routine vector
long halve_and_sum(int n, const double *row);
#pragma acc routine worker
void reverse_rows(int rows, const int *lengths, int stride, double *a);
#pragma acc routine gang
void add_one(int n, double *a);
#pragma acc routine gang
void sum_rows(int rows, int n, const double *a, double *sums);
#pragma acc routine gang
void smooth_all(int rows, int n, double *a);
