// RUN: gangway-opt %s --gw-strip | FileCheck %s --implicit-check-not=gw. --implicit-check-not=acc.

// CHECK: llvm.func @kernel() attributes {passthrough = ["nofree", "gw-kernel"]}
acc.routine @routine func(@kernel) seq
llvm.func @kernel() attributes {acc.routine_info = #acc.routine_info<[@routine]>, gw.kernel, passthrough = ["nofree"]} {
  %one = llvm.mlir.constant(1 : i32) : i32
  %0 = llvm.alloca %one x f32 {gw.name = "x"} : (i32) -> !llvm.ptr
  llvm.return
}
