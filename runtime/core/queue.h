// The activity queues of a device with its own memory. Synchronous work goes through a queue too,
// which is drained once at the end of each directive.
#ifndef GANGWAY_CORE_QUEUE_H
#define GANGWAY_CORE_QUEUE_H

#include "core/device.h"

typedef struct {
  uintptr_t start, end;
} Span;

struct Queue {
  Range key;
  Device *device;
  int64_t id;
  void *state;
  void *handle;        // the CUDA stream
  bool is_shared;      // the program may add work to it behind our back
  uint64_t busy_since; // the clock of its oldest unfinished work; 0 if there is none
  uint64_t last_work;
  bool is_copying;     // some of its unfinished work is a copy that the host could notice
  LIST(Span) incoming; // host memory that unfinished copies will write
  Block *scratch;
};

// OpenMP's queues have numbers beyond those of any async argument that is an int.
#define FIRST_INTEROP_QUEUE (INT64_C(1) << 32)
#define FIRST_TASK_QUEUE (INT64_C(2) << 32)

// Nothing orders the tasks of such queues, though they may map the same data.
static inline bool serves_tasks(const Queue *queue) {
  return queue->id >= FIRST_TASK_QUEUE;
}

// Checks an async argument, and replaces those that stand for the default queue. Needs no lock.
int64_t queue_resolve(int64_t async);
int64_t queue_default(void);
void queue_set_default(int64_t async);

Queue *queue_get(Device *device, int64_t id);
// After a reset. Directives point to the queues, so those stay where they are.
void queues_reopen(Device *device);
// The program has the queue's stream from now on.
void queue_share(Queue *queue);
// The first such queue that has the handle, or NULL.
Queue *queue_with_handle(const Device *device, const void *handle);
// Counts what the program has added to the streams of async queues as their work.
void queues_note_foreign_work(Device *device);
// Call before adding work.
void queue_note_work(Queue *queue);
// The clock of the oldest unfinished work on any queue but `except`, or UINT64_MAX.
uint64_t queues_oldest_work(const Device *device, const Queue *except);

// `name` is the variable's, or NULL.
void queue_copy(Queue *queue, Copy copy, const char *name);
void queue_copy_bytes(Queue *queue, Direction direction, void *to, const void *from, size_t bytes,
                      const char *name);
void queue_zero(Queue *queue, void *address, size_t bytes);
// Finishes the copies that will write that host memory.
void queues_settle_host(Device *device, const void *host, size_t bytes);

// Starts the launches that the device has held.
void queues_submit(Device *device);
// Wait for the work, holding the lock.
void queue_drain(Queue *queue);
void queues_drain(Device *device);
// Waits for the work and lets other threads use the device meanwhile.
void queue_await(Queue *queue);
// Ends a directive's work: awaits the synchronous queue, and leaves any other to run.
void queue_finish_if_sync(Queue *queue);

// These take the lock themselves, and accept any device, GW_ALL_QUEUES and unresolved arguments.
// Makes queue `async` of `waiter`, or the host, wait for queue `id` of `device`.
void queues_wait(Device *device, int64_t id, Device *waiter, int64_t async);
bool queues_test(Device *device, int64_t id);

#endif
