! The interfaces of support.h.
module support
  implicit none
  integer, parameter :: two = 2
  integer :: queue1, queue2, queue3
  interface
    pure integer function opaque(number) bind(c)
      integer, value :: number
    end function
    real(8) function not_a_number() bind(c)
    end function
    subroutine fill(label, code, count, data) bind(c)
      integer, value :: label, code, count
      type(*) :: data(*)
    end subroutine
    subroutine show(label, code, count, data) bind(c)
      integer, value :: label, code, count
      type(*), intent(in) :: data(*)
    end subroutine
    subroutine show_scalar(label, number) bind(c)
      integer, value :: label
      real(8), value :: number
    end subroutine
  end interface
end module
