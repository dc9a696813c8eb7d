! No directive is in sight here.
subroutine grow
  use levels
  level = [1., 2., 3.]
end subroutine
