// The intrinsic procedures of CUDA Fortran; runtime/fortran/cuda/modules.txt declares them. A last
// letter tells the type: I and L for integers, S and D for reals.
#include <math.h>
#include <stdbool.h>

// No branch may be given its own copy of a call that a warp makes together. The optimiser drops the
// mark from functions that make no such call.
#pragma clang attribute push(__attribute__((convergent)), apply_to = function)

#include "gangway/abi/cuda.h"
#include "gangway/abi/simt.h"

enum { WARP = 32 };
#define WHOLE_WARP UINT32_MAX
#define EACH_INTEGER(X) X(I, int32_t) X(L, int64_t)
#define EACH_REAL(X) X(S, float) X(D, double)

// ---- Barriers and votes

int32_t __gw_cuda_syncthreads_count(int32_t vote) {
  return __gw_barrier_count(vote);
}

int32_t __gw_cuda_syncthreads_or(int32_t vote) {
  return __gw_barrier_count(vote) != 0;
}

int32_t __gw_cuda_syncthreads_and(int32_t vote) {
  return __gw_barrier_count(!vote) == 0;
}

void __gw_cuda_syncwarp(const uint32_t *mask) {
  __gw_warp_barrier(mask ? *mask : WHOLE_WARP);
}

int32_t __gw_cuda_any_sync(uint32_t mask, int32_t vote) {
  return __gw_ballot(mask, vote) != 0;
}

int32_t __gw_cuda_all_sync(uint32_t mask, int32_t vote) {
  return __gw_ballot(mask, !vote) == 0;
}

uint32_t __gw_cuda_ballot_sync(uint32_t mask, int32_t vote) {
  return __gw_ballot(mask, vote);
}

uint32_t __gw_cuda_ballot(int32_t vote) {
  return __gw_ballot(__gw_cuda_activemask(), vote);
}

int32_t __gw_cuda_anythread(int32_t vote) {
  return __gw_cuda_ballot(vote) != 0;
}

int32_t __gw_cuda_allthreads(int32_t vote) {
  return __gw_cuda_ballot(!vote) == 0;
}

// ---- Shuffles. A warp is cut into segments of `width` lanes, and a thread that would read outside
// its own keeps its value.

typedef enum { FROM_LANE, FROM_BELOW, FROM_ABOVE, FROM_PARTNER } Source;

static int32_t source_lane(Source source, int32_t operand, const int32_t *given_width) {
  int32_t lane = __gw_warp_lane(), last = (given_width ? *given_width : WARP) - 1;
  if (source == FROM_LANE) // Fortran counts lanes from 1
    return (lane & ~last) | ((operand - 1) & last);
  if (source == FROM_BELOW)
    return operand <= (lane & last) ? lane - operand : lane;
  int32_t other = source == FROM_ABOVE ? lane + operand : lane ^ operand;
  return other <= (lane | last) ? other : lane;
}

static int32_t shuffle_int32_t(uint32_t mask, int32_t value, int32_t lane) {
  return __gw_shuffle(mask, value, lane);
}

static int64_t shuffle_int64_t(uint32_t mask, int64_t value, int32_t lane) {
  uint64_t low = (uint32_t)__gw_shuffle(mask, (int32_t)value, lane);
  return (int64_t)(low | (uint64_t)__gw_shuffle(mask, (int32_t)(value >> 32), lane) << 32);
}

#define SHUFFLE(name, letter, T, Bits, source)                                                     \
  T __gw_cuda_##name##_sync##letter(uint32_t mask, T value, int32_t operand,                       \
                                    const int32_t *width) {                                        \
    return __builtin_bit_cast(T, shuffle_##Bits(mask, __builtin_bit_cast(Bits, value),             \
                                                source_lane(source, operand, width)));             \
  }                                                                                                \
  T __gw_cuda_##name##letter(T value, int32_t operand, const int32_t *width) {                     \
    return __gw_cuda_##name##_sync##letter(WHOLE_WARP, value, operand, width);                     \
  }

#define MATCH(letter, T, Bits)                                                                     \
  uint32_t __gw_cuda_match_any_sync##letter(uint32_t mask, T value) {                              \
    Bits own = __builtin_bit_cast(Bits, value);                                                    \
    uint32_t equal = 0;                                                                            \
    for (uint32_t rest = __gw_ballot(mask, 1); rest; rest &= rest - 1)                             \
      equal |= shuffle_##Bits(mask, own, __builtin_ctz(rest)) == own ? rest & -rest : 0;           \
    return equal;                                                                                  \
  }                                                                                                \
  uint32_t __gw_cuda_match_all_sync##letter(uint32_t mask, T value, int32_t *are_equal) {          \
    uint32_t equal = __gw_cuda_match_any_sync##letter(mask, value);                                \
    *are_equal = equal == __gw_ballot(mask, 1);                                                    \
    return *are_equal ? mask : 0;                                                                  \
  }

#define WARP_FUNCTIONS(letter, T, Bits)                                                            \
  SHUFFLE(shfl, letter, T, Bits, FROM_LANE)                                                        \
  SHUFFLE(shfl_up, letter, T, Bits, FROM_BELOW)                                                    \
  SHUFFLE(shfl_down, letter, T, Bits, FROM_ABOVE)                                                  \
  SHUFFLE(shfl_xor, letter, T, Bits, FROM_PARTNER)                                                 \
  MATCH(letter, T, Bits)
