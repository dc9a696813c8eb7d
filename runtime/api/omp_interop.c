// OpenMP's interop objects, which give a library a device's context and a stream. The numbers are
// those of the standard and of its Additional Definitions.
#include "api/omp_devices.h"

#include "core/queue.h"

#include <stdlib.h>

enum {
  RUNTIME_ID = -1,
  RUNTIME_NAME = -2,
  VENDOR = -3,
  VENDOR_NAME = -4,
  DEVICE_NUMBER = -5,
  PLATFORM = -6,
  DEVICE = -7,
  CONTEXT = -8,
  STREAM = -9,
};
enum {
  NO_VALUE = 1,
  SUCCESS = 0,
  EMPTY = -1,
  OUT_OF_RANGE = -2,
  IS_INTEGER = -3,
  IS_POINTER = -4,
  IS_STRING = -5,
  OTHER = -6,
};
// The vendor is the compiler's, and Gangway has no number.
enum { UNKNOWN_VENDOR = 0 };

static const struct {
  const char *name, *c_type;
  int type;
} properties[] = {
    [-RUNTIME_ID] = {"fr_id", "omp_interop_fr_t", IS_INTEGER},
    [-RUNTIME_NAME] = {"fr_name", "const char *", IS_STRING},
    [-VENDOR] = {"vendor", "int", IS_INTEGER},
    [-VENDOR_NAME] = {"vendor_name", "const char *", IS_STRING},
    [-DEVICE_NUMBER] = {"device_num", "int", IS_INTEGER},
    [-PLATFORM] = {"platform", NULL, IS_POINTER},
    [-DEVICE] = {"device", "CUdevice", IS_INTEGER},
    [-CONTEXT] = {"device_context", "CUcontext", IS_POINTER},
    [-STREAM] = {"targetsync", "CUstream", IS_POINTER},
};

typedef struct Interop {
  Device *device;
  int runtime;
  Queue *queue; // NULL without `targetsync`
  struct Interop *next_idle;
} Interop;

// Queues last as long as their device, so the objects that have one are used again.
static Interop *idle;
static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;

static Interop *take_idle(const Device *device) {
  pthread_mutex_lock(&idle_lock);
  Interop **link = &idle;
  while (*link && (*link)->device != device)
    link = &(*link)->next_idle;
  Interop *found = *link;
  if (found)
    *link = found->next_idle;
  pthread_mutex_unlock(&idle_lock);
  return found;
}

static void open_stream(Interop *object) {
  static atomic_int streams;
  device_lock(object->device);
  if (!object->queue)
    object->queue = queue_get(object->device, FIRST_INTEROP_QUEUE + streams++);
  queue_share(object->queue);
  device_unlock(object->device);
}

EXPORT void *__gw_omp_interop_init(int32_t number, int32_t wants_stream, int32_t runtime) {
  enter_routine("omp interop");
  if (number == GW_OMP_DEFAULT_DEVICE)
    number = __gw_omp_get_default_device();
  if (!__gw_omp_offloads(number))
    return NULL;
  Device *device = device_numbered(number);
  Interop *object = wants_stream ? take_idle(device) : NULL;
  object = object ? object : allocate(sizeof *object);
  object->device = device;
  object->runtime = runtime == GW_OMP_CUDA_DRIVER ? runtime : GW_OMP_CUDA;
  if (device->kind->bind_thread)
    device->kind->bind_thread(device);
  if (wants_stream)
    open_stream(object);
  return object;
}

EXPORT void __gw_omp_interop_use(void *handle) {
  const Interop *object = handle;
  enter_routine("omp interop");
  if (object && object->queue)
    queues_wait(object->device, object->queue->id, NULL, acc_async_sync);
}

EXPORT void __gw_omp_interop_destroy(void *handle) {
  Interop *object = handle;
  __gw_omp_interop_use(object);
  if (!object || !object->queue) {
    free(object);
    return;
  }
  pthread_mutex_lock(&idle_lock);
  object->next_idle = idle;
  idle = object;
  pthread_mutex_unlock(&idle_lock);
}

// ---- Properties

static bool is_property(int property) {
  return property < 0 && property >= STREAM;
}

// sim has no runtime behind it.
static int look_up(const Interop *object, int property, int type, intptr_t *value) {
  if (!object || !is_property(property))
    return object ? OUT_OF_RANGE : EMPTY;
  // Programs written for LLVM's runtime ask for the device as a pointer.
  if (properties[-property].type != type && !(property == DEVICE && type == IS_POINTER))
    return properties[-property].type;
  const Device *device = object->device;
  if (property == PLATFORM || (property == STREAM && !object->queue) ||
      (property != DEVICE_NUMBER && device->kind != &nvidia_kind))
    return NO_VALUE;
  const intptr_t values[] = {
      [-RUNTIME_ID] = object->runtime,
      [-RUNTIME_NAME] = (intptr_t)(object->runtime == GW_OMP_CUDA_DRIVER ? "cuda_driver" : "cuda"),
      [-VENDOR] = UNKNOWN_VENDOR,
      [-VENDOR_NAME] = (intptr_t)"unknown",
      [-DEVICE_NUMBER] = device->number,
      [-DEVICE] = property == DEVICE ? *(const int *)device->handle : 0,
      [-CONTEXT] = (intptr_t)device->context,
      [-STREAM] = object->queue ? (intptr_t)object->queue->handle : 0};
  *value = values[-property];
  return SUCCESS;
}

static intptr_t get(const Interop *object, int property, int type, int *code) {
  intptr_t value = 0;
  int result = look_up(object, property, type, &value);
  if (code)
    *code = result;
  return value;
}

EXPORT int __gw_omp_get_num_interop_properties(void *object) {
  (void)object;
  return 0;
}

EXPORT intptr_t __gw_omp_get_interop_int(void *object, int property, int *code) {
  return get(object, property, IS_INTEGER, code);
}

EXPORT void *__gw_omp_get_interop_ptr(void *object, int property, int *code) {
  return (void *)get(object, property, IS_POINTER, code);
}

EXPORT const char *__gw_omp_get_interop_str(void *object, int property, int *code) {
  return (const char *)get(object, property, IS_STRING, code);
}

EXPORT const char *__gw_omp_get_interop_name(void *object, int property) {
  (void)object;
  return is_property(property) ? properties[-property].name : NULL;
}

EXPORT const char *__gw_omp_get_interop_type_desc(void *object, int property) {
  intptr_t value;
  return is_property(property) &&
                 look_up(object, property, properties[-property].type, &value) == SUCCESS
             ? properties[-property].c_type
             : NULL;
}

EXPORT const char *__gw_omp_get_interop_rc_desc(void *object, int code) {
  static const char *const meanings[] = {
      "no meaningful value is available", "success",
      "the object is omp_interop_none",   "there is no such property",
      "the property is an integer",       "the property is a pointer",
      "the property is a string",         "another error"};
  (void)object;
  return code <= NO_VALUE && code >= OTHER ? meanings[NO_VALUE - code] : NULL;
}
