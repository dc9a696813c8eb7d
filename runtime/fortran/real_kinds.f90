! SELECTED_REAL_KIND at run time. Flang's library counts a kind that Flang itself may lack, so the
! linker sends the calls here.
function selected_kind(file, line, digits, digits_kind, range, range_kind, radix, radix_kind) &
  bind(c, name='__wrap__FortranASelectedRealKind')
  use, intrinsic :: iso_c_binding, only: c_int, c_ptr
  use, intrinsic :: iso_fortran_env, only: real_kinds
  implicit none
  type(c_ptr), value :: file, digits, range, radix
  integer(c_int), value :: line, digits_kind, range_kind, radix_kind
  integer(c_int) :: selected_kind
  integer(c_int), parameter :: mask = sum(2**real_kinds)
  interface
    function among(file, line, digits, digits_kind, range, range_kind, radix, radix_kind, mask) &
      bind(c, name='_FortranASelectedRealKindMasked')
      import :: c_int, c_ptr
      type(c_ptr), value :: file, digits, range, radix
      integer(c_int), value :: line, digits_kind, range_kind, radix_kind, mask
      integer(c_int) :: among
    end function
  end interface
  selected_kind = among(file, line, digits, digits_kind, range, range_kind, radix, radix_kind, mask)
end function
