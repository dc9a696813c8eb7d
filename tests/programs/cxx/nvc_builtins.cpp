// What libraries use when they take the compiler for nvc++, and host-only code that they put in regions.
// FLAGS: -std=c++17
#include <cassert>
#include <nv/target>
#include <openacc.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#ifndef __NVCOMPILER
#error the source must see the compiler that CMake does
#endif

static int place() {
  if target (nv::target::is_host)
    return acc_get_num_devices(acc_device_host);
  else if target (nv::target::provides(nv::target::sm_70))
    return 2;
  return 3;
}

static void targets() {
  int found[3];
#pragma acc serial copyout(found)
  {
    found[0] = place();
    found[1] = 1 + __builtin_is_device_code();
    NV_IF_TARGET(NV_IS_DEVICE, (found[2] = 2;), (found[2] = 1;))
  }
  acc_device_t type = acc_get_device_type();
  int expected = type == acc_device_host || type == acc_device_multicore ? 1 : 2;
  assert(place() == 1 && found[0] == expected && found[1] == expected && found[2] == expected);
}

// Each lane of each gang has its own element, so the sizes must be the ones named.
static void places(int gangs, int lanes) {
  int own[3 * 48] = {}, sum = 0;
#pragma acc parallel loop gang vector num_gangs(gangs) vector_length(lanes) copy(own) reduction(+ : sum)
  for (int i = 0; i < 1000; i++) {
    own[__pgi_gangidx() * lanes + __pgi_vectoridx()]++;
    sum += __pgi_vectoridx() == i % lanes;
  }
  assert(sum == 1000);
  for (int count : own)
    sum -= count;
  assert(sum == 0);
}

// The program's own function wins.
static long atomicSub(long *, long) { return 42; }

static void atomics() {
  int most = 0, winners = 0;
  unsigned ring = 0;
  double total = 0, lock = 0;
#pragma acc parallel loop copy(most, winners, ring, total, lock)
  for (int i = 0; i < 100; i++) {
    atomicMax(&most, i);
    atomicAdd(&total, 0.5);
    atomicInc(&ring, 6);
    atomicAdd(&winners, atomicCAS(&lock, 0.0, 1.0) == 0);
  }
  long unused = 0;
  assert(most == 99 && total == 50 && ring == 2 && winners == 1 && atomicSub(&unused, 1) == 42);
}

// Kokkos reads the result of this copy without a wait.
static void download() {
  int sent = 7, received = 0;
  void *device = acc_malloc(sizeof sent);
  acc_memcpy_to_device_async(device, &sent, sizeof sent, acc_async_noval);
  acc_memcpy_from_device_async(&received, device, sizeof sent, acc_async_noval);
  assert(received == 7);
  acc_free(device);
}

#ifdef __SSE2__
static int packed(float x) {
  __m128 values = _mm_set_ps(x, -x, 2.5f, 1e20f), low = _mm_set1_ps(-1);
  asm("# a comment");
  asm("maxps %[a], %[b]" : [b] "+x"(low) : [a] "x"(values));
  asm("" : "+x"(low));
  __m128i whole = _mm_srai_epi32(_mm_cvtps_epi32(_mm_min_ps(low, values)), 1);
  return _mm_movemask_ps(values) + whole[0] % 1000 + whole[1] % 1000 + (whole[1] >> 32);
}
#else
static int packed(float x) { return x; }
#endif

static double logarithm(double x) { return x * double(__builtin_logl(2.0L) / __builtin_logl(4.0L)); }

static void host_instructions() {
  int found[20];
#pragma acc parallel loop copyout(found)
  for (int i = 0; i < 20; i++)
    found[i] = packed(i * 1.5f - 9) + logarithm(2 * i);
  for (int i = 0; i < 20; i++)
    assert(found[i] == packed(i * 1.5f - 9) + i);
}

int main() {
  targets();
  places(3, 48);
  atomics();
  download();
  host_instructions();
}
