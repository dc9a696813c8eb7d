// RUN: gangway-opt --cse %s | FileCheck %s

// CHECK-LABEL: @pure
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: %[[A:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT: %[[B:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT: %[[NSW:.*]] = arith.addi {{.*}} overflow<nsw>
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[A]], %[[B]], %[[NSW]]
func.func @pure(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  %4 = arith.addi %a, %b overflow<nsw> : i32
  %unused = arith.muli %a, %b : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @reads
// CHECK-NEXT: %[[FIRST:.*]] = memref.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store %[[FIRST]]
// CHECK: %[[SECOND:.*]] = memref.load
// CHECK-NEXT: return %[[FIRST]], %[[SECOND]]
func.func @reads(%m: memref<i32>, %n: memref<i32>, %c: i1) -> (i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %1, %n[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  return %0, %2 : i32, i32
}

// Neither branch dominates the other.
// CHECK-LABEL: @branches
// CHECK-COUNT-2: arith.muli
// CHECK-NOT: arith.addi
func.func @branches(%a: i32, %c: i1) -> i32 {
  %0 = arith.addi %a, %a : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.muli %0, %a : i32
  return %1 : i32
^right:
  %2 = arith.addi %a, %a : i32
  %3 = arith.muli %2, %a : i32
  return %3 : i32
}

// CHECK-LABEL: @effects
// CHECK-COUNT-2: acc.on_device
// CHECK-COUNT-2: llvm.load volatile
// CHECK: "test.region"
// CHECK-NEXT: arith.constant
func.func @effects(%p: !llvm.ptr) {
  %kind = arith.constant 2 : i32
  %0 = acc.on_device %kind : i32 -> i1
  %1 = acc.on_device %kind : i32 -> i1
  %2 = llvm.load volatile %p : !llvm.ptr -> i32
  %3 = llvm.load volatile %p : !llvm.ptr -> i32
  "test.region"() ({
    %4 = arith.constant 2 : i32
    "test.use"(%4) : (i32) -> ()
  }) : () -> ()
  return
}
