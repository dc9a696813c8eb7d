// acc.map_info exists only in the newest generation.
// RUN: gangway-opt %s --syntax=main | gangway-opt --syntax=main | FileCheck %s
// RUN: not gangway-opt %s 2>&1 | FileCheck %s --check-prefix=V23

func.func @map(%m: memref<?xf32>, %d: memref<i64>, %n: i64) {
  %b = acc.bounds extent(%n : i64)
  // V23: error: 'acc.map_info' op does not exist in LLVM 23
  // CHECK: acc.map_info varPtr(%arg0 : memref<?xf32>) desc(%arg1 : memref<i64>) bounds(%0) size(%arg2 : i64) elementSize(4) name("m") descKind(cfi,openacc) mapFlags(to,from,present) -> memref<?xf32>
  %map = acc.map_info varPtr(%m : memref<?xf32>) name("m") size(%n : i64) elementSize(4) bounds(%b) desc(%d : memref<i64>) descKind(openacc, cfi) mapFlags(present, to, from) -> memref<?xf32>
  acc.enter_data dataOperands(%map : memref<?xf32>)
  return
}
