! DO CONCURRENT outside any directive.
! FLAGS: -stdpar
program stdpar
  use openacc
  implicit none
  integer, parameter :: n = 200
  real(8), allocatable :: a(:, :)
  real(8) :: total, t
  logical :: found
  integer :: i, j, k

  allocate (a(n, 3))
  t = 2
  found = .false.
  do concurrent (j = 1:3, i = 1:n) local_init(t)
    t = t * i
    a(i, j) = t + j
    if (i == 7 .and. j == 2) found = .true.
  end do
  total = 0
  do concurrent (i = 1:n) reduce(+:total)
    total = total + a(i, 1)
  end do
  call check(found .and. total == n * (n + 1) + n, 'results')

  ! Only a loop that ran on the device changes the device's copy.
  !$acc data copy(a)
  do concurrent (i = 1:n)
    a(i, 1) = 0
  end do
  total = 0
  do concurrent (j = 2:3, i = 1:n) local(k) reduce(+:total)
    do k = 1, n
      if (k * k >= i) exit
    end do
    a(i, j) = k
    total = total + 1
  end do
  !$acc end data
  call check(a(50, 2) == 8 .and. a(49, 3) == 7 .and. total == 2 * n, 'a loop that holds a jump')
  call check(all(a(:, 1) == 0), 'the loop ran on the device')
contains
  include 'Inputs/check.inc'
end program stdpar
