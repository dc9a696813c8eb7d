// RUN: gangway-opt --syntax=22 %s | FileCheck %s
// RUN: not gangway-opt --syntax=23 %s 2>&1 | FileCheck %s --check-prefix=LATER

// CHECK: omp.target ompx_bare
// LATER: is bare without 'omp.teams', which only LLVM 22 can express
llvm.func @bare() {
  omp.target ompx_bare {
    omp.parallel {
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
