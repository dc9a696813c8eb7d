! The openacc module, the preprocessor, and a present table that C shares.
! SOURCES: Inputs/from_c.c
#define COUNT 64
program runtime_api
  use openacc
  use iso_c_binding
  implicit none
  interface
    subroutine add_one(x, n) bind(c)
      real :: x(*)
      integer, value :: n
    end subroutine
    subroutine add_two_on_device(x, n) bind(c)
      real :: x(*)
      integer, value :: n
    end subroutine
  end interface
  real :: a(COUNT), b(COUNT)
  real, allocatable :: c(:)
  real, pointer :: on_device(:)
  type(c_ptr) :: memory
  character(len=40) :: name
  integer :: i

  call check(_OPENACC == openacc_version, 'the version')
  call check(acc_get_num_devices(acc_get_device_type()) > 0, 'devices')
  call acc_get_property_string(0, acc_get_device_type(), acc_property_name, name)
  call check(len_trim(name) > 0 .and. name(40:) == ' ', 'the name')

  a = 1
  call acc_copyin(a)
  call check(acc_is_present(a(2), 8) .and. acc_is_present(a(3:9)), 'acc_is_present')
  call add_one(a, COUNT)
  !$acc host_data use_device(a)
  call add_two_on_device(a, COUNT)
  !$acc end host_data
  call acc_update_self_async(a(1), 4_8 * COUNT, 1)
  call acc_wait(1)
  call check(acc_async_test(1) .and. all(a == 4), 'data shared with C')
  call acc_delete(a)

  c = a
  !$acc data copy(c)
  !$acc host_data use_device(c)
  call add_two_on_device(c, COUNT)
  call negate(c)
  !$acc end host_data
  !$acc end data
  call check(all(c == -6), 'host_data on an allocatable')

  memory = acc_malloc(4 * COUNT)
  call acc_memcpy_to_device(memory, a, sizeof(a))
  call c_f_pointer(memory, on_device, [COUNT])
  !$acc parallel loop deviceptr(on_device) async(2)
  do i = 1, COUNT
    on_device(i) = on_device(i) + i
  end do
  !$acc wait(2)
  call acc_memcpy_from_device(b, memory, sizeof(b))
  call acc_free(memory)
  call check(b(COUNT) == 4 + COUNT, 'acc_malloc')
contains
  include 'Inputs/check.inc'

  subroutine negate(x)
    real :: x(:)
    !$acc kernels deviceptr(x)
    x = -x
    !$acc end kernels
  end subroutine
end program runtime_api
