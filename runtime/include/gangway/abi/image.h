// The records that describe compiled device code to the runtime.
#ifndef GANGWAY_ABI_IMAGE_H
#define GANGWAY_ABI_IMAGE_H

#include <stdint.h>

enum { GW_ABI_VERSION = 2 };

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
  GW_IMAGE_LINKED = 1,   // made at link time; its code replaces that of the files that call others
  GW_IMAGE_LIBRARY = 2,  // it has no directive, so it has no say in the choice of device
  GW_IMAGE_UNIFIED = 4,  // OpenMP's `requires unified_shared_memory`
  GW_IMAGE_ROUTINES = 8, // it defines device functions for other files
};

// Each record has a place in `code` for each target. What is there is known only to that target and
// its device, and is NULL if there is nothing. abi/nvptx.h describes NVIDIA's. On sim, a kernel has
// a GwSimEntry, a global the address of its slot, and an image its array of GwFunction.
typedef enum { GW_CODE_NVPTX, GW_CODE_SIM, GW_CODE_KINDS = 4 } GwCodeKind;

// Runs one thread. `params` points to the address of each parameter.
typedef void GwSimEntry(void **params);

// Pointers to functions hold the host's addresses everywhere. An image lists the functions that
// they may lead to, up to a row of zeros.
typedef struct {
  const void *host;
  void *device;
} GwFunction;

// GwGlobal.flags
enum { GW_GLOBAL_WRITTEN = 1 }; // device code may store to it

// Device code reaches a host global through a pointer, its slot. Before a launch the runtime sets
// the slot from the present table; a global that is absent is copied for that launch.
typedef struct {
  const char *name; // as in the source
  void *host;
  uint64_t bytes; // 0 if the file has only a declaration of unknown size
  uint64_t flags;
  void *code[GW_CODE_KINDS];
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
  void *code[GW_CODE_KINDS];
  void *runtime; // zero at first; the record must be writable
} GwImage;

// GwKernel.flags
enum { GW_KERNEL_CALLS_OUT = 1 }; // it calls other files, so it may reach any image's globals

// gw-runtime-calls passes the kernel function's own address to __gw_launch. In host code, src/link
// replaces every use of that function by the address of this record.
typedef struct {
  GwImage *image;
  const char *symbol;             // unique in the unit
  const GwGlobal *const *globals; // those of its image that it reaches
  uint32_t global_count;
  uint32_t flags;
  void *code[GW_CODE_KINDS];
  void *runtime; // zero at first; the record must be writable
} GwKernel;

// Called by a constructor of priority GW_REGISTER_PRIORITY, and the matching destructor. Their
// symbols hold GW_ABI_VERSION, so that no linker joins an object to another version's runtime.
enum { GW_REGISTER_PRIORITY = 101 };
#define GW_REGISTER_SYMBOL "__gw_register_v2"
#define GW_UNREGISTER_SYMBOL "__gw_unregister_v2"
void __gw_register(GwImage *image) __asm__(GW_REGISTER_SYMBOL);
void __gw_unregister(GwImage *image) __asm__(GW_UNREGISTER_SYMBOL);

#endif
