// RUN: gangway-opt %s --offload-livein-value-canonicalization | FileCheck %s

memref.global constant @table : memref<4xi32> = dense<1>
memref.global @variable : memref<4xi32> = dense<1>

// CHECK-LABEL: @sinks
// CHECK-NEXT: %[[OUTSIDE:.*]] = arith.constant 1 : index
// CHECK-NEXT: %[[VARIABLE:.*]] = memref.get_global @variable
// CHECK-NEXT: acc.serial
// CHECK-DAG: %[[TABLE:.*]] = memref.get_global @table
// CHECK-DAG: %[[VIEW:.*]] = memref.cast %[[TABLE]]
// CHECK-DAG: %[[INSIDE:.*]] = arith.constant 1 : index
// CHECK: memref.load %[[VIEW]][%[[INSIDE]]]
// CHECK-NEXT: memref.store %{{.*}}, %[[VARIABLE]][%[[INSIDE]]]
// CHECK: return %[[OUTSIDE]]
func.func @sinks() -> index {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<4xi32>
  %view = memref.cast %table : memref<4xi32> to memref<?xi32>
  %variable = memref.get_global @variable : memref<4xi32>
  acc.serial {
    %0 = memref.load %view[%c1] : memref<?xi32>
    memref.store %0, %variable[%c1] : memref<4xi32>
    acc.yield
  }
  return %c1 : index
}
