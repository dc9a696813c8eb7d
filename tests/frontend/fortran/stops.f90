! What a construct cannot do as the sequential program would ends it, with the line and the cause.
! RUN: gwfc -acc=sim -mp=gpu %s -o %t
! RUN: (%t || echo failed) 2>&1 | FileCheck %s --check-prefixes=USED,CHECK
! RUN: (%t 1 || echo failed) 2>&1 | FileCheck %s --check-prefixes=PRESENT,CHECK
! RUN: (%t 1 2 || echo failed) 2>&1 | FileCheck %s --check-prefixes=DEVICE,CHECK
! RUN: (%t 1 2 3 || echo failed) 2>&1 | FileCheck %s --check-prefixes=SIZE,CHECK
! RUN: (%t 1 2 3 4 || echo failed) 2>&1 | FileCheck %s --check-prefixes=TARGET,CHECK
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
    call gather(b, [1, 4], .false.)
    ! SIZE: on the host: 0.
    write (0, '(a, f3.0)') 'on the host:', b(4)
    call gather(b, [1, 4], .true.)
  case (4)
    call gather_in_target(b, [1, 4], .false.)
    !$omp target data map(b)
    call gather_in_target(b, [2, 4], .true.)
    !$omp end target data
    ! TARGET: in reach: 2. 2. 1. 3. 1.
    write (0, '(a, 5f3.0)') 'in reach:', b
    call gather_in_target(b, [1, 4], .true.)
  end select
end program

subroutine gather(x, places, offloads)
  real :: x(1)
  integer :: places(2)
  logical :: offloads
  !$acc parallel loop if(offloads)
  do i = 1, 2
    ! SIZE: stops.f90:[[@LINE+1]]{{.*}} past the size of one that 'x' is declared with
    x(places(i)) = 0
  end do
end subroutine

subroutine gather_in_target(x, places, offloads)
  real :: x(1)
  integer :: places(2)
  logical :: offloads
  !$omp target teams distribute parallel do if(target: offloads)
  do i = 1, 2
    ! TARGET: stops.f90:[[@LINE+1]]{{.*}} past the size of one that 'x' is declared with
    x(places(i)) = x(places(i)) + 1
  end do
end subroutine
! CHECK: failed
