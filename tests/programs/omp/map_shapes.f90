! Arrays with other lower bounds, arrays of strings, and a module variable's initial value.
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
contains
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
