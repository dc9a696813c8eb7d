! -gpu=deepcopy: a clause on a derived type also moves what its components lead to.
! FLAGS: -gpu=deepcopy
module grids
  implicit none
  type :: tile
    real, allocatable :: cells(:, :), unused(:)
    type(tile), pointer :: next => null()
  end type
  type :: grid
    type(tile), allocatable :: tiles(:)
  end type
contains
  subroutine add_next(one)
    !$acc routine seq
    type(tile), intent(inout) :: one
    one%cells(1, :) = one%cells(1, :) + one%next%cells(2, :)
  end subroutine
end module

program main
  use grids
  use openacc
  implicit none
  type(grid), target :: whole
  type(tile) :: few(3)
  integer :: k
  allocate (whole%tiles(3))
  do k = 1, 3
    allocate (whole%tiles(k)%cells(2, k:k + 1), few(k)%cells(1, 1), source=real(k))
    whole%tiles(k)%next => whole%tiles(1 + mod(k, 3))
  end do

  !$acc parallel loop copy(whole)
  do k = 1, 3
    call add_next(whole%tiles(k))
  end do
  call check(all([(whole%tiles(k)%cells(1, k), k=1, 3)] == [3, 5, 4]), 'a cycle of pointers')

  !$acc enter data copyin(few(2:3))
  few(3)%cells = 30
  !$acc update device(few(3))
  !$acc parallel loop present(few(2:3))
  do k = 2, 3
    few(k)%cells = 2 * few(k)%cells
  end do
  !$acc exit data copyout(few(2:3))
  call check(all([(few(k)%cells, k=1, 3)] == [1, 4, 60]), 'a section that enters and leaves')

  !$acc parallel loop
  do k = 1, 3
    few(k)%cells = -k
  end do
  call check(few(3)%cells(1, 1) == -3, 'no clause')
  call check(acc_get_device_type() == acc_device_host .or. acc_get_property(0, acc_get_device_type(), &
             acc_property_shared_memory_support) /= 0 .or. .not. acc_is_present(few(3)%cells), 'all gone')
contains
  include 'Inputs/check.inc'
end program
