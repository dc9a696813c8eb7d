! Real threads, and the clauses that Flang leaves to the lowering.
! SOURCES: Inputs/team_module.f90
program teams
  use team_module
  implicit none
  call barriers(200)
  call orphans()
  call locks()
  call linear(100)
  call around_the_loop(.true.)
contains
  subroutine barriers(width)
    integer :: width, values(256, 2), tile(0:255), me, i, own(3)
    !$omp target teams num_teams(2) thread_limit(width) private(tile) map(from: values)
    !$omp parallel num_threads(width) private(me, own)
    me = omp_get_thread_num()
    own = me
    tile(me) = whoami()
    !$omp barrier
    values(me + 1, omp_get_team_num() + 1) = tile(width - 1 - me) + 1000 * own(1 + mod(me, 3))
    !$omp end parallel
    !$omp end target teams
    if (any(values(:width, 2) /= [(100 + width - 1 - i + 1000 * i, i = 0, width - 1)])) error stop 1
  end subroutine

  subroutine orphans()
    integer :: tile(10), totals(2)
    totals = 0
    !$omp target parallel num_threads(3)
    call reverse_sum(tile, 10, totals)
    !$omp end target parallel
    if (any(totals /= [25, 30]) .or. tile(1) /= 76) error stop 2
    totals = 0
    !$omp parallel num_threads(2)
    call reverse_sum(tile, 10, totals)
    !$omp end parallel
    if (any(totals /= [25, 30]) .or. tile(1) /= 51) error stop 3
  end subroutine

  subroutine locks()
    integer(omp_lock_kind) :: lock
    integer :: count
    count = 0
    !$omp target map(count) private(lock)
    call omp_init_lock(lock)
    !$omp parallel num_threads(6)
    call omp_set_lock(lock)
    count = 2 * count + 1
    call omp_unset_lock(lock)
    !$omp end parallel
    call omp_destroy_lock(lock)
    !$omp end target
    if (count /= 63) error stop 4
  end subroutine

  ! The target's own statements run once, and may change what its parallel region reads.
  subroutine around_the_loop(offload)
    logical, value :: offload
    integer :: a(3000), first, visits, i
    real(8), allocatable :: bins(:)
    a = 1
    visits = 0
    !$omp target map(visits)
    visits = visits + 1
    first = a(1)
    !$omp parallel do
    do i = 1, 3000
      a(i) = first + 1
    end do
    !$omp end target
    if (visits /= 1 .or. any(a /= 2)) error stop 8

    !$omp target if(offload)
    offload = .false.
    !$omp parallel do if(offload)
    do i = 2, 3000
      a(i) = a(i - 1) + 1
    end do
    !$omp end target
    if (a(3000) /= 3001) error stop 9

    allocate(bins(5), source=1d0)
    !$omp target teams num_teams(2) reduction(+:bins)
    !$omp parallel do reduction(+:bins)
    do i = 1, 50
      bins(mod(i, 5) + 1) = bins(mod(i, 5) + 1) + 1
    end do
    !$omp end target teams
    if (any(bins /= 21)) error stop 10
  end subroutine

  subroutine linear(n)
    integer :: n, a(300), to(100), i, k, last
    a = 0
    to = [(101 - i, i = 1, 100)]
    !$omp target teams distribute parallel do simd
    do i = 1, n
      a(to(i)) = i
    end do
    if (any(a(:100) /= to)) error stop 5

    k = 100
    !$omp target map(k)
    !$omp parallel do linear(k:2)
    do i = 1, n
      k = k + 2
      a(k) = i
    end do
    !$omp end target
    if (k /= 300 .or. any(a(102::2) /= [(i, i = 1, 100)])) error stop 6

    !$omp target map(last, k)
    !$omp simd
    do i = 1, n, 3
      a(i) = 0
    end do
    last = i
    !$omp parallel do lastprivate(i)
    do i = n, 1, -7
      a(i) = 0
    end do
    k = i
    !$omp end target
    if (last /= 103 .or. k /= -5) error stop 7
  end subroutine
end program
