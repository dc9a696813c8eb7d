// What compiled code and the runtime agree on: the calls that gw-runtime-calls emits, the records
// that src/link emits, and the functions that kernels call on `sim`. Object files outlive releases,
// so a function, field or number here is never changed; new ones are added, and a record that grows
// raises GW_ABI_VERSION.
#ifndef GANGWAY_ABI_H
#define GANGWAY_ABI_H

#include <stdint.h>

enum { GW_ABI_VERSION = 1 };

// ---- Images ----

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

// ---- Directives ----
//
// Compiled code opens a directive, describes its clauses, and then acts on all of them at once:
//
//   d = __gw_begin(...); __gw_clause(d, ...); __gw_bound(d, ...); __gw_enter(d);
//   ... __gw_address(d, 0) ... __gw_launch(d, ...) ...
//   __gw_end(d);

typedef struct GwDirective GwDirective;

typedef enum {
  GW_PARALLEL_CONSTRUCT,
  GW_KERNELS_CONSTRUCT,
  GW_SERIAL_CONSTRUCT,
  GW_DATA_CONSTRUCT,
  GW_DECLARE_REGION, // like a data construct
  GW_HOST_DATA,
  GW_ENTER_DATA,
  GW_EXIT_DATA,
  GW_UPDATE,
  GW_WAIT,
  GW_DECLARE_ENTER,  // lasts until a GW_DECLARE_EXIT
  GW_DECLARE_EXIT,   //
  GW_DECLARE_GLOBAL, // done on each device when it is first used
} GwDirectiveKind;

// What a clause does. With no flag, it is `create` on entry and `delete` on exit.
enum {
  GW_TO = 1 << 0,
  GW_FROM = 1 << 1,
  GW_ALWAYS_TO = 1 << 2, // copies even if the reference counts say not to
  GW_ALWAYS_FROM = 1 << 3,
  GW_PRESENT = 1 << 4, // an error if absent
  GW_NO_CREATE = 1 << 5,
  GW_ZERO = 1 << 6,
  GW_FINALIZE = 1 << 7,
  GW_IF_PRESENT = 1 << 8,
  GW_IMPLICIT = 1 << 9,     // the compiler added it, so any present part of the variable will do
  GW_ATTACH_ONLY = 1 << 10, // attach or detach `pointer`; map nothing
  GW_DEVICEPTR = 1 << 11,
  GW_FIRSTPRIVATE = 1 << 12, // a copy for this directive alone, outside the present table
  GW_RESIDENT = 1 << 13,     // declare device_resident
  GW_LINK = 1 << 14,         // declare link
  GW_OPENMP = 1 << 15,       // OpenMP's rules: an empty section looks its address up
  GW_RECORD = 1 << 16,       // a whole struct, of which only some members may be present
  GW_INFERRED = 1 << 17,  // from loop bounds: if any of it is on the device, only translate `base`
  GW_OF_FLOATS = 1 << 18, // what it is made of, if that is one of these
  GW_OF_DOUBLES = 1 << 19,
  GW_OF_INTEGERS = 1 << 20,
  GW_RESULT = 1 << 21, // a kernel touches it only once, from one thread, to add its reduction
};

enum { GW_ASYNC_NOVAL = -1, GW_ASYNC_SYNC = -2, GW_ASYNC_DEFAULT = -3 };
#define GW_ALL_QUEUES INT64_MIN
enum { GW_THIS_DEVICE = -1 };

// With `enabled` 0, which is a false `if` clause, the directive does nothing and its addresses are
// the host's.
GwDirective *__gw_begin(int32_t kind, int32_t enabled, int64_t queue, const char *file,
                        int32_t line, const char *function);
// Makes the directive's queue, or the host if it has none, wait for another queue.
void __gw_wait(GwDirective *directive, int32_t device_number, int64_t queue);
// `base` is the address of the element whose indices are zero, and `bytes` that element's size.
// `pointer` is the address of a pointer to attach, or NULL.
void __gw_clause(GwDirective *directive, uint32_t flags, const char *name, void *base,
                 int64_t bytes, void *pointer);
// Adds a dimension to the last clause, innermost first. `stride` is in bytes. The elements of an
// `indirect` dimension are pointers, from which the dimensions inside it count.
void __gw_bound(GwDirective *directive, int64_t lower, int64_t count, int64_t stride,
                int32_t indirect);
// The last clause's `pointer` begins a Fortran descriptor, which attaching copies whole.
void __gw_descriptor(GwDirective *directive, int64_t bytes);
void __gw_enter(GwDirective *directive);
// The device address that matches the `base` of a clause, by its position.
void *__gw_address(GwDirective *directive, int32_t clause);
// Runs the exit actions, waits unless the directive is asynchronous, and releases it.
void __gw_end(GwDirective *directive);
// The same for a compute construct, but it may leave the wait to the thread's next one. Before
// doing anything but directives and plain loads and stores, the caller reaches that or
// __gw_settle().
void __gw_end_early(GwDirective *directive);
void __gw_settle(void);

