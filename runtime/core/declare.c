// `declare` directives for globals. Constructors only record them, and each device carries them out
// when it is next used, so starting a program opens no device.
#include "core/directive.h"

#include "core/queue.h"

#include <dlfcn.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(GwDirective *) declarations; // NULL where a library has been unloaded
atomic_int declaration_count;

void declarations_add(GwDirective *directive) {
  sections_measure(directive);
  FOR_EACH_CLAUSE (clause, directive)
    if (clause->flags & GW_INITIAL_VALUE && clause->flags & GW_TO)
      clause->initial_value = duplicate(clause->base, clause->bytes);
  pthread_mutex_lock(&lock);
  list_push(&declarations, directive);
  declaration_count = declarations.count;
  pthread_mutex_unlock(&lock);
}

// The clause's `base` is the pointer's value, and its `origin` the target.
EXPORT void __gw_declare_pointer(void **pointer, void *target) {
  if (!*pointer)
    return;
  GwDirective *directive = directive_begin(GW_DECLARE_GLOBAL, NULL, acc_async_sync);
  directive_add_clause(directive, GW_POINTER, NULL, *pointer, 0, pointer)->origin = target;
  declarations_add(directive);
}

// It is not attached, so an update may give it any other value.
static void relocate(Device *device, const Clause *clause) {
  const Mapping *holder = present_find(device, (const void *)clause->pointer, sizeof(void *));
  Mapping *target = present_find(device, clause->origin, 1);
  if (!target || !mapping_covers(target, (uintptr_t)clause->base, 0))
    target = present_find_pointer(device, clause->base);
  if (!holder || !target || !target->declared)
    return;
  target->is_exposed = true;
  const char *address = device_address(target, clause->base);
  queue_copy_bytes(device->sync_queue, TO_DEVICE,
                   device_address(holder, (const void *)clause->pointer), (const void *)&address,
                   sizeof address, holder->name);
}

static GwDirective *declaration_at(int index) {
  pthread_mutex_lock(&lock);
  GwDirective *declaration = declarations.items[index];
  pthread_mutex_unlock(&lock);
  return declaration;
}

static void replay(const GwDirective *declaration, Device *device, GwDirectiveKind kind) {
  Site site = here;
  here = declaration->site;
  GwDirective *directive = directive_begin(kind, device, acc_async_sync);
  for (int i = 0; i < declaration->clauses.count; i++)
    list_push(&directive->clauses, declaration->clauses.items[i]);
  for (int i = 0; i < declaration->bounds.count; i++)
    list_push(&directive->bounds, declaration->bounds.items[i]);
  if (kind == GW_DECLARE_ENTER)
    clauses_enter(directive);
  else
    clauses_exit(directive);
  directive_free(directive);
  here = site;
}

// The file that defines a variable goes before those that only declare it.
typedef enum { DEFINES, DECLARES, RELOCATES, STAGES } Stage;

static Stage stage_of(const GwDirective *declaration) {
  uint32_t flags = declaration->clauses.count ? declaration->clauses.items[0].flags : 0;
  return flags & GW_POINTER ? RELOCATES : flags & GW_INITIAL_VALUE ? DEFINES : DECLARES;
}

static void apply(const GwDirective *declaration, Device *device) {
  if (stage_of(declaration) == RELOCATES)
    relocate(device, declaration->clauses.items);
  else
    replay(declaration, device, GW_DECLARE_ENTER);
}

void declarations_apply(Device *device) {
  int count = declaration_count;
  for (Stage stage = 0; stage < STAGES && device->sync_queue; stage++)
    for (int i = device->declarations < 0 ? 0 : device->declarations; i < count; i++)
      if (declaration_at(i) && stage_of(declaration_at(i)) == stage)
        apply(declaration_at(i), device);
  if (device->sync_queue && device->sync_queue->busy_since)
    queue_drain(device->sync_queue);
  device->declarations = count;
}

static void undo(Device *device, void *index) {
  if (device->sync_queue && *(int *)index < device->declarations &&
      stage_of(declaration_at(*(int *)index)) != RELOCATES)
    replay(declaration_at(*(int *)index), device, GW_DECLARE_EXIT);
}

static const void *library_of(const void *address) {
  Dl_info info;
  return dladdr(address, &info) ? info.dli_fbase : NULL;
}

void declarations_drop(const void *address) {
  for (int i = 0; i < declaration_count; i++) {
    GwDirective *declaration = declaration_at(i);
    if (!declaration || library_of(declaration->site.file) != library_of(address))
      continue;
    for_each_open_device(undo, &i);
    pthread_mutex_lock(&lock);
    declarations.items[i] = NULL;
    pthread_mutex_unlock(&lock);
    FOR_EACH_CLAUSE (clause, declaration)
      free(clause->initial_value);
    directive_free(declaration);
  }
}
