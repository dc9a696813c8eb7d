// A Jacobi sweep, as a front end would write it.
acc.reduction.recipe @max : memref<f64> reduction_operator <max> init {
^bb0(%original: memref<f64>):
  %copy = memref.alloca() : memref<f64>
  acc.yield %copy : memref<f64>
} combiner {
^bb0(%into: memref<f64>, %from: memref<f64>):
  %a = memref.load %into[] : memref<f64>
  %b = memref.load %from[] : memref<f64>
  %c = arith.maximumf %a, %b : f64
  memref.store %c, %into[] : memref<f64>
  acc.yield %into : memref<f64>
}
func.func @sweep(%a: memref<?xf64>, %error: memref<f64>, %n: index, %queue: i16, %big: i1) {
  %c1 = arith.constant 1 : index
  %all = acc.bounds lowerbound(%c1 : index) extent(%n : index)
  %device = acc.copyin varPtr(%a : memref<?xf64>) bounds(%all) async(%queue : i16) -> memref<?xf64> {dataClause = #acc<data_clause acc_copy>, name = "a"}
  acc.data if(%big) dataOperands(%device : memref<?xf64>) {
    %part = acc.reduction varPtr(%error : memref<f64>) recipe(@max) -> memref<f64>
    acc.parallel combined(loop) async(%queue : i16) num_gangs({%n : index}, {%n : index, %queue : i16} [#acc.device_type<nvidia>]) {
      acc.loop combined(parallel) gang vector reduction(%part : memref<f64>) control(%i : index) = (%c1 : index) to (%n : index) step (%c1 : index) {
        %x = memref.load %device[%i] : memref<?xf64>
        memref.store %x, %part[] : memref<f64>
        acc.yield
      } attributes {independent = [#acc.device_type<none>]}
      acc.yield
    }
    acc.terminator
  }
  acc.copyout accPtr(%device : memref<?xf64>) bounds(%all) async(%queue : i16) to varPtr(%a : memref<?xf64>) {dataClause = #acc<data_clause acc_copy>, name = "a"}
  acc.wait(%queue : i16)
  return
}
// -----
// Attributes that other ops carry; a variable need not have acc.declare for its declare ops.
func.func private @work() attributes {acc.routine_info = #acc.routine_info<[@r]>, acc.specialized_routine = #acc.specialized_routine<@r, <gang_dim2>, "work">}
acc.routine @r func(@work) bind("work_gpu" [#acc.device_type<nvidia>]) gang(dim: 2 : i64) nohost
memref.global @g : memref<4xi32> {acc.declare = #acc.declare<implicit = true, dataClause = acc_create>}
func.func @declares() {
  %local = memref.alloca() : memref<4xi32>
  %device = acc.declare_device_resident varPtr(%local : memref<4xi32>) -> memref<4xi32>
  %token = acc.declare_enter dataOperands(%device : memref<4xi32>)
  acc.declare_exit token(%token)
  return
}
// -----
// A loop without bounds wraps as many loops as it collapses.
func.func @wrapped(%n: index) {
  acc.loop {
    scf.for %i = %n to %n step %n {
      scf.for %j = %n to %n step %n {
      }
    }
    acc.yield
  } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], seq = [#acc.device_type<none>]}
  return
}
// -----
func.func @siblings(%n: index) {
  acc.loop {
    scf.for %i = %n to %n step %n {
    }
    scf.for %j = %n to %n step %n {
    }
    acc.yield
  } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], seq = [#acc.device_type<none>]}
  return
}
// -----
func.func @segments(%n: i32) {
  "acc.parallel"(%n) <{numGangsDeviceType = [#acc.device_type<none>], numGangsSegments = array<i32: 2>, operandSegmentSizes = array<i32: 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    acc.yield
  }) : (i32) -> ()
  return
}
// -----
func.func @no_device_type(%n: i32) {
  "acc.kernels"(%n) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0>}> ({
    acc.terminator
  }) : (i32) -> ()
  return
}
// -----
func.func @too_few_arguments(%x: !llvm.ptr) {
  "omp.teams"(%x) <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 1, 0, 0>}> ({
    omp.terminator
  }) : (!llvm.ptr) -> ()
  return
}
// -----
func.func @lone_lower_bound(%n: i32) {
  "omp.teams"(%n) <{operandSegmentSizes = array<i32: 0, 0, 0, 1, 0, 0, 0, 0>}> ({
    omp.terminator
  }) : (i32) -> ()
  return
}
// -----
// Several blocks, and code between the leaves of a construct.
llvm.func @branches(%x: !llvm.ptr, %n: i32) {
  %map = omp.map.info var_ptr(%x : !llvm.ptr, i32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target host_eval(%n -> %bound : i32) map_entries(%map -> %y : !llvm.ptr) {
    %flag = llvm.load %y : !llvm.ptr -> i1
    omp.teams {
      omp.distribute {
        omp.loop_nest (%i) : i32 = (%bound) to (%bound) inclusive step (%bound) {
          llvm.cond_br %flag, ^store, ^done
        ^store:
          llvm.store %i, %y : i32, !llvm.ptr
          llvm.br ^done
        ^done:
          omp.yield
        }
      }
      omp.terminator
    }
    omp.terminator
  }
  llvm.return
}
// -----
// LLVM 22 prints gang values for two device types, but reads them only in this form.
func.func @gangs(%n: index) {
  "acc.loop"(%n, %n, %n, %n, %n) <{gangOperandsArgType = [#acc.gang_arg_type<Num>, #acc.gang_arg_type<Dim>], gangOperandsDeviceType = [#acc.device_type<none>, #acc.device_type<nvidia>], gangOperandsSegments = array<i32: 1, 1>, independent = [#acc.device_type<none>], operandSegmentSizes = array<i32: 1, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0>}> ({
  ^bb0(%i: index):
    acc.yield
  }) : (index, index, index, index, index) -> ()
  return
}
