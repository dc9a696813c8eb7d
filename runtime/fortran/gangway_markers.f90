! What gwfc calls in place of a directive, to have Flang resolve the names in it. No call is left in
! the program.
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
  end interface
end module
