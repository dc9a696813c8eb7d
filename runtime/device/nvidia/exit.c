// The driver stops itself in handlers that it registers with __cxa_atexit() as it starts. These
// would run before every destructor and exit handler that the program registered earlier, and those
// may hold directives. So the driver's handlers are kept here until its library is unloaded.
//
// The two functions below stand in front of the C library's, and pass on all that is not the
// driver's. They are weak for the sake of static programs, which have no driver. Each shared
// library with GPU code gets a copy of this file, since the program that it joins may not be ours.
#include "core/base.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Handler {
  struct Handler *older;
  void (*function)(void *);
  void *argument, *library;
  atomic_flag has_run;
} Handler;

static _Atomic(Handler *) newest;

// libcuda loads its compiler from libraries of the second name.
static bool is_drivers(const char *path) {
  const char *name = basename(path);
  return !strncmp(name, "libcuda.so", strlen("libcuda.so")) ||
         !strncmp(name, "libnvidia-", strlen("libnvidia-"));
}

static int driver_holds(struct dl_phdr_info *library, size_t size, void *address) {
  (void)size;
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &library->dlpi_phdr[i];
    if (header->p_type == PT_LOAD &&
        (uintptr_t)address - library->dlpi_addr - header->p_vaddr < header->p_memsz)
      return is_drivers(library->dlpi_name) ? 1 : -1;
  }
  return 0;
}

static void *next_definition(_Atomic(void *) *cache, const char *name) {
  if (!*cache)
    *cache = dlsym(RTLD_NEXT, name);
  return *cache;
}

// `library` is the caller's __dso_handle.
EXPORT __attribute__((weak)) int __cxa_atexit(void (*function)(void *), void *argument,
                                              void *library) {
  static _Atomic(void *) next;
  if (dl_iterate_phdr(driver_holds, library) != 1)
    return ((__typeof__(&__cxa_atexit))next_definition(&next, __func__))(function, argument,
                                                                         library);
  Handler *handler = reallocarray(NULL, 1, sizeof *handler);
  if (!handler)
    return -1;
  *handler = (Handler){newest, function, argument, library, ATOMIC_FLAG_INIT};
  while (!atomic_compare_exchange_weak(&newest, &handler->older, handler))
    continue;
  return 0;
}

// Each library calls this as it is unloaded.
EXPORT __attribute__((weak)) void __cxa_finalize(void *library) {
  static _Atomic(void *) next;
  for (Handler *handler = newest; handler; handler = handler->older)
    if (handler->library == library && !atomic_flag_test_and_set(&handler->has_run))
      handler->function(handler->argument);
  __typeof__(&__cxa_finalize) finalize = next_definition(&next, __func__);
  if (finalize)
    finalize(library);
}
