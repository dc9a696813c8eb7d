// What C++'s headers call. The names are the Itanium ABI's. The compiler itself replaces what
// throws.
#include <stdio.h>
#include <stdlib.h>

_Noreturn void __gw_stop(const char *message);

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes ? bytes : 1);
  if (!memory)
    __gw_stop("device code throws std::bad_alloc");
  return memory;
}

#define OPERATOR_NEW(name)                                                                         \
  void *name(size_t bytes) {                                                                       \
    return allocate(bytes);                                                                        \
  }
#define OPERATOR_DELETE(name, sized_name)                                                          \
  void name(void *memory) {                                                                        \
    free(memory);                                                                                  \
  }                                                                                                \
  void sized_name(void *memory, size_t bytes) {                                                    \
    (void)bytes;                                                                                   \
    free(memory);                                                                                  \
  }

OPERATOR_NEW(_Znwm)
OPERATOR_NEW(_Znam)
OPERATOR_DELETE(_ZdlPv, _ZdlPvm)
OPERATOR_DELETE(_ZdaPv, _ZdaPvm)

_Noreturn void _ZSt9terminatev(void) {
  __gw_stop("device code calls std::terminate");
}

_Noreturn void __cxa_pure_virtual(void) {
  __gw_stop("device code calls a pure virtual function");
}

// With -D_GLIBCXX_ASSERTIONS.
_Noreturn void _ZSt21__glibcxx_assert_failPKciS0_S0_(const char *file, int line,
                                                     const char *function, const char *condition) {
  printf("%s:%d: %s: Assertion '%s' failed.\n", file, line, function, condition);
  abort();
}
