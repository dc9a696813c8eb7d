// Devices, and the table of operations that each kind of device supplies. Unless a comment says
// otherwise, whoever uses a device, its queues, its pool or its present table holds its lock.
#ifndef GANGWAY_CORE_DEVICE_H
#define GANGWAY_CORE_DEVICE_H

#include "core/base.h"
#include "core/ranges.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Block Block;
typedef struct Device Device;
typedef struct Queue Queue;

enum { MAX_DEVICES = 32 }; // of one kind
enum { MAX_BLOCK_THREADS = 1024 };

typedef enum { MANAGED_HEAP, PINNED_HEAP } HeapKind;
typedef enum { TO_DEVICE, TO_HOST, WITHIN_DEVICE } Direction;

// `rows` runs of `bytes`, which start `pitch` apart on both sides.
typedef struct {
  Direction direction;
  char *to;
  const char *from;
  size_t bytes, rows, pitch;
} Copy;

static inline size_t copy_span(const Copy *copy) {
  return (copy->rows - 1) * copy->pitch + copy->bytes;
}

// The value of a global's slot for one launch.
typedef struct {
  const GwGlobal *global;
  void *address;
} Binding;

typedef LIST(Binding) Bindings;

// A pointer that a kernel was given although it was not present.
typedef struct {
  const char *name;
  const void *address;
} Stray;
enum { MAX_STRAYS = 8 };

// Along the three axes of a hand-written kernel; zeros for any other.
typedef struct {
  unsigned grid[3], block[3];
} Extents;

typedef struct {
  GwKernel *kernel;
  Site site;
  bool synchronizes;
  bool may_start_late; // by the next submit()
  int blocks, lanes, rows;
  Extents extents;
  size_t shared_bytes;
  void **params;
  const uint16_t *sizes;
  Bindings bindings;
  const Stray *strays;
  int stray_count;
} Launch;

// What the report of a kernel's fault at `address`, which may be unknown, says of its strays.
Phrase strays_phrase(const Stray *strays, int count, const void *address);

typedef struct {
  const char *name, *vendor, *driver;
  size_t memory, free_memory;
} DeviceInfo;

typedef struct {
  const char *name;
  acc_device_t type;
  uint32_t built_as;  // the GW_FOR_* bits of code that it can run
  bool shares_memory; // with the host; such a device has only count(), open() and describe()
  bool reuses_memory; // the pool may keep freed blocks

  // If there are none, says why.
  int (*count)(const char **reason);
  // Optional: why that device cannot run the program's code; an empty phrase if it can.
  Phrase (*obstacle)(int number);
  void (*open)(Device *device);
  // Of a device that is not open, it gives no free memory, and may give no memory either.
  DeviceInfo (*describe)(Device *device);

  // These are for a device that the program also reaches through another library. All but close()
  // need no lock.
  // The device that the calling thread has chosen there, or -1.
  int (*chosen_elsewhere)(void);
  // Tells that library that the calling thread uses this device.
  void (*bind_thread)(Device *device);
  // Gives the thread back its own choice, if an operation has replaced it.
  void (*leave)(void);
  // Whether the program has destroyed all that the device held. Once this has said so, operations
  // that give results fail and the others do nothing, until open() is called again.
  bool (*was_reset)(Device *device);
  // Lets go of the device, which then counts as reset. False if it cannot.
  bool (*close)(Device *device);

  // NULL when memory is exhausted.
  void *(*allocate)(Device *device, const Block *block);
  void (*release)(Device *device, void *address);
  // Memory that the host reaches too. These need no lock.
  void *(*allocate_heap)(Device *device, HeapKind kind, size_t bytes);
  void (*release_heap)(Device *device, HeapKind kind, void *address);
  // Optional: whether the address is of memory that kernels reach and that came from elsewhere,
  // such as cudaMalloc.
  bool (*owns)(Device *device, const void *address);
  // Optional: whether a copy to the device may read that memory after it has returned.
  bool (*reads_late)(Device *device, const void *host);
  // Optional: loads the program's code, or about that much of it, before it is needed.
  void (*load_code)(Device *device, size_t most_bytes);
  // Loads a kernel's code.
  void (*prepare)(Device *device, GwKernel *kernel);
  // Whether the code of a prepared kernel has a slot for the global.
  bool (*has_slot)(Device *device, const GwKernel *kernel, const GwGlobal *global);

  // These add work to a queue. The host's side of a copy to the device is read before they return,
  // unless it is pinned or managed.
  void (*open_queue)(Queue *queue);
  void (*copy)(Queue *queue, const Copy *copy);
  void (*zero)(Queue *queue, void *address, size_t bytes);
  void (*launch)(Queue *queue, const Launch *launch);
  void (*join)(Queue *queue, Queue *other);

  // Optional: starts the launches that it has held. Called before any other work or wait.
  void (*submit)(Device *device);
  // Optional: a directive has added its last work to an async queue.
  void (*commit)(Queue *queue);

  bool (*is_done)(Queue *queue);
  // Called with or without the lock.
  void (*wait)(Queue *queue);
  // Optional: called after a wait, which covered the work added up to `clock`. A kind that has
  // this writes to the program's variables here, and not in wait().
  void (*settle)(Queue *queue, uint64_t clock);
} DeviceKind;

