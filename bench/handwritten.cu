// The reference for handwritten.cuf.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

constexpr int tile = 32, threads = 256, side = 512, order = 4096, repeats = 21;

__global__ void stencil(const double *__restrict__ u, double *__restrict__ v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int j = blockIdx.y * blockDim.y + threadIdx.y;
  int k = blockIdx.z * blockDim.z + threadIdx.z;
  int at = (k * n + j) * n + i;
  if (i > 0 && i < n - 1 && j > 0 && j < n - 1 && k > 0 && k < n - 1)
    v[at] = u[at - 1] + u[at + 1] + u[at - n] + u[at + n] + u[at - n * n] + u[at + n * n] - 5 * u[at];
}

__global__ void product(const float *__restrict__ a, const float *__restrict__ b,
                        float *__restrict__ c, int n) {
  __shared__ float left[tile][tile], right[tile][tile];
  int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * tile + x, j = blockIdx.y * tile + y;
  float total = 0;
  for (int start = 0; start < n; start += tile) {
    left[y][x] = a[(start + y) * n + i];
    right[y][x] = b[j * n + start + x];
    __syncthreads();
    for (int k = 0; k < tile; k++)
      total += left[k][x] * right[y][k];
    __syncthreads();
  }
  c[j * n + i] = total;
}

__global__ void reduction(const double *__restrict__ u, double *result, int n) {
  __shared__ double parts[threads];
  double total = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    total += u[i];
  parts[threadIdx.x] = total;
  for (int step = threads / 2; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step)
      parts[threadIdx.x] += parts[threadIdx.x + step];
  }
  if (threadIdx.x == 0)
    atomicAdd(result, parts[0]);
}

template <class T> __global__ void fill(T *array, T value) {
  array[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

template <class T> static T *filled(int count, T value) {
  T *array;
  cudaMalloc(&array, count * sizeof(T));
  fill<<<count / threads, threads>>>(array, value);
  return array;
}

template <class T, class Launch>
static void measure(const char *name, Launch launch, const T *sample, T expected) {
  std::vector<double> times;
  for (int round = 0; round <= repeats; round++) {
    auto start = std::chrono::steady_clock::now();
    launch();
    cudaDeviceSynchronize();
    std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    times.push_back(time.count());
  }
  std::sort(times.begin() + 1, times.end());
  T found = 0;
  cudaMemcpy(&found, sample, sizeof found, cudaMemcpyDeviceToHost);
  printf("RESULT %s %f %f %f %d %s\n", name, times[1 + repeats / 2], times[1], times.back(), repeats,
         found == expected ? "ok" : "WRONG");
}

int main() {
  const int cells = side * side * side;
  double *u = filled(cells, 1.), *v = filled(cells, 0.), *result = filled(threads, 0.);
  float *a = filled(order * order, 1.f), *b = filled(order * order, 2.f), *c = filled(order * order, 0.f);
  auto run_stencil = [&] { stencil<<<dim3(side / 64, side / 2, side / 2), dim3(64, 2, 2)>>>(u, v, side); };
  auto run_product = [&] { product<<<dim3(order / tile, order / tile), dim3(tile, tile)>>>(a, b, c, order); };
  auto run_reduction = [&] { reduction<<<4096, threads>>>(u, result, cells); };
  measure("stencil", run_stencil, v + side * side + side + 1, 1.);
  measure("product", run_product, c + order * order - 1, 2.f * order);
  measure("reduction", run_reduction, result, (repeats + 1.) * cells);
}
