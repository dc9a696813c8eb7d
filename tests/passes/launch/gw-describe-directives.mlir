// RUN: gangway-opt --gw-describe-directives --split-input-file --verify-diagnostics %s | gangway-opt --split-input-file | FileCheck %s

// An entry op and its exit op are one clause, and the kernel gets the device's address.
// CHECK-LABEL: llvm.func @construct
// CHECK-SAME: (%[[HOST:.*]]: !llvm.ptr, %[[N:.*]]: i64)
// CHECK: %[[C:.*]] = launch.clause ["to", "from", "doubles"] %[[HOST]] of %[[HOST]] attach %{{.*}}[%{{.*}}, %[[N]], %{{.*}}] {elementBytes = 8 : i64, name = "a"}
// CHECK: %[[D:.*]] = launch.begin "parallel" {{.*}} wait(%{{.*}}, %[[N]]) clauses(%[[C]]) {kernels = [@kernel]}
// CHECK: %[[DEVICE:.*]] = launch.address %[[C]] in %[[D]]
// CHECK: launch.kernel {{.*}}, %[[DEVICE]] in %[[D]]
// CHECK: %[[TOKEN:.*]] = launch.end %[[D]]
// CHECK: launch.wait %[[TOKEN]]
llvm.func @kernel(!llvm.ptr, !llvm.ptr)
llvm.func @construct(%a: !llvm.ptr, %n: i64) {
  %bounds = acc.bounds extent(%n : i64)
  %in = acc.copyin varPtr(%a : !llvm.ptr) varType(f64) bounds(%bounds) -> !llvm.ptr {name = "a"}
  acc.kernel_environment dataOperands(%in : !llvm.ptr) wait(%n : i64) {
    launch.kernel %n, %n, %n, %n, %n, %in {kernel = @kernel} : (i64, i64, i64, i64, i64, !llvm.ptr) -> ()
  } {gw.target = "gpu"}
  acc.copyout accPtr(%in : !llvm.ptr) bounds(%bounds) to varPtr(%a : !llvm.ptr) varType(f64)
  llvm.return
}

// -----

llvm.func @lost_token(%n: i64) {
  %directive = launch.begin "update" if %n queue %n
  // expected-error @below {{gives a token that nothing waits for}}
  %token = launch.end %directive
  llvm.return
}

// -----

llvm.func @kernel(!llvm.ptr)
llvm.func @unlisted_kernel(%n: i64) {
  // expected-error @below {{must list each of its kernels}}
  %directive = launch.begin "parallel" if %n queue %n
  launch.kernel %n, %n, %n, %n, %n in %directive {kernel = @kernel} : (i64, i64, i64, i64, i64, !launch.directive) -> ()
  llvm.return
}

// -----

llvm.func @kernel(!llvm.ptr, f32)
llvm.func @wrong_argument(%n: i64) {
  // expected-error @below {{needs an llvm.func that takes the scratch memory and the arguments}}
  launch.kernel %n, %n, %n, %n, %n, %n {kernel = @kernel} : (i64, i64, i64, i64, i64, i64) -> ()
  llvm.return
}
