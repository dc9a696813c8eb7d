// What we cannot compile in a target region is an error at its line.
// RUN: not gwcc -mp=gpu -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PARSE
// RUN: not gwcc -mp=gpu -DPLACE -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=PLACE
// RUN: not gwcc -mp=gpu -DTYPES -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=TYPES
// RUN: not gwcc -mp=gpu -DEXPAND -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=EXPAND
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
#elif defined(TYPES)
struct pair {
  int low, high;
};
#pragma omp declare reduction(best : long : omp_out += omp_in)

void types(int n, struct pair p) {
  // TYPES: [[@LINE+1]]:1: error: no reduction 'best' is declared for the type of 'n'
#pragma omp target teams reduction(best : n)
  n++;
  // TYPES: [[@LINE+1]]:1: error: no mapper 'deep' is declared for the type of 'p'
#pragma omp target enter data map(mapper(deep), to : p)
}
#elif defined(EXPAND)
void expansions(int n, omp_interop_t object) {
  // EXPAND: [[@LINE+1]]:1: error: 'colour' is not supported in a context selector
#pragma omp metadirective when(device = {colour(red)} : barrier)
  // EXPAND: [[@LINE+1]]:1: error: expected 'target' or 'targetsync' in 'init'
#pragma omp interop init(object)
  // EXPAND: [[@LINE+1]]:1: error: expected a call, or the assignment of one, after 'dispatch'
#pragma omp dispatch
  n++;
}
#else
// PARSE: [[@LINE+1]]:1: error: expected a type and a variable after 'declare mapper'
#pragma omp declare mapper(v) map(v)

void clauses(int n, int *a) {
  // PARSE: [[@LINE+1]]:1: error: 'from' is not supported in 'map' on 'target enter data'
#pragma omp target enter data map(from : n)
  // PARSE: [[@LINE+1]]:1: error: 'target update' needs a clause that names data
#pragma omp target update device(0)
  // PARSE: [[@LINE+1]]:1: error: 'ancestor' is not supported in 'device' on 'target'
#pragma omp target device(ancestor : 1)
  n++;
  // PARSE: [[@LINE+1]]:1: error: expected a section of the form [start:length] in 'map'
#pragma omp target enter data map(a[0 : n : 2])
  // PARSE: [[@LINE+1]]:1: error: clause 'num_teams' is not supported on 'target parallel'
#pragma omp target parallel num_teams(2)
  n++;
#pragma omp target
  {
    // PARSE: [[@LINE+1]]:1: error: clause 'detach' is not supported on 'task'
#pragma omp task detach(n)
    a[0] = n;
  }
}
#endif
