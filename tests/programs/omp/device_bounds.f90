! The bounds of a combined construct's loop come from the device's copy of mapped data, and from the
! host's copy of a firstprivate scalar.
program bounds
  implicit none
  type box
    integer :: first, last
  end type
  type(box) :: range
  integer, allocatable :: counts(:)
  integer :: choice(1), a(100), n, i

  allocate(counts(3))
  counts = 0; choice = 1; range = box(1, 0); a = 0; n = 2
  !$omp target data map(to: counts, choice, range, n) map(tofrom: a)
  !$omp target map(tofrom: n)
  choice(1) = 3
  counts(3) = 40
  range = box(11, 30)
  n = 5
  !$omp end target
  !$omp target teams distribute parallel do
  do i = 1, counts(choice(1)) + n
    a(i) = a(i) + 1
  end do
  !$omp target teams distribute parallel do
  do i = range%first, range%last
    a(i) = a(i) + 100
  end do
  !$omp target teams distribute parallel do map(to: n)
  do i = 1, n
    a(i) = a(i) + 10000
  end do
  !$omp target teams distribute parallel do
  do i = count(counts > 0), maxval(counts)
    a(i) = a(i) + 1000000
  end do
  !$omp target teams distribute parallel do
  do i = 1, width(range, choice) - 22
    a(i) = a(i) + 100000000
  end do
  !$omp end target data
  ! Where memory is shared, the host's n has changed too.
  if (sum(a) /= 40 + n + 2000 + 50000 + 140000000) error stop 1
  call use_extent(range)
contains
  integer function width(sizes, extra)
    type(box), intent(in) :: sizes
    integer, intent(in) :: extra(1)
    width = sizes%last - sizes%first + 1 + extra(1)
  end function

  subroutine use_extent(sizes)
    type(box) :: sizes
    integer :: b(sizes%first + 4), j
    b = 0
    sizes%first = -4
    !$omp target teams distribute parallel do
    do j = 1, size(b)
      b(j) = sizes%first
    end do
    if (any(b /= -4)) error stop 2
  end subroutine
end program
