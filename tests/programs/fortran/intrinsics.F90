! What device code needs Flang's library for, and automatic arrays that no stack holds.
#define CHECK(condition) if (.not. (condition)) error stop __LINE__
program intrinsics
  implicit none
  call searches
  call scatter
  call assignments
  call carve(3)
  call automatic(3)
  call automatic(6000000)
contains
  subroutine searches
    integer :: m(2, 3), at(2), rows(3), last, word, none(1), lowest(1), highest(2)
    character(9) :: line
    real :: x(3), spaced(3)
    character(3) :: words(2)
    m = reshape([1, 5, 5, 2, 3, 4], [2, 3])
    x = [1, 2, 1]
    words = ['ab ', 'c  ']
    !$acc serial copyout(last, word)
    at = findloc(m, 5, back=.true.)
    rows = findloc(m, 5, dim=1)
    last = findloc(x, 1, 1, mask=[.false., .true., .true.])
    word = findloc(words, 'c', 1)
    none = findloc(x > 5, .true.)
    spaced = unpack(x(2:), [.true., .false., .true.], 9.)
    lowest = minloc(x, back=.true.)
    highest = maxloc(m, 2, m < 5, back=.true.)
    line = repeat(adjustr(words(1)), last - 1)//adjustl(' '//words(2))
    !$acc end serial
    CHECK(lowest(1) == 3 .and. all(highest == 3) .and. line == ' ab abc')
    CHECK(all(at == [1, 2]) .and. all(rows == [2, 1, 0]) .and. last == 3 .and. word == 2)
    CHECK(none(1) == 0 .and. all(spaced == [2, 9, 1]))
  end subroutine

  subroutine assignments
    character(4) :: names(2)
    integer :: i, sizes(3)
    !$acc parallel loop
    do i = 1, 3
      sizes(i) = grown(i)
    end do
    !$acc serial
    names = 'ab'
    !$acc end serial
    CHECK(all(sizes == [13, 24, 35]) .and. all(names == 'ab  '))
  end subroutine

  integer function grown(n)
    !$acc routine seq
    integer :: n, k
    integer, allocatable :: list(:)
    character(:), allocatable :: text
    list = [10]
    text = 'x'
    do k = 1, n
      list = [list, 10*k]
      text = text//'y'
    end do
    grown = list(n + 1) + len(text) + 1
  end function

  subroutine scatter
    integer, pointer :: places(:, :), hits(:)
    integer :: i
    allocate (places(2, 3), source=reshape([6, 1, 2, 5, 3, 4], [2, 3]))
    allocate (hits(6))
    !$acc parallel loop
    do i = 1, 3
      hits(places(:, i)) = [i, -i]
    end do
    CHECK(all(hits == [-1, 2, 3, -3, -2, 1]))
  end subroutine

  subroutine carve(n)
    integer :: n, i
    real :: pool(n, 4)
    !$acc parallel loop copyout(pool)
    do i = 1, 4
      call fill(pool(:, i), n, i)
    end do
    CHECK(all(pool(n, :) == [1, 2, 3, 4]))
  end subroutine

  subroutine fill(storage, n, x)
    !$acc routine seq
    integer :: n, x
    real :: storage(n), view(n)
    pointer(address, view)
    address = loc(storage)
    view = x
  end subroutine

  subroutine automatic(n)
    integer :: n
    real :: work(n, 2)
    work = 1
    !$acc serial copy(work(n:n, 2:2))
    work(n, 2) = 2
    !$acc end serial
    CHECK(sum(dble(work)) == 2*n + 1)
  end subroutine
end program
