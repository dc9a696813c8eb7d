// RUN: gangway-opt %s --acc-compute-lowering=device-type=nvidia | FileCheck %s --implicit-check-not=device_type

// CHECK-LABEL: @clauses
// CHECK: acc.kernel_environment dataOperands(%[[IN:.*]] : memref<i32>) async(%c2_i32 : i32) wait_devnum(%arg1 : i32) wait(%c2_i32 : i32)
// CHECK-NOT: block_x
// CHECK: %[[LANES:.*]] = acc.par_width %{{.*}} {par_dim = #acc.par_dim<thread_x>}
// CHECK-NEXT: acc.compute_region launch(%{{.*}} = %[[LANES]]) ins(%[[OUT:.*]] = %[[IN]]) : (memref<i32>)
// CHECK-NEXT: %[[TWO:.*]] = arith.constant 2 : i32
// CHECK-NEXT: memref.store %[[TWO]], %[[OUT]]
// CHECK: {origin = "acc.parallel"}
func.func @clauses(%a: memref<i32>, %n: i32) {
  %two = arith.constant 2 : i32
  %in = acc.copyin varPtr(%a : memref<i32>) -> memref<i32>
  acc.parallel dataOperands(%in : memref<i32>) async([#acc.device_type<none>], %two : i32 [#acc.device_type<nvidia>]) num_gangs({%n : i32}) vector_length(%n : i32 [#acc.device_type<nvidia>]) wait({devnum: %n : i32, %two : i32}) {
    memref.store %two, %in[] : memref<i32>
    acc.yield
  }
  return
}

// CHECK-LABEL: @loops
// CHECK: acc.par_width %c64 {par_dim = #acc.par_dim<thread_x>}
// CHECK: scf.parallel ({{.*}}) = (%c0{{.*}}) to (%c3{{.*}}, %c5{{.*}}) step
// CHECK: {acc.collapse_count = 2 : i64, acc.par_dims = #acc<par_dims[block_y, thread_x]>}
// CHECK: scf.for %[[K:.*]] = %c0{{.*}} to %c15{{.*}} step
// CHECK-DAG: arith.remsi %[[K]]
// CHECK-DAG: arith.divsi %[[K]]
// CHECK: {acc.collapse_count = 2 : i64, acc.par_dims = #acc<par_dims[sequential]>}
func.func @loops(%a: memref<?x?xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %c64 = arith.constant 64 : i32
  %down = arith.constant -3 : index
  acc.kernels {
    acc.loop gang({dim=%c2 : index}) vector(%c64 : i32) control(%i : index, %j : index) = (%c9, %c0 : index, index) to (%c0, %c9 : index, index) step (%down, %c2 : index, index) {
      memref.store %v, %a[%i, %j] : memref<?x?xi32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.loop control(%i : index, %j : index) = (%c9, %c0 : index, index) to (%c0, %c9 : index, index) step (%down, %c2 : index, index) {
      memref.store %v, %a[%i, %j] : memref<?x?xi32>
      acc.yield
    } attributes {seq = [#acc.device_type<none>]}
    acc.terminator
  }
  return
}

// LLVM code keeps a nest. Bounds that may be 2^63 apart are compared first.
// CHECK-LABEL: @nest
// CHECK: %[[RUNS:.*]] = llvm.icmp "ult"
// CHECK-NEXT: %[[COUNT:.*]] = llvm.select %[[RUNS]]
// CHECK: scf.for %{{.*}} to %[[COUNT]]
// CHECK-NEXT: scf.for
// CHECK: gw.auto, gw.collapsed, gw.levels = 1 : i32}
// CHECK-NEXT: gw.auto, gw.levels = 1 : i32}
llvm.func @nest(%low: i64, %high: i64, %p: !llvm.ptr) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  acc.kernels {
    acc.loop vector control(%i : i64, %j : i64) = (%low, %c0 : i64, i64) to (%high, %high : i64, i64) step (%c1, %c1 : i64, i64) {
      llvm.store %i, %p : i64, !llvm.ptr
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>], gw.unsigned}
    acc.terminator
  }
  llvm.return
}

// Only a loop that was to be parallel says that it no longer is.
// CHECK-LABEL: @no_control
// CHECK: scf.yield
// CHECK-NEXT: } {acc.unstructured_independent_loop}
// CHECK: scf.yield
// CHECK-NEXT: }{{$}}
func.func @no_control() {
  acc.kernels {
    acc.loop {
      acc.yield
    } attributes {independent = [#acc.device_type<none>], unstructured}
    acc.loop {
      acc.yield
    } attributes {auto_ = [#acc.device_type<none>], unstructured}
    acc.terminator
  }
  return
}

// CHECK-LABEL: @counted_on_host
// CHECK-NEXT: arith.constant 0 :
// CHECK-NEXT: arith.constant 1 :
// CHECK-NEXT: %[[COUNT:.*]] = arith.constant 4 :
// CHECK: scf.for {{.*}} to %[[COUNT]] step
func.func @counted_on_host() {
  %from = arith.constant 20 : index
  %to = arith.constant 12 : index
  %by = arith.constant -2 : index
  acc.loop control(%i : index) = (%from : index) to (%to : index) step (%by : index) {
    acc.yield
  } attributes {seq = [#acc.device_type<none>]}
  return
}
