! Calls from device code, and the declare directive.
! SOURCES: Inputs/library.f90
program routines
  use library
  use openacc
  implicit none
  integer, parameter :: n = 40
  integer :: counts(n), i, j
  real :: a(n, n), v(n), square, x
  real(8) :: r(n)
  logical :: is_remote
  external scale_external
  !$acc routine(scale_external) seq
  square(x) = x * x

  counts = 0
  !$acc parallel loop
  do i = 1, n
    call add_here(counts(i))
  end do
  call check(all(counts == 10), 'an element passed to a routine')
  !$acc parallel loop
  do i = 1, n
    call add_elsewhere(counts(i))
  end do
  call check(all(counts == 20), 'the same, in another file')

  do j = 1, 2
    allocate (table(j:j + n))
    table = j
    offset = 0.5
    !$acc update device(table, offset)
    !$acc parallel loop
    do i = 1, n
      v(i) = look_up(i + j) + square(2.0)
    end do
    call check(all(v == j + 4.5), 'declare create follows allocate')
    deallocate (table)
  end do

  a = reshape([(i, i = 1, n * n)], [n, n])
  !$acc parallel loop gang
  do j = 1, n
    call reverse(a(:, j))
  end do
  !$acc parallel loop gang
  do i = 1, n
    call reverse(a(i, :))
  end do
  call check(a(1, 1) == n * n .and. a(n, n) == 1 .and. a(2, 1) == n * n - 1, 'routine vector')

  !$acc parallel loop
  do i = 1, n
    call scale_external(a(i, :), n)
  end do
  call check(a(1, 1) == 2 * n * n .and. a(n, n) == 2, 'a strided section for an explicit shape')

  !$acc parallel loop
  do i = 1, n
    r(i) = modulo(-i + 0.5d0, 4d0) + mod(i + 0.5d0, 2d0) + norm2([3d0, 4d0]) + &
           abs((0d0, 2d0)**i) / 2d0**i + sign(1d0, -1d0) + nint(exp(log(real(i, 8)))) + i**2
  end do
  call check(abs(r(3) - (1.5d0 + 1.5d0 + 5 + 3 + 9)) < 1d-9, 'intrinsics')

  !$acc serial copyout(is_remote)
  is_remote = acc_on_device(acc_device_not_host)
  if (counts(1) /= 20) then
    print *, 'unexpected count', counts(1), v(1)
    stop 3
  end if
  !$acc end serial
  call check(acc_on_device(acc_device_host), 'acc_on_device on the host')
  call check(is_remote .or. acc_get_device_type() /= acc_device_sim, 'acc_on_device on a device')

  call local_declare(v)
  call check(all(v == 9), 'declare in a procedure')
contains
  include 'Inputs/check.inc'

  subroutine add_here(x)
    !$acc routine seq
    integer, intent(inout) :: x
    integer :: k
    do k = 1, 4
      x = x + k
    end do
  end subroutine

  subroutine local_declare(out)
    real :: out(:)
    real, allocatable :: scratch(:)
    integer :: i
    !$acc declare copyout(out) device_resident(scratch)
    allocate (scratch(size(out)))
    !$acc kernels present(scratch)
    scratch = 3
    !$acc end kernels
    !$acc parallel loop present(scratch)
    do i = 1, size(out)
      out(i) = scratch(i)**2
    end do
  end subroutine
end program routines
