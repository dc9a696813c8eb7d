// The reference for algorithms.cpp: CUB, with its scratch memory allocated beforehand. As there, a
// time includes the wait, and the return of a sum or a count to the host.
#include "algorithms.hpp"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

__global__ void fill(unsigned *keys) {
  long i = long(blockIdx.x) * blockDim.x + threadIdx.x;
  keys[i] = key_at(i);
}

static unsigned fetch(const unsigned *device) {
  unsigned value;
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

int main(int, char **argv) {
  const Expected expected;
  const int count = key_count;
  size_t room = 2 * key_count * sizeof(unsigned) + (1 << 20);
  unsigned *keys, *out, *slot, result = 0;
  void *scratch;
  cudaMalloc(&keys, count * sizeof(unsigned));
  cudaMalloc(&out, count * sizeof(unsigned));
  cudaMalloc(&slot, sizeof(unsigned));
  cudaMalloc(&scratch, room);
  auto reset = [&] {
    fill<<<count / 256, 256>>>(keys);
    cudaDeviceSynchronize();
  };
  auto reduce = [&] {
    cub::DeviceReduce::Sum(scratch, room, keys, slot, count);
    result = fetch(slot);
  };
  auto reduce_functor = [&] {
    cub::DeviceReduce::Reduce(scratch, room, keys, slot, count, Larger(), 0u);
    result = fetch(slot);
  };
  auto scan = [&] {
    cub::DeviceScan::InclusiveSum(scratch, room, keys, out, count);
    cudaDeviceSynchronize();
  };
  auto copy_if = [&] {
    cub::DeviceSelect::If(scratch, room, keys, out, slot, count, IsOdd());
    result = fetch(slot);
  };
  const unsigned *sorted = keys;
  auto sort = [&] {
    cub::DoubleBuffer<unsigned> buffers(keys, out);
    cub::DeviceRadixSort::SortKeys(scratch, room, buffers, count);
    cudaDeviceSynchronize();
    sorted = buffers.Current();
  };
  auto sort_functor = [&] {
    cub::DeviceMergeSort::SortKeys(scratch, room, keys, count, Below());
    cudaDeviceSynchronize();
    sorted = keys;
  };
  auto is_sorted = [&] { return fetch(sorted + count - 1) == expected.largest; };
  bool is_ok = measure(++argv, "reduce", reset, reduce, [&] { return result == expected.sum; });
  is_ok &= measure(argv, "reduce_functor", reset, reduce_functor,
                   [&] { return result == expected.largest; });
  is_ok &= measure(argv, "scan", reset, scan, [&] { return fetch(out + count - 1) == expected.sum; });
  is_ok &= measure(argv, "copy_if", reset, copy_if, [&] { return result == expected.odd; });
  is_ok &= measure(argv, "sort", reset, sort, is_sorted);
  is_ok &= measure(argv, "sort_functor", reset, sort_functor, is_sorted);
  return !is_ok;
}
