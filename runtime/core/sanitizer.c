#include "core/base.h"

// The driver makes this ThreadSanitizer's default, which would report libomp's own mutexes.
EXPORT const char *__gw_tsan_suppressions(void) {
  return "called_from_lib:libomp.so\n";
}
