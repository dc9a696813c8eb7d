! Mapping some members of a pointer's record leaves its other members as they were.
program members_of_pointers
  implicit none
  type state
    integer :: step, kept
    real(8), pointer :: field(:), other(:)
    real :: weights(4)
  end type
  type(state), pointer :: s
  allocate(s)
  allocate(s%field(50), s%other(3))
  s%field = 1; s%other = 7; s%step = 2; s%kept = 5; s%weights = 1
  !$omp target map(from: s%field(6:43)) map(to: s%weights(1:3), s%step)
  s%field(6:43) = s%step + s%weights(1)
  !$omp end target
  if (s%kept /= 5 .or. any(s%other /= 7) .or. sum(s%field) /= 126) error stop 1

  !$omp target enter data map(alloc: s%field)
  !$omp target
  s%field = 4
  !$omp end target
  !$omp target exit data map(from: s%field)
  if (s%kept /= 5 .or. any(s%other /= 7) .or. any(s%field /= 4)) error stop 2
end program
