! -Msave leaves each thread its own locals, and the host its saved values.
! FLAGS: -Msave
module work
  implicit none
contains
  integer function mixed(i)
    !$acc routine seq
    integer :: i, k, w(6)
    do k = 1, 6
      w(k) = i*k
    end do
    mixed = w(mod(i, 6) + 1) + undirected(i)
  end function

  pure integer(4) function second(i)
    integer, intent(in) :: i
    integer :: k
    k = mod(i, 2)
    second = k + 1
  end function

  integer function undirected(i)
    integer, intent(in) :: i
    integer :: w(2)
    w = i
    undirected = w(second(i)) - i
  end function

  integer function remembered(is_new, x)
    !$acc routine seq
    logical :: is_new
    integer :: x, last(2)
    if (is_new) last = x
    remembered = last(mod(x, 2) + 1)
  end function
end module

program saved_locals
  use work
  implicit none
  integer, parameter :: n = 20000
  integer :: i, b(n)
  !$acc parallel loop
  do i = 1, n
    block
      integer :: own(2)
      own = i
      b(i) = mixed(i) + remembered(i > 0, i) - own(mod(i, 2) + 1)
    end block
  end do
  if (any(b /= [(i*(mod(i, 6) + 1), i=1, n)])) error stop 1
  if (remembered(.true., 5) /= 5) error stop 2
  if (remembered(.false., 0) /= 5) error stop 3
end program
