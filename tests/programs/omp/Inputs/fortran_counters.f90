module counters
  implicit none
  integer :: hits, plain = 1
  !$omp declare target(hits)
end module
