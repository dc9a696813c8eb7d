! OpenMP 5.2's runtime routines, for an LLVM that lacks omp_lib, as
! conda-forge's does. It serves fixed and free form alike.

      integer(4), parameter :: openmp_version = 201611
      integer(4), parameter :: omp_integer_kind = 4
      integer(4), parameter :: omp_logical_kind = 4, omp_real_kind = 4
      integer(4), parameter :: omp_sched_kind = 4
      integer(4), parameter :: omp_proc_bind_kind = 4
      integer(4), parameter :: omp_sync_hint_kind = 4
      integer(4), parameter :: omp_lock_hint_kind = 4
      integer(4), parameter :: omp_control_tool_kind = 4
      integer(4), parameter :: omp_control_tool_result_kind = 4
      integer(4), parameter :: omp_alloctrait_key_kind = 4
      integer(4), parameter :: omp_pause_resource_kind = 4
      integer(4), parameter :: omp_lock_kind = 8, omp_nest_lock_kind = 8
      integer(4), parameter :: omp_allocator_handle_kind = 8
      integer(4), parameter :: omp_memspace_handle_kind = 8
      integer(4), parameter :: omp_alloctrait_val_kind = 8
      integer(4), parameter :: omp_depend_kind = 8
      integer(4), parameter :: omp_event_handle_kind = 8
      integer(4), parameter :: omp_interop_kind = 8
      integer(4), parameter :: omp_sched_static = 1
      integer(4), parameter :: omp_sched_dynamic = 2
      integer(4), parameter :: omp_sched_guided = 3, omp_sched_auto = 4
      integer(4), parameter :: omp_sched_monotonic = -huge(0_4)-1
      integer(4), parameter :: omp_proc_bind_false = 0
      integer(4), parameter :: omp_proc_bind_true = 1
      integer(4), parameter :: omp_proc_bind_master = 2
      integer(4), parameter :: omp_proc_bind_close = 3
      integer(4), parameter :: omp_proc_bind_spread = 4
      integer(4), parameter :: omp_proc_bind_primary = 2
      integer(4), parameter :: omp_sync_hint_none = 0
      integer(4), parameter :: omp_sync_hint_uncontended = 1
      integer(4), parameter :: omp_sync_hint_contended = 2
      integer(4), parameter :: omp_sync_hint_nonspeculative = 4
      integer(4), parameter :: omp_sync_hint_speculative = 8
      integer(4), parameter :: omp_lock_hint_none = 0
      integer(4), parameter :: omp_lock_hint_uncontended = 1
      integer(4), parameter :: omp_lock_hint_contended = 2
      integer(4), parameter :: omp_lock_hint_nonspeculative = 4
      integer(4), parameter :: omp_lock_hint_speculative = 8
      integer(4), parameter :: omp_control_tool_start = 1
      integer(4), parameter :: omp_control_tool_pause = 2
      integer(4), parameter :: omp_control_tool_flush = 3
      integer(4), parameter :: omp_control_tool_end = 4
      integer(4), parameter :: omp_control_tool_notool = -2
      integer(4), parameter :: omp_control_tool_nocallback = -1
      integer(4), parameter :: omp_control_tool_success = 0
      integer(4), parameter :: omp_control_tool_ignored = 1
      integer(4), parameter :: omp_pause_soft = 1, omp_pause_hard = 2
      integer(4), parameter :: omp_atk_sync_hint = 1
      integer(4), parameter :: omp_atk_alignment = 2, omp_atk_access = 3
      integer(4), parameter :: omp_atk_pool_size = 4
      integer(4), parameter :: omp_atk_fallback = 5, omp_atk_fb_data = 6
      integer(4), parameter :: omp_atk_pinned = 7, omp_atk_partition = 8
      integer(8), parameter :: omp_atv_default = -1, omp_atv_false = 0
      integer(8), parameter :: omp_atv_true = 1, omp_atv_contended = 3
      integer(8), parameter :: omp_atv_uncontended = 4
      integer(8), parameter :: omp_atv_serialized = 5
      integer(8), parameter :: omp_atv_private = 6, omp_atv_thread = 8
      integer(8), parameter :: omp_atv_pteam = 9, omp_atv_cgroup = 10
      integer(8), parameter :: omp_atv_default_mem_fb = 11
      integer(8), parameter :: omp_atv_null_fb = 12
      integer(8), parameter :: omp_atv_abort_fb = 13
      integer(8), parameter :: omp_atv_allocator_fb = 14
      integer(8), parameter :: omp_atv_environment = 15
      integer(8), parameter :: omp_atv_nearest = 16
      integer(8), parameter :: omp_atv_blocked = 17
      integer(8), parameter :: omp_atv_interleaved = 18
      integer(8), parameter :: omp_atv_all = 19, omp_atv_sequential = 5
      integer(8), parameter :: omp_null_allocator = 0
      integer(8), parameter :: omp_default_mem_alloc = 1
      integer(8), parameter :: omp_large_cap_mem_alloc = 2
      integer(8), parameter :: omp_const_mem_alloc = 3
      integer(8), parameter :: omp_high_bw_mem_alloc = 4
      integer(8), parameter :: omp_low_lat_mem_alloc = 5
      integer(8), parameter :: omp_cgroup_mem_alloc = 6
      integer(8), parameter :: omp_pteam_mem_alloc = 7
      integer(8), parameter :: omp_thread_mem_alloc = 8
      integer(8), parameter :: omp_default_mem_space = 99
      integer(8), parameter :: omp_large_cap_mem_space = 1
      integer(8), parameter :: omp_const_mem_space = 2
      integer(8), parameter :: omp_high_bw_mem_space = 3
      integer(8), parameter :: omp_low_lat_mem_space = 4
      integer(8), parameter :: omp_interop_none = 0

      type omp_alloctrait
        sequence
        integer(4) key
        integer(8) value
      end type

      abstract interface
        integer(4) function gw__count() bind(c)
        end
        logical(4) function gw__question() bind(c)
        end
        real(8) function gw__seconds() bind(c)
        end
        integer(4) function gw__of_level(level) bind(c)
          integer(4), value :: level
        end
        subroutine gw__on_lock(svar) bind(c)
          integer(8) :: svar
        end
        subroutine gw__on_nest_lock(nvar) bind(c)
          integer(8) :: nvar
        end
        subroutine gw__on_allocator(allocator) bind(c)
          integer(8), value :: allocator
        end
      end interface
      procedure(gw__count), bind(c) :: omp_get_num_threads
      procedure(gw__count), bind(c) :: omp_get_max_threads
      procedure(gw__count), bind(c) :: omp_get_thread_num
      procedure(gw__count), bind(c) :: omp_get_num_procs
      procedure(gw__count), bind(c) :: omp_get_thread_limit
      procedure(gw__count), bind(c) :: omp_get_max_active_levels
      procedure(gw__count), bind(c) :: omp_get_supported_active_levels
      procedure(gw__count), bind(c) :: omp_get_level
      procedure(gw__count), bind(c) :: omp_get_active_level
      procedure(gw__count), bind(c) :: omp_get_proc_bind
      procedure(gw__count), bind(c) :: omp_get_num_places
      procedure(gw__count), bind(c) :: omp_get_place_num
      procedure(gw__count), bind(c) :: omp_get_partition_num_places
      procedure(gw__count), bind(c) :: omp_get_default_device
      procedure(gw__count), bind(c) :: omp_get_num_devices
      procedure(gw__count), bind(c) :: omp_get_initial_device
      procedure(gw__count), bind(c) :: omp_get_device_num
      procedure(gw__count), bind(c) :: omp_get_num_teams
      procedure(gw__count), bind(c) :: omp_get_team_num
      procedure(gw__count), bind(c) :: omp_get_max_teams
      procedure(gw__count), bind(c) :: omp_get_teams_thread_limit
      procedure(gw__count), bind(c) :: omp_get_max_task_priority
      procedure(gw__question), bind(c) :: omp_in_parallel
      procedure(gw__question), bind(c) :: omp_in_final
      procedure(gw__question), bind(c) :: omp_in_explicit_task
      procedure(gw__question), bind(c) :: omp_get_dynamic
      procedure(gw__question), bind(c) :: omp_get_nested
      procedure(gw__question), bind(c) :: omp_get_cancellation
      procedure(gw__question), bind(c) :: omp_is_initial_device
      procedure(gw__seconds), bind(c) :: omp_get_wtime
      procedure(gw__seconds), bind(c) :: omp_get_wtick
      procedure(gw__of_level), bind(c) :: omp_get_ancestor_thread_num
      procedure(gw__of_level), bind(c) :: omp_get_team_size
      procedure(gw__on_lock), bind(c) :: omp_init_lock
      procedure(gw__on_lock), bind(c) :: omp_destroy_lock
      procedure(gw__on_lock), bind(c) :: omp_set_lock
      procedure(gw__on_lock), bind(c) :: omp_unset_lock
      procedure(gw__on_nest_lock), bind(c) :: omp_init_nest_lock
      procedure(gw__on_nest_lock), bind(c) :: omp_destroy_nest_lock
      procedure(gw__on_nest_lock), bind(c) :: omp_set_nest_lock
      procedure(gw__on_nest_lock), bind(c) :: omp_unset_nest_lock
      procedure(gw__on_allocator), bind(c) :: omp_destroy_allocator
      procedure(gw__on_allocator), bind(c) :: omp_set_default_allocator

      interface
        subroutine omp_set_num_threads(num_threads) bind(c)
          integer(4), value :: num_threads
        end
        subroutine omp_set_dynamic(dynamic_threads) bind(c)
          logical(4), value :: dynamic_threads
        end
        subroutine omp_set_nested(nested) bind(c)
          logical(4), value :: nested
        end
        subroutine omp_set_max_active_levels(max_levels) bind(c)
          integer(4), value :: max_levels
        end
        subroutine omp_set_schedule(kind, chunk_size) bind(c)
          integer(4), value :: kind, chunk_size
        end
        subroutine omp_get_schedule(kind, chunk_size) bind(c)
          integer(4) :: kind, chunk_size
        end
        integer(4) function omp_get_place_num_procs(place_num) bind(c)
          integer(4), value :: place_num
        end
        subroutine omp_get_place_proc_ids(place_num, ids) bind(c)
          integer(4), value :: place_num
          integer(4), dimension(*) :: ids
        end
        subroutine omp_get_partition_place_nums(place_nums) bind(c)
          integer(4), dimension(*) :: place_nums
        end
        subroutine omp_set_default_device(device_num) bind(c)
          integer(4), value :: device_num
        end
        subroutine omp_set_num_teams(num_teams) bind(c)
          integer(4), value :: num_teams
        end
        subroutine omp_set_teams_thread_limit(thread_limit) bind(c)
          integer(4), value :: thread_limit
        end
        integer(4) function omp_pause_resource(kind, device_num) bind(c)
          integer(4), value :: kind, device_num
        end
        integer(4) function omp_pause_resource_all(kind) bind(c)
          integer(4), value :: kind
        end
        subroutine omp_fulfill_event(event) bind(c)
          integer(8), value :: event
        end
        logical(4) function omp_test_lock(svar) bind(c)
          integer(8) :: svar
        end
        integer(4) function omp_test_nest_lock(nvar) bind(c)
          integer(8) :: nvar
        end
        subroutine omp_init_lock_with_hint(svar, hint) bind(c)
          integer(8) :: svar
          integer(4), value :: hint
        end
        subroutine omp_init_nest_lock_with_hint(nvar, hint) bind(c)
          integer(8) :: nvar
          integer(4), value :: hint
        end
        integer(4) function omp_control_tool(command, modifier, arg) bin&
     &d(c)
          integer(4), value :: command, modifier
          integer(8), optional :: arg
        end
        integer(8) function omp_get_default_allocator() bind(c)
        end
        subroutine omp_display_env(verbose) bind(c)
          logical(4), value :: verbose
        end
        type(c_ptr) function omp_target_alloc(size, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: size
          integer(4), value :: device_num
        end
        subroutine omp_target_free(device_ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: device_ptr
          integer(4), value :: device_num
        end
        integer(4) function omp_target_is_present(ptr, device_num) bind(&
     &c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
        end
        integer(4) function omp_target_is_accessible(ptr, size, device_n&
     &um) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: size
          integer(4), value :: device_num
        end
        integer(4) function omp_target_memcpy(dst, src, length, dst_offs&
     &et, src_offset, dst_device_num, src_device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: length, dst_offset, src_offset
          integer(4), value :: dst_device_num, src_device_num
        end
        integer(4) function omp_target_memcpy_async(dst, src, length, ds&
     &t_offset, src_offset, dst_device_num, src_device_num, depobj_count&
     &, depobj_list) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: length, dst_offset, src_offset
          integer(4), value :: dst_device_num, src_device_num, depobj_co&
     &unt
          integer(8), dimension(*), optional :: depobj_list
        end
        integer(4) function omp_target_memcpy_rect(dst, src, element_siz&
     &e, num_dims, volume, dst_offsets, src_offsets, dst_dimensions, src&
     &_dimensions, dst_device_num, src_device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: element_size
          integer(4), value :: num_dims, dst_device_num, src_device_num
          integer(8), dimension(*), intent(in) :: volume, dst_offsets, s&
     &rc_offsets, dst_dimensions, src_dimensions
        end
        integer(4) function omp_target_memcpy_rect_async(dst, src, eleme&
     &nt_size, num_dims, volume, dst_offsets, src_offsets, dst_dimension&
     &s, src_dimensions, dst_device_num, src_device_num, depobj_count, d&
     &epobj_list) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: dst, src
          integer(8), value :: element_size
          integer(4), value :: num_dims, dst_device_num, src_device_num,&
     & depobj_count
          integer(8), dimension(*), intent(in) :: volume, dst_offsets, s&
     &rc_offsets, dst_dimensions, src_dimensions
          integer(8), dimension(*), optional :: depobj_list
        end
        type(c_ptr) function omp_target_memset(ptr, val, count, device_n&
     &um) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: val, device_num
          integer(8), value :: count
        end
        integer(4) function omp_target_associate_ptr(host_ptr, device_pt&
     &r, size, device_offset, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: host_ptr, device_ptr
          integer(8), value :: size, device_offset
          integer(4), value :: device_num
        end
        integer(4) function omp_target_disassociate_ptr(ptr, device_num)&
     & bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
        end
        type(c_ptr) function omp_get_mapped_ptr(ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(4), value :: device_num
        end
        type(c_ptr) function omp_alloc(size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: size, allocator
        end
        type(c_ptr) function omp_aligned_alloc(alignment, size, allocato&
     &r) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: alignment, size, allocator
        end
        type(c_ptr) function omp_calloc(nmemb, size, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: nmemb, size, allocator
        end
        type(c_ptr) function omp_aligned_calloc(alignment, nmemb, size, &
     &allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          integer(8), value :: alignment, nmemb, size, allocator
        end
        type(c_ptr) function omp_realloc(ptr, size, allocator, free_allo&
     &cator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: size, allocator, free_allocator
        end
        subroutine omp_free(ptr, allocator) bind(c)
          use, intrinsic :: iso_c_binding, only: c_ptr
          type(c_ptr), value :: ptr
          integer(8), value :: allocator
        end
! libomp has these in Fortran's own convention.
        integer(8) function omp_init_allocator(memspace, ntraits, traits&
     &)
          import
          integer(8) :: memspace
          integer(4) :: ntraits
          type(omp_alloctrait), intent(in), dimension(*) :: traits
        end
        subroutine omp_set_affinity_format(format)
          character(*) :: format
        end
        integer(8) function omp_get_affinity_format(buffer)
          character(*) :: buffer
        end
        subroutine omp_display_affinity(format)
          character(*) :: format
        end
        integer(8) function omp_capture_affinity(buffer, format)
          character(*) :: buffer, format
        end
      end interface
