! Variables of the host procedure, and a kind parameter that has no storage.
module halves
  use iso_c_binding, only: c_double
  implicit none
contains
  logical function is_half(x)
    real(c_double), intent(in) :: x
    is_half = x == 0.5_c_double
  end function
end module halves

program host_variables
  use halves
  implicit none
  integer :: total, cells(4)
  call work
contains
  subroutine work
    integer :: i, seeds(3)
    integer, allocatable :: more(:)
    total = 0
    !$omp target data map(cells)
    !$omp target map(tofrom: total)
    if (is_half(0.5_c_double)) total = 5
    !$omp end target
    !$omp end target data
    if (total /= 5) error stop 'a mapped scalar'

    seeds = [1, 2, 3]
    more = [10, 20]
    !$omp target teams distribute firstprivate(seeds, more) map(from: cells)
    do i = 1, 4
      seeds(1) = i
      cells(i) = sum(seeds) + more(2)
    end do
    if (any(cells /= [26, 27, 28, 29]) .or. seeds(1) /= 1) error stop 'firstprivate arrays'
  end subroutine
end program host_variables
