module library
  implicit none
  real, allocatable :: table(:)
  real :: offset
  !$acc declare create(table, offset)
contains
  subroutine add_elsewhere(x)
    !$acc routine seq
    integer, intent(inout) :: x
    integer :: k
    do k = 1, 4
      x = x + k
    end do
  end subroutine

  real function look_up(i)
    !$acc routine seq
    integer, intent(in) :: i
    look_up = table(i) + offset
  end function

  subroutine reverse(x)
    !$acc routine vector
    real, intent(inout) :: x(:)
    real :: copy(size(x))
    integer :: i
    !$acc loop vector
    do i = 1, size(x)
      copy(i) = x(i)
    end do
    !$acc loop vector
    do i = 1, size(x)
      x(i) = copy(size(x) + 1 - i)
    end do
  end subroutine
end module library

subroutine scale_external(x, n)
  !$acc routine seq
  integer :: n
  real :: x(n)
  x = 2 * x
end subroutine
