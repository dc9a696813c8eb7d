#pragma acc routine seq
int triple(int x) {
  return 3 * x;
}

#pragma acc routine vector
void fill_row(int *row, int count, int value) {
#pragma acc loop vector
  for (int j = 0; j < count; j++)
    row[j] = value;
}
