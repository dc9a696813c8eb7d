! What old and new programs take for granted: DO variables after their loops, array statements that
! happen once, x(1) for x(*), scratch variables in DO CONCURRENT, wide strings and swapped pointers.
! FLAGS: -stdpar
! SOURCES: Inputs/filling.f90
#define CHECK(condition) if (.not. (condition)) error stop __LINE__
module helpers
  implicit none
  type pair
    integer :: x, y
  end type
  type two_levels
    real, pointer :: old(:), new(:)
  end type
  integer :: shared_work(3), shared_scalar
contains
  integer function total_of(levels)
    !$acc routine seq
    type(two_levels) :: levels
    total_of = int(sum(levels%old))
  end function

  pure subroutine fill(w, i)
    integer, intent(out) :: w(:)
    integer, intent(in) :: i
    w = i
  end subroutine

  subroutine scale(n, m, x, y, one)
    integer :: n, m, i, j
    real :: x(1), y(n, 1), one(1)
    !$acc data copy(y)
    !$acc kernels
    y(1:n, 1:m) = 0
    !$acc end kernels
    !$acc end data
    !$acc parallel loop collapse(2) copyin(x)
    do j = 1, m
      do i = 1, n
        y(i, j) = x(i + n*(j - 1))*one(min(i, 1))
      end do
    end do
  end subroutine

  subroutine locate(a, place)
    real :: a(:)
    integer :: place
    !$acc kernels
    do place = 1, size(a)
      if (a(place) > 6.5) exit
    end do
    !$acc end kernels
  end subroutine
end module

program as_written
  use helpers
  implicit none
  integer, parameter :: n = 600
  call indices
  call array_statements
  call size_one
  call scratch(5)
  call wide_strings
  call swaps
  call chosen_on_device
