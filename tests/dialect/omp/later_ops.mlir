// Ops that came after LLVM 22, and that no pass lowers.
// RUN: gangway-opt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | gangway-opt --split-input-file | gangway-opt --split-input-file | FileCheck %s

llvm.mlir.global internal @scratch() : f64
llvm.func @all(%p: !llvm.ptr, %n: i16) {
  // CHECK: omp.declare_simd aligned(%arg0 : !llvm.ptr -> 16 : i64) linear(ref(%arg0 : !llvm.ptr = %arg1 : i16)) notinbranch simdlen(4) uniform(%arg0 : !llvm.ptr, %arg1 : i16)
  omp.declare_simd uniform(%p : !llvm.ptr, %n : i16) notinbranch simdlen(4) linear(ref(%p : !llvm.ptr = %n : i16)) aligned(%p : !llvm.ptr -> 16)
  // CHECK: omp.allocate_free(%arg0 : !llvm.ptr) allocator(%arg1 : i16)
  omp.allocate_free(%p : !llvm.ptr) allocator(%n : i16)
  // CHECK: %0 = omp.alloc_shared_mem %arg1 x f64 : (i16) align(8) -> !llvm.ptr
  %0 = omp.alloc_shared_mem %n x f64 : (i16) align(8) -> !llvm.ptr
  // CHECK: omp.free_shared_mem [%arg1 x f64 : (i16) align(8)] %0 : !llvm.ptr
  omp.free_shared_mem [%n x f64 : (i16) align(8)] %0 : !llvm.ptr
  // CHECK: omp.groupprivate @scratch device_type (nohost) : !llvm.ptr
  %1 = omp.groupprivate @scratch device_type(nohost) : !llvm.ptr
  // CHECK: omp.interop.init %arg0 : !llvm.ptr interop_types([#omp<interop_type(target)>]) prefer_type([2]) device(%arg1 : i16)
  omp.interop.init %p : !llvm.ptr interop_types([#omp<interop_type(target)>]) prefer_type([2]) device(%n : i16)
  // CHECK: omp.interop.use %arg0 : !llvm.ptr depend(taskdependout -> %1 : !llvm.ptr) nowait
  omp.interop.use %p : !llvm.ptr nowait depend(taskdependout -> %1 : !llvm.ptr)
  // CHECK: omp.interop.destroy %arg0 : !llvm.ptr device(%arg1 : i16)
  "omp.interop.destroy"(%p, %n) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}> : (!llvm.ptr, i16) -> ()
  llvm.return
}

// -----

// expected-error @below {{must be nested inside a function}}
omp.declare_simd

// -----

llvm.func @both_branches() {
  // expected-error @below {{cannot have both 'inbranch' and 'notinbranch'}}
  omp.declare_simd inbranch notinbranch
  llvm.return
}

// -----

llvm.func @odd(%n: i32) {
  // expected-error @below {{ALIGN value : 6 must be power of 2}}
  %0 = omp.alloc_shared_mem %n x i8 : (i32) align(6) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @no_variable() {
  // expected-error @below {{expected symbol reference @no_variable to point to a global variable}}
  %0 = omp.groupprivate @no_variable : !llvm.ptr
  llvm.return
}
