// The version of the ABI that this library implements.
#include "gangway/abi.h"

const int __gw_abi_version = GW_ABI_VERSION;
