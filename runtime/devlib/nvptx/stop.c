// The ways that device code can stop. Each makes the launch fail, which the runtime reports.
#include <stddef.h>

// The driver's. It prints its arguments, with the thread's index, and stops the kernel.
_Noreturn void __assertfail(const char *condition, const char *file, unsigned line,
                            const char *function, size_t character_size);

_Noreturn void __assert_fail(const char *condition, const char *file, unsigned line,
                             const char *function) {
  __assertfail(condition, file, line, function, 1);
}

// Unlike a trap, this delivers what the kernel has printed.
_Noreturn void abort(void) {
  __assertfail("abort() is not called", "device code", 0, "abort", 1);
}
