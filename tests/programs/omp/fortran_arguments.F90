! Dummy arguments of every kind in target regions, and what Flang refuses there.
#define CHECK(condition) if (.not. (condition)) error stop __LINE__
module arguments
  implicit none
contains
  integer function weight(x)
    !$omp declare target
    real, optional :: x(:)
    weight = merge(8, 0, present(x))
  end function

  integer function presence(shaped, sized, scalar, grown) result(bits)
    real, optional :: shaped(:), sized(2), scalar
    real, allocatable, optional :: grown(:)
    !$omp target map(from:bits)
    bits = weight(shaped)
    if (present(shaped)) bits = bits + 1
    if (present(sized)) bits = bits + int(sized(2))
    if (present(scalar)) bits = bits + int(scalar)
    if (present(grown)) bits = bits + 16*size(grown)
    !$omp end target
  end function

  subroutine add(n, m, x, y)
    integer :: n, m, i, j
    real :: x(n, *), y(1)
    !$omp target teams loop bind(teams, parallel), defaultmap(firstprivate : scalar) collapse(2)
    do j = 1, m
      do i = 1, n
        y(i + n*(j - 1)) = x(i, j) + 1
      end do
    end do
  end subroutine

  real function remainder(x)
    real :: x(:)
    integer :: i
    remainder = 100
    !$OMP TARGET TEAMS DISTRIBUTE HAS_DEVICE_ADDR(X) REDUCTION(-:REMAINDER)
    do i = 1, size(x)
      remainder = remainder - x(i)
    end do
  end function
end module

program fortran_arguments
  use arguments
  implicit none
  include 'omp_lib.h'
  real :: x(12) = 2, y(12), rest
  real, allocatable :: grown(:)
  integer, parameter :: primes(3) = [2, 3, 5]
  integer :: i, last
  !$omp target teams distribute parallel do lastprivate(last)
  do i = 1, 3
    last = primes(i)
  end do
  !$omp end target teams distribute parallel do
  CHECK(last == 5)
  CHECK(presence() == 0)
  CHECK(presence(x(1:0)) == 9)
  grown = [1.]
  CHECK(presence(x, x, 4., grown) == 31)
  call add(4, 3, x, y)
  CHECK(all(y == 3))
  !$omp target data map(to:y)
  !$omp target data use_device_addr(y)
  rest = remainder(y(2::2))
  !$omp end target data
  !$omp end target data
  CHECK(rest == 82 .and. omp_get_num_devices() >= 0)
end program
