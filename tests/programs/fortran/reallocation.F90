! Assignments and MOVE_ALLOC that change an allocatable's storage, in constructs and beside them.
! SOURCES: Inputs/levels.f90 Inputs/grow.f90
#define CHECK(condition) if (.not. (condition)) error stop __LINE__
module fields
  implicit none
  real, allocatable :: now(:), next(:)
  !$acc declare create(now, next)
  type grid
    integer :: n
    real, allocatable :: cells(:, :), copy(:, :)
  end type
contains
  real function now_at(i)
    !$acc routine seq
    integer, value :: i
    now_at = now(i) + size(now)
  end function

  real function seen_on_device(i) result(x)
    integer :: i
    !$acc serial copyout(x)
    x = now_at(i)
    !$acc end serial
  end function

  subroutine resize(a, n)
    real, allocatable, intent(out) :: a(:)
    integer :: n
    allocate (a(n), source=9.)
  end subroutine
end module

program reallocation
  use fields
  implicit none
  call in_constructs(3, .true.)
  call declared
  call sized_by_device
  call grown_elsewhere
contains
  subroutine grown_elsewhere
    use levels
    real :: total
    call grow
    !$acc update device(level)
    !$acc kernels present(level)
    total = sum(level)
    !$acc end kernels
    CHECK(total == 6)
  end subroutine

  subroutine in_constructs(steps, flag)
    integer :: steps, step, i
    logical :: flag
    real :: source(0:49)
    real, allocatable :: a(:), b(:), c(:), never(:), product(:, :), scalar
    type(grid) :: g
    source = [(i, i=0, 49)]
    allocate (b(3), g%cells(4, 2), source=2.)
    g%n = 7
    !$acc kernels
    a = source
    b = 2*a
    g%copy = transpose(g%cells)
    scalar = 4
    do step = 1, steps
      if (flag) c = source(1:g%n) + step
      if (.not. flag) never = a
    end do
    !$acc end kernels
    CHECK(lbound(a, 1) == 0 .and. all(a == source))
    CHECK(lbound(b, 1) == 1 .and. size(b) == 50 .and. b(50) == 98)
    CHECK(all(shape(g%copy) == [2, 4]) .and. all(g%copy == 2) .and. scalar == 4)
    CHECK(size(c) == 7 .and. c(7) == 10 .and. .not. allocated(never))
    !$acc serial copyout(product)
    product = matmul(g%cells, g%copy)
    !$acc end serial
    CHECK(all(shape(product) == 4) .and. all(product == 8))
  end subroutine

  subroutine declared
    use openacc
    real, allocatable :: held(:), other(:)
    integer :: i
    now = [1., 2.]
    now = [now, now]
    !$acc update device(now)
    CHECK(seen_on_device(4) == 6)
    now = [(5., i=1, 5)]
    !$acc update device(now)
    CHECK(seen_on_device(5) == 10)

    allocate (next(8))
    !$acc kernels
    next = 3
    !$acc end kernels
    call move_alloc(now, held)
    call move_alloc(next, now)
    call move_alloc(held, next)
    CHECK(seen_on_device(8) == 11)
    !$acc kernels present(next)
    i = int(sum(next))
    !$acc end kernels
    CHECK(i == 25)

    call move_alloc(now, held)
    deallocate (held)
    allocate (other(8), source=1.)
    !$acc kernels
    other = other + 1
    !$acc end kernels
    CHECK(all(other == 2))
    call move_alloc(other, now)
    !$acc update device(now)
    CHECK(seen_on_device(1) == 10)

    call resize(now, 20)
    !$acc update device(now)
    CHECK(seen_on_device(20) == 29)
  end subroutine

  subroutine sized_by_device
    real :: a(300)
    real, allocatable :: front(:)
    integer :: i, n
    a = [(i, i=1, 300)]
    n = 1
    !$acc enter data copyin(n)
    !$acc kernels
    n = count(a <= 200)
    !$acc end kernels
    !$acc kernels
    a(1:n) = a(n:1:-1)
    front = a(1:n)
    !$acc end kernels
    !$acc exit data delete(n)
    CHECK(a(1) == 200 .and. a(200) == 1 .and. size(front) == 200)
  end subroutine
end program
