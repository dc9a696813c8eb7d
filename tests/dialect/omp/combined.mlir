// LLVM 22's text is tagged as it is read, and is written back without the tags.
// RUN: gangway-opt %s | gangway-opt | FileCheck %s
// RUN: gangway-opt %s --syntax=22 | FileCheck %s --check-prefix=V22 --implicit-check-not=omp.combined --implicit-check-not=kernel_type

// CHECK-LABEL: @spmd
// CHECK: omp.target kernel_type(spmd) host_eval(
// CHECK: } {omp.composite}
// CHECK-NEXT: } {omp.composite}
// CHECK-NEXT: omp.terminator
// CHECK-NEXT: } {omp.composite}
// CHECK-NEXT: omp.terminator
// CHECK-NEXT: } {omp.combined}
// CHECK-NEXT: omp.terminator
// CHECK-NEXT: } {omp.combined}
llvm.func @spmd(%n: i32) {
  omp.target host_eval(%n -> %a : i32) {
    omp.teams {
      omp.parallel {
        omp.distribute {
          omp.wsloop {
            omp.loop_nest (%i) : i32 = (%a) to (%a) step (%a) {
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// A call beside the inner construct is the user's own code.
// CHECK-LABEL: @generic
// CHECK: omp.target kernel_type(generic) {
// CHECK-NOT: omp.combined
llvm.func @generic() {
  omp.target {
    llvm.call @generic() : () -> ()
    omp.parallel {
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// CHECK-LABEL: @bare
// CHECK: omp.target kernel_type(bare) {
// CHECK: } {omp.combined}
// V22: omp.target ompx_bare {
llvm.func @bare() {
  omp.target ompx_bare {
    omp.teams {
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
