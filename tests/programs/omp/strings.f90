! A string in no clause is mapped both ways, since OpenMP does not count it among scalars.
program strings
  implicit none
  character :: letter, kept
  character(3) :: word
  character(3), parameter :: constant = 'xyz'
  integer :: i
  letter = 'a'; kept = 'k'; word = 'aaa'
  !$omp target firstprivate(kept)
  letter = kept
  kept = 'z'
  word = constant
  !$omp end target
  if (letter /= 'k' .or. kept /= 'k' .or. word /= 'xyz') error stop 1
  !$omp target teams distribute parallel do
  do i = 1, 3
    word(i:i) = achar(iachar(letter) + i)
  end do
  if (word /= 'lmn') error stop 2
  !$omp target defaultmap(firstprivate)
  word = 'new'
  !$omp end target
  if (word /= 'lmn') error stop 3
  call set_first(word)
  if (word /= 'Lmn') error stop 4
contains
  subroutine set_first(text)
    character(*) :: text
    !$omp target
    text(1:1) = 'L'
    !$omp end target
  end subroutine
end program
