! RUN: for n in 1 2 3 4 5 6; do not gwfc -mp=gpu -acc=sim -DCASE=$n -c %s -o %t.o; done 2>&1 | FileCheck %s
! RUN: test ! -e %t.o
subroutine work(a, n)
  real :: a(n)
#if CASE == 1
  ! CHECK: messages.F90:[[@LINE+1]]:{{.*}} error: 'target teams' has no 'end' directive
  !$omp target teams
  a = 0
#elif CASE == 2
  ! CHECK: messages.F90:[[@LINE+1]]:{{.*}} error: a jump may not leave the loop of 'target parallel do'
  !$omp target parallel do
  do i = 1, n
    if (a(i) > 0) exit
  end do
#elif CASE == 3
  ! CHECK: messages.F90:[[@LINE+1]]:{{.*}} error: no mapper 'sparse' is declared for the type of 'a'
  !$omp target enter data map(mapper(sparse), to: a)
#elif CASE == 4
  ! CHECK: messages.F90:[[@LINE+1]]:{{.*}} error: no reduction 'merge' is declared for the type of 'x'
  !$omp target parallel do reduction(merge: x)
  do i = 1, n
    x = a(i)
  end do
#elif CASE == 5
  !$omp target
  ! CHECK: messages.F90:[[@LINE+1]]:{{.*}} error: '!$omp tile' is not supported in a target region
  !$omp tile sizes(2)
  do i = 1, n
  end do
  !$omp end target
#else
  ! CHECK: messages.F90:[[@LINE+1]]:{{.*}} error: 'atomic compare' needs an IF that assigns
  !$omp atomic compare
  a(1) = 0
#endif
end subroutine
