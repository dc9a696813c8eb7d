! A library that gfortran has built is used as it is, by way of the module files that gfortran wrote.
! REQUIRES: gfortran
! RUN: rm -rf %t && mkdir -p %t/lib && cd %t
! RUN: gfortran -J lib -fPIC -shared %S/Inputs/gfortran_library.f90 -o lib/liblibrary.so
! RUN: gwfc -I lib %s %t/lib/liblibrary.so -o plain && ./plain
! RUN: gwfc -acc=sim -I lib %s %t/lib/liblibrary.so -o offloads && ./offloads

! RUN: not gwfc -I lib -DLACKING -c %s 2>&1 | FileCheck %s --check-prefix=LACKING
! LACKING: 'growing' cannot be taken from gfortran's module 'library', as it is or holds an allocatable

! RUN: head -c 300 lib/handles.mod > cut && mv cut lib/handles.mod && echo other > lib/library.mod
! RUN: not gwfc -I lib -c %s 2>&1 | FileCheck %s --check-prefix=OTHER --implicit-check-not=error
! OTHER: error: another compiler wrote 'lib/library.mod'; remove it, and compile that module with gwfc
! OTHER: error: another compiler wrote 'lib/handles.mod'
program main
  use library
  use handles
  use iso_c_binding
  implicit none
  type(options) :: chosen
  real :: a(4, 2)
  integer :: i
#ifdef LACKING
  type(growing) :: list
#endif
  if (third /= -1d0 / 3 .or. table(2, 2) /= -4 .or. z /= (1, -2)) error stop 1
  if (quoted /= 'it''s "\' // achar(9) .or. any(chosen%scale /= 1.5)) error stop 2
  if (world /= handle(7) .or. .not. world /= handle(8)) error stop 3
  !$acc parallel loop
  do i = 1, 4
    a(i, :) = [i, 10 * i]
  end do
  sentinel = 3
  if (total(a) /= 2110 .or. total(a(::2, :), weights=[0., 2.]) /= 6088) error stop 4
  if (calls /= 6 .or. total(['abc', 'acb'], 'xy') /= 322) error stop 5
  if (describe(a(::2, :), double, 21) /= ' 2 442') error stop 6
contains
  subroutine double(n)
    integer, intent(inout) :: n
    n = 2 * n
  end subroutine
end program
