// Memory and queues of the `sim` device. An asynchronous queue does nothing until the program waits
// for it, so a missing wait gives stale data every time, not just sometimes.
#include "device/sim/sim.h"

#include "core/heap.h"
#include "core/processor.h"
#include "core/queue.h"
#include "device/host/host.h"

#include <malloc.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

enum { RESIDENT_THREADS = 4096, ALIGNMENT = 256, PARAMETER_ALIGNMENT = 16 };
// A queue that holds more than this gets on with its work.
enum { MAX_PENDING_TASKS = 4096, MAX_PENDING_BYTES = 256 * MIB };

typedef enum { COPY, ZERO, LAUNCH, JOIN } TaskKind;

typedef struct Task {
  struct Task *next;
  TaskKind kind;
  uint64_t clock;
  Copy copy;      // COPY, ZERO
  Launch launch;  // LAUNCH
  Queue *other;   // JOIN
  void *snapshot; // of the host's data or the parameters
} Task;

typedef struct {
  Task *first, *last;
  size_t count, bytes;
} Tasks;

// ---- Memory

static int count_devices(const char **reason) {
  (void)reason;
  return (int)setting_number("GANGWAY_SIM_DEVICES", 1, 1, MAX_DEVICES);
}

static DeviceInfo describe(Device *device) {
  const SimMemory *memory = device->state;
  DeviceInfo info = describe_host(device);
  info.memory =
      (size_t)setting_number("GANGWAY_SIM_MEMORY", (long)(info.memory / MIB), 1, INT32_MAX) * MIB;
  info.free_memory = memory ? info.memory - memory->used_bytes : 0;
  return info;
}

static void read_settings(void) {
  is_checking = setting_number("GANGWAY_CHECK", 0, 0, 1);
}

static void open_device(Device *device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_settings);
  device->state = allocate(sizeof(SimMemory));
  device->reaches_host_memory = true;
  device->resident_threads = RESIDENT_THREADS;
}

static Region *add_region(Device *device, const char *start, Request request, Site site) {
  SimMemory *memory = device->state;
  Region *region = allocate(sizeof *region);
  *region = (Region){{.start = (uintptr_t)start, .size = request.bytes}, request, site, NULL};
  if (is_checking && !request.is_scratch)
    check_create(region);
  ranges_insert(&memory->regions, &region->range);
  memory->used_bytes += request.bytes;
  return region;
}

static void remove_region(Device *device, Region *region) {
  SimMemory *memory = device->state;
  ranges_remove(&memory->regions, &region->range);
  memory->used_bytes -= region->range.size;
  check_destroy(region);
  free(region);
}

// The gap after each region keeps an access just past its end out of the next.
void *region_create(Device *device, Request request, Site site) {
  const SimMemory *memory = device->state;
  if (memory->used_bytes > device->memory || request.bytes > device->memory - memory->used_bytes)
    return NULL;
  char *start = memalign(ALIGNMENT, round_up(request.skip + request.bytes, ALIGNMENT) + ALIGNMENT);
  if (start)
    add_region(device, start + request.skip, request, site);
  return start;
}

void region_destroy(Device *device, void *start) {
  SimMemory *memory = device->state;
  remove_region(device, (Region *)ranges_ceiling(&memory->regions, (uintptr_t)start));
  free(start);
}

void region_watch(Device *device, void *start, Request request) {
  device_lock(device);
  check_transfer(add_region(device, start, request, here), start, request.bytes, NULL, false);
  device_unlock(device);
}

void region_unwatch(Device *device, void *start) {
  device_lock(device);
  Region *region = region_find(device, (uintptr_t)start, 1);
  if (region)
    remove_region(device, region);
  device_unlock(device);
}

Region *region_find(const Device *device, uintptr_t address, size_t bytes) {
  Range *range = ranges_floor(&((const SimMemory *)device->state)->regions, address);
  return range && address < range_end(range) && bytes <= range_end(range) - address
             ? (Region *)range
             : NULL;
}

