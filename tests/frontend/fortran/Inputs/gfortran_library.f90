module handles
  use iso_c_binding, only: c_int, c_ptr
  type, bind(c) :: handle
    integer(c_int) :: id
  end type
  type(handle), parameter :: world = handle(7)
  interface operator(.ne.)
    module procedure differ
  end interface
contains
  elemental logical function differ(a, b)
    type(handle), intent(in) :: a, b
    differ = a%id /= b%id
  end function
end module

module library
  use handles
  type :: options
    real :: scale(2) = 1.5
  end type
  type :: growing
    real, allocatable :: items(:)
  end type
  real(8), parameter :: third = -1d0 / 3
  integer, parameter :: table(2, 2) = reshape([1, 2, 3, -4], [2, 2])
  character(*), parameter :: quoted = 'it''s "\' // achar(9)
  complex, parameter :: z = (1, -2)
  integer :: calls = 0, sentinel
  common /marks/ sentinel
  interface total
    module procedure total_of_reals, total_of_strings
  end interface
  private :: total_of_reals, total_of_strings
  abstract interface
    subroutine action(n)
      integer, intent(inout) :: n
    end subroutine
  end interface
contains
  real function total_of_reals(a, weights) result(total)
    real, intent(in) :: a(0:, :)
    real, optional, intent(in) :: weights(:)
    total = sum(a) + 100 * a(1, 2)
    if (present(weights)) total = total * weights(2)
    calls = calls + sentinel
  end function

  real function total_of_strings(names, last) result(total)
    character(*), intent(in) :: names(:), last
    total = 100 * len(names) + 10 * len(last) + index(names(2), 'c')
  end function

  character(8) function describe(a, act, n)
    type(*) :: a(..)
    procedure(action) :: act
    integer, value :: n
    call act(n)
    write (describe, '(3i2)') rank(a), size(a), n
  end function
end module
