! The OpenACC module. It holds only constants and interfaces, so it has no object code.
module openacc
  use gangway_cuda_types, only: c_devptr, c_devloc, c_null_devptr
  implicit none
  include "openacc_lib.h"
  ! For nvfortran, acc_malloc and acc_deviceptr return a c_devptr.
  interface assignment(=)
    pure subroutine gw__assign_address(to, from) bind(c, name='__gw_fortran_assign_address')
      use, intrinsic :: iso_c_binding, only: c_ptr
      import :: c_devptr
      type(c_devptr), intent(out) :: to
      type(c_ptr), value :: from
    end subroutine
  end interface
end module openacc
