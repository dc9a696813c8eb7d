! Allocatable components go to the device with their variable, also through arrays of derived type.
program fortran_deep_maps
  implicit none
  type leaf
    real, allocatable :: v(:), unused(:)
  end type
  type tree
    type(leaf), allocatable :: leaves(:), top
  end type
  type(tree) :: forest(2, 2)
  type(leaf), allocatable :: loose(:)
  integer :: i, j
  do j = 1, 2
    do i = 1, 2
      forest(i, j)%leaves = [leaf([1.]), leaf([2., 3.])]
      forest(i, j)%top = leaf([real(i)])
    end do
  end do
  !$omp target teams distribute map(forest)
  do i = 1, 2
    forest(i, 2)%leaves(2)%v(2) = 10*forest(i, 1)%top%v(1)
  end do
  if (forest(2, 2)%leaves(2)%v(2) /= 20 .or. forest(2, 1)%leaves(2)%v(2) /= 3) error stop 1

  loose = forest(1, 1)%leaves
  !$omp target
  loose(2)%v(1) = 7
  !$omp end target
  if (loose(2)%v(1) /= 7) error stop 2
  !$omp target enter data map(to:loose)
  !$omp target
  loose(1)%v = loose(2)%v(1) + 1
  !$omp end target
  !$omp target exit data map(from:loose)
  if (loose(1)%v(1) /= 8 .or. allocated(loose(1)%unused)) error stop 3
end program
