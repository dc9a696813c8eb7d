// Scalars and small arrays in no clause: reductions, temporaries, last values and flags. Also the
// sections that are inferred for pointers in no clause.
#include "Inputs/twice.h"

#include <math.h>

#define DATA copy(a[0 : SIZE], b[0 : SIZE], index[0 : SIZE])

CASE(reductions) {
  double sum = 5, difference = 0, least = 1e9, product = 1;
  float most = -100;
  int count = 2, bits = 0, all = 1, any = 0;
  unsigned highest = 0;
#pragma acc kernels if (on) DATA
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      double x = a[j * n + i];
      sum += x * b[j * n + i];
      difference -= x;
      most = fmax(most, x);
      if (x < least)
        least = x;
      if (x > 2)
        count++;
      bits ^= index[j * n + i];
      highest = index[i] > highest ? index[i] : highest;
      product *= x > 10 ? -1 : 1;
      all = all && x > -11;
      any = any || x > 10;
    }
  a[0] = difference, a[1] = least, a[2] = most, a[3] = count, a[4] = bits, a[5] = highest;
  a[6] = product, a[7] = all, a[8] = any;
  return sum;
}

CASE(reductions_in_memory) {
#pragma acc kernels if (on) DATA
  {
    for (int i = 0; i < n * n; i++)
      b[0] += a[i];
    for (int j = 1; j < n; j++)
      for (int i = 0; i < n; i++)
        b[j] += a[j * n + i];
    for (int i = 0; i < n * n; i++)
      a[0] += a[i] > 0;
  }
  return 0;
}

CASE(not_reductions) {
  double running = 0, previous = 1, best = -100, twice = 2;
  int kept = 0, where = -1;
#pragma acc kernels if (on) DATA
  {
    for (int i = 0; i < n * n; i++)
      b[i] = running += a[i];
    for (int i = 0; i < n * n; i++) {
      double x = a[i];
      a[i] = previous;
      previous = x;
    }
    for (int i = 0; i < n * n; i++)
      if (a[i] > 0)
        index[kept++] = i;
    for (int i = 0; i < n * n; i++)
      if (b[i] > best)
        best = b[i], where = i;
    for (int i = 0; i < n; i++)
      twice = 1 - twice + a[i];
  }
  return running + previous + kept + best + where + twice;
}

static int global_i, global_j;

CASE(last_values) {
  double last = -1, last_positive = -1;
  int found = 0, missing = 0, i = -5;
#pragma acc kernels if (on) DATA
  {
    for (global_j = 0; global_j < n; global_j++)
      for (global_i = 0; global_i < n; global_i++) {
        last = a[global_j * n + global_i] * 2;
        b[global_j * n + global_i] = last;
        if (last > 20)
          found = 7;
        if (last > 200)
          missing = 1;
      }
    for (i = 0; i < n * n; i += 2)
      if (a[i] > 0)
        last_positive = a[i] + i;
  }
  a[0] = last_positive, a[1] = found, a[2] = missing, a[3] = i, a[4] = global_j;
  a[5] = n ? global_i : 0;
  return last;
}

CASE(temporaries) {
  int i, j, m;
  double t, u, work[5];
#pragma acc kernels if (on) DATA
  {
    for (j = 0; j < n; j++)
      for (i = 0; i < n; i++) {
        if (a[j * n + i] > 0)
          t = 1;
        else
          t = b[j * n + i];
        for (m = 0; m < 5; m++)
          work[m] = t * m;
        u = 0;
        for (m = 4; m > 0; m--)
          u += work[m] - work[index[i] % 5];
        a[j * n + i] = u;
      }
    for (i = 0; i < n * n; i++) {
      work[0] = a[i];
      work[1] = b[i];
      for (m = 0; m < 2; m++)
        b[i] += work[m];
    }
  }
  return 0;
}

CASE(assigned_in_independent_loops) {
  double t = 0;
#pragma acc parallel loop gang if (on) DATA
  for (int j = 0; j < n; j++) {
    int found = 0;
    double sum = 0;
#pragma acc loop vector
    for (int i = 0; i < n; i++) {
      if (a[j * n + i] > 0)
        t = b[j * n + i];
      b[j * n + i] = i;
      if (a[j * n + i] > 0)
        a[j * n + i] += t;
      if (a[j * n + i] > 19)
        found = 1;
      sum += a[j * n + i];
    }
    index[j] = found + 2 * (int)sum;
  }
  return 0;
}

static double shared_temporary;

CASE(live_temporary_in_independent_loop) {
#pragma acc kernels loop independent collapse(2) if (on) DATA
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (a[j * n + i] > 0)
        shared_temporary = b[j * n + i];
      b[j * n + i] = 1;
      if (a[j * n + i] > 0)
        a[j * n + i] += shared_temporary;
    }
  return 0;
}

CASE(auto_loop_with_private_sum) {
#pragma acc parallel num_gangs(4) if (on) DATA
  {
    double sum = 0;
#pragma acc loop auto
    for (int i = 0; i < n * n; i++)
      sum += a[i];
#pragma acc loop gang
    for (int i = 0; i < n * n; i++)
      b[i] = sum;
  }
  return 0;
}

CASE(inferred_sections) {
  double *from = a + 1, *to = b + 1;
  int *none = NULL;
#pragma acc kernels if (on)
  for (int i = -1; i < n * n - 1; i++)
    to[i] += i >= 0 && i < n * n - 2 ? from[i - 1] + from[i + 1] : 0;
#pragma acc parallel loop collapse(2) if (on)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) {
      if (j == 0 || j == n - 1)
        a[j * n + i] = 0;
      else
        a[j * n + i] = b[(j - 1) * n + i] + b[(j + 1) * n + i];
      if (none)
        none[i] = 1;
    }
#pragma acc data if (on) copy(index[0 : SIZE / 2])
  {
    int *part = index + 3;
#pragma acc kernels if (on)
    for (int i = 0; i < n; i++)
      part[i] *= 2;
  }
  return 0;
}

int main(void) {
  int failures = 0;
  CHECK(reductions);
  CHECK(reductions_in_memory);
  CHECK(not_reductions);
  CHECK(last_values);
  CHECK(temporaries);
  CHECK(assigned_in_independent_loops);
  CHECK(live_temporary_in_independent_loop);
  CHECK(auto_loop_with_private_sum);
  CHECK(inferred_sections);
  return failures;
}
