// RUN: not gwcc -acc=host -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not ls %t.o

// CHECK: unsupported.mlir:[[@LINE+1]]:1: error: values of type 'tensor<4xf32>' cannot be compiled
func.func @takes_tensor(%t: tensor<4xf32>) {
  return
}
