module filling
contains
  pure subroutine fill_elsewhere(i, w)
    !$acc routine seq
    integer, intent(in) :: i
    integer, intent(out) :: w(:)
    w = i
  end subroutine
end module
