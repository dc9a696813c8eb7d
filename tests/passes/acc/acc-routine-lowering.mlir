// RUN: gangway-opt %s --acc-routine-lowering | FileCheck %s
// RUN: gangway-opt %s --gw-split-targets --acc-routine-lowering | FileCheck %s --check-prefix=TARGETS

// Device versions follow all other functions.
// CHECK: llvm.func @plain(
// CHECK: acc.routine @lanes func(@[[DEVICE:.*]]) vector
// CHECK-NEXT: llvm.func @[[DEVICE]]({{.*}} #acc.specialized_routine<@lanes, <vector>, "choose">
// CHECK-NEXT: acc.par_width {par_dim = #acc.par_dim<thread_x>}
// CHECK-NEXT: %[[RESULT:.*]] = acc.compute_region
// CHECK-NEXT: scf.execute_region
// CHECK: origin = "acc.routine"
// CHECK-NEXT: llvm.return %[[RESULT]]

// TARGETS-DAG: llvm.func @choose.gpu({{.*}} gw.target = "gpu"} {
// TARGETS-DAG: llvm.func @choose.cpu({{.*}} gw.target = "cpu"} {
// TARGETS: llvm.func @choose(
// TARGETS-NEXT: llvm.cond_br
acc.routine @lanes func(@choose) vector
llvm.func @choose(%c: i1, %x: i32, %y: i32) -> i32 attributes {acc.routine_info = #acc.routine_info<[@lanes]>} {
  llvm.cond_br %c, ^first, ^second
^first:
  llvm.return %x : i32
^second:
  llvm.return %y : i32
}

// TARGETS: llvm.func @elsewhere.gpu() attributes {{.*}}"gpu"}{{$}}
acc.routine @gangs func(@elsewhere) gang
llvm.func @elsewhere() attributes {acc.routine_info = #acc.routine_info<[@gangs]>}

// CHECK: acc.par_width {par_dim = #acc.par_dim<sequential>}
// TARGETS-NOT: @plain.gpu
acc.routine @sequential func(@plain) seq
llvm.func @plain() attributes {acc.routine_info = #acc.routine_info<[@sequential]>} {
  llvm.return
}
