/* The OpenACC 3.3 runtime routines, and the CUDA routines of the standard's appendix. Parameters
   have no names, which a program's macros could replace. */
#ifndef GANGWAY_OPENACC_H
#define GANGWAY_OPENACC_H

#include "gangway_places.h"

#include <stddef.h>

#ifdef __cplusplus
#if __cplusplus >= 201103L
#define GANGWAY_NOTHROW noexcept
#else
#define GANGWAY_NOTHROW throw()
#endif
extern "C" {
#else
#define GANGWAY_NOTHROW __attribute__((__nothrow__))
#endif

typedef enum acc_device_t {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 3,
  acc_device_nvidia = 4,
  acc_device_radeon = 5,
  acc_device_multicore = 16,
  acc_device_sim = 17
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

typedef enum acc_async_t {
  acc_async_noval = -1,
  acc_async_sync = -2,
  acc_async_default = -3
} acc_async_t;

/* Devices */
int acc_get_num_devices(acc_device_t) GANGWAY_NOTHROW;
void acc_set_device_type(acc_device_t) GANGWAY_NOTHROW;
acc_device_t acc_get_device_type(void) GANGWAY_NOTHROW;
void acc_set_device_num(int, acc_device_t) GANGWAY_NOTHROW;
int acc_get_device_num(acc_device_t) GANGWAY_NOTHROW;
size_t acc_get_property(int, acc_device_t, acc_device_property_t) GANGWAY_NOTHROW;
const char *acc_get_property_string(int, acc_device_t, acc_device_property_t) GANGWAY_NOTHROW;
void acc_init(acc_device_t) GANGWAY_NOTHROW;
void acc_init_device(int, acc_device_t) GANGWAY_NOTHROW;
void acc_shutdown(acc_device_t) GANGWAY_NOTHROW;
void acc_shutdown_device(int, acc_device_t) GANGWAY_NOTHROW;
int acc_on_device(acc_device_t) GANGWAY_NOTHROW;

/* Queues */
int acc_async_test(int) GANGWAY_NOTHROW;
int acc_async_test_device(int, int) GANGWAY_NOTHROW;
int acc_async_test_all(void) GANGWAY_NOTHROW;
int acc_async_test_all_device(int) GANGWAY_NOTHROW;
void acc_wait(int) GANGWAY_NOTHROW;
void acc_wait_device(int, int) GANGWAY_NOTHROW;
void acc_wait_async(int, int) GANGWAY_NOTHROW;
void acc_wait_device_async(int, int, int) GANGWAY_NOTHROW;
void acc_wait_all(void) GANGWAY_NOTHROW;
void acc_wait_all_device(int) GANGWAY_NOTHROW;
void acc_wait_all_async(int) GANGWAY_NOTHROW;
void acc_wait_all_device_async(int, int) GANGWAY_NOTHROW;
int acc_wait_any(int, int *) GANGWAY_NOTHROW;
int acc_wait_any_device(int, int *, int) GANGWAY_NOTHROW;
int acc_get_default_async(void) GANGWAY_NOTHROW;
void acc_set_default_async(int) GANGWAY_NOTHROW;

/* Data */
void *acc_malloc(size_t) GANGWAY_NOTHROW;
void acc_free(void *) GANGWAY_NOTHROW;
void *acc_copyin(void *, size_t) GANGWAY_NOTHROW;
void *acc_create(void *, size_t) GANGWAY_NOTHROW;
void acc_copyin_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_create_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_copyout(void *, size_t) GANGWAY_NOTHROW;
void acc_copyout_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_copyout_finalize(void *, size_t) GANGWAY_NOTHROW;
void acc_copyout_finalize_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_delete(void *, size_t) GANGWAY_NOTHROW;
void acc_delete_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_delete_finalize(void *, size_t) GANGWAY_NOTHROW;
void acc_delete_finalize_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_update_device(void *, size_t) GANGWAY_NOTHROW;
void acc_update_device_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_update_self(void *, size_t) GANGWAY_NOTHROW;
void acc_update_self_async(void *, size_t, int) GANGWAY_NOTHROW;
void acc_map_data(void *, void *, size_t) GANGWAY_NOTHROW;
void acc_unmap_data(void *) GANGWAY_NOTHROW;
void *acc_deviceptr(void *) GANGWAY_NOTHROW;
void *acc_hostptr(void *) GANGWAY_NOTHROW;
int acc_is_present(void *, size_t) GANGWAY_NOTHROW;
void acc_memcpy_to_device(void *, void *, size_t) GANGWAY_NOTHROW;
void acc_memcpy_to_device_async(void *, void *, size_t, int) GANGWAY_NOTHROW;
void acc_memcpy_from_device(void *, void *, size_t) GANGWAY_NOTHROW;
void acc_memcpy_from_device_async(void *, void *, size_t, int) GANGWAY_NOTHROW;
void acc_memcpy_device(void *, void *, size_t) GANGWAY_NOTHROW;
void acc_memcpy_device_async(void *, void *, size_t, int) GANGWAY_NOTHROW;
void acc_memcpy_d2d(void *, void *, size_t, int, int) GANGWAY_NOTHROW;
void acc_memcpy_d2d_async(void *, void *, size_t, int, int, int) GANGWAY_NOTHROW;
void acc_attach(void **) GANGWAY_NOTHROW;
void acc_attach_async(void **, int) GANGWAY_NOTHROW;
void acc_detach(void **) GANGWAY_NOTHROW;
void acc_detach_async(void **, int) GANGWAY_NOTHROW;
void acc_detach_finalize(void **) GANGWAY_NOTHROW;
void acc_detach_finalize_async(void **, int) GANGWAY_NOTHROW;

/* Spellings of earlier versions */
void *acc_pcopyin(void *, size_t) GANGWAY_NOTHROW;
void *acc_present_or_copyin(void *, size_t) GANGWAY_NOTHROW;
void *acc_pcreate(void *, size_t) GANGWAY_NOTHROW;
void *acc_present_or_create(void *, size_t) GANGWAY_NOTHROW;
void acc_async_wait(int) GANGWAY_NOTHROW;
void acc_async_wait_all(void) GANGWAY_NOTHROW;

/* NVIDIA's extensions */
void acc_update_host(void *, size_t) GANGWAY_NOTHROW;
void acc_update_host_async(void *, size_t, int) GANGWAY_NOTHROW;
size_t acc_get_memory(void) GANGWAY_NOTHROW;
size_t acc_get_free_memory(void) GANGWAY_NOTHROW;
void acc_clear_freelists(void) GANGWAY_NOTHROW;
void acc_present_dump(void) GANGWAY_NOTHROW;

/* CUDA. The getters return NULL unless the current device is nvidia; sim has streams too. */
void *acc_get_current_cuda_device(void) GANGWAY_NOTHROW;
void *acc_get_current_cuda_context(void) GANGWAY_NOTHROW;
void *acc_get_cuda_stream(int) GANGWAY_NOTHROW;
int acc_set_cuda_stream(int, void *) GANGWAY_NOTHROW;

#ifdef __cplusplus
}

/* Programs pass plain integers here. */
inline int acc_on_device(int acc_type) GANGWAY_NOTHROW {
  return acc_on_device(static_cast<acc_device_t>(acc_type));
}
#endif

#endif
