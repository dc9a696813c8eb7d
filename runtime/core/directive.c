// The entry points through which compiled code runs a directive; see gangway/abi.h.
#include "core/directive.h"

#include "core/compare.h"
#include "core/events.h"
#include "core/heap.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>

static const acc_construct_t constructs[] = {
    [GW_PARALLEL_CONSTRUCT] = acc_construct_parallel,
    [GW_KERNELS_CONSTRUCT] = acc_construct_kernels,
    [GW_SERIAL_CONSTRUCT] = acc_construct_serial,
    [GW_DATA_CONSTRUCT] = acc_construct_data,
    [GW_DECLARE_REGION] = acc_construct_declare,
    [GW_HOST_DATA] = acc_construct_host_data,
    [GW_ENTER_DATA] = acc_construct_enter_data,
    [GW_EXIT_DATA] = acc_construct_exit_data,
    [GW_UPDATE] = acc_construct_update,
    [GW_WAIT] = acc_construct_wait,
    [GW_DECLARE_ENTER] = acc_construct_declare,
    [GW_DECLARE_EXIT] = acc_construct_declare,
    [GW_DECLARE_GLOBAL] = acc_construct_declare,
};

static bool is_compute(const GwDirective *directive) {
  return directive->kind <= GW_SERIAL_CONSTRUCT;
}

// The synchronous queue whose kernels this thread has yet to wait for, or NULL.
static _Thread_local Queue *unsettled;

EXPORT void __gw_settle(void) {
  Queue *queue = unsettled;
  if (!queue)
    return;
  unsettled = NULL;
  device_lock(queue->device);
  queue_finish_if_sync(queue);
  device_unlock(queue->device);
}

GwDirective *directive_begin(GwDirectiveKind kind, Device *device, int64_t async) {
  static atomic_uint_least64_t last_serial;
  GwDirective *directive = allocate(sizeof *directive);
  directive->kind = kind;
  directive->has_kernels = is_compute(directive);
  directive->site = here;
  directive->serial = ++last_serial;
  directive->device = device;
  async = queue_resolve(async);
  if (!device || device->kind->shares_memory)
    return directive;
  if (async == acc_async_sync) {
    directive->queue = device->sync_queue;
  } else {
    device_lock(device);
    directive->queue = queue_get(device, async);
    device_unlock(device);
  }
  if (is_compute(directive))
    emit(acc_ev_compute_construct_start, device, directive->queue);
  return directive;
}

void directive_free(GwDirective *directive) {
  free(directive->clauses.items);
  free(directive->bounds.items);
  free((void *)directive->views.items);
  free(directive);
}

EXPORT GwDirective *__gw_begin(int32_t kind, int32_t enabled, int64_t queue, const char *file,
                               int32_t line, const char *function) {
  here = (Site){file, function, line, constructs[kind]};
  bool needs_device = enabled && kind != GW_DECLARE_GLOBAL && !running_on;
  GwDirective *directive =
      directive_begin((GwDirectiveKind)kind, needs_device ? device_current() : NULL,
                      enabled ? queue : acc_async_sync);
  if (directive->queue != unsettled)
    __gw_settle();
  return directive;
}

EXPORT void __gw_wait(GwDirective *directive, int32_t device_number, int64_t queue) {
  if (!directive->queue)
    return;
  Device *device = directive->device;
  if (device_number != GW_THIS_DEVICE)
    device = device_open(device_get(device->kind, device_number));
  queues_wait(device, queue, directive->device, directive->queue->id);
}

EXPORT void __gw_clause(GwDirective *directive, uint32_t flags, const char *name, void *base,
                        int64_t bytes, void *pointer) {
  list_push(&directive->clauses, (Clause){.flags = flags,
                                          .name = name,
                                          .base = base,
                                          .origin = base,
                                          .address = base,
                                          .element_bytes = (size_t)bytes,
                                          .pointer = (void **)pointer,
                                          .pointer_bytes = sizeof(void *),
                                          .first_bound = directive->bounds.count});
}

static Clause *last_clause(GwDirective *directive) {
  return &directive->clauses.items[directive->clauses.count - 1];
}

EXPORT void __gw_bound(GwDirective *directive, int64_t lower, int64_t count, int64_t stride,
                       int32_t indirect) {
  list_push(&directive->bounds, (Bound){lower, count, stride, indirect != 0});
  last_clause(directive)->rank++;
}

EXPORT void __gw_descriptor(GwDirective *directive, int64_t bytes) {
  last_clause(directive)->pointer_bytes = (size_t)bytes;
}

EXPORT void __gw_origin(GwDirective *directive, void *origin) {
  last_clause(directive)->origin = origin;
}

// Each start event is followed by its end in acc_event_t.
static void run_phase(GwDirective *directive, void (*phase)(GwDirective *), acc_event_t start) {
  acc_event_info info = {.other_event = {.valid_bytes = sizeof(acc_other_event_info),
                                         .implicit = is_compute(directive)}};
  emit_with(start, directive->device, directive->queue, &info);
  phase(directive);
  emit_with(start + 1, directive->device, directive->queue, &info);
}

// The directive's one wait comes here.
static void finish(GwDirective *directive) {
  if (directive->must_drain && directive->queue->id != acc_async_sync)
    queue_await(directive->queue);
  if (directive->queue != unsettled || directive->queue->is_copying)
    queue_finish_if_sync(directive->queue);
}

static void compare_clauses(const GwDirective *directive) {
  for (int i = 0; i < directive->clauses.count; i++) {
    const Clause *clause = &directive->clauses.items[i];
    if (clause->flags & GW_FIRSTPRIVATE || !clause->base)
      continue;
    if (clause->mapping && !clause->is_in_view)
      compare_input(directive->queue, clause->mapping, clause->name);
    else if (clause->is_in_view || clause->flags & GW_DEVICEPTR || is_managed(clause->base) ||
             pool_find(directive->device, clause->base))
      compare_give_up();
  }
}

