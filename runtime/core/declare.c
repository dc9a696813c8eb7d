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

static bool gives_initial_value(const GwDirective *declaration) {
  return declaration->clauses.count && declaration->clauses.items[0].flags & GW_INITIAL_VALUE;
}

// The file that defines a variable goes before those that only declare it.
void declarations_apply(Device *device) {
  int count = declaration_count;
  for (int defines = 1; defines >= 0 && device->sync_queue; defines--)
    for (int i = device->declarations < 0 ? 0 : device->declarations; i < count; i++)
      if (declaration_at(i) && gives_initial_value(declaration_at(i)) == defines)
        replay(declaration_at(i), device, GW_DECLARE_ENTER);
  if (device->sync_queue && device->sync_queue->busy_since)
    queue_drain(device->sync_queue);
  device->declarations = count;
}

static void undo(Device *device, void *index) {
  if (device->sync_queue && *(int *)index < device->declarations)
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
