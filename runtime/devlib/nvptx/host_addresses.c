// The device's copies of the host's functions and constants.
#include "gangway/abi.h"
#include "gangway/abi/nvptx.h"

#include <stddef.h>

// The runtime sets these.
GwPtxMap __gw_function_map, __gw_constant_map;

static __attribute__((always_inline)) void *look_up(const GwPtxMap *map, const void *host) {
  const __attribute__((address_space(1))) GwPtxCopy *copies = (__typeof__(copies))map->copies;
  uint32_t low = 0;
  for (uint32_t count = (uint32_t)map->count; count > 1; count -= count / 2)
    if (copies[low + count / 2].host <= (uintptr_t)host)
      low += count / 2;
  uint64_t offset = (uintptr_t)host - copies[low].host;
  return offset < copies[low].bytes ? (void *)(copies[low].device + offset) : NULL;
}

void *__gw_find_function(const void *host) {
  return look_up(&__gw_function_map, host);
}

const void *__gw_host_constant(const void *host) {
  const void *copy = look_up(&__gw_constant_map, host);
  return copy ? copy : host;
}
