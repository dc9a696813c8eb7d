// The GPU's atomic sum of floats takes subnormal numbers for zero. That changes nothing when the
// term is large enough: a subnormal total is then lost in rounding, and no result is subnormal.
#include <stdint.h>

static const float LEAST_SAFE_TERM = 0x1p-100f;

// Returns the old bits. Clang's builtin would be atomic for the whole system, which is slower.
static int32_t swap_if(float *address, int32_t expected, int32_t desired) {
  int32_t old;
  __asm__ volatile("atom.relaxed.gpu.cas.b32 %0, [%1], %2, %3;"
                   : "=r"(old)
                   : "l"(address), "r"(expected), "r"(desired)
                   : "memory");
  return old;
}

// Zeros are common, and change only a total of minus zero. Nothing need wait for that.
static int32_t add_zero(float *address, float zero) {
  return swap_if(address, INT32_MIN, __builtin_bit_cast(int32_t, zero));
}

// A term that leaves the total as it is needs no store.
static int32_t add_exactly(float *address, float term) {
  for (int32_t old = *(volatile int32_t *)address;;) {
    int32_t sum = __builtin_bit_cast(int32_t, __builtin_bit_cast(float, old) + term);
    int32_t seen = sum == old ? old : swap_if(address, old, sum);
    if (seen == old)
      return old;
    old = seen;
  }
}

__attribute__((always_inline)) float __gw_add_float(float *address, float term) {
  if (__builtin_expect(__builtin_fabsf(term) < LEAST_SAFE_TERM, 0))
    return __builtin_bit_cast(float,
                              term == 0 ? add_zero(address, term) : add_exactly(address, term));
  return __scoped_atomic_fetch_add(address, term, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
