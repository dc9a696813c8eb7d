module team_module
  use omp_lib
  implicit none
contains
  integer function whoami()
    !$omp declare target
    whoami = 100 * omp_get_team_num() + omp_get_thread_num()
  end function

  subroutine reverse_sum(tile, n, totals)
    !$omp declare target
    integer :: n, tile(n), totals(2), i
    !$omp do
    do i = 1, n
      tile(i) = i
    end do
    !$omp do reduction(+:totals)
    do i = 1, n
      totals(1 + mod(i, 2)) = totals(1 + mod(i, 2)) + tile(n + 1 - i)
    end do
    !$omp critical
    tile(1) = tile(1) + totals(1)
    !$omp end critical
  end subroutine
end module
