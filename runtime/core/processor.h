// What differs between x86-64 and AArch64, apart from sim's fibers.
#ifndef GANGWAY_CORE_PROCESSOR_H
#define GANGWAY_CORE_PROCESSOR_H

#include <stdint.h>

// For the body of a loop that waits. AArch64's `yield` takes no time, so this empties the pipeline.
static inline void processor_pause(void) {
#ifdef __aarch64__
  __asm__ volatile("isb");
#else
  __builtin_ia32_pause();
#endif
}

// Between these two, floating-point exceptions do not trap on this thread. A GPU has no traps, and
// its driver does not expect the program's.
#ifdef __aarch64__

static inline void resume_traps(uint64_t control) {
  __asm__ volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

static inline uint64_t hold_traps(void) {
  enum { ENABLE_BITS = 0x9f00 };
  uint64_t control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  resume_traps(control & ~(uint64_t)ENABLE_BITS);
  return control;
}

// A thread's rounding mode, traps and treatment of subnormals, as one word.
static inline uint64_t float_modes(void) {
  uint64_t control;
  __asm__ volatile("mrs %0, fpcr" : "=r"(control));
  return control;
}

static inline uint64_t raised_exceptions(void) {
  uint64_t status;
  __asm__ volatile("mrs %0, fpsr" : "=r"(status) : : "memory");
  return status;
}

// Sets their flags, without a trap.
static inline void note_exceptions(uint64_t raised) {
  __asm__ volatile("msr fpsr, %0" : : "r"(raised | raised_exceptions()) : "memory");
}

// It also lowers the flags.
static inline void set_float_modes(uint64_t modes) {
  resume_traps(modes);
  __asm__ volatile("msr fpsr, xzr" : : : "memory");
}

#else

static inline void resume_traps(uint64_t control) {
  __builtin_ia32_ldmxcsr((unsigned)control);
}

static inline uint64_t hold_traps(void) {
  enum { MASK_BITS = 0x1f80 };
  uint64_t control = __builtin_ia32_stmxcsr();
  resume_traps(control | MASK_BITS);
  return control;
}

enum { RAISED_BITS = 0x3f };

// SSE's control bits, below those of the x87, which computes long double.
static inline uint64_t float_modes(void) {
  uint16_t x87;
  __asm__ volatile("fnstcw %0" : "=m"(x87));
  return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~(unsigned)RAISED_BITS);
}

static inline uint64_t raised_exceptions(void) {
  uint16_t x87;
  __asm__ volatile("fnstsw %0" : "=m"(x87));
  return (x87 | __builtin_ia32_stmxcsr()) & RAISED_BITS;
}

static inline void note_exceptions(uint64_t raised) {
  unsigned status = __builtin_ia32_stmxcsr();
  if (raised & ~status)
    __builtin_ia32_ldmxcsr(status | (unsigned)raised);
}

static inline void set_float_modes(uint64_t modes) {
  uint16_t x87 = (uint16_t)(modes >> 32);
  __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
  __builtin_ia32_ldmxcsr((unsigned)modes);
}

#endif

#endif
