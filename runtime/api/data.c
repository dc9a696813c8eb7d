// OpenACC's routines that act as a data directive with one clause.
#include "core/directive.h"

static void *run(const char *routine, GwDirectiveKind kind, uint32_t flags, void *host,
                 size_t bytes, int async) {
  enter_routine(routine);
  return directive_run(kind, device_current(), async, flags, host, bytes);
}

EXPORT void *acc_copyin(void *host, size_t bytes) {
  return run(__func__, GW_ENTER_DATA, GW_TO, host, bytes, acc_async_sync);
}

EXPORT void acc_copyin_async(void *host, size_t bytes, int async) {
  run(__func__, GW_ENTER_DATA, GW_TO, host, bytes, async);
}

EXPORT void *acc_create(void *host, size_t bytes) {
  return run(__func__, GW_ENTER_DATA, 0, host, bytes, acc_async_sync);
}

EXPORT void acc_create_async(void *host, size_t bytes, int async) {
  run(__func__, GW_ENTER_DATA, 0, host, bytes, async);
}

EXPORT void acc_copyout(void *host, size_t bytes) {
  run(__func__, GW_EXIT_DATA, GW_FROM, host, bytes, acc_async_sync);
}

EXPORT void acc_copyout_async(void *host, size_t bytes, int async) {
  run(__func__, GW_EXIT_DATA, GW_FROM, host, bytes, async);
}

EXPORT void acc_copyout_finalize(void *host, size_t bytes) {
  run(__func__, GW_EXIT_DATA, GW_FROM | GW_FINALIZE, host, bytes, acc_async_sync);
}

EXPORT void acc_copyout_finalize_async(void *host, size_t bytes, int async) {
  run(__func__, GW_EXIT_DATA, GW_FROM | GW_FINALIZE, host, bytes, async);
}

EXPORT void acc_delete(void *host, size_t bytes) {
  run(__func__, GW_EXIT_DATA, 0, host, bytes, acc_async_sync);
}

EXPORT void acc_delete_async(void *host, size_t bytes, int async) {
  run(__func__, GW_EXIT_DATA, 0, host, bytes, async);
}

EXPORT void acc_delete_finalize(void *host, size_t bytes) {
  run(__func__, GW_EXIT_DATA, GW_FINALIZE, host, bytes, acc_async_sync);
}

EXPORT void acc_delete_finalize_async(void *host, size_t bytes, int async) {
  run(__func__, GW_EXIT_DATA, GW_FINALIZE, host, bytes, async);
}

EXPORT void acc_update_device(void *host, size_t bytes) {
  run(__func__, GW_UPDATE, GW_TO, host, bytes, acc_async_sync);
}

EXPORT void acc_update_device_async(void *host, size_t bytes, int async) {
  run(__func__, GW_UPDATE, GW_TO, host, bytes, async);
}

EXPORT void acc_update_self(void *host, size_t bytes) {
  run(__func__, GW_UPDATE, GW_FROM, host, bytes, acc_async_sync);
}

EXPORT void acc_update_self_async(void *host, size_t bytes, int async) {
  run(__func__, GW_UPDATE, GW_FROM, host, bytes, async);
}

EXPORT void acc_attach(void **pointer) {
  run(__func__, GW_ENTER_DATA, GW_ATTACH_ONLY, (void *)pointer, 0, acc_async_sync);
}

EXPORT void acc_attach_async(void **pointer, int async) {
  run(__func__, GW_ENTER_DATA, GW_ATTACH_ONLY, (void *)pointer, 0, async);
}

EXPORT void acc_detach(void **pointer) {
  run(__func__, GW_EXIT_DATA, GW_ATTACH_ONLY, (void *)pointer, 0, acc_async_sync);
}

EXPORT void acc_detach_async(void **pointer, int async) {
  run(__func__, GW_EXIT_DATA, GW_ATTACH_ONLY, (void *)pointer, 0, async);
}

EXPORT void acc_detach_finalize(void **pointer) {
  run(__func__, GW_EXIT_DATA, GW_ATTACH_ONLY | GW_FINALIZE, (void *)pointer, 0, acc_async_sync);
}

EXPORT void acc_detach_finalize_async(void **pointer, int async) {
  run(__func__, GW_EXIT_DATA, GW_ATTACH_ONLY | GW_FINALIZE, (void *)pointer, 0, async);
}

EXPORT void *acc_pcopyin(void *host, size_t bytes) {
  return acc_copyin(host, bytes);
}

EXPORT void *acc_present_or_copyin(void *host, size_t bytes) {
  return acc_copyin(host, bytes);
}

EXPORT void *acc_pcreate(void *host, size_t bytes) {
  return acc_create(host, bytes);
}

EXPORT void *acc_present_or_create(void *host, size_t bytes) {
  return acc_create(host, bytes);
}
