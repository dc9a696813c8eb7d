// The calls that host code makes for directives and launches.
//
// A directive is one constant GwConstruct and one call, `__gw_run(token, &construct, values...)`.
// If the host has work to do inside it, as in a data region or between kernels, there are several:
//
//   d = __gw_open(token, &construct, values...);
//   ... __gw_address(d, 0) ... __gw_launch(d, &launch, values...) ...
//   __gw_close(d, GW_AWAITED);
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
  // Kernels reach it and other clauses from the one address `origin`. In `enter data`: it is a
  // member of the struct there.
  GW_SHARES_ORIGIN = 1 << 23,
  GW_END_POINTER = 1 << 24, // attach `pointer` to the data of the pointer at `origin`
  GW_POINTER = 1 << 25,     // only translate `base`
  // That pointer is followed, so it is not the end of present data. In OpenMP's `enter data` and
  // `exit data`: an empty section counts for the data that it lies in.
  GW_INDEXED = 1 << 26,
  GW_BARE_VARIABLE = 1 << 27, // no section was given: either `pointer` or all its data is meant
  GW_BARE_MEMBER = 1 << 28,   // the same for a pointer that is part of something else
  GW_INITIAL_VALUE = 1 << 29, // a device's copy of this global starts as the host's is now
  GW_ROOM = 1 << 30, // a struct that is not mapped itself, but keeps its members in their places
};
#define GW_CAPTURE (UINT32_C(1) << 31) // even managed memory gets a copy

enum { GW_ASYNC_NOVAL = -1, GW_ASYNC_SYNC = -2, GW_ASYNC_DEFAULT = -3 };
#define GW_ALL_QUEUES INT64_MIN
enum { GW_THIS_DEVICE = -1 };

// ---- Descriptors. They hold no pointers, and so need no relocation.

// A place among a call's words, which are: the device address for each clause's `base`; the
// descriptor's constants; the call's further arguments, each a pointer or an int64_t.
typedef uint32_t GwOperand;
enum { GW_WORD_BYTES = 8 };
// Offsets count bytes from the start of the GwConstruct. A string at 0 is NULL.
typedef uint32_t GwText;
typedef struct {
  uint32_t offset, count;
} GwList;

// `stride` is in bytes. The elements of an indirect dimension are pointers, from which the
// dimensions inside it count.
typedef struct {
  GwOperand lower, count, stride;
  uint32_t is_indirect;
} GwBound;

typedef struct {
  uint32_t flags;
  GwText name;
  GwOperand base, element_bytes; // of the element whose indices are zero
  GwOperand origin;              // the object that the data is part of, or `base`
  GwOperand pointer;             // the address of a pointer to attach, or NULL
  uint32_t descriptor_bytes;     // if that begins a Fortran descriptor, which is attached whole
  GwList bounds;                 // GwBound, innermost first
} GwClause;

enum {
  GW_LAUNCH_SYNCHRONIZES = 1,
  GW_LAUNCH_SELF_CONTAINED = 2, // it prints nothing, and follows only the runtime's addresses
  // It may have more blocks than a grid. The runtime then launches several grids, and sets the
  // second parameter, an int64_t that is otherwise 0, to the number of each one's first block.
  GW_LAUNCH_IN_PARTS = 4,
};

// The kernel's first parameter is the address of its scratch memory, which the runtime supplies.
typedef struct {
  uint32_t flags;
  int32_t line;
  GwOperand kernel; // a GwKernel *
  GwOperand blocks, lanes, rows, shared_bytes, scratch_bytes;
  GwList arguments; // GwOperand: a parameter's bytes, or their address if they exceed a word
  GwList sizes;     // uint16_t: of each parameter, and then a zero; empty if there is no launch
} GwLaunch;

enum { GW_AWAITED = 1 }; // the call waits for synchronous work, and returns no token

typedef struct {
  uint32_t kind, flags;
  GwText file, function;
  int32_t line;
  uint32_t argument_count;
  GwList constants;  // int64_t
  GwOperand enabled; // 0, a false `if` clause: nothing is done, and addresses are the host's
  GwOperand queue;
  GwList waits;   // GwOperand: a device's number and a queue for each
  GwList clauses; // GwClause
  GwList kernels; // GwOperand: all that it may launch
  GwLaunch launch;
} GwConstruct;

// Work that has yet to be started or, if synchronous, waited for; or NULL. Before doing anything
// but plain loads and stores, the caller passes it to another directive or to __gw_await().
typedef struct GwToken GwToken;

GwToken *__gw_run(GwToken *after, const GwConstruct *construct, ...);
GwDirective *__gw_open(GwToken *after, const GwConstruct *construct, ...);
// The device address that matches the `base` of a clause, by its position.
void *__gw_address(GwDirective *directive, int32_t clause);
// Only the launch and its words are described.
void __gw_launch(GwDirective *directive, const GwConstruct *construct, ...);
GwToken *__gw_close(GwDirective *directive, uint32_t flags);
void __gw_await(GwToken *token);
// Carry a token over a call or a return, in the calling thread.
void __gw_hand_over(GwToken *token);
GwToken *__gw_receive(void);

// The thread's directives between these two calls are all `enter data`, all `exit data` or all
// `update`, for one device and queue. They are carried out as one, by the second call.
void __gw_begin_gathering(void);
void __gw_end_gathering(void);

// ---- Other calls

// Follows the GW_DECLARE_GLOBAL of a variable that holds the pointer. A device's copy of that will
// lead to its copy of `target`, or if that is NULL of whatever declared variable it points into.
void __gw_declare_pointer(void **pointer, void *target);

// The variable is about to end: deletes what only `enter data` keeps of it, on every device.
void __gw_forget(void *variable, int64_t bytes);

// `directive` is the compute construct around the call, or NULL. A pointer that the kernel does not
// index may also be the end of present data.
void *__gw_device_pointer(GwDirective *directive, void *host, const char *name, int32_t is_indexed);
void __gw_device_value(GwDirective *directive, void *result, const void *address, int64_t bytes);
// Whether a directive that copied the memory there would take it from the host.
int32_t __gw_is_absent(const void *address);
// The device's address for `base`, if the bytes at that offset from it need no copying; else NULL.
// Constructs are fused only then, and never under GANGWAY_COMPARE.
void *__gw_present_address(void *base, int64_t offset, int64_t bytes);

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

typedef void GwGangFunction(int64_t gang, int64_t gangs, void *arguments);
void __gw_run_gangs(GwGangFunction *function, int64_t gangs, void *arguments, const char *file,
                    int32_t line, const char *caller);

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
