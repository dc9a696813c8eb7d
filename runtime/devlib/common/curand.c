// cuRAND's XORWOW generator for device code, with the same numbers as curand_kernel.h gives.
#include "openacc_curand.h"

#include <math.h>
#include <stdint.h>

enum { WORDS = 5, BITS = 32 * WORDS, COUNTER_STEP = 362437 };

// A step of the generator is linear over GF(2). So n steps are the polynomial x^n, modulo the
// step's characteristic polynomial.
typedef struct {
  uint32_t words[WORDS];
} Bits;
static const Bits X_TO_THE_160 = {{0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e}};
// Subsequences are 2^67 steps apart.
static const Bits SUBSEQUENCE = {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}};

static void step(uint32_t *v) {
  uint32_t t = v[0] ^ v[0] >> 2;
  for (int i = 0; i + 1 < WORDS; i++)
    v[i] = v[i + 1];
  v[WORDS - 1] ^= v[WORDS - 1] << 4 ^ t ^ t << 1;
}

static void add_if(Bits *sum, const uint32_t *words, uint32_t bit) {
  for (int i = 0; i < WORDS; i++)
    sum->words[i] ^= words[i] & -bit;
}

// Multiplies by x, and returns the bit that left.
static uint32_t shift(Bits *bits) {
  uint32_t carry = 0;
  for (int i = 0; i < WORDS; i++) {
    uint32_t top = bits->words[i] >> 31;
    bits->words[i] = bits->words[i] << 1 | carry;
    carry = top;
  }
  return carry;
}

static Bits product(Bits a, Bits b) {
  Bits result = {{0}};
  for (int i = 0; i < BITS; i++) {
    add_if(&result, X_TO_THE_160.words, shift(&result));
    add_if(&result, a.words, shift(&b));
  }
  return result;
}

static void jump(curandState_t *state, Bits distance, uint64_t times) {
  Bits power = {{1}}, result = {{0}};
  if (!times)
    return;
  for (; times; times >>= 1, distance = product(distance, distance))
    if (times & 1)
      power = product(power, distance);
  for (int i = 0; i < BITS; i++) {
    step(result.words);
    add_if(&result, state->v, shift(&power));
  }
  for (int i = 0; i < WORDS; i++)
    state->v[i] = result.words[i];
}

void skipahead(unsigned long long count, curandState_t *state) {
  jump(state, (Bits){{2}}, count);
  state->d += COUNTER_STEP * (uint32_t)count;
}

void skipahead_sequence(unsigned long long count, curandState_t *state) {
  jump(state, SUBSEQUENCE, count);
}

void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                 curandState_t *state) {
  uint32_t low = ((uint32_t)seed ^ 0xaad26b49) * 1099087573;
  uint32_t high = ((uint32_t)(seed >> 32) ^ 0xf7dcefdd) * 2591861531U;
  *state = (curandState_t){
      .d = 6615241 + low + high,
      .v = {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}

unsigned curand(curandState_t *state) {
  step(state->v);
  state->d += COUNTER_STEP;
  return state->v[WORDS - 1] + state->d;
}

// ---- Distributions

float curand_uniform(curandState_t *state) {
  return (float)curand(state) * 0x1p-32f + 0x1p-33f;
}

double curand_uniform_double(curandState_t *state) {
  uint64_t low = curand(state);
  return (double)(low ^ (uint64_t)curand(state) << 21) * 0x1p-53 + 0x1p-54;
}

// Box and Muller's method gives two at a time.
#define NORMAL(name, Real, uniform, suffix, has_extra, extra)                                      \
  Real name(curandState_t *state) {                                                                \
    state->has_extra ^= 1;                                                                         \
    if (!state->has_extra)                                                                         \
      return state->extra;                                                                         \
    Real radius = __builtin_sqrt##suffix(-2 * log##suffix(uniform(state)));                        \
    Real angle = (Real)(2 * M_PI) * uniform(state);                                                \
    state->extra = radius * cos##suffix(angle);                                                    \
    return radius * sin##suffix(angle);                                                            \
  }
NORMAL(curand_normal, float, curand_uniform, f, boxmuller_flag, boxmuller_extra)
NORMAL(curand_normal_double, double, curand_uniform_double, , boxmuller_flag_double,
       boxmuller_extra_double)

float curand_log_normal(curandState_t *state, float mean, float deviation) {
  return expf(mean + deviation * curand_normal(state));
}

double curand_log_normal_double(curandState_t *state, double mean, double deviation) {
  return exp(mean + deviation * curand_normal_double(state));
}
