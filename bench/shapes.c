/* main() for the OpenACC kernels of shapes.h.   usage: PROGRAM NAME */
#include "bench.h"
#include <openacc.h>

#include "shapes.h"

#define MEASURE(shape, T, inputs, outputs)                                                         \
  acc_copyin(in, sizeof(T) * (inputs));                                                            \
  acc_copyin(out, sizeof(T) * (outputs));                                                          \
  TIME(shape(n, in, out, 1));                                                                      \
  acc_copyout(out, sizeof(T) * (outputs))

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "";
  SHAPES(RUN_SHAPE)
  return 3;
}
