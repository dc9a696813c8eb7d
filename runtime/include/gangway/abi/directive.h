// The calls that host code makes for directives and launches.
//
// Compiled code opens a directive, describes its clauses, and then acts on all of them at once:
//
//   d = __gw_begin(...); __gw_clause(d, ...); __gw_bound(d, ...); __gw_enter(d);
//   ... __gw_address(d, 0) ... __gw_launch(d, ...) ...
//   __gw_end(d);
#ifndef GANGWAY_ABI_DIRECTIVE_H
#define GANGWAY_ABI_DIRECTIVE_H

#include "image.h"

#include <stdint.h>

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
  GW_INFERRED = 1 << 17,     // the section is what the loops touch
  GW_OF_FLOATS = 1 << 18,    // what it is made of, if that is one of these
  GW_OF_DOUBLES = 1 << 19,
  GW_OF_INTEGERS = 1 << 20,
  GW_RESULT = 1 << 21,    // a kernel touches it only once, from one thread, to add its reduction
  GW_UNCERTAIN = 1 << 22, // an inferred section that may exceed the array
  GW_SHARES_ORIGIN = 1 << 23, // kernels reach it and other clauses from the one address `origin`
  GW_END_POINTER = 1 << 24,   // attach `pointer` to the data of the pointer at `origin`
  GW_POINTER = 1 << 25,       // only translate `base`
  GW_INDEXED = 1 << 26,       // that pointer is followed, so it is not the end of present data
  GW_BARE_VARIABLE = 1 << 27, // no section was given: either `pointer` or all its data is meant
  GW_BARE_MEMBER = 1 << 28,   // the same for a pointer that is part of something else
  GW_INITIAL_VALUE = 1 << 29, // a device's copy of this global starts as the host's is now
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
// The last clause's data is part of the object at `origin`.
void __gw_origin(GwDirective *directive, void *origin);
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

#endif
