// Launching a kernel on a device with its own memory: its scratch memory and its globals.
#include "core/compare.h"
#include "core/events.h"
#include "core/image.h"
#include "core/queue.h"

#include <inttypes.h>
#include <stdlib.h>

// Kernels expect this much of their scratch memory to be zero, and leave it so.
enum { ZEROED_SCRATCH = 256 };

static void *scratch_of(Queue *queue, size_t bytes) {
  if (!bytes)
    return NULL;
  if (queue->scratch && queue->scratch->request.bytes >= bytes)
    return block_data(queue->scratch);
  if (queue->scratch)
    pool_give(queue->device, queue->scratch);
  queue->scratch = pool_take(queue->device, queue,
                             (Request){.name = "the kernel's private data",
                                       .bytes = round_up(bytes, 64 * KIB),
                                       .is_scratch = true});
  queue_zero(queue, block_data(queue->scratch), ZEROED_SCRATCH);
  return block_data(queue->scratch);
}

static void list_globals(Device *device, const GwKernel *kernel, const GwImage *image,
                         Bindings *bindings) {
  for (uint32_t i = 0; i < image->global_count; i++)
    if (device->kind->has_slot(device, kernel, &image->globals[i]))
      list_push(bindings, (Binding){&image->globals[i], NULL});
}

// The caller frees the list.
static Bindings reached_globals(Device *device, const GwKernel *kernel) {
  Bindings bindings = {0};
  if (!(kernel->flags & GW_KERNEL_CALLS_OUT)) {
    for (uint32_t i = 0; i < kernel->global_count; i++)
      if (device->kind->has_slot(device, kernel, kernel->globals[i]))
        list_push(&bindings, (Binding){kernel->globals[i], NULL});
    return bindings;
  }
  Images images = images_visible_from(kernel->image);
  for (int i = 0; i < images.count; i++)
    if (images.items[i] == kernel->image || images.items[i]->flags & GW_IMAGE_ROUTINES)
      list_globals(device, kernel, images.items[i], &bindings);
  free((void *)images.items);
  return bindings;
}

static bool has_clause(const GwDirective *directive, const GwGlobal *global) {
  enum {
    MAPS_NOTHING =
        GW_ATTACH_ONLY | GW_DEVICEPTR | GW_FIRSTPRIVATE | GW_NO_CREATE | GW_INFERRED | GW_ROOM
  };
  uintptr_t start = (uintptr_t)global->host;
  FOR_EACH_CLAUSE (clause, directive)
    if (!(clause->flags & MAPS_NOTHING) && clause->start <= start &&
        start + global->bytes <= end_of(clause) &&
        !(clause->flags & GW_IMPLICIT && !(clause->flags & GW_RECORD) &&
          present_overlap(directive->device, start, global->bytes)))
      return true;
  return false;
}

// It is attached if it turns out to point to present data, or to be a Fortran descriptor of some.
static bool may_be_pointer(const GwGlobal *global) {
  return global->bytes >= sizeof(void *) && (uintptr_t)global->host % sizeof(void *) == 0 &&
         *(void **)global->host;
}

void globals_add_clauses(GwDirective *directive, GwKernel *kernel) {
  Device *device = directive->device;
  if (!kernel->global_count && !(kernel->flags & GW_KERNEL_CALLS_OUT))
    return;
  device->kind->prepare(device, kernel);
  Bindings bindings = reached_globals(device, kernel);
  for (int i = 0; i < bindings.count; i++) {
    const GwGlobal *global = bindings.items[i].global;
    if (!global->bytes || present_find(device, global->host, global->bytes) ||
        has_clause(directive, global))
      continue;
    uint32_t back = global->flags & GW_GLOBAL_WRITTEN ? GW_FROM : 0;
    directive_add_clause(directive, GW_IMPLICIT | GW_RECORD | GW_TO | back, global->name,
                         global->host, global->bytes, NULL);
    if (may_be_pointer(global))
      directive_add_clause(directive, GW_IMPLICIT | GW_ATTACH_ONLY, global->name, global->host, 0,
                           (void **)global->host);
  }
  free(bindings.items);
}

static void bind(const GwDirective *directive, Binding *binding) {
  const Device *device = directive->device;
  const GwGlobal *global = binding->global;
  binding->address = views_address(directive, global->host);
  if (binding->address)
    return;
  const Mapping *mapping = global->bytes
                               ? present_overlap(device, (uintptr_t)global->host, global->bytes)
                               : present_find_pointer(device, global->host);
  binding->address = mapping ? device_address(mapping, global->host) : global->host;
  if (is_comparing && mapping)
    compare_input(directive->queue, mapping, global->name);
}

