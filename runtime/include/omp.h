/* OpenMP's header. Host routines are libomp's. When a file is compiled for offload, the device
   routines are Gangway's, under link names of their own, since libomp defines the usual ones. */
#ifndef GANGWAY_OMP_H
#define GANGWAY_OMP_H
#pragma GCC system_header

#include_next <omp.h>

#ifdef __GANGWAY_OMP_OFFLOAD__
#include "gangway_omp.h"

#define omp_get_num_devices __gw_omp_get_num_devices
#define omp_get_initial_device __gw_omp_get_initial_device
#define omp_get_default_device __gw_omp_get_default_device
#define omp_set_default_device __gw_omp_set_default_device
#define omp_get_device_num __gw_omp_get_device_num
#define omp_is_initial_device __gw_omp_is_initial_device
#define omp_target_alloc __gw_omp_target_alloc
#define omp_target_free __gw_omp_target_free
#define omp_target_is_present __gw_omp_target_is_present
#define omp_target_is_accessible __gw_omp_target_is_accessible
#define omp_get_mapped_ptr __gw_omp_get_mapped_ptr
#define omp_target_memcpy __gw_omp_target_memcpy
#define omp_target_memcpy_rect __gw_omp_target_memcpy_rect
#define omp_target_associate_ptr __gw_omp_target_associate_ptr
#define omp_target_disassociate_ptr __gw_omp_target_disassociate_ptr
#define omp_target_memcpy_async __gw_omp_target_memcpy_async
#define omp_target_memcpy_rect_async __gw_omp_target_memcpy_rect_async
#define omp_get_num_interop_properties __gw_omp_get_num_interop_properties
#define omp_get_interop_int __gw_omp_get_interop_int
#define omp_get_interop_ptr __gw_omp_get_interop_ptr
#define omp_get_interop_str __gw_omp_get_interop_str
#define omp_get_interop_name __gw_omp_get_interop_name
#define omp_get_interop_type_desc __gw_omp_get_interop_type_desc
#define omp_get_interop_rc_desc __gw_omp_get_interop_rc_desc
#endif

#endif
