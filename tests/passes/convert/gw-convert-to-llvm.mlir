// RUN: gangway-opt %s --gw-convert-to-llvm | FileCheck %s --implicit-check-not=arith.

// CHECK-LABEL: @region
// CHECK: %[[WIDE:.*]] = llvm.sext %arg0 : i32 to i64
// CHECK-NEXT: %[[INDEX:.*]] = builtin.unrealized_conversion_cast %[[WIDE]] : i64 to index
// CHECK-NEXT: acc.par_width %[[INDEX]]
// CHECK: scf.for %[[I:.*]] = {{.*}} : i64 {
// CHECK-NEXT: scf.for %[[J:.*]] = {{.*}} : i64 {
// CHECK-NEXT: llvm.add %[[I]], %[[J]] overflow<nsw> : i64
// CHECK: } {gw.collapsed, gw.levels = 5 : i32, gw.parallel}
// CHECK-NEXT: } {gw.levels = 5 : i32, gw.parallel}
llvm.func @region(%count: i32) {
  %n = arith.index_cast %count : i32 to index
  %width = acc.par_width %n {par_dim = #acc.par_dim<block_x>}
  acc.compute_region launch(%gangs = %width) ins(%end = %n) : (index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i, %j) = (%c0, %c0) to (%end, %end) step (%c1, %c1) {
      %k = arith.addi %i, %j overflow<nsw> : index
      scf.reduce
    } {acc.par_dims = #acc<par_dims[block_x, thread_x]>}
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}

// CHECK-LABEL: @mathematics
// CHECK-NEXT: llvm.call @erff(%arg0)
// CHECK-NEXT: llvm.intr.maximum
llvm.func @mathematics(%x: f32) -> f32 {
  %0 = math.erf %x : f32
  %1 = arith.maximumf %0, %x : f32
  llvm.return %1 : f32
}
