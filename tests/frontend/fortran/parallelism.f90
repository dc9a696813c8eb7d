! What runs in parallel, and what needs a temporary.
! RUN: gwfc -acc=sim -stdpar -Minfo -c %s -o %t.o 2>%t.remarks
! RUN: FileCheck %s --implicit-check-not=sequential --implicit-check-not=temporary <%t.remarks
! RUN: FileCheck %s --check-prefix=LOCAL <%t.remarks
subroutine array_syntax(a, b, c, s)
  real(8), allocatable :: a(:), b(:)
  real(8) :: c(:, :), s
  !$acc kernels
  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  a = b
  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  c = 2 * c + spread(a, 2, size(c, 2))
  ! CHECK: :[[@LINE+1]]:{{.*}} implicit reduction(+)
  s = sum(c)
  ! CHECK: :[[@LINE+1]]:{{.*}} implicit reduction(max)
  s = s + maxval(a)
  where (a > 0)
    ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
    a = log(a)
  elsewhere
    a = b
  end where
  !$acc end kernels
end subroutine

subroutine jumps(a, n)
  integer :: n, a(n, n), i, j, t
  ! CHECK-NOT: implicit copy(t)
  !$acc kernels
  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  do i = 1, n
    t = a(i, 1)
    select case (t)
    case (1)
      a(i, 1) = 0
    end select
  end do
  !$acc end kernels

  ! CHECK: :[[@LINE+3]]:{{.*}} loop is parallel: gang
  ! CHECK: :[[@LINE+3]]:{{.*}} collapsed with
  !$acc parallel loop collapse(2)
  do j = 1, n
    do i = 1, n
      if (i == j) cycle
      if (a(i, j) < 0) stop
      a(i, j) = 1
    end do
  end do

  ! CHECK: :[[@LINE+3]]:{{.*}} collapsed with
  !$acc parallel loop collapse(2)
  do j = 1, n, 2
    do i = n/2, 1, -3
      a(i, j) = 2
    end do
  end do

  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  do concurrent (i = 1:n)
    select case (i)
    case (2:3)
      a(i, 2) = 0
    end select
  end do
end subroutine

! The callee's subscript follows from the index, so the array is no scratch.
subroutine whole_argument(a, n)
  integer :: n, a(n), i
  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  do concurrent (i = 1:n)
    call step(a, i)
  end do
contains
  pure subroutine step(x, i)
    integer, intent(inout) :: x(*)
    integer, intent(in) :: i
    x(i + x(i)) = 1
  end subroutine
end subroutine

! A remainder repeats, but not together with its quotient. A periodic shift is no scratch either.
subroutine parts_of_index(a, b, n)
  integer :: n, a(0:7, 0:n), b(0:n), ring(0:7), i
  ! LOCAL: :[[@LINE+1]]:{{.*}} implicit local(ring)
  do concurrent (i = 0:n)
    ring(mod(i, 8)) = i
    b(i) = ring(iand(i, 7))
  end do
  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  do concurrent (i = 0:n)
    a(mod(i, 8), i/8) = i
    b(i) = a(iand(i, 7), i/8)
  end do
  ! CHECK: :[[@LINE+1]]:{{.*}} loop is parallel: gang
  do concurrent (i = 0:n)
    b(modulo(i + 3, n + 1)) = 2*b(modulo(i + 3, n + 1))
  end do
end subroutine
