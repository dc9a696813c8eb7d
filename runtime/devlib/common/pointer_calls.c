// Stopping with a message, and finding the function that a host's pointer stands for.
#include "gangway/abi.h"

int printf(const char *format, ...);
_Noreturn void abort(void);

#define RARE __attribute__((noinline, cold))

RARE _Noreturn void __gw_stop(const char *message) {
  printf("%s\n", message);
  abort();
}

static RARE _Noreturn void refuse(const void *host, const char *place) {
  if (host)
    printf("%s: a pointer or an object leads to a function that has no code for this device; give "
           "it 'acc routine' or 'omp declare target' in the file that defines it\n",
           place);
  else
    printf("%s: device code calls through a null pointer\n", place);
  abort();
}

void *__gw_device_function(const void *host, const char *place) {
  void *function = __gw_find_function(host);
  if (!function)
    refuse(host, place);
  return function;
}
