! What device code leaves to the Fortran library. Each procedure runs on both sides, and must give
! the same.
module whole
  implicit none
  type :: list
    integer :: tag = 3
    real, allocatable :: items(:)
  end type
  type :: nest
    type(list) :: lists(2)
    character(:), allocatable :: name
    type(list), allocatable :: more(:)
  end type
  type :: figure
    real :: side = 2
  contains
    procedure :: area => square_area
  end type
  type, extends(figure) :: box
    real :: height = 5
  contains
    procedure :: area => box_area
  end type
contains
  pure real function square_area(this)
    !$acc routine seq
    class(figure), intent(in) :: this
    square_area = this%side**2
  end function

  pure real function box_area(this)
    !$acc routine seq
    class(box), intent(in) :: this
    box_area = this%side * this%height
  end function

  subroutine arrays(a, dim, r)
    !$acc routine seq
    real, intent(in) :: a(:, :)
    integer, intent(in) :: dim
    real, intent(out) :: r(9, 16)
    integer :: whole(3, 3)
    character(2) :: words(3)
    whole = int(a)
    words = ['ab', 'cd', 'b ']
    r = 0
    r(:, 1) = [reshape(a(:2, :), [3, 3], pad=[-1., -2.], order=[2, 1])]
    r(:, 2) = [cshift(a, whole(:, 1), dim)]
    r(:, 3) = [eoshift(a, -1, a(:, 2), dim)]
    r(:, 4) = [spread(a(:, 1), dim, 3)]
    r(:, 5) = [sum(a, dim, a > 2), product(a, dim), maxval(a, dim)]
    r(:, 6) = [real :: minval(whole, dim, a > 8), count(a > 4, dim), iany(whole, dim)]
    r(:, 7) = merge(1, 0, [any(a > 7, dim), all(a > 1, dim), parity(a > 2, dim)])
    r(:5, 8) = [iall(whole(2:3, 1)), iparity(whole), lbound(a, dim), maxloc(words, 1), &
                index(maxval(words), 'd')]
    r(:6, 9) = anint(1e4 * [norm2(a, dim), bessel_jn(0, 1, a(1, 1)), erfc_scaled(3 * a(1, 2))])
    r(:2, 10) = [ranks(a), selected_int_kind(5 * dim)]
  end subroutine

  integer function ranks(any)
    !$acc routine seq
    real, intent(in) :: any(..)
    ranks = 100 * size(any) + sum(shape(any))
    select rank (any)
    rank (2)
      ranks = -ranks
    end select
  end function

  subroutine objects(n, r)
    !$acc routine seq
    integer, intent(in) :: n
    real, intent(out) :: r(12)
    type(list) :: several(n)
    type(nest) :: first, second
    real, allocatable :: x(:), y(:)
    real, pointer :: flat(:), square(:, :)
    class(figure), allocatable :: shape, twin
    integer :: status
    first%lists(2) = list(7, [1., 2., 3.])
    first%name = 'abc'
    first%more = several
    first%more(n)%items = [4.]
    second = first
    first%lists(2)%items = 0
    first%more(n)%items = 0
    r(:4) = [sum(second%lists(2)%items), second%more(n)%items, real(second%more(1)%tag), &
             real(len(second%name))]
    allocate (x(0:n), source=2.)
    allocate (x(3), stat=status)
    call move_alloc(x, y)
    r(5:7) = [status, lbound(y, 1), merge(1, 0, allocated(x))]
    allocate (flat(4))
    square(0:1, 1:2) => flat
    flat = [1, 2, 3, 4]
    r(8) = square(0, 2)
    deallocate (flat)
    allocate (box :: shape)
    twin = shape
    r(9:10) = [twin%area(), merge(1., 0., same_type_as(shape, twin))]
    select type (twin)
    class is (box)
      r(11) = twin%height
    end select
    twin = figure(3.)
    r(12) = twin%area()
  end subroutine

  subroutine formats(x, n, lines)
    !$acc routine seq
    real(8), intent(in) :: x
    integer, intent(in) :: n
    character(100), intent(out) :: lines(3)
    write (lines(1), '(a, i5.3, 1x, z4, 2(l2, "''"), t30, a2, i0, sp, i3)') 'n=', -n, 255 * n, &
      n > 0, n < 0, 'xyz', n, n
    write (lines(2), '(f8.3, f5.0, f4.3, e12.4, es14.5e3, en12.2, d10.2, f0.2)') x, x, x, x, x, x, x, x
    write (lines(3), '(g12.4, g12.2e1, 1p, e12.3, 2f12.1)') x, x, x, cmplx(x, -x, 8)
  end subroutine

  subroutine private_arrays(n, given, sums)
    integer, intent(in) :: n
    type(list), target :: given(0:)
    real, intent(out) :: sums(4)
    type(list) :: automatic(2:n)
    type(list), allocatable :: grown(:)
    type(list), pointer :: chosen
    integer :: i
    automatic(n)%items = [10]
    grown = given
    !$acc parallel loop gang firstprivate(grown, automatic, given) private(chosen)
    do i = 1, 4
      chosen => given(1)
      grown(1)%items(1) = i
      sums(i) = sum(grown(1)%items) + automatic(n)%items(1) + chosen%items(1)
    end do
  end subroutine

  subroutine siblings(r, k, shifted, name)
    real :: r(:), shifted(0:)
    integer :: k
    character(*) :: name
    call offloading(r)
  contains
    subroutine offloading(any)
      real :: any(..)
      integer :: i
      !$acc data copy(any)
      !$acc parallel loop present(r)
      do i = 1, size(r)
        r(i) = helper(i)
      end do
      !$acc end data
    end subroutine

    real function helper(i)
      integer :: i
      helper = i * k + shifted(0) + index(name, 'c')
    end function
  end subroutine
