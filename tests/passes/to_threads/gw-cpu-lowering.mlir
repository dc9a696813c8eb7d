// RUN: gangway-opt %s --gw-cpu-lowering 2>&1 | FileCheck %s

// CHECK: launch.gangs {{.*}}function = @[[NAME:sum_[0-9]+_cpu]]
// CHECK: llvm.func internal @[[NAME]](%{{.*}}: i64, %{{.*}}: i64,
// CHECK: llvm.load {{.*}}access_groups
// CHECK: llvm.fadd {{.*}}reassoc
// CHECK: gw.accumulate
llvm.func @sum(%A: !llvm.ptr {llvm.noalias}, %B: !llvm.ptr {llvm.noalias}, %N: i64) {
  acc.compute_region ins(%a = %A, %b = %B, %n = %N) : (!llvm.ptr, !llvm.ptr, i64) {
    %c0 = llvm.mlir.constant(0 : i64) : i64
    %c1 = llvm.mlir.constant(1 : i64) : i64
    %zero = llvm.mlir.constant(-0.0 : f64) : f64
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (f64) : i64 {
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f64
      %x = llvm.load %p : !llvm.ptr -> f64
      %t = gw.combine %s, %x {kind = "add"} : (f64, f64) -> f64
      scf.yield %t : f64
    } {gw.parallel, gw.reductions = ["add"], gw.band = 1 : i32, gw.shared_by = 5 : i32}
    gw.accumulate %sum, %b {kind = "add"} : (f64, !llvm.ptr) -> ()
    acc.yield
  } {gw.target = "cpu", origin = "acc.parallel"}
  llvm.return
}
