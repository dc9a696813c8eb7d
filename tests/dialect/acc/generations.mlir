// The three generations of text. Each reads back as the same module.
// RUN: gangway-opt %s | FileCheck %s --check-prefixes=CHECK,V23
// RUN: gangway-opt %s --syntax=main | FileCheck %s --check-prefixes=CHECK,MAIN
// RUN: gangway-opt %s --mlir-print-op-generic > %t
// RUN: gangway-opt %s | gangway-opt --mlir-print-op-generic | diff - %t
// RUN: gangway-opt %s --syntax=main | gangway-opt --mlir-print-op-generic | diff - %t
// RUN: gangway-opt %t --mlir-print-op-generic | diff - %t
// RUN: not gangway-opt %s --syntax=22 2>&1 | FileCheck %s --check-prefix=V22

// CHECK-LABEL: @clauses
func.func @clauses(%m: memref<4xf32>, %p: !llvm.ptr, %n: index, %q: i8) {
  // V23: acc.bounds extent(%arg2 : index) {strideInBytes = true}
  // MAIN: acc.bounds extent(%arg2 : index) strideInBytes(true)
  %b = acc.bounds extent(%n : index) strideInBytes(true)
  // V23: -> memref<4xf32> {dataClause = #acc<data_clause acc_copy>, implicit = true, modifiers = #acc<data_clause_modifier readonly>, name = "m"}
  // MAIN: dataClause(acc_copy) implicit(true) name("m") <{modifiers = #acc<data_clause_modifier readonly>}> -> memref<4xf32>
  %d = acc.copyin varPtr(%m : memref<4xf32>) bounds(%b) dataClause(acc_copy) name("m") <{modifiers = #acc<data_clause_modifier readonly>}> -> memref<4xf32> {implicit = true}
  // A pointer may point to a pointer.
  // CHECK: acc.create varPtr(%arg1 : !llvm.ptr) -> !llvm.ptr
  %e = acc.create varPtr(%p : !llvm.ptr) varType(!llvm.ptr) -> !llvm.ptr
  // CHECK: acc.parallel async([#acc.device_type<none>], %arg3 : i8 [#acc.device_type<nvidia>]) {
  acc.parallel async([#acc.device_type<none>], %q : i8 [#acc.device_type<nvidia>]) {
    // V23: } attributes {auto_ = [#acc.device_type<host>], collapse = [1], collapseDeviceType = [#acc.device_type<none>], inclusiveUpperbound = array<i1: true>, independent = [#acc.device_type<none>]}
    // MAIN: } inclusiveUpperbound(array<i1: true>) collapse([1]) collapseDeviceType([#acc.device_type<none>]) independent auto_([#acc.device_type<host>])
    acc.loop control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      acc.yield
    } inclusiveUpperbound(array<i1: true>) collapse([1]) collapseDeviceType([#acc.device_type<none>]) independent auto_([#acc.device_type<host>])
    acc.yield
  // V23: } attributes {defaultAttr = #acc<defaultvalue present>, selfAttr}
  // MAIN: } defaultAttr(present) selfAttr
  } defaultAttr(present) selfAttr
  // V23: acc.exit_data dataOperands(%1 : memref<4xf32>) attributes {finalize}
  // MAIN: acc.exit_data dataOperands(%1 : memref<4xf32>) finalize
  acc.exit_data dataOperands(%d : memref<4xf32>) finalize
  // V23: acc.delete accPtr(%1 : memref<4xf32>) {structured = false}
  // MAIN: acc.delete accPtr(%1 : memref<4xf32>) structured(false)
  acc.delete accPtr(%d : memref<4xf32>) structured(false)
  // V23: acc.set attributes {device_type = #acc.device_type<nvidia>}
  // MAIN: acc.set device_type(#acc.device_type<nvidia>)
  acc.set device_type(#acc.device_type<nvidia>)
  return
}

// CHECK-LABEL: @kernel
func.func @kernel(%sum: memref<f32>, %n: index, %q: i32, %stream: !gpu.async.token) -> i1 {
  // CHECK: acc.kernel_environment async(%arg2 : i32) wait_devnum(%arg2 : i32) wait(%arg1 : index) {
  acc.kernel_environment async(%q : i32) wait({devnum: %q : i32, %n : index}) {
    // V22: error: 'acc.par_width' op does not exist in the syntax of LLVM 22
    // V23: acc.par_width %arg1 {par_dim = #acc.par_dim<thread_x>}
    // MAIN: acc.par_width %arg1 par_dim(#acc.par_dim<thread_x>)
    %width = acc.par_width %n par_dim(#acc.par_dim<thread_x>)
    // V23: acc.privatize(%arg1) [#acc<par_dims[block_x, thread_x]>] : (index) -> !acc.private_type<memref<?xf32>>
    // MAIN: acc.privatize(%arg1) par_dims(#acc<par_dims[block_x, thread_x]>) :
    %handle = acc.privatize(%n) [#acc<par_dims[block_x,thread_x]>] : (index) -> !acc.private_type<memref<?xf32>>
    // CHECK: acc.compute_region stream(%arg3 : !gpu.async.token) launch(%{{.*}} = %{{.*}}) ins({{.*}}) : (memref<f32>, !acc.private_type<memref<?xf32>>) -> f32 {
    %result = acc.compute_region stream(%stream : !gpu.async.token) launch(%w = %width) ins(%s = %sum, %h = %handle) : (memref<f32>, !acc.private_type<memref<?xf32>>) -> f32 {
      // CHECK: acc.private_local %{{.*}} : (!acc.private_type<memref<?xf32>>) -> memref<?xf32>
      %own = acc.private_local %h : (!acc.private_type<memref<?xf32>>) -> memref<?xf32>
      // CHECK: acc.unwrap_private %{{.*}} : !acc.private_type<memref<?xf32>> to memref<?xf32>
      %whole = acc.unwrap_private %h : !acc.private_type<memref<?xf32>> to memref<?xf32>
      // V23: acc.gpu_shared_memory {num_copies = 1 : i64, static_upper_bound_bytes = 4 : i64} : () ->
      // MAIN: acc.gpu_shared_memory <{num_copies = 1 : i64, static_upper_bound_bytes = 4 : i64}> : () ->
      %slot = acc.gpu_shared_memory() {num_copies = 1, static_upper_bound_bytes = 4} : () -> memref<f32, #gpu.address_space<workgroup>>
      // CHECK: acc.reduction_init %{{.*}} <maxnumf> : memref<f32> {
      %copy = acc.reduction_init %s <maxnumf> : memref<f32> {
        %storage = memref.alloca() : memref<f32>
        acc.yield %storage : memref<f32>
      }
      %x = memref.load %own[%w] : memref<?xf32>
      // V23: acc.reduction_accumulate %{{.*}} to %{{.*}} <add> : f32 -> memref<f32> {par_dims = #acc<par_dims[thread_x]>}
      // MAIN: acc.reduction_accumulate %{{.*}} to %{{.*}} <add> par_dims(#acc<par_dims[thread_x]>) : f32 -> memref<f32>
      acc.reduction_accumulate %x to %copy <add> par_dims(#acc<par_dims[thread_x]>) : f32 -> memref<f32>
      %b = acc.bounds extent(%w : index)
      // CHECK: acc.reduction_accumulate_array %{{.*}} bounds(%{{.*}}) <add>
      acc.reduction_accumulate_array %own bounds(%b) <add> : memref<?xf32> {par_dims = #acc<par_dims[thread_x]>}
      // CHECK: acc.predicate_region {
      acc.predicate_region {
        // V23: acc.reduction_combine %[[COPY:.*]] into %[[SUM:.*]] <add> : memref<f32> {acc.par_dims = #acc<par_dims[block_x]>}
        // MAIN: acc.reduction_combine %[[COPY:.*]] into %[[SUM:.*]] <add> par_dims(#acc<par_dims[block_x]>) : memref<f32>
        acc.reduction_combine %copy into %s <add> : memref<f32> {acc.par_dims = #acc<par_dims[block_x]>}
      }
      // CHECK: acc.reduction_combine_region %[[COPY]] into %[[SUM]] : memref<f32> {
      acc.reduction_combine_region %copy into %s : memref<f32> {
        acc.yield
      }
      acc.yield %x : f32
    // V23: } {origin = "acc.parallel"}
    // MAIN: } <{origin = "acc.parallel"}>
    } <{origin = "acc.parallel"}>
  }
  // CHECK: acc.on_device %arg1 : index -> i1
  %here = acc.on_device %n : index -> i1
  return %here : i1
}
