// Keeps track of which queues have unfinished work, so that waits skip idle ones and the pool knows
// when freed memory is safe.
#include "core/queue.h"

#include "core/events.h"
#include "core/pool.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_INCOMING = 32, INITIAL_DEFAULT_QUEUE = 0 };

static _Thread_local int64_t default_queue = INITIAL_DEFAULT_QUEUE;

int64_t queue_resolve(int64_t async) {
  if (async < acc_async_default)
    fail(acc_error_invalid_async, "%" PRId64 " is not a valid async argument", async);
  if (async == acc_async_noval)
    return default_queue;
  return async == acc_async_default ? INITIAL_DEFAULT_QUEUE : async;
}

int64_t queue_default(void) {
  return default_queue;
}

void queue_set_default(int64_t async) {
  default_queue = queue_resolve(async);
}

static uintptr_t key_of(int64_t id) {
  return (uintptr_t)id - (uintptr_t)acc_async_sync;
}

static Queue *find_queue(const Device *device, int64_t id) {
  return (Queue *)ranges_overlap(&device->queues, key_of(id), 1);
}

static Queue *next_queue(const Device *device, const Queue *queue) {
  return (Queue *)ranges_ceiling(&device->queues, queue ? queue->key.start + 1 : 0);
}

Queue *queue_get(Device *device, int64_t id) {
  Queue *queue = find_queue(device, id);
  if (queue)
    return queue;
  queue = allocate(sizeof *queue);
  *queue = (Queue){.key = {.start = key_of(id), .size = 1}, .device = device, .id = id};
  device->kind->open_queue(queue);
  ranges_insert(&device->queues, &queue->key);
  return queue;
}

void queues_reopen(Device *device) {
  for (Queue *queue = next_queue(device, NULL); queue; queue = next_queue(device, queue)) {
    queue->scratch = NULL;
    queue->is_shared = false;
    device->kind->open_queue(queue);
  }
}

// The standard lets synchronous work overtake the queues, but many programs count on it not to.
static void drain_others(const Queue *queue) {
  Device *device = queue->device;
  for (int i = device->busy_queues.count - 1; i >= 0; i--)
    if (device->busy_queues.items[i] != queue)
      queue_drain(device->busy_queues.items[i]);
}

void queue_note_work(Queue *queue) {
  if (queue->id == acc_async_sync && !queue->device->lets_sync_overtake)
    drain_others(queue);
  queue->last_work = ++queue->device->clock;
  if (queue->busy_since)
    return;
  queue->busy_since = queue->last_work;
  list_push(&queue->device->busy_queues, queue);
}

void queue_share(Queue *queue) {
  if (!queue->is_shared)
    list_push(&queue->device->shared_queues, queue);
  queue->is_shared = true;
}

Queue *queue_with_handle(const Device *device, const void *handle) {
  for (int i = 0; i < device->shared_queues.count; i++)
    if (device->shared_queues.items[i]->handle == handle)
      return device->shared_queues.items[i];
  return NULL;
}

void queues_note_foreign_work(Device *device) {
  for (int i = 0; i < device->shared_queues.count; i++) {
    Queue *queue = device->shared_queues.items[i];
    if (queue->busy_since || !device->kind->is_done(queue))
      queue_note_work(queue);
  }
}

uint64_t queues_oldest_work(const Device *device, const Queue *except) {
  uint64_t oldest = UINT64_MAX;
  for (int i = 0; i < device->busy_queues.count; i++) {
    const Queue *queue = device->busy_queues.items[i];
    if (queue != except && queue->busy_since < oldest)
      oldest = queue->busy_since;
  }
  return oldest;
}

static void note_idle(Queue *queue) {
  Device *device = queue->device;
  int index = device->busy_queues.count - 1;
  while (device->busy_queues.items[index] != queue)
    index--;
  device->busy_queues.items[index] = device->busy_queues.items[--device->busy_queues.count];
  queue->busy_since = 0;
  queue->is_copying = false;
  queue->incoming.count = 0;
}

// The queue's work up to `clock` is over.
static void note_done(Queue *queue, uint64_t clock) {
  if (queue->device->kind->settle)
    queue->device->kind->settle(queue, clock);
  if (!queue->busy_since || queue->busy_since > clock)
    return;
  if (queue->last_work > clock)
    queue->busy_since = clock + 1;
  else
    note_idle(queue);
  pool_reclaim(queue->device);
}

void queues_submit(Device *device) {
  if (device->kind->submit)
    device->kind->submit(device);
}

void queue_drain(Queue *queue) {
  queues_submit(queue->device);
  queue->device->kind->wait(queue);
  note_done(queue, queue->device->clock);
}

void queues_drain(Device *device) {
  while (device->busy_queues.count)
    queue_drain(device->busy_queues.items[device->busy_queues.count - 1]);
}

void queue_await(Queue *queue) {
  Device *device = queue->device;
  uint64_t clock = device->clock;
  queues_submit(device);
  emit(acc_ev_wait_start, device, queue);
  device_unlock(device);
  device->kind->wait(queue);
  device_lock(device);
  note_done(queue, clock);
  emit(acc_ev_wait_end, device, queue);
}

