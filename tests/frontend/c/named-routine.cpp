// `routine(name)` applies to each overload, and to nothing within them.
// RUN: gwc++ -acc=host -emit-mlir %s -o - | FileCheck %s --implicit-check-not='acc.routine @'
// RUN: not gwc++ -acc=host -std=c++98 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OLD
// OLD: error: directives in C++ need -std=c++11 or later
namespace rows {
// CHECK: acc.routine @{{.*}}func(@_ZN4rows5clearEPii) bind(@_Z4fillPii) vector
void clear(int *row, int count) {
#pragma acc loop vector
  for (int j = 0; j < count; j++)
    row[j] = 0;
}
} // namespace rows

// CHECK: acc.routine @{{.*}}func(@_Z4fillPii) vector
void fill(int *row, int count) {
#pragma acc loop vector
  for (int j = 0; j < count; j++)
    row[j] = 1;
}

// CHECK: acc.routine @{{.*}}func(@_Z4fillPf) vector
void fill(float *) {}

#pragma acc routine(fill) vector
#pragma acc routine(rows::clear) vector bind(fill)

// Neither of these is what a directive above names.
struct Other {
  void fill(int *);
  void clear(int *, int);
};
void Other::fill(int *) {}
void Other::clear(int *, int) {}
