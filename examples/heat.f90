! Heat spreading along a rod. In `kernels`, array syntax becomes parallel kernels.
!
!   gwfc -acc -O2 -Minfo heat.f90 && ./a.out
program heat
  implicit none
  integer, parameter :: n = 10000, steps = 100
  real(8), allocatable :: t(:), flow(:)
  real(8) :: total, peak
  integer :: step

  allocate (t(n), flow(n - 1))
  t = 0
  t(n / 2) = 1000

  !$acc data copyin(t) create(flow)
  do step = 1, steps
    !$acc kernels
    flow(:) = 0.25d0 * (t(2:n) - t(1:n-1))
    t(2:n-1) = t(2:n-1) + flow(2:n-1) - flow(1:n-2)
    !$acc end kernels
  end do
  !$acc kernels
  total = sum(t)
  peak = maxval(t)
  !$acc end kernels
  !$acc end data

  print '(a, f0.3, a, f0.3)', 'total heat ', total, ', peak ', peak
end program
