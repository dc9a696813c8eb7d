// What we cannot compile in a target region is an error at its line.
// RUN: not gwcc -mp=gpu -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PARSE
// RUN: not gwcc -mp=gpu -DPLACE -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLACE
#include <omp.h>

#if defined(PLACE)
void places(int n, int *a) {
#pragma omp target
  {
    n++;
    // PLACE: [[@LINE+1]]:1: error: 'teams' must be all that its 'target' construct holds
#pragma omp teams
    a[0] = n;
  }
#pragma omp target teams distribute
  for (int i = 0; i < n; i++)
    // PLACE: [[@LINE+1]]:{{.*}} error: 'break' jumps out of the 'target teams distribute'
    break;
}
#else
struct vector {
  int size, *items;
};
// PARSE: [[@LINE+1]]:1: error: '#pragma omp declare mapper' is not supported with offloading
#pragma omp declare mapper(struct vector v) map(v, v.items[0 : v.size])

int on_gpu(void);
// PARSE: [[@LINE+1]]:1: error: '#pragma omp declare variant' is not supported with offloading
#pragma omp declare variant(on_gpu) match(construct = {parallel}, device = {kind(gpu)})
int anywhere(void);

void clauses(int n, int *a) {
  // PARSE: [[@LINE+1]]:1: error: 'from' is not supported in 'map' on 'target enter data'
#pragma omp target enter data map(from : n)
  // PARSE: [[@LINE+1]]:1: error: 'target update' needs a clause that names data
#pragma omp target update device(0)
  // PARSE: [[@LINE+1]]:1: error: user-defined reductions such as 'best' are not supported
#pragma omp target teams reduction(best : n)
  n++;
  // PARSE: [[@LINE+1]]:1: error: clause 'num_teams' is not supported on 'target parallel'
#pragma omp target parallel num_teams(2)
  n++;
#pragma omp target
  {
    // PARSE: [[@LINE+1]]:1: error: '#pragma omp task' is not supported in a target region
#pragma omp task
    a[0] = n;
  }
}
#endif
