int square(int x) { return x * x; }
extern "C" {
int bias;
}
#pragma omp declare target(square, bias)
