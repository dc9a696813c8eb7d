// OpenACC's routines for activity queues.
#include "core/queue.h"

#include <sched.h>

static Device *device_numbered(const char *routine, int number) {
  enter_routine(routine);
  if (number == GW_THIS_DEVICE)
    return device_current();
  return device_open(device_get(device_selected()->kind, number));
}

static int test(const char *routine, int64_t queue, int number) {
  return queues_test(device_numbered(routine, number), queue);
}

static void wait_for(const char *routine, int64_t queue, int async, int number) {
  Device *device = device_numbered(routine, number);
  queues_wait(device, queue, device, async);
}

static int wait_any(const char *routine, int count, const int queues[], int number) {
  Device *device = device_numbered(routine, number);
  for (bool has_candidate = true; has_candidate; sched_yield()) {
    has_candidate = false;
    for (int i = 0; i < count; i++) {
      if (queues[i] == acc_async_sync)
        continue;
      if (queues_test(device, queues[i]))
        return i;
      has_candidate = true;
    }
  }
  return -1;
}

EXPORT int acc_async_test(int queue) {
  return test(__func__, queue, GW_THIS_DEVICE);
}

EXPORT int acc_async_test_device(int queue, int number) {
  return test(__func__, queue, number);
}

EXPORT int acc_async_test_all(void) {
  return test(__func__, GW_ALL_QUEUES, GW_THIS_DEVICE);
}

EXPORT int acc_async_test_all_device(int number) {
  return test(__func__, GW_ALL_QUEUES, number);
}

EXPORT void acc_wait(int queue) {
  wait_for(__func__, queue, acc_async_sync, GW_THIS_DEVICE);
}

EXPORT void acc_wait_device(int queue, int number) {
  wait_for(__func__, queue, acc_async_sync, number);
}

EXPORT void acc_wait_async(int queue, int async) {
  wait_for(__func__, queue, async, GW_THIS_DEVICE);
}

EXPORT void acc_wait_device_async(int queue, int async, int number) {
  wait_for(__func__, queue, async, number);
}

EXPORT void acc_wait_all(void) {
  wait_for(__func__, GW_ALL_QUEUES, acc_async_sync, GW_THIS_DEVICE);
}

EXPORT void acc_wait_all_device(int number) {
  wait_for(__func__, GW_ALL_QUEUES, acc_async_sync, number);
}

EXPORT void acc_wait_all_async(int async) {
  wait_for(__func__, GW_ALL_QUEUES, async, GW_THIS_DEVICE);
}

EXPORT void acc_wait_all_device_async(int async, int number) {
  wait_for(__func__, GW_ALL_QUEUES, async, number);
}

EXPORT void acc_async_wait(int queue) {
  acc_wait(queue);
}

EXPORT void acc_async_wait_all(void) {
  acc_wait_all();
}

EXPORT int acc_wait_any(int count, int queues[]) {
  return wait_any(__func__, count, queues, GW_THIS_DEVICE);
}

EXPORT int acc_wait_any_device(int count, int queues[], int number) {
  return wait_any(__func__, count, queues, number);
}

EXPORT int acc_get_default_async(void) {
  return (int)queue_default();
}

EXPORT void acc_set_default_async(int async) {
  enter_routine(__func__);
  queue_set_default(async);
}
