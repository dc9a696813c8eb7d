// RUN: not gangway-opt %s --offload-target-verifier 2>&1 | FileCheck %s
// RUN: gangway-opt %s --offload-target-verifier=soft-check=true 2>&1 | FileCheck %s --check-prefix=SOFT

func.func private @host_only()

func.func @regions(%a: memref<f32>, %x: f32) {
  // CHECK: :[[@LINE+3]]:3: error: {{.*}} failed due to 1 illegal live-in value(s)
  // SOFT: :[[@LINE+2]]:3: warning: offload target verifier: 1 illegal live-in value(s)
  // CHECK: error: {{.*}} illegal symbol(s): host_only
  acc.serial {
    memref.store %x, %a[] : memref<f32>
    func.call @host_only() : () -> ()
    acc.yield
  }
  %in = acc.copyin varPtr(%a : memref<f32>) -> memref<f32>
  // CHECK-NOT: error:
  // SOFT: :[[@LINE+1]]:3: remark: offload target verifier: passed validity check
  acc.serial dataOperands(%in : memref<f32>) {
    memref.store %x, %in[] : memref<f32>
    acc.yield
  }
  return
}
