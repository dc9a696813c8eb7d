! Every kind of array, with explicit and implicit clauses.
module grid
  implicit none
  real(8), allocatable :: field(:, :)
  real(8) :: fixed(-2:5)
  real(8), parameter :: weights(3) = [0.25d0, 0.5d0, 0.25d0]
end module grid

program arrays
  use grid
  use openacc
  implicit none
  integer, parameter :: n = 37, m = 11
  real(8), target :: a(n, m), b(0:n - 1, -3:m - 4)
  real(8) :: want(n, m), v(n)
  real(8), pointer :: p(:, :), row(:)
  integer :: i, j

  want = reshape([((i + 100d0 * j, i = 1, n), j = 1, m)], [n, m])

  call explicit_shape(a, n, m)
  call check(all(a == want), 'explicit shape')
  call assumed_shape(b, a)
  call check(all(b == 2 * want), 'assumed shape with lower bounds')
  b = 0
  call assumed_shape(b(0:n - 1:2, :), a(n:1:-2, :))
  call check(all(b(0:n - 1:2, :) == 2 * want(n:1:-2, :)) .and. all(b(1:n - 1:2, :) == 0), 'strides')
  call assumed_size(a, n, m)
  call check(all(a(:, 2:) == -want(:, 2:)) .and. all(a(:, 1) == want(:, 1)), 'assumed size')

  allocate (field(-1:n, 2:m))
  field = 1
  !$acc data copy(field(0:n - 1, 3:4))
  !$acc parallel loop collapse(2)
  do j = 3, 4
    do i = 0, n - 1
      field(i, j) = lbound(field, 1) + ubound(field, 2) + size(field) + weights(j - 2)
    end do
  end do
  !$acc end data
  call check(all(field(0:n - 1, 3) == m - 1 + size(field) + 0.25d0) .and. all(field(-1, :) == 1) &
             .and. all(field(:, 5) == 1), 'section of an allocatable')

  a = want
  p(2:, 5:) => a
  row => a(3, :)
  !$acc enter data copyin(a)
  !$acc parallel loop present(p)
  do i = 2, n + 1
    p(i, 5) = 0
  end do
  !$acc parallel loop default(present)
  do j = 1, m
    row(j) = row(j) + 1
  end do
  !$acc update self(a(:, 1:2))
  call check(a(3, 1) == 1 .and. a(4, 1) == 0 .and. a(3, 2) == 204, 'pointers')
  !$acc exit data copyout(a)
  call check(all(a(3, 2:) == want(3, 2:) + 1), 'a pointer with a stride')

  !$acc parallel loop
  do i = -2, 5
    fixed(i) = i
  end do
  call check(all(fixed == [(i, i = -2, 5)]), 'a module array')

  v = 1
  call optionals(v)
  call check(all(v == 1), 'absent arguments')
  call optionals(v, want(:, 1), 3d0, want(:, 2))
  call check(all(v == 3 * (1 + want(:, 1)) + want(:, 2)), 'present arguments')

  call common_block()
  call associated_names()
  call characters('ab')
contains
  include 'Inputs/check.inc'

  subroutine explicit_shape(x, n, m)
    integer, intent(in) :: n, m
    real(8), intent(out) :: x(n, m)
    integer :: i, j
    !$acc parallel loop gang
    do j = 1, m
      !$acc loop vector
      do i = 1, n
        x(i, j) = i + 100d0 * j
      end do
    end do
  end subroutine

  subroutine assumed_shape(x, y)
    real(8), intent(inout) :: x(0:, 5:)
    real(8), intent(in) :: y(:, :)
    integer :: i, j
    !$acc parallel loop collapse(2) copy(x) copyin(y)
    do j = size(y, 2), 1, -1
      do i = 1, size(y, 1)
        x(i - 1, j + 4) = 2 * y(i, j)
      end do
    end do
  end subroutine

  subroutine assumed_size(x, n, m)
    integer, intent(in) :: n, m
    real(8) :: x(n, *)
    integer :: i, j
    !$acc data copy(x(:, 2:m))
    !$acc kernels
    do j = 2, m
      do i = 1, n
        x(i, j) = -x(i, j)
      end do
    end do
    !$acc end kernels
    !$acc end data
  end subroutine

  subroutine optionals(x, shaped, factor, sized)
    real(8) :: x(:)
    real(8), optional :: shaped(:), factor, sized(n)
    integer :: i
    !$acc parallel loop copyin(shaped)
    do i = 1, size(x)
      if (present(shaped)) x(i) = x(i) + shaped(i)
      if (present(factor)) x(i) = x(i) * factor
      if (present(sized)) x(i) = x(i) + sized(i)
    end do
  end subroutine

  subroutine common_block()
    integer :: counts(8), base, i
    common /tally/ base, counts
    base = 5
    !$acc data copy(/tally/)
    !$acc serial
    base = base + 1
    !$acc end serial
    !$acc parallel loop
    do i = 1, 8
      counts(i) = base * i
    end do
    !$acc end data
    call check(base == 6 .and. all(counts == [(6 * i, i = 1, 8)]), 'a common block')
  end subroutine

  subroutine associated_names()
    integer :: x(6, 2), i
    x = 1
    associate (column => x(:, 2))
      !$acc parallel loop
      do i = 1, 6
        column(i) = i
      end do
    end associate
    call check(sum(x) == 27, 'associate')
  end subroutine

  subroutine characters(word)
    character(len=*), intent(in) :: word
    character(len=2) :: words(5)
    integer :: i
    !$acc parallel loop
    do i = 1, 5
      words(i) = word(2:2) // achar(iachar('0') + i)
    end do
    call check(words(1) == 'b1' .and. words(5) == 'b5', 'characters')
  end subroutine
end program arrays
