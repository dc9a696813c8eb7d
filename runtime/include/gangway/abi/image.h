// The records that describe compiled device code to the runtime.
#ifndef GANGWAY_ABI_IMAGE_H
#define GANGWAY_ABI_IMAGE_H

#include <stdint.h>

enum { GW_ABI_VERSION = 1 };

// The values of acc_device_t.
enum {
  GW_TYPE_CURRENT = -1,
  GW_TYPE_NONE = 0,
  GW_TYPE_DEFAULT = 1,
  GW_TYPE_HOST = 2,
  GW_TYPE_NOT_HOST = 3,
  GW_TYPE_NVIDIA = 4,
  GW_TYPE_RADEON = 5,
  GW_TYPE_MULTICORE = 16,
  GW_TYPE_SIM = 17,
};

// The compiler moves the variables of this section to the shared memory of a block.
#define GW_SHARED_SECTION "gangway_shared"

// GwImage.devices
enum { GW_FOR_NVIDIA = 1, GW_FOR_MULTICORE = 2, GW_FOR_HOST = 4, GW_FOR_SIM = 8 };

// GwImage.flags
enum {
  GW_IMAGE_LINKED = 1,     // made at link time; its code replaces that of the unit's open images
  GW_IMAGE_OPEN = 2,       // its PTX calls functions of other files, and is joined with theirs
  GW_IMAGE_LIBRARY = 4,    // it has no directive, so it has no say in the choice of device
  GW_IMAGE_UNIFIED = 8,    // OpenMP's `requires unified_shared_memory`
  GW_IMAGE_ROUTINES = 16,  // its PTX defines functions for other files
  GW_IMAGE_ALLOCATES = 32, // its PTX calls malloc
};

// GwGlobal.flags
enum { GW_GLOBAL_WRITTEN = 1 }; // device code may store to it

// Device code reaches a host global through a pointer, its slot. Before a launch the runtime sets
// the slot from the present table; a global that is absent is copied for that launch.
typedef struct {
  const char *name; // as in the source
  void *host;
  uint64_t bytes;   // 0 if the file has only a declaration of unknown size
  const char *slot; // the slot's .visible .global symbol in PTX, unique in the unit
  void **sim_slot;  // NULL when not built for sim
  uint64_t flags;
} GwGlobal;

// One for each object file, and at most one more for each linked program or shared library.
typedef struct {
  uint32_t version; // GW_ABI_VERSION
  uint32_t devices;
  uint32_t flags;
  uint32_t global_count;
  const GwGlobal *globals; // none in a linked image, which keeps the slots of the files
  const void *unit;        // &__dso_handle: tells programs and shared libraries apart
  const char *source;      // the file's name, for messages
  const char *ptx;         // NUL-terminated, or NULL
  const void *cubin;       // a cubin or fatbin that is tried before the PTX, or NULL
  uint64_t stack_bytes;    // per thread, if it has dynamic allocas or recursion; else 0
  void *runtime;           // zero at first; the record must be writable
} GwImage;

// GwKernel.flags
enum { GW_KERNEL_CALLS_OUT = 1 }; // it calls other files, so it may reach any image's globals

// gw-runtime-calls passes the kernel function's own address to __gw_launch. In host code, src/link
// replaces every use of that function by the address of this record.
typedef struct {
  GwImage *image;
  const char *symbol;               // its entry in PTX, unique in the unit
  void (*sim_entry)(void **params); // runs one thread; params as for cuLaunchKernel; may be NULL
  const GwGlobal *const *globals;   // those of its image that it reaches
  uint32_t global_count;
  uint32_t flags;
  void *runtime; // zero at first; the record must be writable
} GwKernel;

// Called by a constructor of priority GW_REGISTER_PRIORITY, and the matching destructor.
enum { GW_REGISTER_PRIORITY = 101 };
void __gw_register(GwImage *image);
void __gw_unregister(GwImage *image);

#endif
