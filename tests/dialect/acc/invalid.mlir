// What LLVM 22 cannot be asked about: the later ops, and where we are stricter than it is.
// RUN: gangway-opt %s --split-input-file --verify-diagnostics --syntax=main

func.func @f(%q: i32) {
  // expected-error @below {{async-only cannot appear with async operand}}
  acc.kernel_environment async(%q : i32) {
    acc.wait
  } {asyncOnly}
  return
}
// -----
func.func @f(%q: i32) {
  // expected-error @below {{wait-only cannot appear with wait operands or devnum}}
  acc.kernel_environment wait_devnum(%q : i32) wait {
    acc.wait
  }
  return
}
// -----
func.func @f(%q: i32) {
  // expected-error @below {{takes one async and one wait clause, with no device type}}
  acc.kernel_environment async(%q : i32 [#acc.device_type<nvidia>]) {
  }
}
// -----
func.func @f(%n: index) {
  // expected-error @below {{launch arguments must be results of acc.par_width operations}}
  acc.compute_region launch(%w = %n) {
  } {origin = "acc.serial"}
  return
}
// -----
func.func @f(%n: index) {
  // expected-error @below {{expected 1 block arguments (launch + input), got 0}}
  "acc.compute_region"(%n) <{operandSegmentSizes = array<i32: 0, 1, 0>, origin = ""}> ({
    acc.yield
  }) : (index) -> ()
  return
}
// -----
func.func @f() {
  // expected-error @below {{must be nested within an acc.compute_region operation}}
  acc.predicate_region {
    acc.wait
  }
  return
}
// -----
func.func @f(%m: memref<f32>, %other: memref<i8>) {
  // expected-error @below {{yielded value type must match var type}}
  %r = acc.reduction_init %m <add> : memref<f32> {
    acc.yield %other : memref<i8>
  }
  return
}
// -----
func.func @f(%m: memref<f32>) {
  // expected-error @below {{expects regions to end with 'acc.yield', found 'acc.terminator'}}
  acc.reduction_combine_region %m into %m : memref<f32> {
    acc.terminator
  }
  return
}
// -----
func.func @f(%x: f32, %p: !llvm.ptr) {
  // expected-error @below {{pointer-like destination must have an element type}}
  acc.reduction_accumulate %x to %p <add> par_dims(#acc<par_dims[thread_x]>) : f32 -> !llvm.ptr
  return
}
// -----
func.func @f(%x: f64, %m: memref<f64>) {
  // expected-error @below {{par_dims must specify at least one parallel dimension}}
  acc.reduction_accumulate %x to %m <min> par_dims(#acc<par_dims[]>) : f64 -> memref<f64>
  return
}
// -----
// expected-error @below {{expected one of ::mlir::gpu::Processor enum names}}
func.func private @f() attributes {acc.par_dims = #acc<par_dims[warp]>}
// -----
func.func @f() {
  // expected-error @below {{must both be present or both be absent}}
  %m = acc.gpu_shared_memory <{num_copies = 1, static_upper_bound_bytes = 4, dynamic_shared_memory_fixed_bytes = 0}> : () -> memref<f32>
  return
}
// -----
func.func @f() {
  // expected-error @below {{result memref must use #gpu.address_space<workgroup>}}
  %m = acc.gpu_shared_memory <{num_copies = 1, static_upper_bound_bytes = 4}> : () -> memref<f32>
  return
}
// -----
func.func @f(%m: memref<f32>) {
  // expected-error @below {{desc requires a descKind other than none}}
  %map = acc.map_info varPtr(%m : memref<f32>) desc(%m : memref<f32>) descKind(none) mapFlags(to) -> memref<f32>
  return
}
// -----
func.func @f(%x: f32) {
  // expected-error @below {{operand #0 must be integer or index}}
  %r = acc.on_device %x : f32 -> i1
  return
}
// -----
func.func @f(%q: i32) {
  // expected-error @below {{asyncOnly attribute cannot appear with asyncOperand}}
  acc.serial async([#acc.device_type<radeon>], %q : i32 [#acc.device_type<radeon>]) {
    acc.yield
  }
  return
}
// -----
func.func @f(%n: index) {
  // expected-error @below {{must have one induction variable for each set of bounds}}
  "acc.loop"(%n, %n, %n) <{seq = [#acc.device_type<none>], operandSegmentSizes = array<i32: 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
  ^bb0(%i: index, %j: index):
    acc.yield
  }) : (index, index, index) -> ()
  return
}
// -----
#name = "on_gpu"
acc.routine @r func(@f) bind(#name)
// -----
// expected-error @below {{expected symbol reference or string attribute}}
acc.routine @r func(@f) bind(@g, [1] [#acc.device_type<host>])
// -----
// expected-error @below {{expected ::mlir::acc::DeviceType to be one of: none, star, default,}}
// expected-error @below {{failed to parse OpenACC_DeviceTypeAttr parameter 'value'}}
acc.set device_type(#acc.device_type<abacus>)
// -----
// expected-error @below {{expected ::mlir::acc::ReductionOperator to be one of: none, add,}}
// expected-error @below {{failed to parse OpenACC_ReductionOperatorAttr parameter 'value'}}
acc.reduction.recipe @r : i32 reduction_operator <sub> init {} combiner {}
// -----
func.func @f(%m: memref<f64>, %x: f64) {
  // expected-error @below {{invalid kind of type specified}}
  acc.atomic.read %x = %m : f64, memref<f64>, f64
  return
}
