/* solver.h's wave, with plain launches and one wait at the end. */
#include "solver.h"

__global__ void push_x(int n, double *u, const double *p) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < n * n - n)
    PUSH_X(u, p, k);
}

__global__ void push_y(int n, double *v, const double *p) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k < n * n - n)
    PUSH_Y(v, p, k, n);
}

__global__ void squeeze(int n, double *p, const double *u, const double *v, double source) {
  int k = n + blockIdx.x * blockDim.x + threadIdx.x;
  if (k < n * n)
    SQUEEZE(p, u, v, k, n, source);
}

static void solve(int n, double *p, double *u, double *v, int has_source) {
  int blocks = (n * n + 127) / 128;
  for (int step = 0; step < STEPS; step++) {
    push_x<<<blocks, 128>>>(n, u, p);
    push_y<<<blocks, 128>>>(n, v, p);
    squeeze<<<blocks, 128>>>(n, p, u, v, source_at(step, has_source));
  }
  cudaDeviceSynchronize();
}

int main() {
  for (int has_source = 0; has_source < 2; has_source++) {
    int n = SIDE, runs = 0;
    size_t bytes = n * n * sizeof(double);
    double *host = rnd(n * n, 1), *p;
    cudaMalloc(&p, 3 * bytes);
    cudaMemset(p, 0, 3 * bytes);
    cudaMemcpy(p, host, bytes, cudaMemcpyHostToDevice);
    TIME((solve(n, p, p + n * n, p + 2 * n * n, has_source), runs++));
    cudaMemcpy(host, p, bytes, cudaMemcpyDeviceToHost);
    report(has_source ? "solver:source" : "solver", is_right(host, n, runs, has_source));
  }
  return failures;
}
