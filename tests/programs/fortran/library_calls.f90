! What Flang leaves to its runtime, in procedures with no directive.
module items
  implicit none
  type point
    real :: x(2)
    integer :: id = 4
  end type
contains
  subroutine reset(p)
    type(point), intent(out) :: p
    p%x = 1
  end subroutine

  real function mixture(i)
    integer, intent(in) :: i
    type(point) :: p, several(2)
    character(4) :: word
    real :: v(3), kept(3)
    p = point([1., 2.], i)
    mixture = p%x(2) + p%id + several(2)%id
    call reset(p)
    v = [1, i, 3]
    kept = pack(v, v > 2, [7., 8., 9.])
    word = 'ab'
    word = trim(word) // 'c'
    mixture = mixture + p%id + sum(kept) + scan(word, 'c') + verify(word, 'ab') + transfer(transfer(v(2), 0), 0.)
    if (nearest(v(2), 1.) > v(2)) mixture = mixture + 1
  end function
end module items

program library_calls
  use items
  implicit none
  real :: results(5), largest, of_nothing
  integer :: i

  !$acc parallel loop
  do i = 1, 5
    results(i) = mixture(i)
  end do
  call check(all(results == [(mixture(i), i = 1, 5)]) .and. results(1) == 39, 'intrinsics')
  i = command_argument_count()
  !$acc kernels
  largest = maxval(abs(results - 100))
  of_nothing = minval(abs(results(2:i)))
  !$acc end kernels
  call check(largest == maxval(abs(results - 100)) .and. of_nothing == huge(0.), 'extremes')
  call add_one(results, 2)
  call check(results(1) == 40 .and. results(3) == mixture(3), 'assumed size in no clause')
contains
  subroutine add_one(x, n)
    real :: x(*)
    integer :: n, k
    !$acc parallel loop
    do k = 1, n
      x(k) = x(k) + 1
    end do
  end subroutine
  include 'Inputs/check.inc'
end program library_calls