end module

program main
  use whole
  implicit none
  real(8), parameter :: samples(7) = [0d0, 0.125d0, -2.5d0, 999.9996d0, 1d-120, -6.02d23, 0.099996d0]
  real :: a(3, 3), wanted(9, 16), got(9, 16, 2), wanted_row(12), rows(12, 40), sums(40)
  character(100) :: wanted_lines(3), lines(3, 7)
  type(nest) :: scratch
  integer :: i

  a = reshape([(i, i=1, 9)], [3, 3])
  !$acc parallel loop
  do i = 1, 2
    call arrays(a, i, got(:, :, i))
  end do
  do i = 1, 2
    call arrays(a, i, wanted)
    call check(all(got(:, :, i) == wanted), 'intrinsics on arrays')
  end do

  !$acc parallel loop
  do i = 1, 40
    call objects(1 + mod(i, 3), rows(:, i))
  end do
  call objects(2, wanted_row)
  call check(all(rows == spread(wanted_row, 2, 40)), 'allocatables and classes')

  !$acc parallel loop
  do i = 1, 7
    call formats(samples(i), i, lines(:, i))
  end do
  do i = 1, 7
    call formats(samples(i), i, wanted_lines)
    if (any(lines(:, i) /= wanted_lines)) print '(a)', lines(:, i), wanted_lines
    call check(all(lines(:, i) == wanted_lines), 'formats')
  end do

  allocate (scratch%more(2))
  scratch%more(2)%items = [1, 2, 3]
  !$acc parallel loop private(scratch)
  do i = 1, 40
    scratch%more(2)%items = i
    sums(i) = sum(scratch%more(2)%items)
  end do
  call check(all(sums == [(3 * i, i=1, 40)]), 'a private variable with allocatables')
  !$acc parallel loop gang firstprivate(scratch)
  do i = 1, 40
    scratch%more(2)%items(1) = i
    sums(i) = sum(scratch%more(2)%items)
  end do
  call check(all(sums == [(i + 5, i=1, 40)]) .and. scratch%more(2)%items(1) == 1, 'a firstprivate one')
  call private_arrays(3, scratch%more, sums)
  call check(all(sums(:4) == [17, 18, 19, 20]), 'private arrays of such types')
  call siblings(sums(:4), 2, a(:, 2), 'abc')
  call check(all(sums(:4) == [9, 11, 13, 15]), 'internal procedures, and an assumed rank')
contains
  include 'Inputs/check.inc'
end program
