! RUN: rm -rf %t && mkdir %t && cd %t && gwfc -mp=gpu -acc=sim -emit-mlir %s
! RUN: not gwfc -mp=gpu -acc=sim -DWRONG -c %s 2>&1 | FileCheck %s --implicit-check-not=error:
module known
  integer :: on_device, original
  !$omp declare target(on_device)
end module

subroutine work(a, n, k)
  use known, only: on_device, renamed => original
  integer, parameter :: steps(2) = [1, 2]
  integer :: n, k, i, j, own, in_common
  real :: a(n), b(n)
  common /shelf/ in_common
#ifndef WRONG
  !$omp target teams distribute parallel do default(none) shared(A, n, renamed, /shelf/) private(own)
  do i = 1, N
    own = renamed + in_common
    sum: do j = 1, 2
      if (a(i) > 9) exit sum
      a(i) = a(i) + steps(j) + own
    end do sum
  end do
  associate (first => a(1))
    !$omp target defaultmap(none) map(a) firstprivate(n)
    !$omp parallel do private(own)
    do i = 2, n
      own = on_device
      a(i) = own + first
    end do
    !$omp end target
  end associate
#else
  ! CHECK-DAG: none.F90:[[@LINE+2]]:{{.*}} error: 'n' is in no clause, but 'default(none)' asks for one
  ! CHECK-DAG: none.F90:[[@LINE+1]]:{{.*}} error: 'k' is in no clause, but 'default(none)' asks for one
  !$omp target teams distribute parallel do default(none) shared(a)
  do i = 1, n
    a(i) = k
  end do
  ! CHECK: none.F90:[[@LINE+1]]:{{.*}} error: 'b' is in no clause, but 'defaultmap(none)' asks for one
  !$omp target defaultmap(none:aggregate) map(a)
  a(k) = b(k)
  !$omp end target
#endif
end subroutine
