! OpenMP offload on Fortran's data, sharing the present table with OpenACC.
module physics
  implicit none
  real(8) :: gain = 1
  !$omp declare target(gain)
  type :: state
    integer :: n
    real(8), allocatable :: u(:)
  end type
contains
  real(8) function amplified(x)
    !$omp declare target
    real(8), intent(in) :: x
    amplified = gain * x
  end function

  subroutine scale(a, b)
    real(8), intent(out) :: a(:, :)
    real(8), intent(in) :: b(0:, :)
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2) map(from: a) map(to: b)
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = amplified(b(i - 1, j))
      end do
    end do
  end subroutine
end module physics

program fortran
  use physics
  use omp_lib
  use openacc
  implicit none
  integer, parameter :: n = 70, m = 5
  real(8) :: a(n, m), b(n, m), total, top, t, work(3)
  real(8), allocatable :: c(:), d(:)
  type(state) :: s
  logical :: on_host
  integer :: i, j

  b = reshape([(i, i = 1, n * m)], [n, m])
  gain = 3
  !$omp target update to(gain)
  call scale(a, b)
  call check(all(a == 3 * b), 'assumed shape')

  allocate (c(-1:n), d(-1:n))
  c = -2
  !$acc enter data copyin(c)
  total = 0
  top = -huge(top)
  !$omp target teams distribute parallel do reduction(+:total) reduction(max:top) private(t, work)
  do i = 1, n
    work = c(i)
    t = sum(work)
    c(i) = t * i
    total = total + t
    top = max(top, c(i))
  end do
  !$acc exit data copyout(c)
  call check(total == -6 * n .and. top == -6 .and. c(n) == -6 * n, 'reductions on data of OpenACC')

  !$omp target data map(to: c) map(from: d)
  !$omp target
  d = c
  !$omp end target
  !$omp end target data
  call check(all(d == c), 'a whole allocatable')

  !$omp target teams distribute map(tofrom: a(:, 2:3))
  do j = 2, 3
    !$omp parallel do
    do i = 1, n
      a(i, j) = j
    end do
  end do
  call check(all(a(:, 3) == 3) .and. a(1, 1) == 3, 'distribute around parallel do')

  s%n = n
  allocate (s%u(n))
  !$omp target enter data map(alloc: s%u)
  !$omp target teams loop
  do i = 1, n
    s%u(i) = i
  end do
  !$omp target exit data map(from: s%u)
  call check(s%u(n) == n, 'a component')

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  call check(acc_get_device_type() /= acc_device_sim .or. (.not. on_host .and. omp_get_num_devices() > 0), &
             'the device routines')
contains
  include '../fortran/Inputs/check.inc'
end program fortran
