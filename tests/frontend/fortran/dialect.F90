! What nvfortran and gfortran take beyond the standard, with and without directives.
! RUN: rm -rf %t && mkdir %t && cd %t
! RUN: gwfc -noacc -Werror %s -o plain && ./plain
! RUN: gwfc -acc=sim %s -o offloads && ./offloads
! RUN: not gwfc -DWRONG -c %s 2>&1 | FileCheck %s --implicit-check-not=LOGICAL
module messages
  interface send
    subroutine second_word(buffer, word)
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buffer
      type(*), dimension(*) :: buffer
      integer :: word
    end subroutine
  end interface
contains
  !$acc routine seq
  integer function one()
    one = 1
  end function

  integer function two()
    use iso_c_binding, only: c_int
    !$acc routine seq
    use iso_fortran_env, only: int32
    two = 2
  end function

  integer function three()
    three = 3
    !$acc routine seq
  end function

  subroutine halo(p)
    integer :: p(:, :), word
    call send(p(1, 2), word)
    if (word /= 4) error stop 1
    call send(p(1, :), word)
    if (word /= 3) error stop 2
  end subroutine
end module

use messages
integer :: p(2, 2) = reshape([1, 2, 3, 4], [2, 2]), i, matches
real, pointer :: nowhere(:) => null()
integer, allocatable :: somewhere
logical(1) :: flags(3) = [.true., .false., .true.]
character(20) :: text
call halo(p)
allocate (somewhere)
if (allocated(nowhere) .or. .not. allocated(somewhere)) error stop 3
write (text, '(F4.1 2F4.1)') 1., 2., 3.
if (text /= ' 1.0 2.0 3.0') error stop 4
matches = 0
!$acc parallel loop reduction(+:matches)
do i = 1, 3
  if (flags(i) .eq. .true.) matches = matches + 1
end do
if (matches /= 2 .or. count(flags /= .true.) /= 1) error stop 5
!$acc parallel loop copy(matches, p)
do i = 1, 3
  !$acc atomic
  matches = one() + matches - two() * three() + 1d-1 * 100
  !$acc atomic update
  p(1, 1) = 2 * p(1, 1) * i**2
end do
if (matches /= 17 .or. p(1, 1) /= 288) error stop 6
#ifdef WRONG
! CHECK: dialect.F90:[[@LINE+1]]:{{.*}}error
i = 'text'
#endif
end

subroutine second_word(buffer, word)
  integer :: buffer(*), word
  word = buffer(2)
end subroutine
