! Procedures with no routine directive that use variables of a module or of their host.
module tables
  implicit none
  real, allocatable :: weights(:), results(:)
  real :: factor = 1
contains
  subroutine weigh(i)
    integer, intent(in) :: i
    results(i) = factor * weights(i)
  end subroutine
end module tables

program implicit_routines
  use tables
  implicit none
  integer, parameter :: n = 30
  integer :: i, shift, marks(n)

  weights = [(i, i = 1, n)]
  allocate (results(n))
  factor = 2
  !$acc parallel loop
  do i = 1, n
    call weigh(i)
  end do
  call check(all(results == 2 * weights), 'module variables')

  shift = 5
  !$acc parallel loop
  do i = 1, n
    call mark(i)
  end do
  call check(marks(n) == n + 5, 'variables of the main program')

  call host(results, n, 3.0)
  call check(all(results == 6 * weights), 'variables of a host procedure')
contains
  include 'Inputs/check.inc'

  subroutine mark(k)
    integer, value :: k
    marks(k) = k + shift
  end subroutine
end program implicit_routines

subroutine host(x, n, by)
  integer :: n, i, calls
  real :: x(n), by
  calls = 0
  !$acc parallel loop
  do i = 1, n
    call scale(i)
  end do
  call count_call()
  if (calls /= 1) error stop 2
contains
  subroutine scale(k)
    integer, intent(in) :: k
    x(k) = by * x(k)
  end subroutine

  subroutine count_call()
    calls = calls + 1
  end subroutine
end subroutine
