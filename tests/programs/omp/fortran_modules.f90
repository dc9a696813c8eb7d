! A module's `declare target` scalar is the device's own in every file.
! SOURCES: Inputs/fortran_counters.f90
program fortran_modules
  use counters
  implicit none
  integer :: i, seen
  !$omp target
  hits = 5
  plain = 9
  !$omp end target
  !$omp target teams distribute parallel do
  do i = 1, 10
    !$omp atomic
    hits = hits + plain
  end do
  !$omp target map(from:seen)
  seen = hits
  !$omp end target
  if (seen /= 15 .or. plain /= 1) error stop 1
  !$omp target update from(hits)
  !$omp target firstprivate(hits)
  hits = 0
  !$omp end target
  !$omp target update from(hits)
  if (hits /= 15) error stop 2
  !$omp target nowait depend(inout:seen)
  hits = plain
  !$omp end target
  !$omp target nowait depend(inout:seen) map(from:seen)
  seen = hits + plain
  !$omp end target
  !$omp taskwait
  if (seen /= 2) error stop 3
end program
