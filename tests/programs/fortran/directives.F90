! Directives around every kind of statement, with every kind of variable in their clauses.
#define CHECK(condition) if (.not. (condition)) error stop __LINE__
module kinds_of_data
  implicit none
  integer, parameter :: n = 12, two = 2
  real, parameter :: weights(2) = [1, 3]
  type, abstract :: nothing
  end type
  type, extends(nothing) :: cell
    real :: edges(0:3) = 0
    integer :: count = 0
  end type
  type, extends(cell) :: rich_cell
    real, allocatable :: values(:)
    type(cell), pointer :: neighbour => null()
  end type
  type totals
    integer :: hits
    real :: mass(2)
  end type
end module

program directives
  use kinds_of_data
  use openacc
  implicit none
  real :: a(n)
  type(rich_cell) :: rich
  character(5) :: word
  call scopes(rich)
  a = 0
  call early_return(a, .true.)
  CHECK(all(a == 1) .and. .not. on_device(a))
  call early_return(a, .false.)
  CHECK(all(a == 2) .and. .not. on_device(a))
  call jumps
  call loops
  word = 'héé'
  call objects(word)
  call copies
contains
  logical function on_device(x)
    real :: x(:)
    on_device = acc_is_present(x) .and. acc_get_property(0, acc_device_current, acc_property_shared_memory_support) == 0
  end function

  subroutine scopes(any_cell)
    class(cell) :: any_cell
    real :: t(2)
    integer :: i, seen
    t = 5
    seen = 0
    !$acc data copyout(a) copy(t)
    select type (any_cell)
    type is (rich_cell)
      if (.not. allocated(any_cell%values)) seen = 1
    end select
    block
      integer :: seen
      seen = 9
    end block
    !$acc parallel loop
    do i = 1, n
      block
        real :: t(2)
        t = i
        associate (out => a(i), twice => sum(t))
          out = twice
        end associate
      end block
    end do
    !$acc end data
    CHECK(seen == 1 .and. all(t == 5) .and. a(n) == 2*n)
  end subroutine

  subroutine early_return(x, is_early)
    real :: x(n)
    logical :: is_early
    !$acc data copy(x)
    !$acc kernels loop
    x = 1
    if (is_early) return
    !$acc kernels
    x = 2
    !$acc end kernels
    return
    !$acc end data
  end subroutine

  subroutine jumps
    integer :: i, j, step, b(n)
    do step = 1, 3
      !$acc data copyout(b)
      !$acc parallel loop
      rows: do j = 1, n
        b(j) = step
        !$acc loop seq
        do i = 1, 5
          if (i == j) cycle rows
        end do
        b(j) = -step
      end do rows
      if (step == 1) cycle
      if (step == 2) exit
      !$acc end data
    end do
    CHECK(step == 2 .and. all(b(:5) == 2) .and. all(b(6:) == -2))
    if (step == 2) go to 10
    b = 0
    !$acc parallel loop
10  do 20 i = 1, n
      !$acc loop seq
      do 20 j = 1, 2
20  b(i) = b(i) + j
    !$acc end parallel
    CHECK(b(1) == 5 .and. b(n) == 1)
  end subroutine

  subroutine loops
    integer :: i, j, base, m(n, n), total
    !$acc parallel loop collapse(force:two) private(base)
    do j = 1, n
      base = 100*j
      do i = 1, n
        m(i, j) = base + i
      end do
    end do
    CHECK(m(3, 4) == 403)
    total = 0
    !$acc parallel loop gang vector
    do concurrent(j=1:n, i=1:n:2, i > 1) local(base) reduce(+:total)
      base = m(i, j)/100
      total = total + base
    end do
    CHECK(total == 5*n*(n + 1)/2)
    include 'Inputs/directives.inc'
    CHECK(a(n) == -n)
    !@acc total = &

    !@acc 0
    CHECK(total == 0)
  end subroutine

  subroutine objects(text, absent, absent_cells, absent_scalar)
    character(*) :: text
    real, optional :: absent(:), absent_scalar
    type(rich_cell), optional :: absent_cells(:)
    type(cell) :: plain
    real, allocatable :: shifted(:)
    real :: x, y(2)
    common/pair/x, y
    allocate (shifted(-3:3), source=0.)
    x = 2
    !$acc enter data copyin(absent(2:3), absent_cells(2)%values, rich%neighbour%edges, weights, two)
    !$acc serial copy(text, shifted(-1:), /pair/) copyout(plain%edges(1:2))
    text(1:1) = 'H'
    shifted(-1:) = weights(two)
    y = x
    plain%edges(1:2) = 4
    !$acc end serial
    CHECK(text == 'Héé' .and. all(shifted == [0, 0, 3, 3, 3, 3, 3]) .and. all(y == 2))
    CHECK(all(plain%edges == [0, 4, 4, 0]))
    !$acc update self(rich%neighbour%edges) if(allocated(rich%neighbour))
    CHECK(len('a\\b\') == 5)
    !$acc serial copy(plain) if(allocated(shifted)) firstprivate(absent_scalar)
    plain%count = 7 + given(absent_scalar)
    !$acc end serial
    CHECK(plain%count == 7)

    a = 0
    !$acc data copyin(a)
    !$acc kernels
    a = 1
    !$acc end kernels
    !$acc update self(a(1:n:2))
    !$acc update self(absent_cells(1)%values(1:size(absent))) if(present(absent))
    CHECK(all(a(1::2) == 1) .and. (all(a(2::2) == 0) .or. .not. on_device(a)))
    !$acc enddata
  end subroutine

  integer function given(x)
    !$acc routine seq
    real, optional :: x
    given = merge(1, 0, present(x))
  end function

  subroutine copies
    type(totals) :: sums
    real, target :: t(n)
    real, pointer :: p(:)
    integer :: i
    sums = totals(0, 0)
    !$acc parallel loop reduction(+:sums)
    do i = 1, n
      sums%hits = sums%hits + 1
      sums%mass(2) = sums%mass(2) + 2
    end do
    !$acc parallel loop reduction(max:sums%hits)
    do i = 1, n
      sums%hits = max(sums%hits, 2*i)
    end do
    CHECK(sums%hits == 2*n .and. all(sums%mass == [0, 2*n]))
    t = 0
    p => t(2:)
    !$acc parallel loop firstprivate(p)
    do i = 1, n - 1
      p(i) = i
    end do
    CHECK(t(n) == n - 1)
    associate (odd => t(1::2))
      !$acc kernels
      odd = -1
      !$acc end kernels
    end associate
    CHECK(t(n - 1) == -1 .and. t(n) == n - 1)
    associate (scratch => a)
      !$acc parallel loop private(scratch)
      do i = 1, n
        scratch(i) = i
        a(i) = 2*scratch(i)
      end do
    end associate
    CHECK(a(n) == 2*n)
  end subroutine
end program