void queue_finish_if_sync(Queue *queue) {
  queues_submit(queue->device);
  if (queue->id == acc_async_sync && queue->busy_since)
    queue_await(queue);
  else if (queue->id != acc_async_sync && queue->device->kind->commit)
    queue->device->kind->commit(queue);
}

// ---- Copies

static bool will_write(const Queue *queue, uintptr_t start, uintptr_t end) {
  for (int i = 0; i < queue->incoming.count; i++)
    if (queue->incoming.items[i].start < end && start < queue->incoming.items[i].end)
      return true;
  return false;
}

void queues_settle_host(Device *device, const void *host, size_t bytes) {
  for (int i = device->busy_queues.count - 1; i >= 0; i--)
    if (will_write(device->busy_queues.items[i], (uintptr_t)host, (uintptr_t)host + bytes))
      queue_drain(device->busy_queues.items[i]);
}

// A long list is cut short by widening its last span.
static void expect_incoming(Queue *queue, Span span) {
  if (queue->incoming.count < MAX_INCOMING) {
    list_push(&queue->incoming, span);
    return;
  }
  Span *last = &queue->incoming.items[MAX_INCOMING - 1];
  *last = (Span){min_size(last->start, span.start), max_size(last->end, span.end)};
}

static bool is_read_late(Device *device, const Copy *upload) {
  return !device->kind->reads_late || device->kind->reads_late(device, upload->from);
}

void queue_copy(Queue *queue, Copy copy, const char *name) {
  Device *device = queue->device;
  bool is_upload = copy.direction == TO_DEVICE;
  if (!copy.bytes)
    return;
  if (is_upload)
    queues_settle_host(device, copy.from, copy_span(&copy));

  acc_event_info info = data_event(name, copy.bytes * copy.rows, is_upload ? copy.from : copy.to,
                                   is_upload ? copy.to : copy.from);
  if (copy.direction != WITHIN_DEVICE)
    emit_with(is_upload ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start, device,
              queue, &info);
  queue_note_work(queue);
  queues_submit(device);
  queue->is_copying |= !is_upload || is_read_late(device, &copy);
  if (copy.direction == TO_HOST)
    expect_incoming(queue, (Span){(uintptr_t)copy.to, (uintptr_t)copy.to + copy_span(&copy)});
  device->kind->copy(queue, &copy);
  if (copy.direction != WITHIN_DEVICE)
    emit_with(is_upload ? acc_ev_enqueue_upload_end : acc_ev_enqueue_download_end, device, queue,
              &info);
}

void queue_copy_bytes(Queue *queue, Direction direction, void *to, const void *from, size_t bytes,
                      const char *name) {
  queue_copy(queue, (Copy){direction, to, from, bytes, 1, bytes}, name);
}

void queue_zero(Queue *queue, void *address, size_t bytes) {
  queue_note_work(queue);
  queues_submit(queue->device);
  queue->device->kind->zero(queue, address, bytes);
}

// ---- Waits and tests

static bool may_have_work(const Queue *queue) {
  return queue && (queue->busy_since || queue->is_shared);
}

// With no `waiter`, the host waits.
static void wait_for(Queue *queue, Queue *waiter) {
  if (!may_have_work(queue) || queue == waiter)
    return;
  if (!waiter) {
    queue_await(queue);
  } else if (queue->id != acc_async_sync) {
    queue_note_work(waiter);
    queues_submit(queue->device);
    queue->device->kind->join(waiter, queue);
  }
}

void queues_wait(Device *device, int64_t id, Device *waiter, int64_t async) {
  async = queue_resolve(async);
  if (id != GW_ALL_QUEUES)
    id = queue_resolve(id);
  if (device->kind->shares_memory)
    return;
  device_lock(device);
  Queue *waiting = waiter == device && async != acc_async_sync ? queue_get(device, async) : NULL;
  if (id != GW_ALL_QUEUES)
    wait_for(find_queue(device, id), waiting);
  else
    for (Queue *queue = next_queue(device, NULL); queue; queue = next_queue(device, queue))
      wait_for(queue, waiting);
  device_unlock(device);
}

static bool is_done(Queue *queue) {
  if (!may_have_work(queue))
    return true;
  queues_submit(queue->device);
  if (!queue->device->kind->is_done(queue))
    return false;
  note_done(queue, queue->device->clock);
  return true;
}

bool queues_test(Device *device, int64_t id) {
  if (id != GW_ALL_QUEUES)
    id = queue_resolve(id);
  if (device->kind->shares_memory)
    return true;
  bool result = true;
  device_lock(device);
  if (id != GW_ALL_QUEUES)
    result = is_done(find_queue(device, id));
  else
    for (Queue *queue = next_queue(device, NULL); queue; queue = next_queue(device, queue))
      result &= is_done(queue);
  device_unlock(device);
  return result;
}
