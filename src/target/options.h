// What the command line says of the code for devices.
#ifndef GANGWAY_TARGET_OPTIONS_H
#define GANGWAY_TARGET_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

// The oldest GPU that CUDA 13 supports. Newer ones compile the same PTX when they load it.
enum { DEFAULT_COMPUTE_CAPABILITY = 75 };

typedef enum { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL } DebugLevel;

typedef struct {
  uint32_t devices;       // a set of GW_FOR_*
  int compute_capability; // 90 for sm_90; 0 for the default
  int max_registers;      // 0 for no limit
  bool fast_math;
  bool flush_subnormals;
  bool unified_memory;
  bool no_fma;
  bool line_info;
  DebugLevel debug;
  bool optimises_host, vector_libm;
  bool may_recompile_host; // when the program is linked, without the file's own flags
} TargetOptions;

#endif
