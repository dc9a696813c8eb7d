! Goes after CONTAINS.
subroutine check(holds, what)
  logical, intent(in) :: holds
  character(len=*), intent(in) :: what
  if (holds) return
  print *, 'wrong: ', what
  error stop 1
end subroutine check
