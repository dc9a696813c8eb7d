! A file that is not CUDA Fortran cannot use a module's device variables.
! RUN: rm -rf %t && mkdir %t && cd %t && gwfc -cuda -acc=sim -DCASE=0 -c %s
! RUN: gwfc -DCASE=1 -c %s
! RUN: for n in 2 3 4; do not gwfc -DCASE=$n -c %s; done 2>&1 | FileCheck %s
#if CASE == 0
module fields
  real, device :: fixed(4)
  real, managed, allocatable :: both(:)
  real :: plain
  type :: grid
    real, device, allocatable :: cells(:)
    integer :: count
  end type
end module
#else
subroutine work(g)
  use fields
  type(grid) :: g
  plain = both(1) + g%count
#if CASE == 2
  ! CHECK: cuda.F90:[[@LINE+1]]:{{.*}} error: 'fixed' has CUDA's 'device' attribute, so this file needs -cuda
  fixed = 0
#elif CASE == 3
  ! CHECK: cuda.F90:[[@LINE+1]]:{{.*}} error: 'both' has CUDA's 'managed' attribute
  allocate (both(4))
#elif CASE == 4
  ! CHECK: cuda.F90:[[@LINE+1]]:{{.*}} error: 'g%cells' has CUDA's 'device' attribute
  g%cells = 0
#endif
end subroutine
#endif
