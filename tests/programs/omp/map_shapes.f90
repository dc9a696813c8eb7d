! Arrays with other lower bounds, arrays of strings, members mapped one by one, and a module
! variable's initial value.
module initial
  integer :: given = 7
  !$omp declare target(given)
end

program map_shapes
  use initial
  use omp_lib
  implicit none
  logical :: is_device
  integer :: seen
  character(len=3), allocatable :: words(:)

  given = 100
  !$omp target map(from: is_device, seen)
  is_device = .not. omp_is_initial_device()
  seen = given
  !$omp end target
  if (seen /= merge(7, 100, is_device)) error stop 1

  words = ['abc', 'def']
  !$omp target map(words)
  words(2)(3:3) = words(1)(3:3)
  !$omp end target
  if (words(2) /= 'dec') error stop 2
  call from_zero()
  call members_one_by_one()
contains
  subroutine members_one_by_one()
    type grid
      real :: step
      real, allocatable :: u(:)
      real :: total, scale
    end type
    type(grid) :: g
    g = grid(2, [1, 2], 0, 3)
    !$omp target enter data map(to: g%u)
    !$omp target map(g%u) map(to: g%step) map(from: g%total)
    g%total = g%u(2) + g%step
    !$omp end target
    !$omp target
    g%u(1) = g%scale
    !$omp end target
    !$omp target map(g%u)
    g%scale = g%u(1) + g%total
    !$omp end target
    !$omp target exit data map(from: g%u)
    if (g%total /= 4 .or. g%u(1) /= 3 .or. g%scale /= 7) error stop 4
  end

  subroutine from_zero()
    integer :: values(0:255, 0:1)
    values = 1
    !$omp target map(values(:, 1:1))
    values(255, 1) = values(0, 1) + 2
    !$omp end target
    !$omp target map(values)
    values(0, 0) = values(255, 1)
    !$omp end target
    if (sum(values) /= 516) error stop 3
  end
end
