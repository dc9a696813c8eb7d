// A sanitizer's checks do not come between a directive and its code.
// RUN: gwcc -acc=sim -fsanitize=undefined %s -o %t && %t
// RUN: gwc++ -mp=gpu -acc=sim -fsanitize=undefined -x c++ %s -o %t && %t
int main(void) {
  int n = 10, sum = 0, a[10];
#pragma acc parallel loop copy(sum) copyout(a[0:n])
  for (int i = 0; i < n; i++) {
    a[i] = 100 / (i + 1);
#pragma acc atomic
    sum += i;
  }
#pragma omp target map(a)
  a[0] = 0;
  return a[0] || sum != 45 || a[9] != 10;
}
