// RUN: gangway-opt %s --gw-structurize --gw-mem2reg --gw-simplify | FileCheck %s --implicit-check-not=llvm.br --implicit-check-not=llvm.alloca

// CHECK-LABEL: @top_tested
// CHECK: %[[LAST:.*]] = scf.while (%[[I:.*]] =
// CHECK-NEXT: %[[GOES_ON:.*]] = llvm.icmp "slt" %[[I]]
// CHECK-NEXT: scf.condition(%[[GOES_ON]]) %[[I]]
// CHECK: llvm.store
// CHECK: scf.yield
// CHECK: llvm.store %[[LAST]]
llvm.func @top_tested(%A: !llvm.ptr, %N: i64) {
  acc.compute_region ins(%a = %A, %n = %N) : (!llvm.ptr, i64) {
    %last = scf.execute_region -> i64 {
      %c1 = llvm.mlir.constant(1 : i64) : i64
      llvm.br ^test(%c1 : i64)
    ^test(%i: i64):
      %more = llvm.icmp "slt" %i, %n : i64
      llvm.cond_br %more, ^body, ^done
    ^body:
      %p = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
      llvm.store %i, %p : i64, !llvm.ptr
      %next = llvm.add %i, %c1 : i64
      llvm.br ^test(%next : i64)
    ^done:
      scf.yield %i : i64
    }
    llvm.store %last, %a : i64, !llvm.ptr
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}

llvm.func @one()
llvm.func @two()

// No code is copied, although the loop has two entries.
// CHECK-LABEL: @irreducible
// CHECK: scf.while
// CHECK-DAG: llvm.call @one
// CHECK-DAG: llvm.call @two
// CHECK: scf.condition
// CHECK-NOT: llvm.call
llvm.func @irreducible(%A: !llvm.ptr, %C: i1) {
  acc.compute_region ins(%a = %A, %c = %C) : (!llvm.ptr, i1) {
    scf.execute_region {
      llvm.cond_br %c, ^first, ^second
    ^first:
      llvm.call @one() : () -> ()
      llvm.br ^second
    ^second:
      llvm.call @two() : () -> ()
      %again = llvm.load %a : !llvm.ptr -> i1
      llvm.cond_br %again, ^first, ^done
    ^done:
      scf.yield
    }
    acc.yield
  } {origin = "acc.parallel"}
  llvm.return
}
