! The initial target of a `declare target` pointer is the device's copy of it.
! DEVICES: sim nvidia
module aimed
  integer, target :: table(4) = [1, 2, 3, 4]
  integer, pointer :: all(:) => table
  !$omp declare target(all)
contains
  recursive integer function total(n) result(sum)
    !$omp declare target
    integer, value :: n
    sum = 0
    if (n > 0) sum = all(n) + total(n - 1)
  end function
end module

program initial_pointers
  use aimed
  integer :: seen
  table = 0
  !$omp target map(from:seen)
  seen = total(4)
  !$omp end target
  if (seen /= 10) error stop 1
end program
