// RUN: gangway-opt %s --acc-loop-collapse | FileCheck %s
// RUN: gangway-opt %s --acc-implicit-data --acc-emit-remarks-data --acc-emit-remarks-private \
// RUN:   --acc-loop-collapse --acc-emit-remarks-loop=gpu-dim-separator=% --remarks-filter='acc.*' \
// RUN:   2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK
// RUN: gangway-opt %s --acc-emit-remarks-data 2>&1 >/dev/null | count 0
// RUN: gangway-opt %s --acc-implicit-data | FileCheck %s --check-prefix=COMBINED
// RUN: not gangway-opt %s --remarks-filter='[' 2>&1 | grep 'takes a regular expression'

// REMARK: [Passed] openacc | Category:acc-emit-remarks-data | Function=clauses | Remark="Generating copyin(a, b) [if not already present]"
// REMARK: Remark="Generating present(c)"
// REMARK: Remark="Generating enter data create(zero:a) [if not already present]"
// REMARK: Remark="Generating implicit firstprivate(<unknown>)"
// REMARK: Remark="!$acc loop gang, vector(64) collapse(2) ! blockidx%x threadidx%x"

// COMBINED: acc.parallel combined(loop) {
// COMBINED-NEXT: acc.loop combined(parallel) firstprivate(
func.func @clauses(%a: memref<8xf32>, %b: memref<8xf32>, %c: memref<8xf32>, %s: memref<f32>, %n: index) {
  %0 = acc.copyin varPtr(%b : memref<8xf32>) -> memref<8xf32> {name = "b"}
  %1 = acc.present varPtr(%c : memref<8xf32>) -> memref<8xf32> {name = "c"}
  %2 = acc.copyin varPtr(%a : memref<8xf32>) -> memref<8xf32> {name = "a"}
  acc.data dataOperands(%0, %1, %2 : memref<8xf32>, memref<8xf32>, memref<8xf32>) {
    acc.terminator
  }
  %3 = acc.create varPtr(%a : memref<8xf32>) -> memref<8xf32> {dataClause = #acc<data_clause acc_create_zero>, name = "a", structured = false}
  acc.enter_data dataOperands(%3 : memref<8xf32>)
  acc.parallel combined(loop) {
    acc.loop combined(parallel) control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      %value = memref.load %s[] : memref<f32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}

// CHECK-LABEL: func.func @nest
// CHECK: %[[SPAN:.*]] = arith.subi %{{.*}}, %c2
// CHECK: %[[TRIPS:.*]] = arith.ceildivsi %[[SPAN]], %c2
// CHECK: %[[COLUMNS:.*]] = arith.maxsi %[[TRIPS]], %c0
// CHECK: %[[ALL:.*]] = arith.muli %{{c7|[0-9]+}}, %{{c7|[0-9]+}}
// CHECK: scf.parallel (%[[K:[a-z0-9]+]]) = (%c0{{.*}}) to (%[[ALL]])
// CHECK-NEXT: %[[TRIP:.*]] = arith.remsi %[[K]], %[[COLUMNS]]
// CHECK-NEXT: %[[I:.*]] = arith.divsi %[[K]], %[[COLUMNS]]
// CHECK-NEXT: %[[OFFSET:.*]] = arith.muli %[[TRIP]], %c2
// CHECK-NEXT: %[[J:.*]] = arith.addi %[[OFFSET]], %c2
// CHECK-NEXT: memref.load %{{.*}}[%[[I]], %[[J]]]
// CHECK: {acc.collapse_count = 2 : i64, acc.par_dims = #acc<par_dims[block_x, thread_x]>}
func.func @nest(%a: memref<7x?xf32>, %n: index) {
  %c64 = arith.constant 64 : index
  %lanes = acc.par_width %c64 {par_dim = #acc.par_dim<thread_x>}
  acc.compute_region launch(%width = %lanes) ins(%grid = %a, %end = %n) : (memref<7x?xf32>, index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c7 = arith.constant 7 : index
    scf.parallel (%i, %j) = (%c0, %c2) to (%c7, %end) step (%c1, %c2) {
      %value = memref.load %grid[%i, %j] : memref<7x?xf32>
    } {acc.par_dims = #acc<par_dims[block_x, thread_x]>}
    acc.yield
  } {origin = "acc.parallel"}
  return
}
