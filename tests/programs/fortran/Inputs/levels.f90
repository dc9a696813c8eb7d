module levels
  real, allocatable :: level(:)
  !$acc declare create(level)
end module
