! What gwfc calls in place of a directive, to have Flang resolve the names in it. No call of the
! subroutines is left in the program. Users' module files record its checksum, so a change makes
! them recompile.
module gangway_markers
  implicit none
  interface
    pure subroutine gw__item(item)
      !dir$ ignore_tkr(tkc) item
      real, intent(in) :: item(..)
    end subroutine

    pure subroutine gw__mark(number)
      integer(4), value :: number
    end subroutine

    ! An allocatable or a pointer that has no data is an absent argument.
    pure logical(1) function gw__allocated(variable) bind(c, name='__gw_fortran_is_given')
      !dir$ ignore_tkr(tkc) variable
      real, optional, intent(in) :: variable(..)
    end function
  end interface
end module
