! WHERE and FORALL, against the same statements on the host.
program masked
  implicit none
  type :: pair
    real, allocatable :: x(:, :), y(:, :)
  end type
  integer, parameter :: n = 23, m = 9
  real :: a(0:n - 1, m), b(n, m), host_a(0:n - 1, m), host_b(n, m)
  logical :: chosen(n, m)
  type(pair) :: p
  integer :: i, j

  a = reshape([(mod(7 * i, 13) - 6, i = 1, n * m)], [n, m])
  b = reshape([(mod(5 * i, 11) - 3, i = 1, n * m)], [n, m])
  chosen = a > b
  host_a = a
  host_b = b

  !$acc kernels
  include 'Inputs/masked.inc'
  !$acc end kernels
  associate (a => host_a, b => host_b)
    include 'Inputs/masked.inc'
  end associate
  call check(all(a == host_a) .and. all(b == host_b), 'arrays')

  p%x = a
  p%y = b
  !$acc kernels
  where (p%x > p%y) p%x = p%x - p%y
  !$acc end kernels
  call check(all(p%x == merge(a - b, a, a > b)), 'components')
contains
  include 'Inputs/check.inc'
end program masked
