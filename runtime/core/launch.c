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

static void list_globals(Device *device, Launch *launch, const GwImage *image) {
  for (uint32_t i = 0; i < image->global_count; i++)
    if (device->kind->has_slot(device, launch->kernel, &image->globals[i]))
      list_push(&launch->bindings, (Binding){&image->globals[i], NULL});
}

static void list_reached_globals(Device *device, Launch *launch) {
  const GwKernel *kernel = launch->kernel;
  if (!(kernel->flags & GW_KERNEL_CALLS_OUT)) {
    for (uint32_t i = 0; i < kernel->global_count; i++)
      if (device->kind->has_slot(device, kernel, kernel->globals[i]))
        list_push(&launch->bindings, (Binding){kernel->globals[i], NULL});
    return;
  }
  Images images = images_visible_from(kernel->image);
  for (int i = 0; i < images.count; i++)
    if (images.items[i] == kernel->image || images.items[i]->flags & GW_IMAGE_ROUTINES)
      list_globals(device, launch, images.items[i]);
  free((void *)images.items);
}

// Whether the global is a pointer to present data, or a Fortran descriptor of some.
static bool points_to_present(const Device *device, const GwGlobal *global) {
  return global->bytes >= sizeof(void *) && (uintptr_t)global->host % sizeof(void *) == 0 &&
         present_find(device, *(void **)global->host, 1);
}

static bool is_reachable(const GwDirective *directive, const GwGlobal *global) {
  const char *last = (const char *)global->host + global->bytes - 1;
  return !global->bytes || present_find(directive->device, global->host, global->bytes) ||
         (views_address(directive, global->host) && views_address(directive, last));
}

// Copies in the globals that are not wholly present. Returns the directive that holds them, or
// NULL.
static GwDirective *copy_globals(const GwDirective *directive, const Bindings *bindings) {
  Device *device = directive->device;
  GwDirective *copies = NULL;
  for (int i = 0; i < bindings->count; i++) {
    const GwGlobal *global = bindings->items[i].global;
    if (is_reachable(directive, global))
      continue;
    if (!copies)
      copies = directive_begin(GW_DATA_CONSTRUCT, device, acc_async_sync);
    // The kernel may have the addresses of its present parts already.
    FOR_EACH_MAPPING (part, device, (uintptr_t)global->host, global->bytes)
      part->is_exposed = true;
    __gw_clause(copies,
                GW_IMPLICIT | GW_RECORD | GW_TO | (global->flags & GW_GLOBAL_WRITTEN ? GW_FROM : 0),
                global->name, global->host, (int64_t)global->bytes, NULL);
    if (points_to_present(device, global))
      __gw_clause(copies, GW_ATTACH_ONLY, global->name, global->host, 0, global->host);
  }
  if (copies) {
    copies->queue = directive->queue;
    copies->has_kernels = true;
    sections_measure(copies);
    clauses_enter(copies);
  }
  return copies;
}

static void bind(const GwDirective *directive, const GwDirective *copies, Binding *binding) {
  const Device *device = directive->device;
  const GwGlobal *global = binding->global;
  binding->address = copies ? views_address(copies, global->host) : NULL;
  if (!binding->address)
    binding->address = views_address(directive, global->host);
  if (binding->address) {
    if (is_comparing)
      compare_give_up();
    return;
  }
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
  list_reached_globals(device, launch);
  GwDirective *copies = copy_globals(directive, &launch->bindings);
  for (int i = 0; i < launch->bindings.count; i++)
    bind(directive, copies, &launch->bindings.items[i]);

  acc_event_info info = launch_event(launch->kernel->symbol, (size_t)launch->blocks,
                                     (size_t)launch->rows, (size_t)launch->lanes);
  emit_with(acc_ev_enqueue_launch_start, device, queue, &info);
  queue_note_work(queue);
  device->kind->launch(queue, launch);
  emit_with(acc_ev_enqueue_launch_end, device, queue, &info);

  directive->has_launched = true;
  free(launch->bindings.items);
  if (copies) {
    if (is_comparing)
      compare_output(copies);
    clauses_exit(copies);
    directive->must_drain |= copies->must_drain;
    directive_free(copies);
  }
}

EXPORT void __gw_launch(GwDirective *directive, GwKernel *kernel, int32_t line, uint32_t flags,
                        int64_t blocks, int32_t lanes, int32_t rows, int64_t shared_bytes,
                        int64_t scratch_bytes, void **params, const uint16_t *sizes) {
  if (!directive) {
    here = (Site){kernel->image->source, kernel->symbol, line, acc_construct_parallel};
    directive = directive_begin(GW_PARALLEL_CONSTRUCT, device_current(), acc_async_sync);
    __gw_launch(directive, kernel, line, flags, blocks, lanes, rows, shared_bytes, scratch_bytes,
                params, sizes);
    __gw_end(directive);
    return;
  }
  here = directive->site;
  here.line = line;
  if (!directive->queue)
    fail(acc_error_wrong_device_type, "kernel %s cannot run on the host", kernel->symbol);
  if (blocks <= 0)
    return;
  if (blocks > INT32_MAX || lanes <= 0 || rows <= 0 || (int64_t)lanes * rows > MAX_BLOCK_THREADS)
    fail(acc_error_invalid_argument,
         "kernel %s cannot run with %" PRId64 " gangs of %d workers and %d lanes", kernel->symbol,
         blocks, rows, lanes);

  Launch launch = {.kernel = kernel,
                   .site = here,
                   .synchronizes = flags & GW_LAUNCH_SYNCHRONIZES,
                   .blocks = (int)blocks,
                   .lanes = lanes,
                   .rows = rows,
                   .shared_bytes = (size_t)shared_bytes,
                   .params = params,
                   .sizes = sizes,
                   .strays = directive->strays,
                   .stray_count = directive->stray_count};
  directive->reaches_host |= !(flags & GW_LAUNCH_SELF_CONTAINED);
  device_lock(directive->device);
  void *scratch = scratch_of(directive->queue, (size_t)scratch_bytes);
  params[0] = (void *)&scratch;
  enqueue(directive, &launch);
  params[0] = NULL;
  device_unlock(directive->device);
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
