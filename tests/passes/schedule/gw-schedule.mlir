// RUN: gangway-opt %s --gw-schedule 2>&1 | FileCheck %s

// A nest is shared as one band, whose contiguous loop goes innermost.
// CHECK: made innermost
// CHECK-LABEL: @columns
// CHECK: scf.for %[[OUTER:[a-z0-9]+]] =
// CHECK: llvm.mul %[[OUTER]]
// CHECK: gw.band = 2 {{.*}} gw.shared_by = 7 {{.*}} gw.unroll = array<i32: 8, 1>
llvm.func @columns(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    scf.for %i = %c0 to %n step %c1 : i64 {
      scf.for %j = %c0 to %n step %c1 : i64 {
        %row = llvm.mul %j, %n : i64
        %at = llvm.add %row, %i : i64
        %p = llvm.getelementptr %a[%at] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %q = llvm.getelementptr %b[%at] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        llvm.store %x, %q : f64, !llvm.ptr
      } {gw.parallel, gw.reductions = []}
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// Lanes go to the inner loop that walks through memory.
// CHECK-LABEL: @rows
// CHECK: gw.lane_use = "coalesce"{{.*}} gw.shared_by = 1
// CHECK: gw.shared_by = 6
llvm.func @rows(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %zero = llvm.mlir.constant(-0.0 : f64) : f64
    scf.for %j = %c0 to %n step %c1 : i64 {
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (f64) : i64 {
        %row = llvm.mul %j, %n : i64
        %at = llvm.add %row, %i : i64
        %p = llvm.getelementptr %a[%at] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        %t = gw.combine %s, %x {kind = "add"} : (f64, f64) -> f64
        scf.yield %t : f64
      } {gw.parallel, gw.reductions = ["add"]}
      %q = llvm.getelementptr %b[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      llvm.store %sum, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// Without a reduction clause, the sum keeps its order.
// CHECK-LABEL: @ordered
// CHECK: gw.lane_use = "ordered"
llvm.func @ordered(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %zero = llvm.mlir.constant(-0.0 : f64) : f64
    scf.for %j = %c0 to %n step %c1 : i64 {
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (f64) : i64 {
        %row = llvm.mul %j, %n : i64
        %at = llvm.add %row, %i : i64
        %p = llvm.getelementptr %a[%at] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        %t = gw.combine %s, %x {kind = "add"} : (f64, f64) -> f64
        scf.yield %t : f64
      } {gw.parallel, gw.reductions = ["add"], gw.proved}
      %q = llvm.getelementptr %b[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      llvm.store %sum, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// CHECK-LABEL: @all_pairs
// CHECK: gw.staged
llvm.func @all_pairs(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %zero = llvm.mlir.constant(-0.0 : f64) : f64
    scf.for %j = %c0 to %n step %c1 : i64 {
      %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (f64) : i64 {
        %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
        %x = llvm.load %p : !llvm.ptr -> f64
        %t = gw.combine %s, %x {kind = "add"} : (f64, f64) -> f64
        scf.yield %t : f64
      } {gw.parallel, gw.reductions = ["add"], gw.proved}
      %q = llvm.getelementptr %b[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      llvm.store %sum, %q : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}

// The gang's own variable rules out lanes.
// CHECK-LABEL: @gang_private
// CHECK: gw.shared_by = 4
llvm.func @gang_private(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %own = llvm.alloca %c1 x f64 : (i64) -> !llvm.ptr
    scf.for %i = %c0 to %n step %c1 : i64 {
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %x = llvm.load %p : !llvm.ptr -> f64
      llvm.store %x, %own : f64, !llvm.ptr
    } {gw.parallel, gw.reductions = []}
    acc.yield
  } {gw.target = "gpu", origin = "acc.parallel"}
  llvm.return
}
