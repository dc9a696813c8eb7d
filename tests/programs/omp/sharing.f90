! Flang's privatizers, reductions and descriptors in target regions.
program sharing
  use omp_lib
  implicit none
  type box
    integer :: count
    real, allocatable :: values(:)
  end type
  integer :: grid(6, 8), work(4), bins(3), seen(16), i, j, k, total
  real, allocatable :: a(:)
  type(box) :: b

  grid = 0
  bins = 0
  !$omp target teams distribute parallel do private(work, k) reduction(+:bins)
  do j = 1, 8
    do k = 1, 4
      work(k) = j * k
    end do
    grid(1, j) = sum(work)
    bins(mod(j, 3) + 1) = bins(mod(j, 3) + 1) + 1
  end do
  if (any(grid(1, :) /= [(10 * j, j=1, 8)]) .or. any(bins /= [2, 3, 3])) stop 1

  j = 5
  !$omp target map(tofrom: grid(2:4, j))
  grid(2:4, j) = 7
  !$omp end target
  if (count(grid == 7) /= 3 .or. grid(3, 5) /= 7) stop 2

  allocate (a(-3:20), source=1.0)
  call double(a(2:20:2))
  if (sum(a) /= 34) stop 3

  b%count = 3
  allocate (b%values(10), source=0.0)
  !$omp target enter data map(to: b, b%values)
  !$omp target teams distribute parallel do
  do i = 1, 10
    b%values(i) = i * b%count
  end do
  !$omp target exit data map(from: b%values) map(release: b)
  if (sum(b%values) /= 165) stop 4

  total = 0
  !$omp target parallel num_threads(16) private(i) map(total)
  i = omp_get_thread_num() + 1
  seen(i) = i
  !$omp barrier
  !$omp atomic
  total = total + seen(17 - i) * i
  !$omp end target parallel
  if (total /= 816) stop 5

  !$omp target
  !$omp parallel sections
  !$omp section
  seen(1) = -1
  !$omp section
  seen(2) = -2
  !$omp end parallel sections
  !$omp end target
  if (sum(seen(1:2)) /= -3) stop 6

contains
  subroutine double(x)
    real :: x(:)
    integer :: n
    !$omp target teams distribute parallel do
    do n = 1, size(x)
      x(n) = 2 * x(n)
    end do
  end subroutine
end program