Phrase region_phrase(const Region *region) {
  return phrase("%s (%zu bytes, from %s)", variable_phrase(region->request.name).text,
                region->range.size, site_phrase(region->site).text);
}

static void *allocate_block(Device *device, const Block *block) {
  return region_create(device, block->request, block->site);
}

static void *allocate_heap(Device *device, HeapKind kind, size_t bytes) {
  (void)device, (void)kind;
  return memalign(ALIGNMENT, bytes);
}

static void release_heap(Device *device, HeapKind kind, void *address) {
  (void)device, (void)kind;
  free(address);
}

// ---- Running tasks

static void run_copy(const Device *device, const Task *task) {
  const Copy *copy = &task->copy;
  if (copy->direction == TO_HOST && device->drops_downloads)
    return;
  for (size_t row = 0; row < copy->rows; row++) {
    char *to = copy->to + row * copy->pitch;
    const char *from = task->kind == ZERO ? NULL : copy->from + row * copy->pitch;
    if (!from)
      memset(to, 0, copy->bytes);
    else
      memmove(to, task->snapshot ? (char *)task->snapshot + row * copy->bytes : from, copy->bytes);
    if (!is_checking)
      continue;
    bool is_download = copy->direction == TO_HOST;
    const char *address = is_download ? from : to, *host = is_download ? to : from;
    check_transfer(region_find(device, (uintptr_t)address, copy->bytes), address, copy->bytes,
                   copy->direction == WITHIN_DEVICE ? NULL : host, is_download);
  }
}

// Queues that have been given the same stream share its tasks.
static Tasks *tasks_of(const Queue *queue) {
  return queue->handle ? queue->handle : queue->device->sync_queue->state;
}

static void run_until(Queue *queue, uint64_t clock);

// As on a GPU, what it prints is written out before the host's Fortran can print more.
static void run_kernel(Device *device, const Launch *launch) {
  size_t pending = __fpending(stdout);
  uint64_t traps = hold_traps();
  simt_run(device, launch);
  resume_traps(traps);
  if (__fpending(stdout) != pending)
    fflush(stdout);
}

static void run_task(Device *device, const Task *task) {
  if (task->kind == LAUNCH)
    run_kernel(device, &task->launch);
  else if (task->kind == JOIN)
    run_until(task->other, task->clock);
  else
    run_copy(device, task);
}

static void run_until(Queue *queue, uint64_t clock) {
  Tasks *tasks = tasks_of(queue);
  while (tasks->first && tasks->first->clock <= clock) {
    Task *task = tasks->first;
    tasks->first = task->next;
    run_task(queue->device, task);
    free(task->snapshot);
    free(task->launch.bindings.items);
    free((void *)task->launch.strays);
    free(task);
  }
  if (!tasks->first)
    *tasks = (Tasks){0};
}

static void wait_for(Queue *queue) {
  device_lock(queue->device);
  run_until(queue, UINT64_MAX);
  device_unlock(queue->device);
}

// A program that polls must see progress.
static bool is_done(Queue *queue) {
  wait_for(queue);
  return true;
}

// ---- Adding tasks

static void snapshot_data(Task *task) {
  const Copy *copy = &task->copy;
  task->snapshot = reallocate(NULL, copy->bytes * copy->rows);
  for (size_t row = 0; row < copy->rows; row++)
    memcpy((char *)task->snapshot + row * copy->bytes, copy->from + row * copy->pitch, copy->bytes);
}

