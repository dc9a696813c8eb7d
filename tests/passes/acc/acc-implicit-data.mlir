// RUN: gangway-opt %s --acc-implicit-data --split-input-file 2> %t.err | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t.err

// CHECK: acc.firstprivate.recipe @firstprivatization_memref_f32_
// CHECK-LABEL: @kinds
// CHECK: %[[S:.*]] = acc.firstprivate {{.*}} {implicit = true, name = "s"}
// CHECK: %[[A:.*]] = acc.copyin {{.*}} memref<10xf32> {dataClause = #acc<data_clause acc_copy>, implicit = true
// CHECK: acc.parallel dataOperands(%[[A]], {{.*}} firstprivate(%[[S]] :
// CHECK-NEXT: memref.load %[[S]]
// CHECK: acc.copyout accPtr(%[[A]] :
// CHECK: acc.copyin {{.*}} name = "s"
// CHECK-NEXT: acc.present {{.*}} {acc.from_default
// CHECK-NEXT: acc.kernels
// CHECK: acc.data
// CHECK-NEXT: acc.present
// CHECK: acc.copyin
// CHECK-NEXT: acc.present
// CHECK: acc.serial {
func.func @kinds(%dyn: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %s = memref.alloca() {acc.var_name = #acc.var_name<"s">} : memref<f32>
  %a = memref.alloca() : memref<10xf32>
  acc.parallel {
    %v = memref.load %s[] : memref<f32>
    memref.store %v, %a[%c0] : memref<10xf32>
    memref.store %v, %dyn[%c0] : memref<?xf32>
    acc.yield
  }
  %q = arith.constant 2 : i32
  acc.kernels async(%q : i32) {
    %v = memref.load %s[] : memref<f32>
    memref.store %v, %a[%c0] : memref<10xf32>
    acc.terminator
  } attributes {defaultAttr = #acc<defaultvalue present>}
  %in = acc.copyin varPtr(%a : memref<10xf32>) -> memref<10xf32>
  acc.data dataOperands(%in : memref<10xf32>) {
    acc.serial {
      %v = memref.load %a[%c0] : memref<10xf32>
      acc.yield
    }
    acc.terminator
  }
  %own = acc.copyin varPtr(%a : memref<10xf32>) -> memref<10xf32>
  acc.serial dataOperands(%own : memref<10xf32>) {
    %v = memref.load %a[%c0] : memref<10xf32>
    acc.yield
  }
  acc.serial {
    %v = memref.load %a[%c0] : memref<10xf32>
    acc.yield
  } attributes {defaultAttr = #acc<defaultvalue none>}
  return
}

// -----

// REMARK: implicit firstprivate(n)
// REMARK: implicit copyin(table), unless already present
// REMARK: implicit copy(vla), unless already present
// CHECK-LABEL: @variables
// CHECK: %[[N:.*]] = acc.firstprivate {{.*}} name = "n"
// CHECK: %[[TABLE:.*]] = acc.copyin {{.*}} varType(!llvm.array<8 x i32>) -> !llvm.ptr {implicit = true, name = "table"}
// CHECK: %[[ALL:.*]] = acc.bounds {{.*}} extent(%arg0 : i64)
// CHECK: %[[VLA:.*]] = acc.copyin {{.*}} bounds(%[[ALL]]) {{.*}} acc_copy>
// CHECK: acc.parallel
// CHECK-NEXT: llvm.load %[[N]]
// CHECK-NEXT: llvm.load %[[TABLE]]
// CHECK-NEXT: llvm.store %{{.*}}, %[[VLA]]
// CHECK: acc.copyout accPtr(%[[VLA]]
// CHECK-NEXT: acc.delete accPtr(%[[TABLE]]
llvm.mlir.global external @table() : !llvm.array<8 x i32>
llvm.func @variables(%length: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %n = llvm.alloca %one x i32 {gw.name = "n"} : (i64) -> !llvm.ptr
  %vla = llvm.alloca %length x i32 {gw.name = "vla"} : (i64) -> !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  acc.parallel {
    %0 = llvm.load %n : !llvm.ptr -> i32
    %1 = llvm.load %table : !llvm.ptr -> i32
    llvm.store %1, %vla : i32, !llvm.ptr
    acc.yield
  }
  llvm.return
}

// A clause on one member maps no more than that member.
// CHECK-LABEL: @member
// CHECK: acc.data
// CHECK-NEXT: %[[B:.*]] = acc.present {{.*}} name = "s.b"
// CHECK-NEXT: acc.serial dataOperands(%[[B]] : !llvm.ptr) {
// CHECK-NEXT: llvm.store %arg0, %[[B]]
llvm.func @member(%x: i32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %s = llvm.alloca %one x !llvm.struct<(i64, i32)> {gw.name = "s"} : (i64) -> !llvm.ptr
  %b = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i32)>
  %in = acc.create varPtr(%b : !llvm.ptr) varType(i32) -> !llvm.ptr {name = "s.b"}
  acc.data dataOperands(%in : !llvm.ptr) {
    acc.serial {
      %again = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i32)>
      llvm.store %x, %again : i32, !llvm.ptr
      acc.yield
    }
    acc.terminator
  }
  llvm.return
}
