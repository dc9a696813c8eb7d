// What the files of OpenMP's routines share.
#ifndef GANGWAY_API_OMP_DEVICES_H
#define GANGWAY_API_OMP_DEVICES_H

#include "core/device.h"
#include "gangway_omp.h"

// The open device that has that number in OpenMP, or NULL if there is none.
Device *device_numbered(int number);

// Synchronous work may overtake the thread's `nowait` constructs that have no `depend`, but many
// programs count on it not to. So it waits for them, as it does for OpenACC's queues.
void follow_unordered_tasks(void);

#endif
