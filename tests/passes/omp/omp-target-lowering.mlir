// RUN: gangway-opt %s --omp-target-lowering | FileCheck %s

omp.private {type = private} @own : i32
omp.declare_reduction @add_reduction_i32 : i32 init {
^bb0(%a: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %sum = llvm.add %a, %b : i32
  omp.yield(%sum : i32)
}
llvm.func @omp_get_thread_num() -> i32
llvm.func @other()

// The leaves of a combined construct become one loop, with one reduction.
// CHECK-LABEL: @spmd
// CHECK: %[[TOKEN:.*]] = llvm.call @__gw_omp_select
// CHECK: gw.is_target {target = "gpu"}
// CHECK: %[[SUM:.*]] = acc.copyin varPtr(%arg0 : !llvm.ptr) varType(i32) {{.*}}acc_copy>, gw.openmp
// CHECK: acc.parallel dataOperands(%[[SUM]] : !llvm.ptr) {
// CHECK: %[[PART:.*]] = acc.reduction varPtr(%[[SUM]]
// CHECK: acc.loop reduction(%[[PART]] : !llvm.ptr) control(%{{.*}} : i32) = (%arg1 : i32)
// CHECK: llvm.alloca
// CHECK: independent
// CHECK: acc.copyout accPtr(%[[SUM]]
// CHECK: gw.target = "cpu"
// CHECK: llvm.call @__gw_omp_restore(%[[TOKEN]])
llvm.func @spmd(%sum: !llvm.ptr, %n: i32) {
  %map = omp.map.info var_ptr(%sum : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target kernel_type(spmd) host_eval(%n -> %a : i32) map_entries(%map -> %s : !llvm.ptr) {
    omp.teams reduction(@add_reduction_i32 %s -> %team : !llvm.ptr) {
      omp.parallel private(@own %s -> %index : !llvm.ptr) {
        omp.distribute {
          omp.wsloop reduction(@add_reduction_i32 %team -> %thread : !llvm.ptr) {
            omp.loop_nest (%i) : i32 = (%a) to (%a) step (%a) {
              llvm.store %i, %index : i32, !llvm.ptr
              llvm.store %i, %thread : i32, !llvm.ptr
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    } {omp.combined}
    omp.terminator
  } {omp.combined}
  llvm.return
}

// On a GPU the barrier stays, but for the last. On the CPU it parts two loops over the threads, and
// a value crosses it in the team's array.
// CHECK-LABEL: @phases
// CHECK: acc.parallel {{.*}}vector_length(
// CHECK: simt.team_barrier
// CHECK-NOT: simt.team_barrier
// CHECK: gw.threads
// CHECK: gw.target = "gpu"
// CHECK: %[[KEPT:.*]] = llvm.alloca %{{.*}} x !llvm.array<8 x i32>
// CHECK: acc.loop control(%[[FIRST:[a-z0-9]+]] : i64)
// CHECK: llvm.getelementptr %[[KEPT]][%[[FIRST]]]
// CHECK: acc.loop control(%[[SECOND:[a-z0-9]+]] : i64)
// CHECK: llvm.getelementptr %[[KEPT]][%[[SECOND]]]
// CHECK-NOT: acc.loop
llvm.func @phases(%x: !llvm.ptr) {
  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(from) capture(ByRef) -> !llvm.ptr
  omp.target kernel_type(generic) map_entries(%map -> %y : !llvm.ptr) {
    %eight = llvm.mlir.constant(8 : i32) : i32
    omp.teams thread_limit(%eight : i32) {
      omp.parallel num_threads(%eight : i32) {
        %old = llvm.load %y : !llvm.ptr -> i32
        omp.barrier
        llvm.store %old, %y : i32, !llvm.ptr
        omp.barrier
        omp.terminator
      }
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}

// `delete` needs a directive of its own. `nowait` makes a task, with a queue of its own.
// CHECK-LABEL: @data
// CHECK: omp.task
// CHECK: acc.copyin {{.*}}alwaysin>, structured = false
// CHECK: acc.enter_data if(%{{.*}}) async(
// CHECK: llvm.call @__gw_omp_end_task
// CHECK: llvm.call @other
// CHECK: acc.exit_data
// CHECK-NEXT: acc.copyout
// CHECK: acc.exit_data {{.*}} {finalize}
// CHECK-NEXT: acc.delete
llvm.func @data(%x: !llvm.ptr, %y: !llvm.ptr) {
  %to = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(always, to) capture(ByRef) -> !llvm.ptr
  omp.target_enter_data map_entries(%to : !llvm.ptr) nowait
  llvm.call @other() : () -> ()
  %from = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(from) capture(ByRef) -> !llvm.ptr
  %gone = omp.map.info var_ptr(%y : !llvm.ptr, i32) map_clauses(delete) capture(ByRef) -> !llvm.ptr
  omp.target_exit_data map_entries(%gone, %from : !llvm.ptr, !llvm.ptr)
  llvm.return
}

// CHECK-LABEL: @host
// CHECK-NEXT: omp.parallel private(@own %arg0 -> %{{.*}} : !llvm.ptr) {
// CHECK-NEXT: llvm.call @omp_get_thread_num
// CHECK-NEXT: omp.barrier
llvm.func @host(%x: !llvm.ptr) {
  omp.parallel private(@own %x -> %y : !llvm.ptr) {
    %me = llvm.call @omp_get_thread_num() : () -> i32
    omp.barrier
    omp.terminator
  }
  llvm.return
}
