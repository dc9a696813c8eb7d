// Device code for another file's target regions.
#pragma omp declare target
int scale = 3;

int scaled(int x) {
  return scale * x;
}
#pragma omp end declare target
