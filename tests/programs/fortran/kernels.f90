! Array syntax, intrinsics and loops with jumps in compute constructs.
program kernels
  implicit none
  integer, parameter :: n = 300, m = 7
  real(8), allocatable :: a(:), b(:), c(:, :)
  real(8), allocatable, target :: t(:)
  real(8), pointer :: p(:), q(:)
  real(8) :: total, dot, largest, least, s
  integer :: steps(n), want(n), table(m, n), i, j, k, hits
  logical :: found

  allocate (a(n), b(n), c(m, n), t(n))
  !$acc kernels
  do i = 1, n
    a(i) = -i
  end do
  b = 2 * a
  c = 1
  c(2, :) = a
  total = sum(c)
  dot = dot_product(a, b)
  largest = maxval(a)
  least = minval(c)
  hits = count(a < -100)
  found = any(b == -8)
  !$acc end kernels
  call check(total == (m - 1) * n - n * (n + 1) / 2 .and. dot == dot_product(a, b), 'sums')
  call check(largest == -1 .and. least == -n .and. hits == 200 .and. found, 'other intrinsics')

  !$acc kernels
  where (a < -10)
    a = 0
  elsewhere
    a = -a
  end where
  b = a
  b(2:n) = b(1:n - 1)
  !$acc end kernels
  call check(sum(a) == 55 .and. all(b(2:) == a(:n - 1)), 'where, and sections that overlap')

  t = [(i, i = 1, n)]
  p => t(2:)
  q => t(:n - 1)
  !$acc kernels copy(t)
  p = q
  !$acc end kernels
  call check(all(t(2:) == [(i, i = 1, n - 1)]), 'pointers that overlap')

  total = 0
  s = 1
  !$acc kernels
  do concurrent (i = 1:n, j = 1:m, i /= j) local(s) reduce(+:total)
    s = i * j
    c(j, i) = s
    total = total + s
  end do
  !$acc end kernels
  call check(c(3, 9) == 27 .and. total == 28 * n * (n + 1) / 2 - 140, 'do concurrent')

  do i = 1, n
    want(i) = collatz(i)
  end do
  !$acc kernels
  do i = 1, n
    k = i
    steps(i) = 0
    do while (k /= 1)
      select case (mod(k, 2))
      case (0)
        k = k / 2
      case default
        k = 3 * k + 1
      end select
      steps(i) = steps(i) + 1
    end do
  end do
  !$acc end kernels
  call check(all(steps == want), 'do while and select case')

  hits = 0
  !$acc parallel loop collapse(2) reduction(+:hits)
  do i = 1, n
    do j = m, 1, -2
      do k = 1, 10
        if (k * j > i) exit
      end do
      table(j, i) = k
      if (k == 11) cycle
      hits = hits + 1
    end do
  end do
  call check(table(7, 20) == 3 .and. table(1, n) == 11 .and. hits == 69 + 49 + 29 + 9, 'exit and cycle')

  !$acc parallel loop gang
  do i = 1, n
    c(:, i) = i
    do j = 1, 3
      c(j, i) = c(j, i) + j
    end do
    c(m, i) = j + sum([c(1, i), 2d0, real(i, 8)])
  end do
  call check(c(2, 5) == 7 .and. c(4, 5) == 5 .and. c(m, 5) == 17, 'sections and constructors in a loop')

  !$acc kernels
  c = spread(b + 1, 1, m) * spread(c(:, 1) - 1, 2, n) + spread(spread(s, 1, m), 2, n) * 0
  !$acc end kernels
  call check(c(2, 5) == 2 * (b(5) + 1) .and. c(4, 9) == 0, 'spread')

  !$acc parallel loop
  do i = 1, n
    table(:, i) = [want(1:2), -i, want(2:5)]
    steps(i) = sum([(k, k = 1, mod(i, 5)), want(1:mod(i, 3))])
  end do
  call check(all(table(:, 9) == [0, 1, -9, 1, 7, 2, 5]) .and. steps(14) == 11, 'arrays in constructors')

  !$acc kernels
  do i = 2, n
    a(i) = a(i - 1) + 1
  end do
  !$acc end kernels
  call check(a(n) == n, 'a recurrence')
contains
  include 'Inputs/check.inc'

  recursive integer function collatz(k) result(steps)
    integer, intent(in) :: k
    steps = 0
    if (k /= 1) steps = 1 + collatz(merge(k / 2, 3 * k + 1, mod(k, 2) == 0))
  end function
end program kernels