static void snapshot_launch(Task *task) {
  Launch *launch = &task->launch;
  size_t count = 0, bytes = 0;
  for (; launch->sizes[count]; count++)
    bytes += round_up(launch->sizes[count], PARAMETER_ALIGNMENT);
  size_t table_bytes = round_up(count * sizeof(void *), PARAMETER_ALIGNMENT);
  task->snapshot = reallocate(NULL, table_bytes + bytes);
  void **params = (void **)task->snapshot;
  char *value = (char *)task->snapshot + table_bytes;
  for (size_t i = 0; i < count; i++) {
    params[i] = memcpy(value, launch->params[i], launch->sizes[i]);
    value += round_up(launch->sizes[i], PARAMETER_ALIGNMENT);
  }
  launch->params = params;
  launch->bindings.items =
      duplicate(launch->bindings.items, (size_t)launch->bindings.count * sizeof(Binding));
  launch->strays = duplicate(launch->strays, (size_t)launch->stray_count * sizeof(Stray));
}

// The checks compare device and host as they are when the program asks for the work.
static void submit(Queue *queue, Task task) {
  Tasks *tasks = tasks_of(queue);
  task.clock = queue->last_work;
  if (queue->id == acc_async_sync || is_checking) {
    run_task(queue->device, &task);
    return;
  }
  if (tasks->count > MAX_PENDING_TASKS || tasks->bytes > MAX_PENDING_BYTES)
    run_until(queue, UINT64_MAX);
  if (task.kind == LAUNCH)
    snapshot_launch(&task);
  // A GPU reads pinned and managed memory only when it comes to the copy.
  if (task.kind == COPY && task.copy.direction == TO_DEVICE && !__gw_heap_size(task.copy.from)) {
    snapshot_data(&task);
    tasks->bytes += task.copy.bytes * task.copy.rows;
  }
  Task *added = duplicate(&task, sizeof task);
  *(tasks->first ? &tasks->last->next : &tasks->first) = added;
  tasks->last = added;
  tasks->count++;
}

static void open_queue(Queue *queue) {
  queue->state = allocate(sizeof(Tasks));
  queue->handle = queue->id == acc_async_sync ? NULL : queue->state;
}

static void require_device_memory(const Device *device, const void *address, size_t bytes) {
  if (!region_find(device, (uintptr_t)address, bytes) && !is_managed(address))
    fail(acc_error_invalid_argument, "the %zu bytes at %p are not memory of the device", bytes,
         address);
}

static void add_copy(Queue *queue, const Copy *copy) {
  if (copy->direction != TO_HOST)
    require_device_memory(queue->device, copy->to, copy_span(copy));
  if (copy->direction != TO_DEVICE)
    require_device_memory(queue->device, copy->from, copy_span(copy));
  submit(queue, (Task){.kind = COPY, .copy = *copy});
}

static void add_zero(Queue *queue, void *address, size_t bytes) {
  submit(queue, (Task){.kind = ZERO, .copy = {WITHIN_DEVICE, address, NULL, bytes, 1, bytes}});
}

static void add_launch(Queue *queue, const Launch *launch) {
  submit(queue, (Task){.kind = LAUNCH, .launch = *launch});
}

static void add_join(Queue *queue, Queue *other) {
  submit(queue, (Task){.kind = JOIN, .other = other});
}

static void prepare(Device *device, GwKernel *kernel) {
  (void)device;
  if (!kernel->code[GW_CODE_SIM])
    fail(acc_error_wrong_device_type, "kernel %s was not compiled for sim", kernel->symbol);
}

static bool has_slot(Device *device, const GwKernel *kernel, const GwGlobal *global) {
  (void)device, (void)kernel;
  return global->code[GW_CODE_SIM];
}

const DeviceKind sim_kind = {.name = "sim",
                             .type = acc_device_sim,
                             .built_as = GW_FOR_SIM,
                             .count = count_devices,
                             .open = open_device,
                             .describe = describe,
                             .allocate = allocate_block,
                             .release = region_destroy,
                             .allocate_heap = allocate_heap,
                             .release_heap = release_heap,
                             .prepare = prepare,
                             .has_slot = has_slot,
                             .open_queue = open_queue,
                             .copy = add_copy,
                             .zero = add_zero,
                             .launch = add_launch,
                             .join = add_join,
                             .is_done = is_done,
                             .wait = wait_for};