EXPORT void __gw_enter(GwDirective *directive) {
  if (!directive->queue)
    return;
  sections_measure(directive);
  device_lock(directive->device);
  if (directive->kind == GW_HOST_DATA)
    clauses_use_device(directive);
  else if (directive->kind == GW_UPDATE)
    run_phase(directive, clauses_update, acc_ev_update_start);
  else if (directive->kind == GW_EXIT_DATA || directive->kind == GW_DECLARE_EXIT)
    run_phase(directive, clauses_exit, acc_ev_exit_data_start);
  else
    run_phase(directive, clauses_enter, acc_ev_enter_data_start);
  directive->is_entered = true;
  if (is_comparing)
    compare_clauses(directive);
  // Other queues may use the data of a region as soon as it has begun.
  if (directive->kind == GW_DATA_CONSTRUCT || directive->kind == GW_DECLARE_REGION)
    finish(directive);
  if (!directive->is_exclusive)
    device_unlock(directive->device);
}

EXPORT void *__gw_address(GwDirective *directive, int32_t clause) {
  return directive->clauses.items[clause].address;
}

static void end_directive(GwDirective *directive) {
  if (directive->kind == GW_DECLARE_GLOBAL) {
    declarations_add(directive);
    return;
  }
  if (directive->queue) {
    here = directive->site;
    if (!directive->is_exclusive)
      device_lock(directive->device);
    if (is_comparing)
      compare_output(directive);
    if (directive->is_entered && directive->kind <= GW_DECLARE_REGION)
      run_phase(directive, clauses_exit, acc_ev_exit_data_start);
    finish(directive);
    results_exit(directive);
    device_unlock(directive->device);
    if (is_compute(directive))
      emit(acc_ev_compute_construct_end, directive->device, directive->queue);
  }
  directive_free(directive);
}

EXPORT void __gw_end(GwDirective *directive) {
  if (is_compute(directive))
    unsettled = NULL;
  end_directive(directive);
}

static bool may_end_early(const GwDirective *directive) {
  if (!directive->queue || directive->reaches_host || directive->views.count || events_wanted ||
      is_comparing || wants_unified_memory)
    return false;
  for (int i = 0; i < directive->clauses.count; i++) {
    const Clause *clause = &directive->clauses.items[i];
    if (clause->base && !clause->mapping && !clause->copy &&
        !(clause->flags & (GW_ATTACH_ONLY | GW_POINTER)))
      return false;
  }
  return true;
}

EXPORT void __gw_end_early(GwDirective *directive) {
  unsettled = may_end_early(directive) ? directive->queue : NULL;
  end_directive(directive);
}

void *directive_run(GwDirectiveKind kind, Device *device, int64_t async, uint32_t flags,
                    const void *host, size_t bytes) {
  GwDirective *directive = directive_begin(kind, device, async);
  __gw_clause(directive, flags, NULL, (void *)host, (int64_t)bytes,
              flags & GW_ATTACH_ONLY ? (void *)host : NULL);
  __gw_enter(directive);
  void *address = __gw_address(directive, 0);
  __gw_end(directive);
  return address;
}

static void forget_on(Device *device, void *context) {
  const Span *variable = context;
  present_drop_dynamic(device, variable->start, variable->end - variable->start);
}

EXPORT void __gw_forget(void *variable, int64_t bytes) {
  for_each_open_device(forget_on,
                       &(Span){(uintptr_t)variable, (uintptr_t)variable + (size_t)bytes});
}

// ---- Values that no clause names

// NULL if the code runs on the host's memory.
static Queue *queue_of(const GwDirective *directive) {
  return directive ? directive->queue : device_current()->sync_queue;
}

EXPORT void *__gw_device_pointer(GwDirective *directive, void *host, const char *name,
                                 int32_t is_indexed) {
  Queue *queue = queue_of(directive);
  if (!queue)
    return host;
  GwDirective none = {.device = queue->device, .queue = queue};
  device_lock(queue->device);
  void *address = implicit_pointer(directive ? directive : &none, host, name, is_indexed);
  device_unlock(queue->device);
  return address;
}

// Whether the directive has just copied that mapping from the host.
static bool is_unchanged(const GwDirective *directive, const Mapping *mapping) {
  return directive && mapping && mapping->creator == directive->serial &&
         !directive->has_launched && !mapping->attachments.root;
}

EXPORT void __gw_device_value(GwDirective *directive, void *result, const void *address,
                              int64_t bytes) {
  Queue *queue = queue_of(directive);
  if (!queue) {
    memcpy(result, address, (size_t)bytes);
    return;
  }
  device_lock(queue->device);
  if (directive && views_address(directive, address))
    address = views_address(directive, address);
  const Block *block = pool_find(queue->device, address);
  const Mapping *mapping =
      block ? block->mapping : present_find(queue->device, address, (size_t)bytes);
  const void *host = block && mapping ? (const char *)address - mapping->offset : address;
  if (is_unchanged(directive, mapping) || (!block && !mapping)) {
    if (is_managed(host) && queue->busy_since)
      queue_await(queue);
    queues_settle_host(queue->device, host, (size_t)bytes);
    memcpy(result, host, (size_t)bytes);
  } else {
    queue_copy_bytes(queue, TO_HOST, result, block ? address : device_address(mapping, address),
                     (size_t)bytes, mapping ? mapping->name : NULL);
    queue_await(queue);
  }
  device_unlock(queue->device);
}