static void enqueue(GwDirective *directive, Launch *launch) {
  Queue *queue = directive->queue;
  Device *device = directive->device;
  device->kind->prepare(device, launch->kernel);
  launch->bindings = reached_globals(device, launch->kernel);
  for (int i = 0; i < launch->bindings.count; i++)
    bind(directive, &launch->bindings.items[i]);

  acc_event_info info = launch_event(launch->kernel->symbol, (size_t)launch->blocks,
                                     (size_t)launch->rows, (size_t)launch->lanes);
  emit_with(acc_ev_enqueue_launch_start, device, queue, &info);
  queue_note_work(queue);
  device->kind->launch(queue, launch);
  emit_with(acc_ev_enqueue_launch_end, device, queue, &info);

  directive->has_launched = true;
  free(launch->bindings.items);
}

static void launch_grid(GwDirective *directive, const LaunchRequest *request) {
  const char *symbol = request->kernel->symbol;
  int64_t blocks = request->blocks, lanes = request->lanes, rows = request->rows;
  here = directive->site;
  here.line = request->line;
  if (!directive->queue)
    fail(acc_error_wrong_device_type, "kernel %s cannot run on the host", symbol);
  if (blocks <= 0)
    return;
  if (blocks > INT32_MAX || lanes <= 0 || rows <= 0 || lanes > MAX_BLOCK_THREADS / rows)
    fail(acc_error_invalid_argument,
         "kernel %s cannot run with %" PRId64 " gangs of %" PRId64 " workers and %" PRId64 " lanes",
         symbol, blocks, rows, lanes);

  Launch launch = {.kernel = request->kernel,
                   .site = here,
                   .synchronizes = request->flags & GW_LAUNCH_SYNCHRONIZES,
                   .may_start_late = request->flags & GW_LAUNCH_SELF_CONTAINED && !events_wanted,
                   .blocks = (int)blocks,
                   .lanes = (int)lanes,
                   .rows = (int)rows,
                   .extents = request->extents,
                   .shared_bytes = (size_t)request->shared_bytes,
                   .params = request->params,
                   .sizes = request->sizes,
                   .strays = directive->strays,
                   .stray_count = directive->stray_count};
  directive->reaches_host |= !(request->flags & GW_LAUNCH_SELF_CONTAINED);
  device_lock(directive->device);
  void *scratch = scratch_of(directive->queue, (size_t)request->scratch_bytes);
  launch.params[0] = (void *)&scratch;
  enqueue(directive, &launch);
  launch.params[0] = NULL;
  device_unlock(directive->device);
}

void launch_kernel(GwDirective *directive, const LaunchRequest *request) {
  if (request->blocks <= INT32_MAX || !(request->flags & GW_LAUNCH_IN_PARTS)) {
    launch_grid(directive, request);
    return;
  }
  LaunchRequest part = *request;
  void *given = part.params[1];
  for (int64_t first = 0; first < request->blocks; first += part.blocks) {
    part.blocks = request->blocks - first < INT32_MAX ? request->blocks - first : INT32_MAX;
    part.params[1] = &first;
    launch_grid(directive, &part);
  }
  part.params[1] = given;
}

EXPORT int64_t __gw_bytes_from(GwDirective *directive, const void *address) {
  device_lock(directive->device);
  const Block *block = pool_find(directive->device, address);
  int64_t bytes = block ? block_data(block) + block->request.bytes - (const char *)address : 0;
  device_unlock(directive->device);
  return bytes;
}

EXPORT void *__gw_temporary(GwDirective *directive, int64_t bytes) {
  device_lock(directive->device);
  Block *block = pool_take(directive->device, directive->queue,
                           (Request){.name = "a temporary", .bytes = (size_t)bytes});
  device_unlock(directive->device);
  list_push(&directive->clauses, (Clause){.flags = GW_FIRSTPRIVATE, .copy = block});
  directive->is_entered = true;
  return block_data(block);
}

Phrase strays_phrase(const Stray *strays, int count, const void *address) {
  const Stray *nearest = NULL;
  for (int i = 0; i < count && address; i++)
    if (!nearest || (uintptr_t)address - (uintptr_t)strays[i].address <
                        (uintptr_t)address - (uintptr_t)nearest->address)
      nearest = &strays[i];
  Phrase names = {""};
  for (int i = 0; i < count; i++)
    if (!nearest || nearest == &strays[i])
      names = phrase("%s%s%s", names.text, *names.text ? ", " : "",
                     strays[i].name ? variable_phrase(strays[i].name).text : "a pointer");
  if (!count)
    return names;
  return phrase("\n  no data clause covers what %s point%s to, and it is not present", names.text,
                nearest || count == 1 ? "s" : "");
}

EXPORT int32_t __gw_is_target(int32_t target) {
  bool is_cpu = running_on || device_selected()->kind->shares_memory;
  return is_cpu == (target == GW_TARGET_CPU);
}

EXPORT int64_t __gw_resident_threads(void) {
  return running_on ? 1 : device_current()->resident_threads;
}

EXPORT int32_t __gw_on_device(int32_t type) {
  if (running_on == acc_device_sim)
    return type == acc_device_not_host || type == acc_device_nvidia || type == acc_device_sim;
  return type == acc_device_host || (running_on && type == (int32_t)running_on);
}
