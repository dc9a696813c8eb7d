// ThreadSanitizer would report libomp's own mutexes.
#include "core/sanitizer.h"

#include "core/base.h"

#include <stdlib.h>

// The driver makes these its default options in a program with OpenMP.
EXPORT const char *__gw_tsan_options(void) {
  return "ignore_noninstrumented_modules=1";
}

__attribute__((weak, visibility("default"))) const char *__tsan_default_options(void);

// Archer, which tells it of libomp's other constructs, warns unless the variable has the option.
__attribute__((constructor)) static void tell_archer(void) {
  if (__tsan_default_options != NULL && __tsan_default_options() == __gw_tsan_options())
    setenv("TSAN_OPTIONS", __gw_tsan_options(), 0);
}