// The variable is about to end: deletes what only `enter data` keeps of it, on every device.
void __gw_forget(void *variable, int64_t bytes);

// `directive` is the compute construct around the call, or NULL. A pointer that the kernel does not
// index may also be the end of present data.
void *__gw_device_pointer(GwDirective *directive, void *host, const char *name, int32_t is_indexed);
void __gw_device_value(GwDirective *directive, void *result, const void *address, int64_t bytes);

// How many bytes of its allocation follow a device address; 0 if that is not known.
int64_t __gw_bytes_from(GwDirective *directive, const void *address);
// Device memory that lasts as long as the compute construct.
void *__gw_temporary(GwDirective *directive, int64_t bytes);

// A kernel touches the bytes from `start` to `end` of each row. The pointers to the rows lie from
// `table_start` to `table_end` bytes past `address`; if those are equal, `address` is the only row.
typedef struct {
  const char *address;
  int64_t table_start, table_end, start, end, is_written;
} GwRows;
// Whether no row that is written overlaps another. Without a directive the tables are the host's.
int32_t __gw_rows_apart(GwDirective *directive, const GwRows *arrays, int32_t count);

enum {
  GW_LAUNCH_SYNCHRONIZES = 1,
  GW_LAUNCH_SELF_CONTAINED =
      2, // it prints nothing, and follows only addresses that the runtime gave
};
// The runtime sets params[0], which stands for the address of the scratch memory. `sizes` has the
// size of each parameter, and ends with a zero.
void __gw_launch(GwDirective *directive, GwKernel *kernel, int32_t line, uint32_t flags,
                 int64_t blocks, int32_t lanes, int32_t rows, int64_t shared_bytes,
                 int64_t scratch_bytes, void **params, const uint16_t *sizes);

typedef void GwGangFunction(int64_t gang, int64_t gangs, void *arguments);
void __gw_run_gangs(GwGangFunction *function, int64_t gangs, void *arguments, const char *file,
                    int32_t line, const char *caller);

// The arguments of the GwGangFunction that the thread is in; outside any, 0 and 1.
int64_t __gw_gang(void);
int64_t __gw_gangs(void);

enum { GW_TARGET_CPU, GW_TARGET_GPU };
int32_t __gw_is_target(int32_t target);
// For a construct built for both targets. GANGWAY_COMPARE runs both versions:
//   if (__gw_runs_gpu_version()) ...;  if (__gw_runs_cpu_version()) { ...; __gw_end_cpu_version();
//   }
int32_t __gw_runs_gpu_version(void);
int32_t __gw_runs_cpu_version(void);
void __gw_end_cpu_version(void);
int64_t __gw_resident_threads(void);
// Also called by device code; for nvidia, the device library defines it.
int32_t __gw_on_device(int32_t type);

// `type` may be GW_TYPE_CURRENT, and `number` GW_THIS_DEVICE.
void __gw_init(int32_t type, int32_t number, const char *file, int32_t line);
void __gw_shutdown(int32_t type, int32_t number, const char *file, int32_t line);
void __gw_set_device(int32_t type, int32_t number, const char *file, int32_t line);
void __gw_set_default_async(int64_t queue);

// Around an OpenMP device construct. The first makes that device current and returns a token for
// the second, or 0 if the construct must run on the host.
enum { GW_OMP_DEFAULT_DEVICE = INT32_MIN };
int32_t __gw_omp_select(int32_t number, const char *file, int32_t line);
void __gw_omp_restore(int32_t token);

// ---- Kernels on sim; docs/architecture.md has the meaning of the first eleven ----

int32_t __gw_lane(void);
int32_t __gw_lanes(void);
int32_t __gw_row(void);
int32_t __gw_rows(void);
int32_t __gw_block(void);
int32_t __gw_blocks(void);
void __gw_barrier(void);
void __gw_warp_barrier(uint32_t mask);
int32_t __gw_shuffle(uint32_t mask, int32_t value, int32_t from);
void *__gw_shared(void);
void __gw_fence(void);

// Called before each access that is not plainly to the function's own allocas, to a constant or to
// a slot. `where` is "file:line", or NULL.
void __gw_sim_load(const void *address, uint64_t bytes, const char *where);
void __gw_sim_store(const void *address, uint64_t bytes, const char *where);
void __gw_sim_atomic(const void *address, uint64_t bytes, const char *where);
// In place of malloc and free.
void *__gw_sim_malloc(uint64_t bytes);
void __gw_sim_free(void *address);

#endif
