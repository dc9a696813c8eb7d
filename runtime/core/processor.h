// What differs between x86-64 and AArch64, apart from sim's fibers.
#ifndef GANGWAY_CORE_PROCESSOR_H
#define GANGWAY_CORE_PROCESSOR_H

// For the body of a loop that waits. AArch64's `yield` takes no time, so this empties the pipeline.
static inline void processor_pause(void) {
#ifdef __aarch64__
  __asm__ volatile("isb");
#else
  __builtin_ia32_pause();
#endif
}

#endif
