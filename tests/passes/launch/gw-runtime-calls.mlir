// RUN: gangway-opt --gw-runtime-calls --split-input-file --verify-diagnostics %s | FileCheck %s --implicit-check-not=" acc."

// A construct with one kernel is one call, which passes only what is not constant.
// CHECK-LABEL: llvm.func @whole
// CHECK-SAME: (%[[HOST:.*]]: !llvm.ptr, %[[N:.*]]: i64, %{{.*}}: f64)
// CHECK-NOT: llvm.call
// CHECK: %[[KERNEL:.*]] = llvm.mlir.addressof @kernel
// CHECK: %[[BITS:.*]] = llvm.bitcast
// CHECK: %[[CONSTRUCT:.*]] = llvm.mlir.addressof @gw_construct
// CHECK: llvm.call @__gw_run(%{{[^,]*}}, %[[CONSTRUCT]], %[[HOST]], %[[N]], %[[KERNEL]], %[[BITS]])
// CHECK-NEXT: llvm.return
llvm.func @kernel(!llvm.ptr, !llvm.ptr, !llvm.ptr, f64)
llvm.func @whole(%a: !llvm.ptr, %n: i64, %x: f64) {
  %bounds = acc.bounds extent(%n : i64)
  %in = acc.copyin varPtr(%a : !llvm.ptr) varType(f64) bounds(%bounds) -> !llvm.ptr {name = "a"}
  acc.kernel_environment dataOperands(%in : !llvm.ptr) {
    %one = llvm.mlir.constant(1 : i64) : i64
    %same = launch.device_pointer %a : (!llvm.ptr) -> !llvm.ptr
    launch.kernel %n, %one, %one, %one, %one, %in, %same, %x {kernel = @kernel}
        : (i64, i64, i64, i64, i64, !llvm.ptr, !llvm.ptr, f64) -> ()
  } {gw.target = "gpu"}
  acc.delete accPtr(%in : !llvm.ptr)
  llvm.return
}

// -----

// CHECK-LABEL: llvm.func @launch
// CHECK: %[[D:.*]] = llvm.call @__gw_open(
// CHECK: %[[DEVICE:.*]] = llvm.call @__gw_address(%[[D]],
// CHECK: scf.for
// CHECK: llvm.call @__gw_launch(%[[D]], {{.*}}, %[[DEVICE]])
// CHECK: }
// CHECK: llvm.call @__gw_close(%[[D]],
// CHECK-NEXT: llvm.return
llvm.func @kernel(!llvm.ptr, !llvm.ptr)
llvm.func @launch(%a: !llvm.ptr, %n: i64) {
  %bounds = acc.bounds extent(%n : i64)
  %in = acc.copyin varPtr(%a : !llvm.ptr) varType(f64) bounds(%bounds) -> !llvm.ptr {name = "a"}
  acc.kernel_environment dataOperands(%in : !llvm.ptr) wait(%n : i64) {
    scf.for %i = %n to %n step %n : i64 {
      launch.kernel %n, %n, %n, %n, %n, %in {kernel = @kernel} : (i64, i64, i64, i64, i64, !llvm.ptr) -> ()
    }
  } {gw.target = "gpu"}
  acc.copyout accPtr(%in : !llvm.ptr) bounds(%bounds) to varPtr(%a : !llvm.ptr) varType(f64)
  llvm.return
}

// -----

// The cpu version maps nothing.
// CHECK-LABEL: llvm.func @versions
// CHECK-SAME: (%[[HOST:.*]]: !llvm.ptr,
// CHECK: llvm.call @__gw_runs_gpu_version
// CHECK: llvm.call @__gw_runs_cpu_version
// CHECK-NOT: llvm.call
// CHECK: llvm.store %[[HOST]]
// CHECK-NOT: @__gw_open
// CHECK: llvm.call @__gw_run_gangs
// CHECK: llvm.call @__gw_end_cpu_version
// CHECK-LABEL: llvm.func internal @gang.entry
// CHECK: llvm.call @gang(
llvm.func @gang(i64, i64, !llvm.ptr)
llvm.func @versions(%a: !llvm.ptr, %n: i64) {
  %gpu = "gw.is_target"() {target = "gpu"} : () -> i1
  scf.if %gpu {
  } else {
    %in = acc.present varPtr(%a : !llvm.ptr) varType(f64) -> !llvm.ptr
    acc.kernel_environment dataOperands(%in : !llvm.ptr) {
      "launch.gangs"(%n, %in) {function = @gang} : (i64, !llvm.ptr) -> ()
    } {gw.target = "cpu"}
    acc.delete accPtr(%in : !llvm.ptr)
  }
  llvm.return
}

// -----

// CHECK-LABEL: llvm.func @data_with_blocks
// CHECK: %[[ON:.*]] = llvm.zext %arg1
// CHECK: %[[D:.*]] = llvm.call @__gw_open(%{{[^,]*}}, %{{[^,]*}}, %[[ON]],
// CHECK: scf.execute_region
// CHECK: llvm.store %arg0, %arg0
// CHECK: scf.yield
// CHECK: llvm.call @__gw_close(%[[D]],
// CHECK: scf.if %arg1
// CHECK: llvm.call @__gw_init
llvm.func @data_with_blocks(%a: !llvm.ptr, %condition: i1) {
  %in = acc.create varPtr(%a : !llvm.ptr) varType(f64) -> !llvm.ptr
  acc.data if(%condition) dataOperands(%in : !llvm.ptr) {
    llvm.br ^next
  ^next:
    llvm.store %in, %a : !llvm.ptr, !llvm.ptr
    acc.terminator
  }
  acc.delete accPtr(%in : !llvm.ptr)
  acc.init if(%condition)
  llvm.return
}

// -----

// CHECK-LABEL: llvm.func internal @start
// CHECK: llvm.call @__gw_run(
// CHECK: llvm.mlir.global_ctors ctors = [@start]
llvm.mlir.global external @table() : !llvm.array<4 x i32>
acc.global_ctor @start {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %in = acc.copyin varPtr(%table : !llvm.ptr) varType(!llvm.array<4 x i32>) -> !llvm.ptr
  %token = acc.declare_enter dataOperands(%in : !llvm.ptr)
  acc.terminator
}

// -----

llvm.func @not_lowered() {
  // expected-error @below {{'acc.serial' must be lowered before the runtime calls}}
  acc.serial {
    acc.yield
  }
  llvm.return
}
