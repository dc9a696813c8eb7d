! The constructs and clauses of OpenMP 5.2 in a Fortran target region.
program constructs
  use omp_lib
  implicit none
  call last_values(7)
  call ordering()
  call tasks()
  call blocks()
  call sharing()
  call comparisons()
contains
  subroutine last_values(n)
    integer :: n, i, j, last, row(n), seen(n, n), found
    !$omp target teams distribute num_teams(3) lastprivate(last, row, i)
    do i = 1, n
      last = i * i
      row = i
    end do
    if (last /= n * n .or. any(row /= n) .or. i /= n + 1) error stop 1
    seen = 0
    !$omp target teams distribute parallel do collapse(2) lastprivate(j)
    do 10 i = 1, n
      do 10 j = 1, i
10      seen(j, i) = 1
    if (sum(seen) /= n * (n + 1) / 2 .or. j /= n + 1) error stop 2
    !$omp target parallel do collapse(2) lastprivate(last)
    do i = 1, n
      do j = i + 1, n
        last = 10 * i + j
      end do
    end do
    if (last /= 11 * n - 10) error stop 14
    !$omp target parallel do lastprivate(conditional: found)
    do i = 1, 100
      if (mod(i, 30) == 0) found = i
    end do
    if (found /= 90) error stop 3
  end subroutine

  subroutine ordering()
    integer :: i, total, sums(40), order(40), next
    total = 0
    !$omp target parallel do reduction(inscan, +: total)
    do i = 1, 40
      total = total + i
      !$omp scan inclusive(total)
      sums(i) = total
    end do
    if (any(sums /= [(i * (i + 1) / 2, i = 1, 40)])) error stop 4
    next = 0
    !$omp target parallel do ordered num_threads(4) map(next)
    do i = 1, 40
      !$omp ordered
      next = next + 1
      order(next) = i
      !$omp end ordered
    end do
    if (any(order /= [(i, i = 1, 40)])) error stop 5
    !$omp target parallel do ordered(1) num_threads(4)
    do i = 2, 40
      !$omp ordered depend(sink: i - 1)
      order(i) = order(i - 1) + 2
      !$omp ordered depend(source)
    end do
    if (order(40) /= 79) error stop 6
  end subroutine

  subroutine tasks()
    integer :: i, total, own, a(20)
    total = 0
    !$omp target parallel num_threads(2) map(total) private(own)
    own = 1
    !$omp single
    !$omp task
    own = 5
    !$omp end task
    !$omp taskwait
    total = own
    !$omp taskloop reduction(+: total) grainsize(4)
    do i = 1, 20
      a(i) = i
      total = total + i
    end do
    !$omp end single
    !$omp end target parallel
    if (total /= 211 .or. a(20) /= 20) error stop 7
  end subroutine

  subroutine blocks()
    integer :: a(4), shared(0:2), own, first
    first = 4
    a = 0
    !$omp target parallel num_threads(3) private(own) firstprivate(first)
    !$omp sections
    a(1) = 1
    !$omp section
    block
      integer :: local
      local = first
      a(2) = local
    end block
    !$omp end sections nowait
    !$omp single
    own = 8
    !$omp end single copyprivate(own)
    !$omp workshare
    a(3:4) = 6
    !$omp end workshare
    shared(omp_get_thread_num()) = own
    !$omp end target parallel
    if (any(a /= [1, 4, 6, 6]) .or. shared(0) /= 8) error stop 8
    !$omp target
    block
      a = 2
    end block
    if (any(a /= 2)) error stop 9
  end subroutine

  subroutine sharing()
    integer, allocatable :: counter
    integer, pointer :: p(:)
    integer, target :: a(3, 8)
    integer :: i, j, scratch
    scratch = 1
    !$omp target teams distribute default(firstprivate) shared(a) map(scratch)
    do i = 1, 8
      scratch = i
      a(:, i) = scratch
    end do
    if (scratch /= 1) error stop 10
    !$omp target teams distribute parallel do private(p) allocate(omp_low_lat_mem_alloc: p)
    do i = 1, 8
      p => a(:, i)
      do j = 1, 3
        if (j * i > 6) exit
      end do
      p(1) = j
    end do
    if (any(a(1, :) /= [4, 4, 3, 2, 2, 2, 1, 1])) error stop 11
    counter = 1
    !$omp target defaultmap(firstprivate: allocatable) defaultmap(tofrom: scalar)
    counter = counter + 1
    scratch = counter
    !$omp end target
    if (counter /= 1 .or. scratch /= 2) error stop 12
  end subroutine

  subroutine comparisons()
    real(8) :: top(2)
    integer :: i, winner, winners, old
    top = 0
    winner = 0
    winners = 0
    !$omp target teams distribute parallel do map(winner) reduction(+: winners) private(old)
    do i = 1, 300
      !$omp atomic compare
      if (top(1 + mod(i, 2)) < i) top(1 + mod(i, 2)) = i
      !$omp atomic compare capture seq_cst
      old = winner
      if (winner == 0) then
        winner = i
      end if
      !$omp end atomic
      if (old == 0) winners = winners + 1
    end do
    if (any(top /= [300, 299]) .or. winners /= 1) error stop 13
  end subroutine
end program
