// What compiled code and the runtime agree on. Object files outlive releases, so any change to a
// function, field or number of a released version raises GW_ABI_VERSION.
#ifndef GANGWAY_ABI_H
#define GANGWAY_ABI_H

#include "abi/directive.h"
#include "abi/image.h"
#include "abi/openmp.h"
#include "abi/simt.h"

#endif
