// What the threads of a block share without a launch providing it.
#include "devlib.h"

GW_SHARED _Alignas(16) char __gw_exchange_area[GW_EXCHANGE_BYTES];

__attribute__((always_inline)) void *__gw_exchange(void) {
  return __gw_exchange_area;
}
