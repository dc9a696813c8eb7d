// Opens the driver and lists the GPUs, which takes no context on any of them.
#include "device/nvidia/module.h"

#include <dlfcn.h>

// The first that loads our version of PTX.
enum { OLDEST_DRIVER = 11080 };

typedef struct {
  const char *symbol;
  size_t offset;
} Import;

#define X(name, suffix, ...) {#name suffix, offsetof(CudaDriver, name)},
static const Import required[] = {CUDA_FUNCTIONS(X)}, optional[] = {CUDA_OPTIONAL_FUNCTIONS(X)};
#undef X

CudaDriver cuda;
static Gpu *gpus;
static int device_count;
static Phrase why_none, driver_name;

const char *gpu_error_text(CUresult result) {
  const char *text = NULL;
  cuda.cuGetErrorString(result, &text);
  return text ? text : "unknown error";
}

static CUresult unsupported(void) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

static bool bind_function(void *library, Import import) {
  void *function = dlsym(library, import.symbol);
  *(void **)((char *)&cuda + import.offset) = function ? function : (void *)unsupported;
  return function;
}

// Returns the first name that the library lacks, or NULL.
static const char *bind_functions(void *library) {
  for (int i = 0; i < COUNT_OF(optional); i++)
    bind_function(library, optional[i]);
  for (int i = 0; i < COUNT_OF(required); i++)
    if (!bind_function(library, required[i]))
      return required[i].symbol;
  return NULL;
}

static Phrase version_phrase(int version) {
  return phrase("CUDA %d.%d", version / 1000, version % 1000 / 10);
}

// They are held so briefly that spinning is cheaper than sleeping.
static void create_locks(Gpu *gpu) {
  gpu->delivery_lock = gpu->list_lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
}

static void identify(Gpu *gpu, int number) {
  int major = 0, minor = 0;
  cuda.cuDeviceGet(&gpu->device, number);
  cuda.cuDeviceGetName(gpu->name, sizeof gpu->name, gpu->device);
  cuda.cuDeviceTotalMem(&gpu->memory, gpu->device);
  cuda.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu->device);
  cuda.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu->device);
  gpu->capability = 10 * major + minor;
  create_locks(gpu);
}

// CUDA does not work in the child of a process that has started it.
static void lose_to_fork(void) {
  for (int i = 0; i < device_count; i++) {
    gpus[i].loss = LOST_BY_FORK;
    create_locks(&gpus[i]);
  }
}

// Returns why there is no GPU, if there is none.
static Phrase find_gpus(void) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return phrase("the NVIDIA driver is not installed (%s)", dlerror());
  const char *missing = bind_functions(library);
  if (missing)
    return phrase("the NVIDIA driver is too old: it lacks %s", missing);
  int version = 0;
  cuda.cuDriverGetVersion(&version);
  driver_name = version_phrase(version);
  if (version < OLDEST_DRIVER)
    return phrase("the NVIDIA driver is too old: it is for %s, and the code needs %s",
                  driver_name.text, version_phrase(OLDEST_DRIVER).text);
  CUresult result = cuda.cuInit(0);
  if (!result)
    result = cuda.cuDeviceGetCount(&device_count);
  return phrase("%s", result ? gpu_error_text(result) : "the machine has no GPU");
}

static void load_driver(void) {
  why_none = find_gpus();
  gpus = allocate((size_t)device_count * sizeof(Gpu));
  for (int i = 0; i < device_count; i++)
    identify(&gpus[i], i);
  pthread_atfork(NULL, NULL, lose_to_fork);
}

int gpu_count(const char **reason) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_driver);
  *reason = why_none.text;
  return device_count;
}

Gpu *gpu_numbered(int number) {
  return &gpus[number];
}

const char *gpu_driver_name(void) {
  return driver_name.text;
}

Phrase gpu_obstacle(int number) {
  const Gpu *gpu = &gpus[number];
  int needed = 0;
  const GwImage *image = gpu_image_too_new(gpu->capability, &needed);
  if (!image)
    return (Phrase){""};
  return phrase("GPU %d (%s) is cc%d, but %s was compiled for cc%d and later", number, gpu->name,
                gpu->capability, image->source, needed);
}
