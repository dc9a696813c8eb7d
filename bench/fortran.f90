! Fortran twins of four kernels of acc.c, with assumed-shape arguments. acc.c, built with -DFORTRAN,
! maps the data and calls them through the wrappers at the end.
module kernels
  use iso_c_binding, only: c_double, c_int
  implicit none
contains
  subroutine triad(a, b, c, s)
    real(c_double), intent(out) :: a(:)
    real(c_double), intent(in) :: b(:), c(:), s
    integer :: i
    !$acc parallel loop present(a, b, c)
    do i = 1, size(a)
      a(i) = b(i) + s * c(i)
    end do
  end subroutine

  function dot(a, b) result(s)
    real(c_double), intent(in) :: a(:), b(:)
    real(c_double) :: s
    integer :: i
    s = 0
    !$acc parallel loop reduction(+:s) present(a, b)
    do i = 1, size(a)
      s = s + a(i) * b(i)
    end do
  end function

  function jacobi(a, b) result(err)
    real(c_double), intent(in) :: a(:, :)
    real(c_double), intent(inout) :: b(:, :)
    real(c_double) :: err
    integer :: i, j
    err = 0
    !$acc parallel loop collapse(2) reduction(max:err) present(a, b)
    do j = 2, size(a, 2) - 1
      do i = 2, size(a, 1) - 1
        b(i, j) = 0.25d0 * (a(i+1, j) + a(i-1, j) + a(i, j-1) + a(i, j+1))
        err = max(err, abs(b(i, j) - a(i, j)))
      end do
    end do
  end function

  subroutine stencil(a, b)
    real(c_double), intent(in) :: a(:, :, :)
    real(c_double), intent(inout) :: b(:, :, :)
    integer :: i, j, k
    !$acc parallel loop collapse(3) present(a, b)
    do k = 2, size(a, 3) - 1
      do j = 2, size(a, 2) - 1
        do i = 2, size(a, 1) - 1
          b(i, j, k) = 0.4d0 * a(i, j, k) + 0.1d0 * (a(i-1, j, k) + a(i+1, j, k) + a(i, j-1, k) &
                                                     + a(i, j+1, k) + a(i, j, k-1) + a(i, j, k+1))
        end do
      end do
    end do
  end subroutine
end module

module wrappers
  use kernels
  implicit none
contains
  subroutine c_triad(n, a, b, c, s) bind(c, name="triad")
    integer(c_int), value :: n
    real(c_double), value :: s
    real(c_double) :: a(n), b(n), c(n)
    call triad(a, b, c, s)
  end subroutine

  real(c_double) function c_dot(n, a, b) bind(c, name="dot")
    integer(c_int), value :: n
    real(c_double) :: a(n), b(n)
    c_dot = dot(a, b)
  end function

  real(c_double) function c_jacobi(n, a, b) bind(c, name="jacobi")
    integer(c_int), value :: n
    real(c_double) :: a(n, n), b(n, n)
    c_jacobi = jacobi(a, b)
  end function

  subroutine c_stencil(n, a, b) bind(c, name="stencil")
    integer(c_int), value :: n
    real(c_double) :: a(n, n, n), b(n, n, n)
    call stencil(a, b)
  end subroutine
end module
