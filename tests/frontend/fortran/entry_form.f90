! Kernels get an array's bounds as values, and have a version for unit stride.
! RUN: gwfc -acc=sim -emit-mlir -c %s -o - | FileCheck %s
subroutine fill(a, d)
  type :: holder
    sequence
    real, allocatable :: x(:)
  end type
  real :: a(:, :)
  type(holder) :: d
  integer :: i
  !$acc parallel loop present(a)
  do i = 1, size(a, 1)
    a(i, 2) = d%x(i)
  end do
end subroutine

! CHECK: llvm.cond_br
! CHECK: %[[A:.*]] = acc.present {{.*}} varType(f32) bounds({{.*}}gw.restrict, name = "a"
! CHECK: %[[X:.*]] = acc.copyin {{.*}} varType(f32) varPtrPtr({{.*}}gw.descriptor_bytes = 48{{.*}}name = "d%x"
! CHECK-NOT: name = "d"
! CHECK: acc.parallel
! CHECK-NOT: -> i64
! CHECK: llvm.getelementptr %[[X]]{{.*}} {gw.dimension = 0 : i32} {{.*}}, f32
! CHECK: llvm.getelementptr %[[A]]{{.*}} {gw.dimension = 1 : i32} {{.*}}, f32
! CHECK: acc.parallel
! CHECK: {gw.dimension = 1 : i32} {{.*}}, i8
