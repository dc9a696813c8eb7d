// The life of a directive, and what compiled code may ask of one; see gangway/abi/directive.h.
#include "core/directive.h"

#include "core/compare.h"
#include "core/events.h"
#include "core/gather.h"
#include "core/heap.h"
#include "core/queue.h"

#include <stdlib.h>
#include <string.h>

static bool is_compute(const GwDirective *directive) {
  return directive->kind <= GW_SERIAL_CONSTRUCT;
}

static _Thread_local GwToken *handed_over;

EXPORT void __gw_hand_over(GwToken *token) {
  handed_over = token;
}

EXPORT GwToken *__gw_receive(void) {
  return handed_over;
}

// A token is a queue.
EXPORT void __gw_await(GwToken *token) {
  Queue *queue = (Queue *)token;
  if (!queue)
    return;
  device_lock(queue->device);
  queue_finish_if_sync(queue);
  device_unlock(queue->device);
}

// The C library clears a small struct several times as fast as the compiler's `rep stos` does.
static void *cleared(void *memory, size_t bytes) {
  explicit_bzero(memory, bytes);
  return memory;
}

// The last directive to end. The next one takes over its memory.
static _Atomic(GwDirective *) spare;

static GwDirective *blank_directive(void) {
  GwDirective *directive = atomic_exchange(&spare, NULL);
  if (!directive)
    return allocate(sizeof *directive);
  directive->clauses.count = directive->bounds.count = 0;
  return cleared(directive, offsetof(GwDirective, clauses));
}

GwDirective *directive_begin(GwDirectiveKind kind, Device *device, int64_t async) {
  static atomic_uint_least64_t last_serial;
  GwDirective *directive = blank_directive();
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
  directive = atomic_exchange(&spare, directive);
  if (!directive)
    return;
  free(directive->clauses.items);
  free(directive->bounds.items);
  free((void *)directive->views.items);
  free(directive);
}

Clause *directive_add_clause(GwDirective *directive, uint32_t flags, const char *name, void *base,
                             size_t bytes, void **pointer) {
  if (directive->clauses.count == directive->clauses.capacity) {
    directive->clauses.capacity = 2 * directive->clauses.capacity + 4;
    directive->clauses.items =
        reallocate(directive->clauses.items, (size_t)directive->clauses.capacity * sizeof(Clause));
  }
  Clause *clause = cleared(&directive->clauses.items[directive->clauses.count++], sizeof *clause);
  clause->pointer_bytes = sizeof(void *);
  directive->has_rooms |= (flags & GW_ROOM) != 0;
  clause->flags = flags;
  clause->name = name;
  clause->base = clause->origin = clause->address = base;
  clause->start = (uintptr_t)base;
  clause->bytes = clause->element_bytes = bytes;
  clause->pointer = pointer;
  clause->first_bound = directive->bounds.count;
  return clause;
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

static void enter_clauses(GwDirective *directive) {
  if (has_device_variables)
    pass_device_variables(directive);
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
}

void directive_enter(GwDirective *directive, GwKernel *const *kernels, int kernel_count) {
  if (!directive->queue)
    return;
  if (is_gathering) {
    gather(directive);
    directive->queue = NULL;
    return;
  }
  sections_measure(directive);
  device_lock(directive->device);
  for (int i = 0; i < kernel_count; i++)
    globals_add_clauses(directive, kernels[i]);
  if (directive->clauses.count)
    enter_clauses(directive);
  // What another task finds present must have arrived.
  if (serves_tasks(directive->queue) && directive->queue->is_copying)
    queue_drain(directive->queue);
  if (!directive->is_exclusive)
    device_unlock(directive->device);
}

EXPORT void *__gw_address(GwDirective *directive, int32_t clause) {
  return directive->clauses.items[clause].address;
}

// Whether the host could not tell that the directive's work is unfinished.
static bool may_end_early(const GwDirective *directive) {
  if (directive->reaches_host || directive->views.count || events_wanted || is_comparing ||
      wants_unified_memory)
    return false;
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->base && !clause->mapping && !clause->copy &&
        !(clause->flags & (GW_ATTACH_ONLY | GW_POINTER)))
      return false;
  return true;
}

static Queue *end_on_device(GwDirective *directive, bool is_awaited) {
  Queue *queue = directive->queue;
  here = directive->site;
  if (!directive->is_exclusive)
    device_lock(directive->device);
  // The task that lets go of shared data last copies it back, with what this kernel wrote.
  if (serves_tasks(queue) && queue->busy_since)
    (directive->is_exclusive ? queue_drain : queue_await)(queue);
  bool ends_early = !is_awaited && may_end_early(directive);
  if (is_comparing)
    compare_output(directive);
  if (directive->is_entered && directive->kind <= GW_DECLARE_REGION)
    run_phase(directive, clauses_exit, acc_ev_exit_data_start);
  ends_early &= !queue->is_copying && !directive->must_drain;
  if (!ends_early)
    finish(directive);
  results_exit(directive);
  device_unlock(directive->device);
  if (is_compute(directive))
    emit(acc_ev_compute_construct_end, directive->device, queue);
  return ends_early ? queue : NULL;
}

EXPORT GwToken *__gw_close(GwDirective *directive, uint32_t flags) {
  if (directive->kind == GW_DECLARE_GLOBAL) {
    declarations_add(directive);
    return NULL;
  }
  Queue *unfinished = directive->queue ? end_on_device(directive, flags & GW_AWAITED) : NULL;
  directive_free(directive);
  return (GwToken *)unfinished;
}

void *directive_run(GwDirectiveKind kind, Device *device, int64_t async, uint32_t flags,
                    const void *host, size_t bytes) {
  GwDirective *directive = directive_begin(kind, device, async);
  directive_add_clause(directive, flags, NULL, (void *)host, bytes,
                       flags & GW_ATTACH_ONLY ? (void **)host : NULL);
  directive_enter(directive, NULL, 0);
  void *address = __gw_address(directive, 0);
  __gw_close(directive, GW_AWAITED);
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
  const void *host =
      block && block->mapping ? (const char *)address - block->mapping->offset : address;
  const Mapping *mapping = present_find(queue->device, host, (size_t)bytes);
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
