// Kernels on sim can read the host's constants where they are.
#include "gangway/abi.h"

void *__gw_find_function(const void *host) {
  return __gw_sim_function(host);
}

const void *__gw_host_constant(const void *host) {
  return host;
}
