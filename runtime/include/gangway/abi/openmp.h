// The calls that compiled code makes for OpenMP alone.
#ifndef GANGWAY_ABI_OPENMP_H
#define GANGWAY_ABI_OPENMP_H

#include <stdint.h>

// Around an OpenMP device construct. The first makes that device current and returns a token for
// the second, or 0 if the construct must run on the host.
enum { GW_OMP_DEFAULT_DEVICE = INT32_MIN };
int32_t __gw_omp_select(int32_t number, const char *file, int32_t line);
void __gw_omp_restore(int32_t token);

#endif