WARP_FUNCTIONS(I, int32_t, int32_t)
WARP_FUNCTIONS(L, int64_t, int64_t)
WARP_FUNCTIONS(S, float, int32_t)
WARP_FUNCTIONS(D, double, int64_t)

// ---- Atomics

// NOLINTBEGIN(bugprone-macro-parentheses)
#define UPDATE(name, letter, T)                                                                    \
  T __gw_cuda_atomic##name##letter(T *address, T value) {                                          \
    return __atomic_fetch_##name(address, value, __ATOMIC_RELAXED);                                \
  }

#define ATOMICS(letter, T)                                                                         \
  UPDATE(add, letter, T)                                                                           \
  UPDATE(max, letter, T)                                                                           \
  UPDATE(min, letter, T)                                                                           \
  T __gw_cuda_atomicsub##letter(T *address, T value) {                                             \
    return __gw_cuda_atomicadd##letter(address, -value);                                           \
  }                                                                                                \
  T __gw_cuda_atomicexch##letter(T *address, T value) {                                            \
    __atomic_exchange(address, &value, &value, __ATOMIC_RELAXED);                                  \
    return value;                                                                                  \
  }                                                                                                \
  T __gw_cuda_atomiccas##letter(T *address, T expected, T value) {                                 \
    __atomic_compare_exchange(address, &expected, &value, false, __ATOMIC_RELAXED,                 \
                              __ATOMIC_RELAXED);                                                   \
    return expected;                                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)
EACH_INTEGER(ATOMICS)
EACH_REAL(ATOMICS)

#define BIT_ATOMICS(letter, T) UPDATE(and, letter, T) UPDATE(or, letter, T) UPDATE(xor, letter, T)
EACH_INTEGER(BIT_ATOMICS)

uint32_t __gw_cuda_atomicinc(uint32_t *address, uint32_t most) {
  return __scoped_atomic_fetch_uinc(address, most, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}

uint32_t __gw_cuda_atomicdec(uint32_t *address, uint32_t most) {
  return __scoped_atomic_fetch_udec(address, most, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
}

// ---- Arithmetic

#define FUNCTION(result, name, parameters, value)                                                  \
  result __gw_cuda_##name parameters {                                                             \
    return value;                                                                                  \
  }

#define BIT_COUNTS(letter, T)                                                                      \
  FUNCTION(int32_t, popc##letter, (T x), __builtin_popcountg((u##T)x))                             \
  FUNCTION(int32_t, clz##letter, (T x), __builtin_clzg((u##T)x, (int)sizeof x * 8))                \
  FUNCTION(int32_t, ffs##letter, (T x), __builtin_ctzg((u##T)x, -1) + 1)                           \
  FUNCTION(T, brev##letter, (T x), __builtin_elementwise_bitreverse(x))
EACH_INTEGER(BIT_COUNTS)

#define REAL_FUNCTIONS(letter, T)                                                                  \
  FUNCTION(T, rsqrt##letter, (T x), 1 / __builtin_elementwise_sqrt(x))                             \
  FUNCTION(T, fma##letter, (T x, T y, T z), __builtin_elementwise_fma(x, y, z))                    \
  FUNCTION(T, divide##letter, (T x, T y), x / y)
EACH_REAL(REAL_FUNCTIONS)

#define LOADS(letter, T)                                                                           \
  FUNCTION(T, load##letter, (const T *x), *x)                                                      \
  FUNCTION(T, load_afresh##letter, (const volatile T *x), *x)
EACH_INTEGER(LOADS)
EACH_REAL(LOADS)

FUNCTION(float, saturate, (float x), x > 0 ? x < 1 ? x : 1 : 0)
FUNCTION(int32_t, mul24, (int32_t x, int32_t y),
         (int32_t)((uint32_t)((int32_t)((uint32_t)x << 8) >> 8) *
                   (uint32_t)((int32_t)((uint32_t)y << 8) >> 8)))
FUNCTION(int32_t, mulhi, (int32_t x, int32_t y), (int32_t)((int64_t)x * y >> 32))
FUNCTION(uint32_t, umulhi, (uint32_t x, uint32_t y), (uint32_t)((uint64_t)x * y >> 32))
FUNCTION(int32_t, float_as_int, (float x), __builtin_bit_cast(int32_t, x))
FUNCTION(float, int_as_float, (int32_t x), __builtin_bit_cast(float, x))
FUNCTION(int64_t, double_as_longlong, (double x), __builtin_bit_cast(int64_t, x))
FUNCTION(double, longlong_as_double, (int64_t x), __builtin_bit_cast(double, x))
FUNCTION(int32_t, clock, (void), (int32_t)__gw_cuda_clock64())

void __gw_cuda_sincosS(float x, float *sine, float *cosine) {
  *sine = sinf(x);
  *cosine = cosf(x);
}

void __gw_cuda_sincosD(double x, double *sine, double *cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

#pragma clang attribute pop
