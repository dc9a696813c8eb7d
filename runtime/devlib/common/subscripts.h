// -Mbounds' check, for kernels and for the host. Each defines how REPORT prints.
#include "gangway/abi/checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static __attribute__((noinline, cold)) _Noreturn void report(int64_t index, int64_t lower,
                                                             int64_t extent, const char *file,
                                                             int32_t line, const char *subject) {
  if (extent < 0)
    REPORT("%s:%d: error: %s is %" PRId64 ", outside its bounds %" PRId64 ":*\n", file, line,
           subject, index, lower);
  else
    REPORT("%s:%d: error: %s is %" PRId64 ", outside its bounds %" PRId64 ":%" PRId64 "\n", file,
           line, subject, index, lower, lower + extent - 1);
  abort();
}

void __gw_check_subscript(int64_t first, int64_t last, int64_t step, int64_t lower, int64_t extent,
                          const char *file, int32_t line, const char *subject) {
  if (step > 0 ? first > last : step < 0 && first < last)
    return;
  int64_t ends[] = {first, step ? last - (last - first) % step : first};
  for (int i = 0; i < 2; i++)
    if (ends[i] < lower || (extent >= 0 && ends[i] - lower >= extent))
      report(ends[i], lower, extent, file, line, subject);
}
