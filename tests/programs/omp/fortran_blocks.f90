! A BLOCK's scalar in a target region, with the sharing that Flang then lowers in another way.
program fortran_blocks
  implicit none
  integer :: i, k, sums(3), scale, own(2)
  integer, allocatable :: grown(:)
  allocate (grown(2), source=5)
  scale = 2
  own = 5
  !$omp target teams distribute map(from:sums)
  do k = 1, 3
    block
      integer :: total
      total = 0
      !$omp parallel do reduction(+:total)
      do i = 1, 4
        total = total + scale*k
      end do
      sums(k) = total
    end block
  end do
  if (any(sums /= [8, 16, 24])) error stop 1
  !$omp target
  scale = scale + 1
  do i = 1, 3
    sums(i) = scale
  end do
  !$omp end target
  !$omp target teams loop private(own, grown)
  do i = 1, 3
    own = i
    grown = own
    sums(i) = sums(i) + grown(2)
  end do
  if (any(sums /= [4, 5, 6]) .or. scale /= 2 .or. any(own /= 5) .or. any(grown /= 5)) error stop 2
end program
