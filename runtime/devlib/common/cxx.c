// What C++'s headers call. A kernel cannot throw, so a failed check such as that of vector::at()
// says what failed and stops. The names are the Itanium ABI's.
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void stop(const char *what) {
  printf("device code cannot throw: %s\n", what);
  abort();
}

static void *allocate(size_t bytes) {
  void *memory = malloc(bytes ? bytes : 1);
  if (!memory)
    stop("std::bad_alloc");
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
#define THROWS(name, what)                                                                         \
  __attribute__((always_inline)) _Noreturn void name(void) {                                       \
    stop(what);                                                                                    \
  }
#define THROWS_MESSAGE(name)                                                                       \
  __attribute__((always_inline)) _Noreturn void name(const char *message) {                        \
    stop(message);                                                                                 \
  }

OPERATOR_NEW(_Znwm)
OPERATOR_NEW(_Znam)
OPERATOR_DELETE(_ZdlPv, _ZdlPvm)
OPERATOR_DELETE(_ZdaPv, _ZdaPvm)
THROWS(_ZSt17__throw_bad_allocv, "std::bad_alloc")
THROWS(_ZSt28__throw_bad_array_new_lengthv, "std::bad_array_new_length")
THROWS(_ZSt25__throw_bad_function_callv, "std::bad_function_call")
THROWS(_ZSt9terminatev, "std::terminate")
THROWS(__cxa_pure_virtual, "a pure virtual function was called")
THROWS_MESSAGE(_ZSt19__throw_logic_errorPKc)
THROWS_MESSAGE(_ZSt20__throw_length_errorPKc)
THROWS_MESSAGE(_ZSt20__throw_out_of_rangePKc)

__attribute__((always_inline)) _Noreturn void _ZSt24__throw_out_of_range_fmtPKcz(const char *format,
                                                                                 ...) {
  (void)format;
  stop("std::out_of_range");
}

// With -D_GLIBCXX_ASSERTIONS.
_Noreturn void _ZSt21__glibcxx_assert_failPKciS0_S0_(const char *file, int line,
                                                     const char *function, const char *condition) {
  printf("%s:%d: %s: Assertion '%s' failed.\n", file, line, function, condition);
  abort();
}
