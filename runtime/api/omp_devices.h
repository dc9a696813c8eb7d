// What the files of OpenMP's routines share.
#ifndef GANGWAY_API_OMP_DEVICES_H
#define GANGWAY_API_OMP_DEVICES_H

#include "core/device.h"
#include "gangway_omp.h"

// The open device that has that number in OpenMP, or NULL if there is none.
Device *device_numbered(int number);

#endif
