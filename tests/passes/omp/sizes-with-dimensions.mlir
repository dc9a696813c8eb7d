// RUN: gangway-opt %s --omp-target-lowering --verify-diagnostics

llvm.func @threads_in_two_dimensions() {
  omp.target kernel_type(generic) {
    %four = llvm.mlir.constant(4 : i32) : i32
    // expected-error @below {{a number of teams or threads must have one dimension}}
    omp.parallel num_threads(%four, %four : i32, i32) {
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
