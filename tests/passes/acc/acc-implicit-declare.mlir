// RUN: gangway-opt %s --acc-implicit-declare | FileCheck %s

// CHECK: @variable : memref<f32> = dense<{{[^>]*}}>{{$}}
// CHECK: @table {{.*}} {acc.declare = #acc.declare<dataClause = acc_copyin>}
// CHECK: @in_routine {{.*}} {acc.declare = #acc.declare<dataClause = acc_copyin>}
// CHECK-LABEL: @main
// CHECK-NEXT: memref.get_global @variable
// CHECK-NEXT: acc.serial
// CHECK-NEXT: memref.get_global @table
memref.global @variable : memref<f32> = dense<0.0>
memref.global constant @table : memref<f32> = dense<1.0>
memref.global @in_routine : memref<f32> = dense<0.0>
acc.routine @r func(@routine) seq
func.func @routine() attributes {acc.routine_info = #acc.routine_info<[@r]>} {
  %g = memref.get_global @in_routine : memref<f32>
  return
}
func.func @main() {
  acc.serial {
    %v = memref.get_global @variable : memref<f32>
    %t = memref.get_global @table : memref<f32>
    %x = memref.load %t[] : memref<f32>
    memref.store %x, %v[] : memref<f32>
    acc.yield
  }
  return
}
