// The registry of callbacks. An event copies its list under the lock and calls it outside, so a
// callback may register others.
#include "core/events.h"

#include "core/queue.h"
#include "tools/tools.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#pragma weak acc_register_library

enum { MAX_CALLBACKS = 16, OPENACC_VERSION = 202211 };

typedef struct {
  acc_callback function;
  int references;
  bool is_disabled;
} Callback;

typedef struct {
  Callback callbacks[MAX_CALLBACKS];
  int count;
  bool is_disabled;
} Listeners;

atomic_bool events_wanted;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// Disabling acc_ev_none disables every event.
static Listeners listeners[acc_ev_last];
static _Thread_local bool is_thread_disabled;

static Callback *find_callback(Listeners *list, acc_callback function) {
  for (int i = 0; i < list->count; i++)
    if (list->callbacks[i].function == function)
      return &list->callbacks[i];
  return NULL;
}

// False if there is no room.
static bool change_list(Listeners *list, acc_callback function, acc_register_t how, bool adds) {
  Callback *callback = find_callback(list, function);
  if (!function) {
    if (how == acc_toggle)
      list->is_disabled = !adds;
  } else if (how == acc_toggle) {
    if (callback)
      callback->is_disabled = !adds;
  } else if (adds && !callback) {
    if (list->count == MAX_CALLBACKS)
      return false;
    list->callbacks[list->count++] = (Callback){function, 1, false};
    events_wanted = true;
  } else if (callback && (callback->references += adds ? 1 : -1) == 0) {
    list->count--;
    memmove(callback, callback + 1,
            (size_t)(list->callbacks + list->count - callback) * sizeof *callback);
  }
  return true;
}

static void change(acc_event_t event, acc_callback function, acc_register_t how, bool adds) {
  if (how == acc_toggle_per_thread) {
    is_thread_disabled = !adds;
    return;
  }
  if ((unsigned)event >= acc_ev_last)
    return;
  pthread_mutex_lock(&lock);
  bool has_room = change_list(&listeners[event], function, how, adds);
  pthread_mutex_unlock(&lock);
  if (!has_room)
    fail(acc_error_other, "an event can have at most %d callbacks", MAX_CALLBACKS);
}

EXPORT void acc_callback_register(acc_event_t event, acc_callback callback, acc_register_t how) {
  change(event, callback, how, true);
}

EXPORT void acc_callback_unregister(acc_event_t event, acc_callback callback, acc_register_t how) {
  change(event, callback, how, false);
}

EXPORT void acc_prof_register(acc_event_t event, acc_callback callback, acc_register_t how) {
  change(event, callback, how, true);
}

EXPORT void acc_prof_unregister(acc_event_t event, acc_callback callback, acc_register_t how) {
  change(event, callback, how, false);
}

// The standard defines no routines to look up.
EXPORT acc_query_fn acc_prof_lookup(const char *name) {
  (void)name;
  return NULL;
}

static bool is_end(acc_event_t event) {
  if (event >= acc_ev_enter_data_start && event <= acc_ev_wait_end)
    return (event - acc_ev_enter_data_start) % 2;
  return event == acc_ev_device_init_end || event == acc_ev_device_shutdown_end;
}

// Where a tool's own pointer waits between a start event and its end. A library that is opened at
// run time gets little room for thread-local variables, so each pair shares a place.
static void **tool_info_of(acc_event_t event) {
  enum { PAIRS = acc_ev_wait_end / 2 + 1 };
  static _Thread_local void *infos[PAIRS + 1];
  return &infos[min_size((event - is_end(event)) / 2, PAIRS)];
}

static int thread_id(void) {
  static atomic_int last;
  static _Thread_local int id;
  if (!id)
    id = ++last;
  return id;
}

