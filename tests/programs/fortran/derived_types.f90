! Derived types with allocatable and pointer components, mapped together and apart.
module shapes
  implicit none
  type :: vector
    integer :: n = 0
    real :: scale = 1
    real :: corner(4) = 0
    real, allocatable :: x(:)
    real, pointer :: alias(:) => null()
  contains
    procedure :: at
  end type
  type :: mesh
    type(vector) :: inner
    type(vector), allocatable :: parts(:)
  end type
contains
  real function at(self, i)
    !$acc routine seq
    class(vector), intent(in) :: self
    integer, value :: i
    at = self%scale * self%x(i)
  end function

  subroutine double(self)
    class(vector), intent(inout) :: self
    integer :: i
    !$acc parallel loop
    do i = 1, self%n
      self%x(i) = 2 * self%x(i)
    end do
  end subroutine
end module shapes

program derived_types
  use shapes
  use openacc
  implicit none
  integer, parameter :: n = 50
  type(vector) :: v
  type(mesh), allocatable :: m
  real, target :: first(n), second(0:n - 1)
  real :: out(n)
  integer :: i, k, next

  v%n = n
  v%scale = 3
  v%x = [(real(i), i = 1, n)]
  call double(v)
  call check(v%x(n) == 2 * n, 'no clauses, through a class')

  !$acc parallel loop copy(v%x(2:5)) copyout(v%corner)
  do i = 1, 4
    v%corner(i) = v%x(i + 1)
    v%x(i + 1) = 0
  end do
  call check(all(v%corner == [4, 6, 8, 10]) .and. sum(v%x(1:6)) == 14, 'components alone')

  !$acc parallel loop copyin(v, v%x) copyout(out)
  do i = 1, n
    out(i) = v%at(i)
  end do
  call check(all(out == 3 * v%x), 'a type-bound call on attached data')

  allocate (m)
  allocate (m%parts(3), m%inner%x(n))
  m%inner%x = 1
  !$acc enter data copyin(m, m%parts, m%inner%x)
  do k = 1, 3
    allocate (m%parts(k)%x(k:k + 9))
    !$acc enter data create(m%parts(k)%x)
  end do
  !$acc parallel loop default(present)
  do k = 1, 3
    !$acc loop
    do i = lbound(m%parts(k)%x, 1), ubound(m%parts(k)%x, 1)
      m%parts(k)%x(i) = i + m%inner%x(i)
    end do
  end do
  do k = 1, 3
    !$acc exit data copyout(m%parts(k)%x)
    call check(all(m%parts(k)%x == [(i + 1, i = k, k + 9)]), 'allocated after the parent was copied')
  end do
  !$acc exit data delete(m%inner%x, m%parts, m)
  call check(acc_get_device_type() /= acc_device_sim .or. .not. acc_is_present(m%inner%x), 'deleted')

  do k = 1, 3
    next = k + 1
    !$acc kernels
    m%parts(k)%x(:) = k
    m%parts(k)%n = sum(m%parts(1)%x)
    if (k < 3) m%parts(next)%corner = k
    !$acc end kernels
  end do
  call check(m%parts(3)%n == 10 .and. m%parts(3)%corner(1) == 2, 'elements that the host chooses')

  first = 1
  second = 2
  deallocate (m%parts)
  allocate (m%parts(1))
  !$acc data copyin(first, second, m%parts)
  m%parts(1)%alias => first
  !$acc enter data attach(m%parts(1)%alias)
  call check(total(m%parts) == n + 1, 'the attach clause')
  !$acc exit data detach(m%parts(1)%alias)
  m%parts(1)%alias => second
  call acc_attach(m%parts(1)%alias)
  call check(total(m%parts) == 2 * n, 'acc_attach, with new bounds')
  call acc_detach(m%parts(1)%alias)
  !$acc end data
contains
  include 'Inputs/check.inc'

  real function total(parts)
    type(vector) :: parts(:)
    !$acc serial present(parts) copyout(total)
    total = sum(parts(1)%alias) + lbound(parts(1)%alias, 1)
    !$acc end serial
  end function
end program derived_types
