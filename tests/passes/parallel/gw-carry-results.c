// RUN: gwcc -acc=sim -O2 -c -o /dev/null %s 2>&1 | FileCheck %s --implicit-check-not=warning:

double inferred(int n, const double *a) {
  double sum = 0, most = 0;
  int bad = 0;
  // CHECK-DAG: :[[#@LINE+3]]:1: warning: 'sum' is in no clause; taking reduction(+:sum), which other compilers need
  // CHECK-DAG: :[[#@LINE+2]]:1: warning: 'most' is in no clause; taking reduction(max:most)
  // CHECK-DAG: :[[#@LINE+1]]:1: warning: 'bad' is in no clause; taking copy(bad)
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    sum += a[i];
    if (a[i] > most)
      most = a[i];
    if (a[i] < 0)
      bad = 1;
  }
  return sum + most + bad;
}

// RUN: gwcc -acc=sim -O2 -c -o /dev/null -w -Minfo %s 2>&1 | FileCheck %s --check-prefix=INFO
struct {
  double worst;
  int fewest;
} state;

void members(int n, const double *a, const int *k) {
  // INFO-DAG: remark: implicit reduction(max) on 'state'
  // INFO-DAG: remark: implicit reduction(min) on 'state'
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    if (a[i] > state.worst)
      state.worst = a[i];
    if (state.fewest > k[i])
      state.fewest = k[i];
  }
}

// Temporaries and counters that the host never reads stay private, and the loop parallel.
void scratch(int n, double *restrict a, double *restrict b) {
  double t, unused;
  int k = 0;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
    t = a[i];
    unused = -a[i];
    b[k] = t > 0 ? t : 0;
    k += 2;
  }
}

// A sum that each iteration starts afresh is no running value, whatever its clause says.
void restarted(int n, const double *a, double *restrict b) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    if (i > 0) {
      sum = 0;
#pragma acc loop reduction(+ : sum)
      for (int k = 0; k < n; k++)
        sum += a[i * n + k];
      b[i] = sum;
    }
}

double prefix(int n, double *a) {
  double sum = 0;
  // CHECK-DAG: :[[#@LINE+2]]:1: warning: the loop runs sequentially, since it uses the running value of 'sum'
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++)
    a[i] = sum += a[i];
  return sum;
}