contains
  subroutine indices
    real :: a(20)
    integer :: found(4), after(4), i, j, k, place
    a = [(i, i=1, 20)]
    !$acc parallel loop
    do j = 1, 4
      !$acc loop seq
      do k = 1, 20
        if (a(k) > 6*j) exit
      end do
      found(j) = k
      !$acc loop seq
      do k = 9, j, -2
      end do
      after(j) = k
    end do
    CHECK(all(found == [7, 13, 19, 21]) .and. all(after == [-1, 1, 1, 3]))
    !$acc kernels
    do i = 1, 20, 3
      a(i) = a(i) + 0.25
    end do
    !$acc end kernels
    CHECK(i == 22)
    call locate(a, place)
    CHECK(place == 7)
    !$acc serial
    do k = 1, 20
      if (a(k) > 11) exit
    end do
    !$acc end serial
    CHECK(k == 12)
  end subroutine

  subroutine array_statements
    real :: a(n), b(n), own(2), total
    integer :: i
    a = 1
    !$acc parallel num_gangs(4)
    a = a + 1
    where (a > 0) a = 2*a
    total = sum(a)
    !$acc loop gang
    do i = 1, n
      b(i) = a(n + 1 - i) + total
    end do
    !$acc end parallel
    CHECK(all(a == 4) .and. all(b == 4 + 4*n))
    !$acc parallel num_gangs(4) private(own)
    own = 3
    a = a + own(2)
    !$acc end parallel
    CHECK(all(a == 7))
    total = 0
    !$acc parallel reduction(+:total)
    a = a + 1
    !$acc loop gang vector reduction(+:total)
    do i = 1, n
      total = total + a(n + 1 - i)
    end do
    !$acc end parallel
    CHECK(total == 8*n)
    !$acc parallel private(own)
    own = 2
    b = 0
    !$acc loop gang vector
    do i = 1, n
      b(i) = b(i) + i*own(1)
    end do
    !$acc end parallel
    CHECK(all(b == [(2*i, i=1, n)]))
    !$acc parallel private(own)
    own = 1
    b = b(n:1:-1)
    !$acc loop gang vector
    do i = 1, n
      a(i) = b(i)*own(1)
    end do
    !$acc end parallel
    CHECK(all(a == [(2*i, i=n, 1, -1)]))
  end subroutine

  subroutine size_one
    real :: x(60), y(60)
    x = 2
    call scale(10, 6, x, y, [3.])
    CHECK(all(y == 6))
  end subroutine

  subroutine scratch(m)
    use filling
    integer :: m, i, k, b(n), automatic(m), given(4), preset(2), kept(2), table(n, 3)
    integer, allocatable :: heap(:)
    type(pair) :: p
    integer :: ring(0:3), halves(0:n/2)
    allocate (heap(m))
    preset = 100
    automatic = 0
    do concurrent(i=1:n)
      do k = 1, m
        automatic(k) = i + k
        heap(k) = i
      end do
      call fill(given, i)
      preset(1) = i
      p%x = i
      shared_scalar = i
      k = mod(i, 2) + 1
      b(i) = automatic(k) - k + heap(k) + given(k) + sum(preset) + p%x + shared_scalar
    end do
    CHECK(all(b == [(6*i + 100, i=1, n)]))
    do concurrent(i=1:n)
      shared_work = i
      if (i == 7) then
        kept = i
        b(i) = kept(2)
      end if
      b(i) = shared_work(mod(i, 3) + 1)
    end do
    CHECK(all(b == [(i, i=1, n)]) .and. all(kept == 7))
    do concurrent(i=1:n)
      call fill_elsewhere(i, shared_work)
      b(i) = -shared_work(mod(i, 3) + 1)
    end do
    CHECK(all(b == [(-i, i=1, n)]))
    do concurrent(i=1:n)
      shared_work(mod(i, 3) + 1) = i
      ring(modulo(i, 4)) = 2*i
      halves(i/2) = 3*i
      b(i) = shared_work(mod(i + 3, 3) + 1) + ring(modulo(i + 4, 4)) + halves((i + 2)/2 - 1)
    end do
    CHECK(all(b == [(6*i, i=1, n)]))
    do concurrent(k=1:3)
      do concurrent(i=1:n)
        b(i) = i*k
      end do
      do concurrent(i=1:n)
        table(i, k) = b(n + 1 - i)
      end do
    end do
    CHECK(all(table(1, :) == [1, 2, 3]*n) .and. all(table(n, :) == [1, 2, 3]))
  end subroutine

  subroutine wide_strings
    character(len=6, kind=4) :: wide
    character(len=6, kind=2) :: half
    integer :: got(4)
    wide = 4_'a'//char(8224, 4)//4_'c'
    half = 2_'ab'
    !$acc serial
    got = [len(trim(wide)), len(trim(half)), index(wide, 4_'c'), verify(half, 2_'a')]
    !$acc end serial
    CHECK(all(got == [3, 2, 3, 2]))
  end subroutine

  subroutine swaps
    real, target :: even(n), odd(0:n - 1)
    real, pointer :: old(:), new(:), other(:), tail(:)
    type(two_levels) :: levels
    integer :: step, filled(2)
    even = 1
    old => even
    new => odd
    !$acc kernels
    do step = 1, 3
      new = old + 1
      other => old
      old => new
      new => other
    end do
    tail => even(n:2:-2)
    !$acc end kernels
    CHECK(associated(old, odd) .and. associated(new, even) .and. lbound(old, 1) == 0)
    CHECK(all(old == 4) .and. associated(tail, even(n:2:-2)))
    levels = two_levels(even, odd)
    !$acc kernels
    other => levels%old
    levels%old => levels%new
    levels%new => other
    levels%new = levels%old + 1
    !$acc end kernels
    CHECK(associated(levels%old, odd) .and. all(even == 5))
    !$acc data copyin(levels, even)
    !$acc serial
    levels%old => even(2:4)
    !$acc end serial
    !$acc serial copyout(step)
    step = total_of(levels)
    !$acc end serial
    !$acc end data
    CHECK(step == 15)
    !$acc serial copyout(filled)
    call fill(filled, 3)
    levels%new => odd(1:filled(1))
    !$acc end serial
    CHECK(associated(levels%new, odd(1:3)))
  end subroutine

  subroutine chosen_on_device
    type row
      integer, allocatable :: cells(:)
    end type
    type(row) :: rows(2)
    integer :: k, seen(1)
    rows = [row([10]), row([20])]
    k = 1
    !$acc enter data copyin(k)
    !$acc kernels
    k = 2
    !$acc end kernels
    !$acc kernels
    seen = rows(k)%cells
    !$acc end kernels
    CHECK(seen(1) == 20)
    k = 1
    !$acc kernels if(k == 2)
    seen = rows(k)%cells
    !$acc end kernels
    CHECK(seen(1) == 10)
    !$acc kernels self(k == 1)
    seen = seen + rows(k)%cells
    !$acc end kernels
    !$acc exit data delete(k)
    CHECK(seen(1) == 20)
  end subroutine
end program
