! A data clause on a Cray pointee maps the data that its pointer leads to.
program cray_pointers
  implicit none
  real(8), target :: a(8), b(8)
  real(8) :: x(8), y(*), z
  pointer (px, x), (py, y), (pz, z)
  integer :: i
  a = 1
  b = 2
  px = loc(a)
  !$acc parallel loop copy(x)
  do i = 1, 8
    x(i) = x(i) + i
  end do
  if (any(a /= [(1 + i, i = 1, 8)])) error stop 1

  px = loc(b)
  py = loc(a)
  !$acc data copy(x) copyin(y(1:8))
  !$acc kernels
  x = x * y(1:8)
  !$acc end kernels
  !$acc end data
  if (any(b /= 2 * a)) error stop 2

  ! A pointer that the construct sets holds the device's address.
  !$acc parallel loop copy(a) private(pz, z)
  do i = 1, 8
    pz = loc(a(i))
    z = -i
  end do
  if (any(a /= [(-i, i = 1, 8)])) error stop 3
end program
