// Memrefs of every supported form, through data clauses, reductions and atomics.

memref.global "private" constant @weights : memref<2x2xf64> = dense<[[1.0, 2.0], [3.0, 4.0]]>
memref.global "private" @calls : memref<index> = dense<5>
memref.global "private" @table : memref<8xi32> = uninitialized

acc.reduction.recipe @sum : memref<f64> reduction_operator <add> init {
^bb0(%original: memref<f64>):
  %zero = arith.constant 0.0 : f64
  %copy = memref.alloca() : memref<f64>
  memref.store %zero, %copy[] : memref<f64>
  acc.yield %copy : memref<f64>
} combiner {
^bb0(%into: memref<f64>, %from: memref<f64>):
  %x = memref.load %into[] : memref<f64>
  %y = memref.load %from[] : memref<f64>
  %z = arith.addf %x, %y : f64
  memref.store %z, %into[] : memref<f64>
  acc.yield %into : memref<f64>
}

acc.private.recipe @scratch : memref<4xf64> init {
^bb0(%original: memref<4xf64>):
  %copy = memref.alloca() : memref<4xf64>
  acc.yield %copy : memref<4xf64>
}

func.func private @expect(%got: f64, %wanted: f64) {
  %same = arith.cmpf oeq, %got, %wanted : f64
  cf.assert %same, "a result is wrong"
  return
}

func.func private @square_and_root(%x: f64) -> (f64, f64) {
  %square = arith.mulf %x, %x : f64
  %root = math.sqrt %square : f64
  return %square, %root : f64, f64
}

// a[i][j] = scale * (i + j), with implicit clauses only.
func.func private @fill(%a: memref<?x?xf64>, %factor: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xf64>
  %columns = memref.dim %a, %c1 : memref<?x?xf64>
  %scale = memref.alloca() : memref<f64>
  memref.store %factor, %scale[] : memref<f64>
  acc.parallel {
    acc.loop control(%i : index, %j : index) = (%c0, %c0 : index, index) to (%rows, %columns : index, index) step (%c1, %c1 : index, index) {
      %k = arith.addi %i, %j : index
      %whole = arith.index_cast %k : index to i32
      %real = arith.sitofp %whole : i32 to f64
      %square, %root = func.call @square_and_root(%real) : (f64) -> (f64, f64)
      %s = memref.load %scale[] : memref<f64>
      %v = arith.mulf %s, %root : f64
      memref.store %v, %a[%i, %j] : memref<?x?xf64>
      acc.yield
    } attributes {collapse = [2], collapseDeviceType = [#acc.device_type<none>], independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}

func.func private @total(%v: memref<?xf64, strided<[?], offset: ?>>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %v, %c0 : memref<?xf64, strided<[?], offset: ?>>
  %s = memref.alloca() : memref<f64>
  %w = memref.alloca() : memref<4xf64>
  memref.store %zero, %s[] : memref<f64>
  %in = acc.copyin varPtr(%v : memref<?xf64, strided<[?], offset: ?>>) -> memref<?xf64, strided<[?], offset: ?>>
  %r = acc.reduction varPtr(%s : memref<f64>) recipe(@sum) -> memref<f64>
  acc.parallel dataOperands(%in : memref<?xf64, strided<[?], offset: ?>>) reduction(%r : memref<f64>) {
    %own = acc.private varPtr(%w : memref<4xf64>) recipe(@scratch) -> memref<4xf64>
    %part = acc.reduction varPtr(%s : memref<f64>) recipe(@sum) -> memref<f64>
    acc.loop gang vector private(%own : memref<4xf64>) reduction(%part : memref<f64>) control(%i : index) = (%c0 : index) to (%n : index) step (%c1 : index) {
      %x = memref.load %v[%i] : memref<?xf64, strided<[?], offset: ?>>
      memref.store %x, %w[%c1] : memref<4xf64>
      %y = memref.load %w[%c1] : memref<4xf64>
      %old = memref.load %s[] : memref<f64>
      %new = arith.addf %old, %y : f64
      memref.store %new, %s[] : memref<f64>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.delete accPtr(%in : memref<?xf64, strided<[?], offset: ?>>) {dataClause = #acc<data_clause acc_copyin>}
  %result = memref.load %s[] : memref<f64>
  return %result : f64
}

func.func private @globals() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : i32
  %last = arith.constant -1 : i32
  acc.kernels {
    %table = memref.get_global @table : memref<8xi32>
    %calls = memref.get_global @calls : memref<index>
    %weights = memref.get_global @weights : memref<2x2xf64>
    acc.loop control(%i : i32) = (%c7 : i32) to (%last : i32) step (%last : i32) {
      %weight = memref.load %weights[%c1, %c0] : memref<2x2xf64>
      %three = arith.fptosi %weight : f64 to i32
      %third = arith.ceildivsi %i, %three : i32
      %at = arith.index_cast %i : i32 to index
      memref.store %third, %table[%at] : memref<8xi32>
      acc.atomic.update %calls : memref<index> {
      ^bb0(%old: index):
        %new = arith.addi %old, %at : index
        acc.yield %new : index
      }
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.terminator
  }
  %table = memref.get_global @table : memref<8xi32>
  %calls = memref.get_global @calls : memref<index>
  %c8 = arith.constant 8 : index
  %count = memref.load %calls[] : memref<index>
  %start = arith.index_cast %count : index to i32
  %all = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%start) -> i32 {
    %x = memref.load %table[%i] : memref<8xi32>
    scf.reduce(%x : i32) {
    ^bb0(%p: i32, %q: i32):
      %sum = arith.addi %p, %q : i32
      scf.reduce.return %sum : i32
    }
  }
  %got = arith.sitofp %all : i32 to f64
  %wanted = arith.constant 45.0 : f64
  call @expect(%got, %wanted) : (f64, f64) -> ()
  return
}

func.func @main() {
  %rows = arith.constant 100 : index
  %columns = arith.constant 37 : index
  %two = arith.constant 2.0 : f64
  %a = memref.alloc(%rows, %columns) : memref<?x?xf64>
  call @fill(%a, %two) : (memref<?x?xf64>, f64) -> ()
  %column = memref.subview %a[0, 3] [%rows, 1] [1, 1] : memref<?x?xf64> to memref<?xf64, strided<[?], offset: 3>>
  %any = memref.cast %column : memref<?xf64, strided<[?], offset: 3>> to memref<?xf64, strided<[?], offset: ?>>
  cf.br ^check(%any : memref<?xf64, strided<[?], offset: ?>>)
^check(%v: memref<?xf64, strided<[?], offset: ?>>):
  %got = call @total(%v) : (memref<?xf64, strided<[?], offset: ?>>) -> f64
  %wanted = arith.constant 10500.0 : f64
  call @expect(%got, %wanted) : (f64, f64) -> ()
  memref.dealloc %a : memref<?x?xf64>
  call @globals() : () -> ()
  return
}
