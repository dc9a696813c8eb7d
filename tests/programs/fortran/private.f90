! Private copies, reductions and atomics, with the faults that other compilers have had.
program private_copies
  implicit none
  integer, parameter :: n = 100
  integer :: i, j, k, largest, total, bins(0:3), bits
  integer, target :: limit
  integer, pointer :: bound
  integer, allocatable :: work(:), sums(:)
  real :: values(n), top, t
  real(8) :: wide
  complex(8) :: z, w
  logical :: every, some, odd

  largest = 0
  total = 0
  !$acc parallel loop gang reduction(max:largest) reduction(+:total)
  do j = 0, 9
    !$acc loop vector reduction(max:largest) reduction(+:total)
    do i = 1, 10
      largest = max(largest, 10 * j + i)
      total = total + 10 * j + i
    end do
  end do
  call check(largest == 100 .and. total == 5050, 'reductions through an inner loop')

  top = -huge(top)
  !$acc parallel loop reduction(max:top)
  do i = 1, n
    top = max(top, -real(i))
  end do
  call check(top == -1, 'a max of negative numbers')

  !$acc parallel loop private(t)
  do i = 1, n
    t = 2
    t = t * 3
    values(i) = t
  end do
  call check(all(values == 6), 'a private scalar is no reduction')

  !$acc kernels
  !$acc loop independent
  do j = 0, 9
    !$acc loop independent private(i, j)
    do i = 1, 10
      values(10 * j + i) = j + 1
    end do
  end do
  !$acc end kernels
  call check(sum(values) == 550, 'the index of an enclosing loop in a private clause')

  limit = 40
  bound => limit
  !$acc data copy(values)
  !$acc parallel loop default(present)
  do i = 1, bound
    values(i) = 0
  end do
  !$acc end data
  call check(count(values == 0) == 40, 'a scalar pointer as a bound')

  z = 1
  w = 0
  every = .true.
  some = .false.
  odd = .false.
  bits = 0
  !$acc parallel loop reduction(*:z) reduction(+:w) reduction(.and.:every) reduction(.or.:some) &
  !$acc&  reduction(.neqv.:odd) reduction(ior:bits)
  do i = 1, 7
    z = z * (0, 1)
    w = w + cmplx(i, -i, 8)
    every = every .and. i < 7
    some = some .or. i == 3
    odd = odd .neqv. .true.
    bits = ior(bits, ishft(1, i))
  end do
  call check(z == (0, -1) .and. w == (28, -28) .and. bits == 254, 'complex and bit reductions')
  call check(.not. every .and. some .and. odd, 'logical reductions')

  allocate (work(-1:3), sums(2))
  work = 7
  sums = 1
  !$acc parallel loop gang private(work) reduction(+:sums)
  do i = 1, n
    work = i
    work(-1) = 0
    sums(1 + mod(i, 2)) = sums(1 + mod(i, 2)) + sum(work)
  end do
  call check(all(sums == [10201, 10001]), 'private and reduced allocatables')

  work = [1, 2, 3, 4, 5]
  !$acc parallel firstprivate(work) num_gangs(3)
  work(0) = 10
  !$acc loop gang
  do i = 1, n
    values(i) = sum(work)
  end do
  !$acc end parallel
  call check(all(values == 23), 'a firstprivate allocatable')

  !$acc parallel loop
  do i = 1, n
    block
      integer :: square(2)
      square = i * i
      values(i) = square(1) + square(2)
    end block
  end do
  call check(values(9) == 162, 'a block')

  bins = 0
  k = 0
  some = .false.
  !$acc parallel loop copy(k, some) private(j, wide)
  do i = 1, n
    !$acc atomic update
    bins(mod(i, 4)) = bins(mod(i, 4)) + 1
    !$acc atomic capture
    k = k + 1
    j = k
    !$acc end atomic
    !$acc atomic update
    some = some .or. i == 50
    !$acc atomic read
    wide = limit
    values(j) = wide
  end do
  call check(all(bins == 25) .and. k == n .and. some .and. all(values == 40), 'atomics')
contains
  include 'Inputs/check.inc'
end program private_copies
