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

// A thread keeps a column of the element in registers, and the block one plane in shared memory.
__global__ void spectral_kernel(int n, const double *R in, double *R out) {
  __shared__ double d[NODES][NODES + 1], plane[NODES][NODES], r[NODES][NODES], s[NODES][NODES];
  int i = threadIdx.x, j = threadIdx.y, p = blockIdx.x * CUBE + j * NODES + i;
  double u[NODES], w[NODES] = {};
  d[j][i] = in[j * NODES + i];
  for (int k = 0; k < NODES; k++)
    u[k] = in[CUBE + p + k * NODES * NODES];
#pragma unroll
  for (int k = 0; k < NODES; k++) {
    double x = 0, y = 0, z = 0, factor = in[(1 + n) * CUBE + p + k * NODES * NODES];
    plane[j][i] = u[k];
    __syncthreads();
    for (int l = 0; l < NODES; l++)
      x += d[l][i] * plane[j][l], y += d[l][j] * plane[l][i], z += d[l][k] * u[l];
    r[j][i] = factor * x, s[j][i] = factor * y;
    __syncthreads();
    for (int l = 0; l < NODES; l++)
      w[k] += d[i][l] * r[j][l] + d[j][l] * s[l][i], w[l] += d[l][k] * factor * z;
  }
  for (int k = 0; k < NODES; k++)
    out[p + k * NODES * NODES] = w[k];
}
static void launch_spectral(int n, const double *in, double *out) {
  spectral_kernel<<<n, dim3(NODES, NODES)>>>(n, in, out);
}

// Each thread walks down k with its column in registers.
template <int RADIUS, int PLANES> __global__ void star_kernel(int n, const float *R in, float *R out) {
  int i = blockIdx.x * 32 + threadIdx.x, j = RADIUS + blockIdx.y * 8 + threadIdx.y;
  int first = RADIUS + blockIdx.z * PLANES, p = (first * n + j) * n + i;
  if (i < RADIUS || i >= n - RADIUS || j >= n - RADIUS)
    return;
  float column[2 * RADIUS + 1];
  for (int r = 0; r < 2 * RADIUS; r++)
    column[r + 1] = in[p + (r - RADIUS) * n * n];
#pragma unroll
  for (int k = 0; k < PLANES; k++, p += n * n) {
    if (first + k >= n - RADIUS)
      break;
    for (int r = 0; r < 2 * RADIUS; r++)
      column[r] = column[r + 1];
    column[2 * RADIUS] = in[p + RADIUS * n * n];
    float s = in[0] * column[RADIUS];
    for (int r = 1; r <= RADIUS; r++)
      s += in[r] * (in[p - r] + in[p + r] + in[p - r * n] + in[p + r * n] + column[RADIUS - r] +
                    column[RADIUS + r]);
    out[p] = s;
  }
}
static void launch_star(int n, const float *in, float *out) {
  star_kernel<4, 16><<<dim3(cdiv(n, 32), cdiv(n - 8, 8), cdiv(n - 8, 16)), dim3(32, 8)>>>(n, in, out);
}

template <bool MAX> __device__ float warp_reduce(float v) {
  for (int o = 16; o; o /= 2) {
    float w = __shfl_xor_sync(~0u, v, o);
    v = MAX ? fmaxf(v, w) : v + w;
  }
  return v;
}

// A warp keeps its row, of up to 1,024 values, in registers.
template <bool SOFTMAX> __global__ void row_kernel(int n, int width, const float *R in, float *R out) {
  int row = blockIdx.x * 4 + threadIdx.y, p = row * width + threadIdx.x;
  if (row >= n)
    return;
  float v[32], most = -INFINITY, sum = 0;
  for (int k = 0; k < 32; k++)
    v[k] = threadIdx.x + 32 * k < width ? in[p + 32 * k] : SOFTMAX ? -INFINITY : 0;
  if (SOFTMAX) {
    for (int k = 0; k < 32; k++)
      most = fmaxf(most, v[k]);
    most = warp_reduce<true>(most);
  }
#pragma unroll
  for (int k = 0; k < 32; k++)
    sum += v[k] = SOFTMAX ? expf(v[k] - most) : v[k];
  sum = warp_reduce<false>(sum);
#pragma unroll
  for (int k = 0; k < 32; k++)
    if (threadIdx.x + 32 * k < width)
      out[p + 32 * k] = v[k] / sum;
}
static void launch_softmax(int n, const float *in, float *out) {
  row_kernel<true><<<cdiv(n, 4), dim3(32, 4)>>>(n, shape_width, in, out);
}
static void launch_normalize(int n, const float *in, float *out) {
  row_kernel<false><<<cdiv(n, 4), dim3(32, 4)>>>(n, shape_width, in, out);
}

