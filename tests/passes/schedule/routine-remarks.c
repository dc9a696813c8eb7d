// -Minfo says which threads run the loops of a routine.
// RUN: gwcc -O2 -acc=sim -Minfo -c %s -o %t 2>&1 | FileCheck %s
typedef struct {
  long rows, columns, stride;
} Shape;

#pragma acc routine vector
void elsewhere(long n, double *row);

#pragma acc routine vector
static void clear(Shape shape, double *row) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}}joined across a call to the loop at line [[@LINE+9]]: gang, worker, vector
#pragma acc loop vector
  for (long i = 0; i < shape.columns; i++)
    row[i] = 0;
}

void callers(Shape shape, double *a) {
  // CHECK-DAG: :[[@LINE+2]]:{{.*}}joined across a call to the loop at line [[@LINE-5]]: gang, worker, vector
#pragma acc parallel loop gang present(a)
  for (long r = 0; r < shape.rows; r++)
    clear(shape, a + r * shape.stride);
#pragma acc parallel loop gang present(a)
  for (long r = 0; r < shape.rows; r++)
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}gpu: the routine's loops are parallel: vector
    elsewhere(shape.columns, a + r * shape.stride);
#pragma acc serial present(a)
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}gpu: the routine runs in its caller's thread
  elsewhere(shape.columns, a);
}
