! What a construct cannot do as the sequential program would ends it, with the line and the cause.
! RUN: gwfc -acc=sim %s -o %t
! RUN: (%t || echo failed) 2>&1 | FileCheck %s --check-prefixes=USED,CHECK
! RUN: (%t 1 || echo failed) 2>&1 | FileCheck %s --check-prefixes=PRESENT,CHECK
! RUN: (%t 1 2 || echo failed) 2>&1 | FileCheck %s --check-prefixes=DEVICE,CHECK
! RUN: (%t 1 2 3 || echo failed) 2>&1 | FileCheck %s --check-prefixes=SIZE,CHECK
program stops
  real, allocatable :: a(:)
  real :: b(5) = 1
  a = [1, 2, 3]
  select case (command_argument_count())
  case (0)
    !$acc kernels
    ! USED: stops.f90:[[@LINE+1]]{{.*}} must reallocate 'a', but the construct also uses it
    a = a(2:)
    !$acc end kernels
  case (1)
    !$acc data copy(a)
    !$acc kernels
    ! PRESENT: stops.f90:[[@LINE+1]]{{.*}} must reallocate 'a', but it is on the device
    a = b
    !$acc end kernels
    !$acc end data
  case (2)
    !$acc serial
    ! DEVICE: stops.f90:[[@LINE+1]]{{.*}} must reallocate 'a', but device code cannot
    a = pack(b, b > 0)
    !$acc end serial
  case (3)
    call gather(b, [1, 4])
  end select
end program

subroutine gather(x, places)
  real :: x(1)
  integer :: places(2)
  !$acc parallel loop
  do i = 1, 2
    ! SIZE: stops.f90:[[@LINE+1]]{{.*}} past the size of one that 'x' is declared with
    x(places(i)) = 0
  end do
end subroutine
! CHECK: failed