void event_dispatch(acc_event_t event, const Device *device, const Queue *queue,
                    acc_event_info *info) {
  pthread_mutex_lock(&lock);
  Listeners list = listeners[event];
  bool is_disabled = is_thread_disabled || list.is_disabled || listeners[acc_ev_none].is_disabled;
  pthread_mutex_unlock(&lock);
  void **tool_info = tool_info_of(event);
  info->other_event.tool_info = is_end(event) ? *tool_info : NULL;
  *tool_info = NULL;
  if (is_disabled || !list.count)
    return;

  Site site = here;
  acc_callback_info general = {.event_type = event,
                               .valid_bytes = sizeof general,
                               .version = OPENACC_VERSION,
                               .device_type = device ? device->kind->type : acc_device_none,
                               .device_number = device ? device->number : 0,
                               .thread_id = thread_id(),
                               .async = queue ? queue->id : acc_async_sync,
                               .async_queue = queue ? queue->id : acc_async_sync,
                               .src_file = site.file,
                               .func_name = site.function,
                               .line_no = site.line};
  acc_api_info api = {.device_api = general.device_type == acc_device_nvidia ? acc_device_api_cuda
                                                                             : acc_device_api_none,
                      .valid_bytes = sizeof api,
                      .device_type = general.device_type,
                      .device_handle = device ? device->handle : NULL,
                      .context_handle = device ? device->context : NULL,
                      .async_handle = queue ? queue->handle : NULL};
  info->event_type = event;
  info->other_event.parent_construct = site.construct;
  for (int i = 0; i < list.count; i++) {
    const Callback *callback = &list.callbacks[is_end(event) ? list.count - 1 - i : i];
    if (!callback->is_disabled)
      callback->function(&general, info, &api);
  }
  *tool_info = info->other_event.tool_info;
  here = site;
}

void emit_error(acc_error_t code, const char *message) {
  acc_event_info info = {.error_event = {.valid_bytes = sizeof(acc_error_event_info),
                                         .error_code = code,
                                         .error_message = message,
                                         .runtime_routine = here.file ? NULL : here.function}};
  emit_with(acc_ev_error, NULL, NULL, &info);
}

static void start_tool(void *entry) {
  ((__typeof__(&acc_register_library))entry)(acc_prof_register, acc_prof_unregister,
                                             acc_prof_lookup);
}

static void load_tool(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  void *entry = library ? dlsym(library, "acc_register_library") : NULL;
  if (!entry)
    fail(acc_error_system, "cannot load the tool in ACC_PROFLIB: %s", dlerror());
  start_tool(entry);
}

// NULL for an address that is in no library, and in a static program.
static const struct link_map *library_of(const void *address) {
  Dl_info info;
  struct link_map *library = NULL;
  return dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP) ? library : NULL;
}

// The library's own definition, and not that of one that it needs; or NULL.
static void *definition_in(const struct link_map *library, const char *name) {
  void *handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle)
    return NULL;
  void *symbol = dlsym(handle, name);
  dlclose(handle);
  return library_of(symbol) == library ? symbol : NULL;
}

// GCC's runtime has an acc_register_library that ends the program, and may hide a later tool's.
static void start_linked_tool(void) {
  void *entry = (void *)acc_register_library;
  const struct link_map *library = library_of(entry);
  while (library && (!entry || definition_in(library, "GOACC_parallel"))) {
    library = library->l_next;
    entry = library ? definition_in(library, "acc_register_library") : NULL;
  }
  if (entry)
    start_tool(entry);
}

static void announce_exit(void) {
  here = (Site){0};
  emit(acc_ev_runtime_shutdown, NULL, NULL);
}

static _Thread_local bool is_loading_tools;

static void load_tools(void) {
  is_loading_tools = true;
  notify_start();
  profile_start();
  start_linked_tool();
  const char *setting = setting_text("ACC_PROFLIB");
  if (setting) {
    char *paths = duplicate(setting, strlen(setting) + 1), *rest;
    for (char *path = strtok_r(paths, ";", &rest); path; path = strtok_r(NULL, ";", &rest))
      load_tool(path);
    free(paths);
  }
  atexit(announce_exit);
  is_loading_tools = false;
}

void events_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!is_loading_tools)
    pthread_once(&once, load_tools);
}
