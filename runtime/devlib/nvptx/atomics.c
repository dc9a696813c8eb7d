// The GPU's atomic sum of floats takes subnormal numbers for zero. That changes nothing when the
// term is large enough: a subnormal total is then lost in rounding, and no result is subnormal.
#include <stdbool.h>
#include <stdint.h>

static const float LEAST_SAFE_TERM = 0x1p-100f;

// A term that leaves the total as it is, such as zero, needs no store.
static float add_exactly(float *address, float term) {
  int32_t old = *(volatile int32_t *)address;
  for (;;) {
    int32_t sum = __builtin_bit_cast(int32_t, __builtin_bit_cast(float, old) + term);
    if (sum == old ||
        __scoped_atomic_compare_exchange_n((int32_t *)address, &old, sum, false, __ATOMIC_RELAXED,
                                           __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))
      return __builtin_bit_cast(float, old);
  }
}

__attribute__((always_inline)) float __gw_add_float(float *address, float term) {
  if (__builtin_expect(__builtin_fabsf(term) < LEAST_SAFE_TERM, 0))
    return add_exactly(address, term);
  return __scoped_atomic_fetch_add(address, term, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
