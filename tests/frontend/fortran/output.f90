! A kernel's lines stand between the host's, also in a pipe.
! RUN: gwfc -acc=sim %s -o %t && %t | FileCheck %s
! CHECK:      before
! CHECK-NEXT: 1 2 T F 0.5 2 (1,-1) xy
! CHECK-NEXT: after
program output
  integer(2) :: whole(3) = [1_2, 9_2, 2_2]
  print *, 'before'
  !$acc serial
  print *, whole(::2), whole(:2) < 5, [0.5d0, 2d0], [(1., -1.)], ['x', 'y']
  !$acc end serial
  print *, 'after'
end program
