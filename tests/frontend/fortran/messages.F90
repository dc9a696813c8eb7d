! RUN: mkdir -p %t.d; gwfc -acc=sim -J %t.d -DLENIENT -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LENIENT
! RUN: rm %t.o; not gwfc -acc=sim -DRUNTIME -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=RUNTIME
! RUN: not gwfc -acc=sim -DCLAUSES -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=CLAUSES
! RUN: not gwfc -acc=sim -DUNCLOSED -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNCLOSED
! RUN: not gwfc -acc=sim -DUNNAMED -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNNAMED
! RUN: not gwfc -acc=sim -DMISSPELT -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=MISSPELT
! RUN: not gwfc -acc=sim -DATTACH -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ATTACH
! RUN: test ! -e %t.o
#ifdef LENIENT
module constants
  real, parameter :: weights(2) = [1, 2]
  ! LENIENT-DAG: messages.F90:[[@LINE+1]]:{{.*}} warning: 'weights' is a named constant
  !$acc declare copyin(weights)
end module
#endif

subroutine work(a, n)
  use openacc
  real :: a(n)
#ifdef LENIENT
  ! LENIENT-DAG: warning: 'misspelt' is used but never set; it is taken to be zero
  a(1) = misspelt
  ! LENIENT-DAG: messages.F90:[[@LINE+1]]:{{.*}} warning: 'x' is named more than once
  !$acc parallel loop private(x, x)
  do i = 1, n
    x = i
    a(i) = x
  end do
  ! LENIENT-DAG: messages.F90:[[@LINE+1]]:{{.*}} warning: 'kernels' takes no 'reduction' clause
  !$acc kernels reduction(+:x), copy(a)
  !$acc cache(a(1:2))
  ! LENIENT-DAG: messages.F90:[[@LINE+1]]:{{.*}} warning: no DO loop with bounds follows
  !$acc loop independent
  a = 0
  !$acc end kernels
  ! LENIENT-DAG: messages.F90:[[@LINE+1]]:{{.*}} warning: 'x' is private but never set here
  !$acc parallel loop private(x)
  do i = 1, n
    a(i) = x
  end do
#endif
#ifdef RUNTIME
  !$acc serial
  ! RUNTIME: messages.F90:[[@LINE+1]]:{{.*}} error: device code cannot use Fortran's random numbers
  call random_number(a)
  !$acc end serial
#endif
#ifdef CLAUSES
  ! CLAUSES: messages.F90:[[@LINE+1]]:{{.*}} error: 'a(1,2)' has 2 subscripts, but its rank is 1
  !$acc update self(a(1, 2))
  ! CLAUSES: messages.F90:[[@LINE+1]]:{{.*}} error: 'async' takes integers
  !$acc wait async(1.5)
  ! CLAUSES: messages.F90:[[@LINE+1]]:{{.*}} error: 'a' is neither a pointer nor allocatable
  !$acc enter data attach(a)
  ! CLAUSES: messages.F90:[[@LINE+1]]:{{.*}} error: this reduction cannot apply to the type of 'x'
  !$acc parallel loop reduction(iand:x)
  do i = 1, n
  end do
  !$acc kernels
  ! CLAUSES: messages.F90:[[@LINE+1]]:{{.*}} error: a jump may not leave the 'kernels' construct
  if (n > 2) return
  a = 0
  !$acc end kernels
  a = 1
#endif
#ifdef UNCLOSED
  ! UNCLOSED: messages.F90:[[@LINE+1]]:{{.*}} error: 'data' has no 'end' directive
  !$acc data copy(a)
#endif
#ifdef UNNAMED
  block
    real, allocatable :: late(:)
    !$acc serial
    ! UNNAMED-DAG: messages.F90:[[@LINE+1]]:{{.*}} error: the host cannot see what a construct
    allocate (late(n))
    !$acc end serial
    a = late
  end block
  ! UNNAMED-DAG: messages.F90:[[@LINE+1]]:{{.*}} error: default(none) needs a data clause for 'a'
  !$acc kernels default(none)
  a = n
  !$acc end kernels
#endif
#ifdef MISSPELT
  ! MISSPELT: messages.F90:[[@LINE+1]]:{{.*}} error:
  !$acc parallel loop copyy(a)
  do i = 1, n
  end do
#endif
#ifdef ATTACH
  ! ATTACH: messages.F90:[[@LINE+1]]:{{.*}} error: the argument of acc_attach must be a pointer
  call acc_attach(a)
#endif
end subroutine
