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

#endif

#endif
