! Flang's generic output survives a round trip unchanged.
! RUN: flang -fc1 -fopenacc -fopenmp -emit-hlfir -mmlir --mlir-print-op-generic -mmlir --mlir-print-debuginfo %s -o %t.mlir
! RUN: gangway-opt --syntax=22 --mlir-print-op-generic --mlir-print-debuginfo %t.mlir | diff -B %t.mlir -
subroutine scale(a, name)
  type node
    type(node), pointer :: next
    complex :: weight = (0.1, 2.0)
  end type
  real(8) :: a(:), total
  character(*) :: name
  type(node) :: head
  !$acc parallel loop reduction(+:total) copy(a) async(1)
  do i = 1, size(a)
    total = total + a(i) * real(head%weight)
  end do
  !$omp target teams distribute parallel do map(a)
  do i = 1, size(a)
    a(i) = a(i) / total
  end do
  print *, name
end subroutine
