// What the files of the device library share.
#ifndef GANGWAY_DEVLIB_DEVLIB_H
#define GANGWAY_DEVLIB_DEVLIB_H

#include "gangway/abi.h"

// Marks a variable of which each block has one copy, in its shared memory. It holds garbage when
// the block starts. Name it __gw_*, and do not make it static: the code of all files shares it.
#define GW_SHARED __attribute__((section(GW_SHARED_SECTION)))

#endif
