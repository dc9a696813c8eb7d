extern double field[600];
extern int status;

#pragma acc routine seq
void set_globals(int i) {
  field[i] = i;
  if (i == 1)
    status = 11;
}

#pragma acc routine seq
void add_elsewhere(double *total, double x) {
  *total += x;
}
