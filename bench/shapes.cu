// Hand-written CUDA twins of shapes.h; included by cuda.cu.
#include "shapes.h"

// Each thread walks down k, and reads each plane's nine values once.
template <int PLANES> __global__ void stencil27_kernel(int n, const float *R in, float *R out) {
  int i = blockIdx.x * 64 + threadIdx.x, j = blockIdx.y * 4 + threadIdx.y, k0 = 1 + blockIdx.z * PLANES;
  if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1)
    return;
  int p = ((k0 - 1) * n + j) * n + i;
  float older = 0, old = 0, centre = 0;
#pragma unroll
  for (int r = 0; r < PLANES + 2; r++, p += n * n) {
    if (k0 - 1 + r >= n)
      break;
    float s = 0;
    for (int b = -1; b <= 1; b++)
      s += in[p + b * n - 1] + in[p + b * n] + in[p + b * n + 1];
    if (r >= 2)
      out[p - n * n] = 0.03f * (older + old + s) + 0.19f * centre;
    older = old, old = s, centre = in[p];
  }
}
static void launch_stencil27(int n, const float *in, float *out) {
  stencil27_kernel<16><<<dim3(cdiv(n, 64), cdiv(n, 4), cdiv(n - 2, 16)), dim3(64, 4)>>>(n, in, out);
}

__global__ void lbm_kernel(int n, const float *R in, float *R out) {
  int i = blockIdx.x * 256 + threadIdx.x, j = blockIdx.y;
  if (i < n) {
    LBM_CELL(i, j)
  }
}
static void launch_lbm(int n, const float *in, float *out) {
  lbm_kernel<<<dim3(cdiv(n, 256), n), 256>>>(n, in, out);
}

__global__ void tridiagonal_kernel(int n, const double *R in, double *R out) {
  int i = blockIdx.x * 128 + threadIdx.x;
  if (i < n) {
    SOLVE_COLUMN(i)
  }
}
static void launch_tridiagonal(int n, const double *in, double *out) {
  tridiagonal_kernel<<<cdiv(n, 128), 128>>>(n, in, out);
}

// The longest rows start first.
__global__ void triangle_kernel(int n, const double *R in, double *R out) {
  int i = n - 1 - blockIdx.x;
#pragma unroll 4
  for (int j = threadIdx.x; j <= i; j += 256)
    out[i * n + j] = in[i * n + j] + in[i] * in[j];
}
static void launch_triangle(int n, const double *in, double *out) {
  triangle_kernel<<<n, 256>>>(n, in, out);
}

__global__ void column_sums_kernel(int n, const double *R in, double *R out) {
  __shared__ double parts[32][33];
  int i = blockIdx.x * 32 + threadIdx.x;
  double s = 0;
#pragma unroll 4
  for (int j = threadIdx.y; j < n && i < n; j += 32)
    s += in[j * n + i];
  parts[threadIdx.y][threadIdx.x] = s;
  __syncthreads();
  if (threadIdx.y == 0 && i < n) {
    for (int y = 1; y < 32; y++)
      s += parts[y][threadIdx.x];
    out[i] = s;
  }
}
static void launch_column_sums(int n, const double *in, double *out) {
  column_sums_kernel<<<cdiv(n, 32), dim3(32, 32)>>>(n, in, out);
}

__global__ void gemv_kernel(int n, const float *R in, float *R out) {
  const float *row = in + (blockIdx.x + 1) * n;
  float s = 0;
#pragma unroll 8
  for (int j = threadIdx.x; j < n; j += 256)
    s += row[j] * in[j];
  double sum = block_reduce<false>(s);
  if (threadIdx.x == 0)
    out[blockIdx.x] = sum;
}
static void launch_gemv(int n, const float *in, float *out) {
  gemv_kernel<<<n, 256>>>(n, in, out);
}

__global__ void chain_add(int n, const double *R in, double *R out, int link) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n)
    out[n + i] = in[i] + (link ? 0.5 * out[i] : 0);
}
__global__ void chain_mirror(int n, double *out) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n)
    out[i] = 0.5 * (out[n + i] + out[2 * n - 1 - i]);
}
static void launch_chain(int n, const double *in, double *out) {
  for (int link = 0; link < LINKS; link++) {
    chain_add<<<cdiv(n, 256), 256>>>(n, in, out, link);
    chain_mirror<<<cdiv(n, 256), 256>>>(n, out);
  }
}

#define MEASURE(shape, T, inputs, outputs)                                                         \
  T *IN = dev(in, inputs), *OUT = dev(out, outputs);                                               \
  TIME(launch_##shape(n, IN, OUT); SYNC);                                                          \
  back(out, OUT, outputs)
static int run_shape(const char *name) {
  SHAPES(RUN_SHAPE)
  return 3;
}
