void add_one(float *x, int n) {
#pragma acc parallel loop present(x[0 : n])
  for (int i = 0; i < n; i++)
    x[i] += 1;
}

void add_two_on_device(float *x, int n) {
#pragma acc parallel loop deviceptr(x)
  for (int i = 0; i < n; i++)
    x[i] += 2;
}
