// RUN: gangway-opt %s --gw-split-targets | FileCheck %s
// RUN: gangway-opt %s --gw-split-targets=targets=cpu | FileCheck %s --check-prefix=ONE
// RUN: not gangway-opt %s --gw-split-targets=targets=fpga 2>&1 | FileCheck %s --check-prefix=BAD

// CHECK: gw.is_target {{.*}}"gpu"
// CHECK-NEXT: scf.if
// CHECK-NEXT: acc.create
// CHECK: {gw.target = "gpu"}
// CHECK-NEXT: acc.delete
// CHECK-NEXT: } else {
// CHECK-NEXT: acc.create
// CHECK: {gw.target = "cpu"}
// CHECK-NEXT: acc.delete

// ONE-NOT: scf.if
// ONE: {gw.target = "cpu"}
// BAD: error: unknown target 'fpga'
llvm.func @construct(%a: !llvm.ptr) {
  %own = acc.create varPtr(%a : !llvm.ptr) varType(f32) -> !llvm.ptr
  acc.serial dataOperands(%own : !llvm.ptr) {
    acc.yield
  }
  acc.delete accPtr(%own : !llvm.ptr) {dataClause = #acc<data_clause acc_create>}
  llvm.return
}
