// RUN: gangway-opt %s --canonicalize --cse | FileCheck %s

// A directive that never runs takes its clauses with it.
// CHECK-LABEL: @conditions
// CHECK-NEXT: acc.create
// CHECK-NEXT: acc.enter_data dataOperands
// CHECK-NEXT: call @use(%arg0)
// CHECK-NEXT: return
func.func @conditions(%m: memref<f32>) {
  %yes = arith.constant true
  %no = arith.constant false
  %created = acc.create varPtr(%m : memref<f32>) -> memref<f32>
  acc.enter_data if(%yes) dataOperands(%created : memref<f32>)
  %found = acc.getdeviceptr varPtr(%m : memref<f32>) -> memref<f32>
  acc.exit_data if(%no) dataOperands(%found : memref<f32>)
  acc.copyout accPtr(%found : memref<f32>) to varPtr(%m : memref<f32>)
  %device = acc.use_device varPtr(%m : memref<f32>) -> memref<f32>
  acc.host_data if(%no) dataOperands(%device : memref<f32>) {
    func.call @use(%device) : (memref<f32>) -> ()
    acc.terminator
  }
  return
}
func.func private @use(memref<f32>)

// CHECK-LABEL: @atomics
// CHECK-NEXT: acc.atomic.write if(%arg2) %arg0 = %arg1
// CHECK-NEXT: omp.atomic.write %arg0 = %arg1 memory_order(release)
// CHECK-NEXT: return
func.func @atomics(%x: memref<i32>, %v: i32, %c: i1) {
  acc.atomic.update %x : memref<i32> {
  ^bb0(%old: i32):
    acc.yield %old : i32
  }
  acc.atomic.update if(%c) %x : memref<i32> {
  ^bb0(%old: i32):
    acc.yield %v : i32
  }
  omp.atomic.update memory_order(release) %x : memref<i32> {
  ^bb0(%old: i32):
    omp.yield(%v : i32)
  }
  return
}

// acc.on_device has no declared effects, so it is neither merged nor removed.
// CHECK-LABEL: @kernels
// CHECK-NEXT: acc.wait(%arg2 : i32) wait_devnum(%arg2 : i32)
// CHECK-NEXT: acc.compute_region ins(%{{[a-z0-9]+}} = %arg0) : (memref<f32>) {
// CHECK-COUNT-2: acc.on_device
func.func @kernels(%m: memref<f32>, %unused: memref<f32>, %q: i32) {
  acc.kernel_environment async {
  }
  acc.kernel_environment async wait_devnum(%q : i32) wait(%q : i32) {
  }
  acc.compute_region ins(%a = %m, %b = %unused, %c = %m) : (memref<f32>, memref<f32>, memref<f32>) {
    %x = memref.load %a[] : memref<f32>
    memref.store %x, %c[] : memref<f32>
  } {origin = "acc.serial"}
  %first = acc.on_device %q : i32 -> i1
  %second = acc.on_device %q : i32 -> i1
  return
}

// Of the operands for one section, a reduction's stays, or else the first. Every data op stays.
// CHECK-LABEL: @repeated_sections
// CHECK: %[[MAYBE:.*]] = acc.nocreate
// CHECK-NEXT: %[[WHOLE:.*]] = acc.present
// CHECK-NEXT: acc.create
// CHECK-NEXT: acc.create
// CHECK-NEXT: %[[SUM:.*]] = acc.copyin
// CHECK-NEXT: dataOperands(%[[MAYBE]], %[[WHOLE]], %[[SUM]] :
// CHECK-NEXT: memref.copy %[[WHOLE]], %[[SUM]]
// CHECK-NEXT: memref.copy %[[MAYBE]], %[[SUM]]
func.func @repeated_sections(%m: memref<8xf32>, %n: index) {
  %head = acc.bounds extent(%n : index)
  %maybe = acc.nocreate varPtr(%m : memref<8xf32>) -> memref<8xf32>
  %whole = acc.present varPtr(%m : memref<8xf32>) -> memref<8xf32>
  %part = acc.create varPtr(%m : memref<8xf32>) bounds(%head) -> memref<8xf32>
  %again = acc.create varPtr(%m : memref<8xf32>) -> memref<8xf32>
  %sum = acc.copyin varPtr(%m : memref<8xf32>) bounds(%head) -> memref<8xf32> {dataClause = #acc<data_clause acc_reduction>}
  acc.kernel_environment dataOperands(%maybe, %whole, %part, %again, %sum : memref<8xf32>, memref<8xf32>, memref<8xf32>, memref<8xf32>, memref<8xf32>) {
    memref.copy %again, %part : memref<8xf32> to memref<8xf32>
    memref.copy %maybe, %sum : memref<8xf32> to memref<8xf32>
  }
  return
}

// Each clause here moves data that the others do not.
// CHECK-LABEL: @needed_transfers
// CHECK: dataOperands(%0, %1, %2 :
func.func @needed_transfers(%m: memref<f32>) {
  %room = acc.create varPtr(%m : memref<f32>) -> memref<f32>
  %in = acc.copyin varPtr(%m : memref<f32>) -> memref<f32>
  %out = acc.create varPtr(%m : memref<f32>) -> memref<f32> {dataClause = #acc<data_clause acc_copyout>}
  acc.kernel_environment dataOperands(%room, %in, %out : memref<f32>, memref<f32>, memref<f32>) {
    memref.copy %in, %out : memref<f32> to memref<f32>
  }
  acc.copyout accPtr(%out : memref<f32>) to varPtr(%m : memref<f32>)
  return
}
