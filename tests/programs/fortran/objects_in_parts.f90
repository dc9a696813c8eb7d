! Sections that interleave, an array whose other half is present, and part of a COMMON block.
program objects_in_parts
  implicit none
  real :: u(6, 4), v(20), w(10), scale
  common /state/ w, scale
  integer :: i, j
  real, external :: scaled
  !$acc routine(scaled) seq

  u = 1
  !$acc enter data copyin(u(1:2, :))
  call add_one(u(5:6, 2))
  if (any(u(5:6, 2) /= 2)) error stop 1
  !$acc enter data copyin(u(3:4, :))
  !$acc parallel loop
  do j = 1, 4
    u(3, j) = u(2, j) + j
  end do
  !$acc exit data copyout(u(3:4, :)) delete(u(1:2, :))
  if (u(3, 4) /= 5 .or. u(6, 2) /= 2) error stop 2

  v = 0
  !$acc enter data copyin(v(11:20))
  call add_one(v)
  !$acc exit data copyout(v(11:20))
  if (any(v /= 1)) error stop 3

  w = 1
  scale = 3
  !$acc data copy(w)
  !$acc parallel loop
  do i = 1, 10
    w(i) = i
    w(i) = scaled(i)
  end do
  !$acc end data
  if (w(10) /= 30) error stop 4
contains
  subroutine add_one(a)
    real :: a(:)
    integer :: k
    !$acc parallel loop
    do k = 1, size(a)
      a(k) = a(k) + 1
    end do
  end
end

real function scaled(i)
  !$acc routine seq
  common /state/ w(10), scale
  scaled = scale * w(i)
end
