/* OpenMP's device routines under their link names; programs include omp.h. */
#ifndef GANGWAY_GANGWAY_OMP_H
#define GANGWAY_GANGWAY_OMP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)
__attribute__((__nothrow__)) int __gw_omp_get_num_devices(void);
__attribute__((__nothrow__)) int __gw_omp_get_initial_device(void);
__attribute__((__nothrow__)) int __gw_omp_get_default_device(void);
__attribute__((__nothrow__)) void __gw_omp_set_default_device(int);
__attribute__((__nothrow__)) int __gw_omp_get_device_num(void);
__attribute__((__nothrow__)) int __gw_omp_is_initial_device(void);
__attribute__((__nothrow__)) void *__gw_omp_target_alloc(size_t, int);
__attribute__((__nothrow__)) void __gw_omp_target_free(void *, int);
__attribute__((__nothrow__)) int __gw_omp_target_is_present(const void *, int);
__attribute__((__nothrow__)) int __gw_omp_target_is_accessible(const void *, size_t, int);
__attribute__((__nothrow__)) void *__gw_omp_get_mapped_ptr(const void *, int);
__attribute__((__nothrow__)) int __gw_omp_target_memcpy(void *, const void *, size_t, size_t,
                                                        size_t, int, int);
__attribute__((__nothrow__)) int __gw_omp_target_memcpy_rect(void *, const void *, size_t, int,
                                                             const size_t *, const size_t *,
                                                             const size_t *, const size_t *,
                                                             const size_t *, int, int);
__attribute__((__nothrow__)) int __gw_omp_target_associate_ptr(const void *, const void *, size_t,
                                                               size_t, int);
__attribute__((__nothrow__)) int __gw_omp_target_disassociate_ptr(const void *, int);
__attribute__((__nothrow__)) int __gw_omp_target_memcpy_async(void *, const void *, size_t, size_t,
                                                              size_t, int, int, int, void **);
__attribute__((__nothrow__)) int __gw_omp_target_memcpy_rect_async(void *, const void *, size_t,
                                                                   int, const size_t *,
                                                                   const size_t *, const size_t *,
                                                                   const size_t *, const size_t *,
                                                                   int, int, int, void **);
__attribute__((__nothrow__)) int __gw_omp_get_num_interop_properties(void *);
__attribute__((__nothrow__)) intptr_t __gw_omp_get_interop_int(void *, int, int *);
__attribute__((__nothrow__)) void *__gw_omp_get_interop_ptr(void *, int, int *);
__attribute__((__nothrow__)) const char *__gw_omp_get_interop_str(void *, int, int *);
__attribute__((__nothrow__)) const char *__gw_omp_get_interop_name(void *, int);
__attribute__((__nothrow__)) const char *__gw_omp_get_interop_type_desc(void *, int);
__attribute__((__nothrow__)) const char *__gw_omp_get_interop_rc_desc(void *, int);
#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