extern const DeviceKind nvidia_kind, multicore_kind, host_kind, sim_kind;
// The number of the device whose kernel is running on sim.
int sim_running_number(void);

typedef struct {
  Ranges live;           // by address
  Ranges idle;           // by capacity
  LIST(Block *) retired; // freed, oldest first, but queued work may still use them
  size_t idle_bytes, retired_bytes, live_bytes;
  size_t others_bytes; // used by the driver, other libraries and other processes
} Pool;

enum { SLOT_BYTES = 64, ALL_SLOTS_BYTES = 64 * SLOT_BYTES };

struct Device {
  const DeviceKind *kind;
  int number;
  pthread_mutex_t lock; // recursive, since a tool's callback may call the API

  // Set by the kind's open().
  void *state;
  const void *handle, *context;
  int64_t resident_threads;
  size_t memory;
  bool reaches_host_memory; // if the program requires it

  atomic_bool is_started; // the kind's open() has run
  bool is_open;
  atomic_bool is_used;     // for more than a warm-up
  int generation;          // counts the resets, each of which unloads all code
  atomic_bool is_exiting;  // main has returned, so queued copies may aim at dead variables
  bool drops_downloads;    // for that reason, and because the program never waited for them
  atomic_int declarations; // how many global declarations it has carried out; -1 until it is open

  uint64_t clock; // counts the work added to queues
  Ranges queues;
  Queue *sync_queue;
  bool lets_sync_overtake;
  LIST(Queue *) busy_queues, shared_queues;

  char *slots; // pinned memory for the results of reductions
  uint64_t used_slots;

  Pool pool;
  Ranges mappings;          // by host address
  LIST(Ranges) interleaved; // further sets, for mappings in the gaps of strided sections
  Ranges bases;             // the mappings that do not start at their base pointer, by that pointer
  int borrowed;             // how many mappings are of memory that the program supplied
};

static inline void device_lock(Device *device) {
  pthread_mutex_lock(&device->lock);
}
static inline void device_unlock(Device *device) {
  pthread_mutex_unlock(&device->lock);
  if (device->kind->leave)
    device->kind->leave();
}

// None of the following needs a lock.

// The calling thread's device, and the same once it is open.
Device *device_selected(void);
Device *device_current(void);
Device *device_open(Device *device);
// Only starts the driver, which is enough for the heap; tools and declarations come later.
Device *device_open_quietly(Device *device);
// Opens a device that the program may never use; and closes it again if so.
Device *device_warm_up(Device *device);
void device_close_if_unused(Device *device);
bool device_was_reset(Device *device);
void device_shut_down(Device *device);
// Waits for every queue, before code is unloaded.
void devices_finish_work(void);

// The kind that a type stands for, or NULL if the type has no usable device.
const DeviceKind *kind_find(acc_device_t type);
// The same, but that is an error.
const DeviceKind *kind_require(acc_device_t type);
int kind_count(const DeviceKind *kind);
// A negative number means the one that the calling thread last chose for that kind.
Device *device_get(const DeviceKind *kind, int number);
void device_select(Device *device);
// Leaves the number to a later choice.
void device_select_kind(const DeviceKind *kind);
// Makes `device` the calling thread's for a while. Returns what to pass to undo that.
Device *device_override(Device *device);
// The device that the environment asks for.
Device *device_initial(const DeviceKind *kind);
// NULL if none has been selected yet.
const DeviceKind *kind_in_use(void);
// Calls `visit` on each open device, under its lock.
void for_each_open_device(void (*visit)(Device *device, void *context), void *context);

// The kind of device whose code the calling thread is running; acc_device_none in host code.
extern _Thread_local acc_device_t running_on;

#endif
