// The routines that tell code where it runs. They fold to constants, so the branch that a device
// does not take is never compiled for it.
#include "gangway/abi.h"

// The compiler replaces each call by GW_TYPE_NVIDIA or GW_TYPE_SIM.
int32_t __gw_device_type(void);

#define FOLDED __attribute__((always_inline))

FOLDED int32_t __gw_on_device(int32_t type) {
  return type == GW_TYPE_NOT_HOST || type == __gw_device_type();
}

FOLDED int acc_on_device(int type) {
  return __gw_on_device(type);
}

FOLDED int __gw_omp_is_initial_device(void) {
  return 0;
}

// Outside OpenMP's regions, each thread is the only one of the only team.
FOLDED void __gw_tell_default_place(void) {
  __gw_omp_tell(0, 1, 0, 1, 0, 0, 1, 1, 0);
}
