// OpenACC kernels and cuBLAS on the same data and the same queue, with no copies between them.
//
//   gwcc -acc=gpu -O2 -cudalib=cublas cublas.c && ./a.out
#include <cublas_v2.h>
#include <openacc.h>
#include <stdio.h>

enum { N = 1 << 20, QUEUE = 1 };
static double x[N], y[N];

int main(void) {
  cublasHandle_t blas;
  acc_init(acc_device_nvidia);
  if (cublasCreate(&blas) || cublasSetStream(blas, acc_get_cuda_stream(QUEUE))) {
    fprintf(stderr, "cannot start cuBLAS\n");
    return 1;
  }

  int wrong = 0;
#pragma acc data create(x, y)
  {
#pragma acc parallel loop async(QUEUE)
    for (int i = 0; i < N; i++) {
      x[i] = i;
      y[i] = 1;
    }
    double two = 2;
#pragma acc host_data use_device(x, y)
    cublasDaxpy(blas, N, &two, x, 1, y, 1);
#pragma acc parallel loop reduction(+ : wrong) wait(QUEUE)
    for (int i = 0; i < N; i++)
      wrong += y[i] != 2.0 * i + 1;
  }
  cublasDestroy(blas);
  printf("%d wrong elements\n", wrong);
  return wrong != 0;
}
