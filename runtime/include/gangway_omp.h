/* OpenMP's device routines under their link names; programs include omp.h. */
#ifndef GANGWAY_GANGWAY_OMP_H
#define GANGWAY_GANGWAY_OMP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
__attribute__((__nothrow__)) int __gw_omp_get_num_devices(void);
__attribute__((__nothrow__)) int __gw_omp_get_initial_device(void);
__attribute__((__nothrow__)) int __gw_omp_get_default_device(void);
__attribute__((__nothrow__)) void __gw_omp_set_default_device(int device);
__attribute__((__nothrow__)) int __gw_omp_get_device_num(void);
__attribute__((__nothrow__)) int __gw_omp_is_initial_device(void);
__attribute__((__nothrow__)) void * __gw_omp_target_alloc(size_t bytes, int device);
__attribute__((__nothrow__)) void __gw_omp_target_free(void *address, int device);
__attribute__((__nothrow__)) int __gw_omp_target_is_present(const void *host, int device);
__attribute__((__nothrow__)) int __gw_omp_target_is_accessible(const void *host, size_t bytes, int device);
__attribute__((__nothrow__)) void * __gw_omp_get_mapped_ptr(const void *host, int device);
__attribute__((__nothrow__)) int __gw_omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset, size_t from_offset, int to_device, int from_device);
__attribute__((__nothrow__)) int __gw_omp_target_memcpy_rect(void *to, const void *from, size_t element_bytes, int rank, const size_t *volume, const size_t *to_offsets, const size_t *from_offsets, const size_t *to_extents, const size_t *from_extents, int to_device, int from_device);
__attribute__((__nothrow__)) int __gw_omp_target_associate_ptr(const void *host, const void *address, size_t bytes, size_t offset, int device);
__attribute__((__nothrow__)) int __gw_omp_target_disassociate_ptr(const void *host, int device);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
