// The custom and generic syntax of the dialects around acc and omp is mlir-opt's, but for spaces.
// RUN: gangway-opt %s > %t.custom
// RUN: mlir-opt %s | diff -wB - %t.custom
// RUN: gangway-opt --mlir-print-op-generic %t.custom | mlir-opt | diff -wB - %t.custom
// RUN: mlir-opt --mlir-print-op-generic %s | gangway-opt | diff - %t.custom
module attributes {gpu.container_module} {
  memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8 : i64}
  memref.global @scratch : memref<f32> = uninitialized
  func.func private @declared(i32 {test.a}, f32) -> (i1, i8 {test.b = 1 : i32})

  func.func @arith(%i: i32, %f: f32, %v: vector<4xi32>, %m: vector<4xi1>) -> (i32, f32) attributes {test.c} {
    %one = arith.constant 1 : i32
    %again = arith.constant 1 : i32
    %negative = arith.constant -3 : index
    %yes = arith.constant true
    %tenth = arith.constant 0.1 : f32
    %pi = arith.constant 3.14159265358979312 : f64
    %nan = arith.constant 0x7FC00001 : f32
    %infinite = arith.constant 0xFFF0000000000000 : f64
    %whole = arith.constant 123456789.0 : f64
    %splat = arith.constant dense<2> : vector<4xi32>
    %0 = arith.addi %i, %one overflow<nsw, nuw> : i32
    %1 = arith.divsi %0, %i exact : i32
    %2 = arith.mulf %f, %tenth fastmath<nnan,contract> : f32
    %3 = arith.cmpi sle, %v, %splat : vector<4xi32>
    %4 = arith.cmpf une, %f, %2 fastmath<fast> : f32
    %5 = arith.select %4, %0, %1 : i32
    %6 = arith.select %m, %v, %splat : vector<4xi1>, vector<4xi32>
    %7 = arith.index_cast %5 : i32 to index
    %8 = arith.truncf %pi downward : f64 to f32
    %9 = arith.trunci %i overflow<nsw> : i32 to i8
    %10 = arith.negf %8 : f32
    %11 = math.fma %f, %f, %10 : f32
    %12 = math.fpowi %11, %i : f32, i32
    %13 = math.isnan %12 : f32
    %14 = math.clampf %f to [%2, %8] : f32
    %15 = math.ctlz %i : i32
    %16 = builtin.unrealized_conversion_cast %15, %f : i32, f32 to i64
    %17:2 = call @declared(%i, %f) : (i32, f32) -> (i1, i8)
    %callee = constant @declared : (i32, f32) -> (i1, i8)
    %18:2 = call_indirect %callee(%i, %f) : (i32, f32) -> (i1, i8)
    return %5, %14 : i32, f32
  }

  func.func @memref(%n: index, %f: f32, %bytes: memref<64xi8>) {
    %heap = memref.alloc(%n) {alignment = 64 : i64} : memref<?x4xf32>
    %stack = memref.alloca() : memref<f32, 3>
    %0 = memref.load %heap[%n, %n] : memref<?x4xf32>
    memref.store %0, %stack[] : memref<f32, 3>
    %1 = memref.atomic_rmw addf %f, %stack[] : (f32, memref<f32, 3>) -> f32
    %2 = memref.dim %heap, %n : memref<?x4xf32>
    %3 = memref.cast %heap : memref<?x4xf32> to memref<*xf32>
    %4 = memref.subview %heap[%n, 0] [1, 4] [1, 1] : memref<?x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    %5 = memref.reinterpret_cast %heap to offset: [0], sizes: [%n], strides: [1] : memref<?x4xf32> to memref<?xf32>
    %6 = memref.view %bytes[%n][] : memref<64xi8> to memref<2xf32>
    %7 = memref.get_global @table : memref<2xi32>
    memref.copy %5, %6 : memref<?xf32> to memref<2xf32>
    memref.alloca_scope {
      memref.dealloc %heap : memref<?x4xf32>
    }
    return
  }

  func.func @control(%n: index, %w: i64, %c: i1, %f: f32) {
    scf.for %i = %n to %n step %n {
      scf.if %c {
        cf.assert %c, "a \"message\""
      } else {
      }
    } {test.a}
    %0 = scf.for unsigned %i = %w to %w step %w iter_args(%s = %f) -> (f32) : i64 {
      %1 = scf.if %c -> (f32) {
        scf.yield %s : f32
      } else {
        scf.yield %f : f32
      }
      scf.yield %1 : f32
    }
    %2 = scf.while (%x = %f) : (f32) -> f32 {
      scf.condition(%c) %x : f32
    } do {
    ^bb0(%y: f32):
      scf.yield %y : f32
    }
    scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    }
    %3 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%f) -> f32 {
      scf.reduce(%f : f32) {
      ^bb0(%a: f32, %b: f32):
        scf.reduce.return %a : f32
      }
    }
    %4 = scf.index_switch %n -> f32
    case 2 {
      scf.yield %f : f32
    }
    default {
      scf.yield %3 : f32
    }
    %5 = scf.execute_region -> f32 {
      cf.cond_br %c weights([1, 9]), ^left(%f : f32), ^right
    ^left(%z: f32):
      scf.yield %z : f32
    ^right:
      cf.switch %w : i64, [default: ^left(%4 : f32), 1: ^right, 7: ^left(%2 : f32)]
    }
    return
  }

  llvm.comdat @group {
    llvm.comdat_selector @llvm any
  }
  llvm.mlir.global private unnamed_addr constant @text("hi\0A\00")
  llvm.mlir.global internal thread_local @counter(0 : i32) {alignment = 4 : i64} : i32
  llvm.mlir.global external @pair() : !llvm.struct<"pair", packed (i32, array<2 x ptr<1>>)> {
    %0 = llvm.mlir.zero : !llvm.struct<"pair", packed (i32, array<2 x ptr<1>>)>
    llvm.return %0 : !llvm.struct<"pair", packed (i32, array<2 x ptr<1>>)>
  }
  llvm.func @printf(!llvm.ptr {llvm.noundef}, ...) -> i32
  llvm.func linkonce_odr hidden fastcc @llvm(%p: !llvm.ptr, %i: i32, %d: f64, %v: vector<2xf32>) -> (i32 {llvm.noundef})
      comdat(@group::@llvm) attributes {personality = @printf} {
    %0 = llvm.mlir.constant(1 : i64) : i64
    %1 = llvm.alloca %0 x !llvm.struct<(i32, f64)> {alignment = 8 : i64} : (i64) -> !llvm.ptr
    llvm.intr.lifetime.start %1 : !llvm.ptr
    %2 = llvm.getelementptr inbounds|nuw %1[%0, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32, f64)>
    llvm.store volatile %d, %2 : f64, !llvm.ptr
    %3 = llvm.load %p atomic syncscope("device") acquire {alignment = 4 : i64} : !llvm.ptr -> i32
    %4 = llvm.add %3, %i overflow<nsw> : i32
    %5 = llvm.or disjoint %4, %i : i32
    %6 = llvm.zext nneg %5 : i32 to i64
    %7 = llvm.fmul %d, %d {fastmathFlags = #llvm.fastmath<nsz, contract>} : f64
    %8 = llvm.intr.maxnum(%7, %d) : (f64, f64) -> f64
    %9 = llvm.fcmp "olt" %8, %d : f64
    %10 = llvm.icmp "eq" %p, %2 : !llvm.ptr
    %11 = llvm.select %9, %4, %5 : i1, i32
    %12 = llvm.atomicrmw _xor %p, %11 monotonic : !llvm.ptr, i32
    %13 = llvm.cmpxchg weak %p, %i, %12 acq_rel monotonic : !llvm.ptr, i32
    %14 = llvm.extractvalue %13[0] : !llvm.struct<(i32, i1)>
    %15 = llvm.insertvalue %10, %13[1] : !llvm.struct<(i32, i1)>
    %16 = llvm.extractelement %v[%i : i32] : vector<2xf32>
    %17 = llvm.insertelement %16, %v[%i : i32] : vector<2xf32>
    %18 = llvm.shufflevector %v, %17 [0, 1, 3] : vector<2xf32>
    %19 = llvm.mlir.addressof @text : !llvm.ptr
    %20 = llvm.call tail @printf(%19, %d) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.nonnull}, f64) -> i32
    llvm.invoke %p(%20) to ^next unwind ^pad : !llvm.ptr, (i32) -> ()
  ^next:
    llvm.fence seq_cst
    %asm = llvm.inline_asm has_side_effects tail_call_kind = <tail> asm_dialect = intel "nop", "=r,r" %i : (i32) -> i32
    llvm.switch %i : i32, ^done(%i : i32) [3: ^next, 5: ^done(%14 : i32)]
  ^pad:
    %21 = llvm.landingpad cleanup (catch %19 : !llvm.ptr) : !llvm.struct<(ptr, i32)>
    llvm.resume %21 : !llvm.struct<(ptr, i32)>
  ^done(%result: i32):
    llvm.return %result : i32
  }

  gpu.module @kernels {
    gpu.func @kernel(%f: f32) kernel {
      %0 = gpu.thread_id x
      %1 = gpu.block_dim y upper_bound 128
      gpu.barrier
      gpu.return
    }
  }
  func.func @launch(%n: index, %f: f32) {
    gpu.launch blocks(%a, %b, %c) in (%x = %n, %y = %n, %z = %n) threads(%d, %e, %g) in (%u = %n, %v = %n, %w = %n) {
      gpu.terminator
    }
    %0 = gpu.launch_func async @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%f : f32)
    gpu.wait [%0]
    return
  }
}
