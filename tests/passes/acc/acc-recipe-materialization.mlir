// RUN: gangway-opt %s --acc-recipe-materialization | FileCheck %s --implicit-check-not=.recipe

acc.firstprivate.recipe @first : memref<i32> init {
^bb0(%original: memref<i32>):
  %copy = memref.alloc() : memref<i32>
  acc.yield %copy : memref<i32>
} copy {
^bb0(%original: memref<i32>, %copy: memref<i32>):
  memref.copy %original, %copy : memref<i32> to memref<i32>
  acc.terminator
} destroy {
^bb0(%original: memref<i32>, %copy: memref<i32>):
  memref.dealloc %copy : memref<i32>
  acc.terminator
}

acc.reduction.recipe @last : memref<i32> reduction_operator <ior> init {
^bb0(%original: memref<i32>):
  %copy = memref.alloca() : memref<i32>
  acc.yield %copy : memref<i32>
} combiner {
^bb0(%into: memref<i32>, %from: memref<i32>):
  memref.copy %from, %into : memref<i32> to memref<i32>
  acc.yield %into : memref<i32>
}

// CHECK-LABEL: @clauses
// CHECK-NEXT: %[[FIRST:.*]] = acc.firstprivate_map varPtr(%arg0
// CHECK-NEXT: acc.parallel {
// CHECK-NEXT: %[[X:.*]] = memref.alloc() {acc.var_name = #acc.var_name<"x">}
// CHECK-NEXT: memref.copy %[[FIRST]], %[[X]]
// CHECK-NEXT: %[[PART:.*]] = acc.reduction_init %arg1 <ior>
// CHECK: acc.loop control
// CHECK-NEXT: memref.copy %[[X]], %[[PART]]
// CHECK: acc.reduction_combine_region %[[PART]] into %arg1
// CHECK-NEXT: memref.copy %[[PART]], %arg1
// CHECK: memref.dealloc %[[X]]
// CHECK-NEXT: acc.yield
func.func @clauses(%x: memref<i32>, %total: memref<i32>, %n: index) {
  %own = acc.firstprivate varPtr(%x : memref<i32>) recipe(@first) -> memref<i32> {name = "x"}
  acc.parallel firstprivate(%own : memref<i32>) {
    %part = acc.reduction varPtr(%total : memref<i32>) recipe(@last) -> memref<i32>
    acc.loop reduction(%part : memref<i32>) control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
      memref.copy %own, %part : memref<i32> to memref<i32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}

// CHECK-LABEL: @construct_reductions
// CHECK: acc.reduction_init
// CHECK: } {acc.par_dims = #acc<par_dims[block_x]>}
// CHECK-NEXT: acc.reduction_combine_region
// CHECK: } {acc.par_dims = #acc<par_dims[block_x]>}
// CHECK: acc.serial
// CHECK-COUNT-2: } {acc.par_dims = #acc<par_dims[sequential]>}
func.func @construct_reductions(%total: memref<i32>) {
  %of_gang = acc.reduction varPtr(%total : memref<i32>) recipe(@last) -> memref<i32>
  acc.parallel reduction(%of_gang : memref<i32>) {
    acc.yield
  }
  %of_thread = acc.reduction varPtr(%total : memref<i32>) recipe(@last) -> memref<i32>
  acc.serial reduction(%of_thread : memref<i32>) {
    acc.yield
  }
  return
}
