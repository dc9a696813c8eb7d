// What only clang or the types can tell. It is reported once, at the user's line, with no trace of
// the rewritten source.
// RUN: not gwcc -acc=host -c %s -o %t.o -DNAMES 2>&1 | FileCheck %s --check-prefix=NAMES --implicit-check-not=error: --implicit-check-not=__gw
// RUN: not gwcc -acc=host -c %s -o %t.o -DTYPES 2>&1 | FileCheck %s --check-prefix=TYPES --implicit-check-not=__gw
// RUN: not gwcc -acc=host -c %s -o %t.o -DBODY 2>&1 | FileCheck %s --check-prefix=BODY --implicit-check-not=__gw
// RUN: gwcc -acc=host -c %s -o %t.o -Wall -Wextra -Wshadow -DWARN 2>&1 | FileCheck %s --check-prefix=WARN --implicit-check-not=warning:
#define IS(a, b) ((a) == (b))

void f(int n, double *a, double s) {
#ifdef NAMES
// NAMES: :[[#@LINE+1]]: error: use of undeclared identifier 'b'
#pragma acc parallel loop copy(b[0:n])
  // NAMES: :[[#@LINE+1]]: error: the index of a loop construct must be an integer
  for (double x = 0; x < 1; x += 0.5)
    ;
  enum { DEPTH = 2 };
// NAMES: :[[#@LINE+1]]: error: 'collapse' needs a count from 1 to 1
#pragma acc parallel loop collapse(DEPTH)
  for (int i = 0; i < n; i++)
    ;
#endif
#ifdef TYPES
// TYPES: :[[#@LINE+1]]:1: error: 'a[:]' needs a length
#pragma acc enter data copyin(a[:])
// TYPES: :[[#@LINE+1]]:1: error: 'n' in 'attach' must be a pointer
#pragma acc enter data attach(n)
// TYPES-DAG: :[[#@LINE+1]]:1: error: reduction operator '&' cannot apply to the type of 's'
#pragma acc parallel loop reduction(&: s)
  // TYPES-DAG: :[[#@LINE+1]]:3: error: the loop of 'parallel loop' cannot be counted: it never steps
  for (int i = 0; i < n; i--)
    ;
#pragma acc parallel loop
  // TYPES: :[[#@LINE+1]]:3: error: {{.*}} its body changes 'i'
  for (int i = 0; i < n; i++) {
    int k = 0, *alias = &i;
    for (int i = 0; i < 3; i++)
      k += i;
    if (a[i])
      *alias += k;
  }
#pragma acc parallel loop
  // TYPES: :[[#@LINE+1]]:3: error: {{.*}} its body changes its limit or step
  for (int i = 0; i < n; i++)
    if (a[i])
      n--;
  struct {
    int low;
    unsigned high;
  } mixed;
// TYPES: :[[#@LINE+1]]:1: error: reduction operator 'max' cannot apply to the type of 'mixed'
#pragma acc parallel reduction(max : mixed)
  mixed.low = 0;
#pragma acc serial reduction(+ : a[0 : 2])
  // TYPES: :[[#@LINE+1]]:{{.*}} error: this element is outside 'a[0:2]'
  a[0] += a[2];
#endif
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) {
#ifdef BODY
    // BODY: :[[#@LINE+1]]:12: error: use of undeclared identifier 'missing'
    a[i] = missing;
#endif
#ifdef WARN
    // WARN: :[[#@LINE+1]]:9: warning: unused variable 'spare'
    int spare;
#endif
    if (IS(i, 2))
      a[i] = s;
  }
}
