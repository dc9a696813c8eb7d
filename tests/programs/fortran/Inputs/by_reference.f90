module by_reference
  implicit none
  integer :: limit = 3
  real :: rate = 2
  integer :: width = 1
  !$omp declare target(width)
contains
  subroutine add(total, x)
    !$acc routine seq
    real :: total, x
    total = total + x
  end subroutine

  subroutine scale(by, x, y)
    !$acc routine seq
    real :: by, x, y
    y = by * x
  end subroutine

  subroutine scale_by_rate(x, y)
    !$acc routine seq
    real :: x, y
    call scale(rate, x, y)
  end subroutine

  subroutine flag(x, status)
    !$acc routine seq
    real :: x
    integer :: status
    if (x == 3) status = 1
  end subroutine

  subroutine draw(seed, x)
    !$acc routine seq
    integer :: seed
    real :: x
    seed = mod(75 * seed + 74, 65537)
    x = seed
  end subroutine

  subroutine set_limit(n)
    !$acc routine seq
    integer :: n
    limit = n
  end subroutine

  subroutine take_ticket(counter, ticket)
    !$omp declare target
    integer :: counter, ticket
    !$omp atomic capture
    counter = counter + 1
    ticket = counter
    !$omp end atomic
  end subroutine
end module
