! Sums, maxima and flags in no clause reach the host, and MAX delivers a NaN.
! FLAGS: -w
module tally
  integer :: level = 1
contains
  subroutine raise_level()
    !$acc routine seq
    level = level + 1
  end subroutine

  subroutine add_checked(total, status, x)
    !$acc routine seq
    real(8) :: total, x
    integer :: status
    total = total + x
    if (x > 10) status = 1
  end subroutine
end module

program results
  use ieee_arithmetic
  use tally
  implicit none
  integer, parameter :: n = 500
  real(8) :: a(n), b(n), total, most, scratch
  complex(8) :: z
  logical :: found, any_large
  integer :: i, j, at

  a = [(mod(i, 10), i = 1, n)]
  a(77) = 20
  total = 1; most = -1; z = 0; found = .false.; any_large = .false.; at = 0; scratch = 42
  !$acc parallel loop
  do i = 1, n
    total = total + a(i)
    most = max(most, a(i))
    z = z + cmplx(1, a(i), 8)
    any_large = any_large .or. a(i) > 10
    if (a(i) > 10) found = .true.
    if (a(i) > 10) at = i
    scratch = a(i)
    b(i) = scratch
  end do
  if (total /= 2264 .or. most /= 20 .or. z /= (500, 2263)) error stop 1
  if (.not. (found .and. any_large) .or. at /= 77 .or. scratch /= 42) error stop 2

  call add_rows(total)
  if (total /= 2264 + 2263) error stop 3

  at = 0
  !$acc parallel
  total = 0
  !$acc loop
  do i = 1, n
    call add_checked(total, at, a(i))
  end do
  !$acc end parallel
  if (total /= 2263 .or. at /= 1) error stop 7

  !$acc serial
  call raise_level()
  b(1) = level
  !$acc end serial
  if (level /= 2 .or. b(1) /= 2) error stop 4

  most = 0
  !$acc kernels loop reduction(max:most)
  do i = 1, n
    if (a(i) > most) then
      most = a(i)
      j = i
    end if
  end do
  if (j /= 77) error stop 5

  a(n) = ieee_value(most, ieee_quiet_nan)
  !$acc parallel loop reduction(max:most)
  do i = 1, n
    most = max(most, abs(a(i)))
  end do
  if (.not. ieee_is_nan(most)) error stop 6
  call add_components()
contains
  subroutine add_components()
    type field
      real(8) :: u(20000), total, v(0:1, 20000), most
    end type
    type(field), save :: f
    integer :: i
    f%total = 0
    f%most = 0
    !$acc parallel loop copy(f)
    do i = 1, 20000
      f%u(i) = i
      f%v(1, i) = 2
      f%total = f%total + f%v(1, i)
      f%most = max(f%most, f%u(i))
    end do
    if (f%total /= 40000 .or. f%most /= 20000) error stop 7
  end subroutine

  subroutine add_rows(s)
    real(8) :: s
    integer :: i, j
    !$acc parallel loop
    do j = 0, 4
      do i = 1, 100
        s = s + a(100 * j + i)
      end do
    end do
  end subroutine
end program
