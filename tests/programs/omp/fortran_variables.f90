! Kinds of variable in clauses: nested types, optional arguments, associate names and allocators.
! ENV: GANGWAY_SIM_DEVICES=2
module nested_types
  use omp_lib
  implicit none
  type inner
    real, pointer :: p(:) => null()
    real, allocatable :: a(:)
  end type
  type outer
    type(inner) :: in(2)
    class(inner), allocatable :: c
    character(:), allocatable :: s
    integer, allocatable :: k
  contains
    procedure :: bump
  end type
contains
  subroutine touch(o)
    !$omp declare target
    type(outer) :: o
    o%in(2)%a(1) = o%in(1)%p(2) + o%c%a(1) + len(o%s) + o%k
  end subroutine
  subroutine bump(this)
    class(outer) :: this
    integer :: i
    !$omp target teams loop map(this)
    do i = 1, 2
      this%in(i)%a(2) = 9
    end do
  end subroutine
  subroutine opt(x, y, n)
    real :: x(:)
    real, optional :: y(:)
    integer, optional :: n
    integer :: i
    !$omp target teams loop map(x) map(to: y) nowait
    do i = 1, size(x)
      x(i) = 1
      if (present(y)) x(i) = y(i)
      if (present(n)) x(i) = n
    end do
    !$omp taskwait
  end subroutine
end module
program variables
  use nested_types
  type(outer) :: o
  real, target :: t(3), b(6), c(4,4)
  real, pointer :: q(:)
  integer(omp_allocator_handle_kind) :: al
  type(omp_alloctrait), parameter :: tr(1) = [omp_alloctrait(omp_atk_alignment, 64)]
  integer :: v(4), total, cnt
  integer(8) :: i8, big
  t = 2; o%in(1)%p => t; allocate(o%in(1)%a(2), o%in(2)%a(2), o%c); o%c%a = [10.]; o%s = 'abc'; o%k = 100
  !$omp target data map(to: t)
  !$omp target
  call touch(o)
  !$omp end target
  !$omp end target data
  if (o%in(2)%a(1) /= 115 .or. .not. associated(o%in(1)%p, t)) error stop 1
  call o%bump(); if (o%in(2)%a(2) /= 9) error stop 2
  b = 0; call opt(b(::2)); call opt(b(2::2), t); if (any(b /= [1,2,1,2,1,2])) error stop 3
  call opt(b, n=4); if (any(b /= 4)) error stop 4
  !$omp target enter data map(to: o)
  o%in(2)%a = -1
  !$omp target update to(o)
  o%in(2)%a = 0
  !$omp target exit data map(from: o)
  if (omp_get_num_devices() > 0 .and. any(o%in(2)%a /= -1)) error stop 5
  !$omp target uses_allocators(al(tr)) allocate(al: v) private(v) map(from: big)
  v = 1
  big = mod(loc(v), 64) + sum(v)
  !$omp end target
  if (big /= 4) error stop 6
  c = 0
  !$omp target data map(c) use_device_addr(c)
  !$omp target has_device_addr(c)
  c(2,2) = 5
  !$omp end target
  !$omp end target data
  if (c(2,2) /= 5) error stop 7
  associate (col => c(:,3), row => c(4,:))
  !$omp target teams distribute parallel do simd map(col)
  do i = 4, 1, -1
    col(i) = i
  end do
  !$omp end target teams distribute parallel do simd
  !$omp target parallel do
  !$omp unroll partial(2)
  do i = 1, 4
    row(i) = row(i) + 1
  end do
  end associate
  if (c(4,3) /= 5 .or. c(1,3) /= 1) error stop 8
  big = 0
  !$omp target teams distribute parallel do reduction(max: big) schedule(static,1) if(target: .false.)
  do i8 = 3000000000_8, 3000000010_8, 5
    big = max(big, i8)
  end do
  if (big /= 3000000010_8) error stop 9
  cnt = 0
  total = 0
  !$omp target teams num_teams(2) thread_limit(4) map(cnt) reduction(+:total)
  !$omp distribute
  outer_loop: do j = 1, 4
    !$omp parallel
    !$omp do
    do i = 1, 8
      if (mod(i,2) == 0) cycle
      !$omp critical (one)
      cnt = cnt + 1
      !$omp end critical (one)
    end do
    !$omp enddo nowait
    !$omp end parallel
  end do outer_loop
  !$omp end target teams
  if (cnt /= 16) error stop 10
  !$omp target map(from: cnt)
  do i = 1, 5
    if (i == 3) exit
  end do
  cnt = i
  q => t(2:3)
  q(1) = 8
  !$omp end target
  if (cnt /= 3 .or. t(2) /= 8) error stop 11
  call on_last_device()
contains
  ! The host sizes the temporary by the value that the construct's own device has.
  subroutine on_last_device()
    integer :: a(8), n, device
    device = max(omp_get_num_devices() - 1, 0)
    a = [(i, i = 1, 8)]
    n = 2
    !$omp target data map(n) device(device)
    !$omp target map(n) device(device)
    n = 8
    !$omp end target
    !$omp target map(n) device(device) nowait
    a(1:n) = a(n:1:-1)
    !$omp end target
    !$omp taskwait
    !$omp end target data
    if (any(a /= [(i, i = 8, 1, -1)])) error stop 20
  end subroutine
end program