// A warp scans its row by shuffles, which changes the order of the sums.
__global__ void row_scan_kernel(int n, int width, const float *R in, float *R out) {
  int row = blockIdx.x * 4 + threadIdx.y;
  float before = 0, v[8];
  for (int first = threadIdx.x; row < n && first - (int)threadIdx.x < width; first += 256) {
    for (int k = 0; k < 8; k++)
      v[k] = first + 32 * k < width ? in[row * width + first + 32 * k] : 0;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      for (int o = 1; o < 32; o *= 2) {
        float w = __shfl_up_sync(~0u, v[k], o);
        v[k] += threadIdx.x >= o ? w : 0;
      }
      if (first + 32 * k < width)
        out[row * width + first + 32 * k] = before + v[k];
      before += __shfl_sync(~0u, v[k], 31);
    }
  }
}
static void launch_row_scan(int n, const float *in, float *out) {
  row_scan_kernel<<<cdiv(n, 4), dim3(32, 4)>>>(n, shape_width, in, out);
}

__global__ void short_rows_kernel(int n, int width, const float *R in, float *R out) {
  int row = blockIdx.x * 256 + threadIdx.x;
  if (row >= n)
    return;
  float sum = 0;
  for (int i = 0; i < width; i++)
    sum += in[row * width + i];
  out[row] = sum;
}
static void launch_short_rows(int n, const float *in, float *out) {
  short_rows_kernel<<<cdiv(n, 256), 256>>>(n, shape_short, in, out);
}

__global__ void hand_tiled_kernel(int n, const double *R in, double *R out) {
  __shared__ double tile[32][33];
  int top = blockIdx.x * 32, left = blockIdx.y * 32, x = threadIdx.x;
  for (int k = 0, y = threadIdx.y; k < 4; k++, y += 8)
    if (top + x < n && left + y < n)
      out[(n + left + y) * n + top + x] = (tile[y][x] = in[(left + y) * n + top + x]) + 1;
  __syncthreads();
  for (int k = 0, y = threadIdx.y; k < 4; k++, y += 8)
    if (top + y < n && left + x < n)
      out[(top + y) * n + left + x] = tile[x][y];
}
static void launch_hand_tiled(int n, const double *in, double *out) {
  hand_tiled_kernel<<<dim3(cdiv(n, 32), cdiv(n, 32)), dim3(32, 8)>>>(n, in, out);
}

// The grid's dimensions spare it the divisions.
__global__ void unflatten_kernel(int n, int depth, const float *R in, float *R out) {
#pragma unroll 4
  for (int i = threadIdx.x; i < n; i += 256)
    out[(blockIdx.y * depth + blockIdx.x) * n + i] = in[(blockIdx.x * n + blockIdx.y) * n + i];
}
static void launch_unflatten(int n, const float *in, float *out) {
  unflatten_kernel<<<dim3(shape_short, n), 256>>>(n, shape_short, in, out);
}

__global__ void passes_kernel(int n, const double *R in, double *R out) {
  int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n) {
    double a = 2 * in[i], b = a + in[i];
    out[i] = a *= b;
    out[n + i] = b + a;
  }
}
static void launch_passes(int n, const double *in, double *out) {
  passes_kernel<<<cdiv(n, 256), 256>>>(n, in, out);
}

#define MEASURE(shape, T, inputs, outputs)                                                         \
  T *IN = dev(in, inputs), *OUT = dev(out, outputs);                                               \
  TIME(launch_##shape(n, IN, OUT); SYNC);                                                          \
  back(out, OUT, outputs)
static int run_shape(const char *name) {
  SHAPES(RUN_SHAPE)
  return 3;
}
