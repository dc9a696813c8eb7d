// What no dialect declares is printed as it was read, and so are aliases, locations and resources.
// RUN: grep -v '^//' %s > %t.mlir
// RUN: gangway-opt --allow-unregistered-dialect --mlir-print-op-generic --mlir-print-debuginfo %t.mlir | diff %t.mlir -
// RUN: sed 's/$/\r/; 1s/^/\xEF\xBB\xBF/' %t.mlir | gangway-opt --allow-unregistered-dialect --mlir-print-op-generic --mlir-print-debuginfo | tr -d '\r' | diff %t.mlir -
#file = #llvm.di_file<"a>b.c" in "/tmp">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, file = #file>
#set = affine_set<(d0) : (d0 >= 0, d0 <= 9)>
#start = loc("caf\C3\A9.c":1:2)
"builtin.module"() ({
  %0:2 = "a.types"() <{own = #unit}> {other = #set} : () -> (!a.box<(i32) -> i32, "]">, vector<[4]xf32>) loc(#start)
  "a.numbers"(%0#1) {big = 1267650600228229401496703205376 : i128, half = 0x7C01 : f16, small = 1.000000e-300 : f64, top = 18446744073709551615 : ui64} : (vector<[4]xf32>) -> () loc(#inlined)
  "a.data"() {"a name" = @"a b"::@c, blob = dense_resource<blob> : tensor<1xi8>, bytes = dense<"0x0102"> : tensor<2xi8>, nested = {list = [unit, 1, "x" : i8]}} : () -> () loc(unknown)
  "a.regions"() ({
  ^bb0(%arg0: !llvm.struct<"list", (i32, struct<"list">)> loc("caf\C3\A9.c":1:2)):
    "a.jump"()[^bb1] : () -> () loc(#start)
  ^bb1:  // pred: ^bb0
    "a.end"() : () -> () loc(fused["x.c":1:1, "name"])
  }, {
  }) : () -> () loc(#start)
}) : () -> () loc(#start)
#inner = loc(fused<#unit>[#start])
#inlined = loc(callsite(#inner at #start))

{-#
  dialect_resources: {builtin: {blob: "0x0100000007"}}
#-}
