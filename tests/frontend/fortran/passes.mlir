// The front end's passes run alone, on Flang's IR as text.
// RUN: gangway-opt --fortran-zero-unset-scalars %s 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: gangway-opt --fortran-raise-loops --fortran-choose-parallelism %s | FileCheck %s --check-prefix=LOOP
// RUN: gangway-opt --fortran-place-automatic-arrays %s | FileCheck %s --check-prefix=HEAP

// ZERO: warning: 'x' is used but never set
// ZERO: %[[ZERO:.*]] = "fir.zero_bits"
// ZERO-NEXT: "fir.store"(%[[ZERO]]
func.func @_QPunset() -> f32 {
  %0 = "fir.alloca"() <{in_type = f32, operandSegmentSizes = array<i32: 0, 0>}> : () -> !fir.ref<f32>
  %1 = "fir.declare"(%0) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, uniq_name = "_QFunsetEx"}> : (!fir.ref<f32>) -> !fir.ref<f32>
  %2 = "fir.load"(%1) : (!fir.ref<f32>) -> f32
  return %2 : f32
}

// LOOP: acc.kernels
// LOOP: acc.loop
// LOOP: independent
func.func @_QPfill(%a: !fir.ref<f32>, %v: f32, %n: index) {
  %one = arith.constant 1 : index
  acc.kernels {
    "fir.do_loop"(%one, %n, %one) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>, unordered}> ({
    ^bb0(%i: index):
      "fir.store"(%v, %a) : (f32, !fir.ref<f32>) -> ()
      "fir.result"() : () -> ()
    }) : (index, index, index) -> ()
    acc.terminator
  }
  return
}

// HEAP-LABEL: @_QPautomatic
// HEAP: callee = @__gw_fortran_allocate
// HEAP: callee = @__gw_fortran_free
func.func @_QPautomatic(%n: index) {
  %0 = "fir.alloca"(%n) <{in_type = !fir.array<?xf32>, operandSegmentSizes = array<i32: 0, 1>}> : (index) -> !fir.ref<!fir.array<?xf32>>
  return
}
