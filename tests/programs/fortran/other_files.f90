! What another file's procedures store in arguments and globals, and other stores that are easily lost.
! FLAGS: -mp=gpu
! SOURCES: Inputs/by_reference.f90
module records
  type record
    real, pointer :: p(:)
  end type
  type(record) :: shared
end module

program other_files
  use by_reference
  use records
  implicit none
  integer, parameter :: n = 300
  integer :: i, k, status, seed, counter, tickets(n), slots(n)
  real :: total, by, temporary, b(n), w(4)
  real, target :: a(n), c(n)

  a = [(mod(i, 7), i = 1, n)]
  total = 0
  status = 0
  !$acc parallel loop
  do i = 1, n
    call add(total, a(i))
    call flag(a(i), status)
  end do
  call check(total == sum(a) .and. status == 1, 'results')

  k = 0
  !$acc parallel loop
  do i = 1, n
    call count_call()
  end do
  !$acc serial
  call count_call()
  call add(total, 1.0)
  !$acc end serial
  call check(k == n + 1 .and. total == sum(a) + 1, 'a host variable, and one gang')

  by = 3
  !$acc parallel loop
  do i = 1, n
    call scale(by, a(i), temporary)
    call scale_by_rate(temporary + rate, b(i))
  end do
  call check(all(b == 2 * (by * a + 2)), 'inputs and temporaries')

  seed = 1
  !$acc parallel loop
  do i = 1, n
    call draw(seed, b(i))
  end do
  call check(b(2) == 75 * 149 + 74, 'a seed')

  b = 0
  !$acc kernels
  do k = 10, 11
    call set_limit(k)
    do i = 1, limit
      b(i) = b(i) + 1
    end do
  end do
  !$acc end kernels
  call check(sum(b) == 21, 'a bound')

  counter = 0
  !$omp target teams distribute parallel do
  do i = 1, n
    call take_ticket(counter, tickets(i))
  end do
  call check(sum(tickets) == n * (n + 1) / 2 .and. counter == 0, 'a counter that teams share')

  !$omp target
  width = 20
  !$omp end target
  b = 0
  !$omp target teams distribute parallel do
  do i = 1, int(sqrt(real(width * width)))
    b(i) = 1
    if (a(i) < 0) print *, i
  end do
  call check(sum(b) == 20, 'a bound that only the device has')
  !$omp target
  b(2:width + 1) = b(width:1:-1) + 1
  !$omp end target
  !$omp target parallel do
  do i = 0, -1
    b(i + 1) = 0
  end do
  call check(sum(b) == 41, 'a temporary of that size')
  k = 1
  !$omp target data map(to: k)
  k = 30
  !$omp target
  b(1:k) = b(k:1:-1) + 1
  !$omp end target
  !$omp end target data
  call check(sum(b) == 71, 'a temporary of a size that only the host has')

  shared%p => a
  c = 5
  !$acc serial copy(c, b)
  shared%p => c
  call scale(by, shared%p(1), b(1))
  !$acc end serial
  call check(associated(shared%p, c) .and. b(1) == 15, 'a new target')

  b = 1
  call double_all(b, n)
  call check(sum(b) == 2 * n, 'x(1) passed on whole')

  slots = [(mod(i, 4) + 1, i = 1, n)]
  !$acc kernels
  do concurrent (i = 1:n)
    w(slots(i)) = i
    if (a(i) > 0) w(slots(i)) = w(slots(i)) + a(i)
    b(i) = w(slots(i))
  end do
  !$acc end kernels
  call check(all(b == a + [(i, i = 1, n)]), 'scratch at a loaded subscript')

  total = 0
  !$acc parallel num_gangs(4) reduction(+: total)
  c = c + 1
  !$acc loop gang reduction(+: total)
  do i = 1, n
    total = total + c(n + 1 - i)
  end do
  !$acc end parallel
  call check(total == 6 * n, 'an array statement among gangs')
contains
  include 'Inputs/check.inc'

  subroutine double_all(x, count)
    real :: x(1)
    integer :: count, j
    !$acc parallel loop
    do j = 1, count
      call double(x, j)
    end do
  end subroutine

  subroutine double(x, j)
    real :: x(*)
    integer :: j
    x(j) = 2 * x(j)
  end subroutine

  subroutine count_call()
    k = k + 1
  end subroutine
end program
