#di_file = #llvm.di_file<"acc.c" in ".">
#di_subroutine_type = #llvm.di_subroutine_type<>
#loc28 = loc("acc.c":7:5)
#loc30 = loc("acc.c":8:14)
#tbaa_root = #llvm.tbaa_root<id = "Simple C/C++ TBAA">
#di_compile_unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #di_file, producer = "Debian clang version 22.1.8 (1~deb12u1)", isOptimized = true, emissionKind = LineTablesOnly, nameTableKind = None>
#di_subprogram6 = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #di_compile_unit, scope = #di_file, name = "__captured_stmt", file = #di_file, scopeLine = 6, subprogramFlags = "LocalToUnit|Definition|Optimized", type = #di_subroutine_type>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "omnipotent char", members = {<#tbaa_root, 0>}>
#loc87 = loc(fused<#di_subprogram6>[#loc28])
#loc89 = loc(fused<#di_subprogram6>[#loc30])
#loop_annotation = #llvm.loop_annotation<mustProgress = true, startLoc = #loc87, endLoc = #loc89>
#tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "double", members = {<#tbaa_type_desc, 0>}>
#tbaa_type_desc2 = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_type_desc, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc1, offset = 0>
#tbaa_tag1 = #llvm.tbaa_tag<base_type = #tbaa_type_desc2, access_type = #tbaa_type_desc2, offset = 0>
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, !llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 16, 32, 64>, "dlti.stack_alignment" = 128 : i64>, llvm.ident = "Debian clang version 22.1.8 (1~deb12u1)", llvm.module_asm = [], llvm.target_triple = "x86_64-pc-linux-gnu"} {
  acc.reduction.recipe @gw.reduction_max.whole.4.0 : !llvm.ptr attributes {gw.element = i32} reduction_operator <max> init {
  ^bb0(%arg0: !llvm.ptr):
    %0 = llvm.mlir.constant(1 : i64) : i64
    %1 = gw.reduction_copy %arg0, %0 {elem_type = i32, kind = "max"} : (!llvm.ptr, i64) -> !llvm.ptr
    acc.yield %1 : !llvm.ptr
  } combiner {
  ^bb0(%arg0: !llvm.ptr, %arg1: !llvm.ptr):
    %0 = llvm.mlir.constant(1 : i64) : i64
    gw.reduction_merge %arg1 : (!llvm.ptr) -> ()
    acc.yield %arg0 : !llvm.ptr
  }
  acc.reduction.recipe @gw.reduction_add.whole.8.0 : !llvm.ptr attributes {gw.element = f64} reduction_operator <add> init {
  ^bb0(%arg0: !llvm.ptr):
    %0 = llvm.mlir.constant(1 : i64) : i64
    %1 = gw.reduction_copy %arg0, %0 {elem_type = f64, kind = "add"} : (!llvm.ptr, i64) -> !llvm.ptr
    acc.yield %1 : !llvm.ptr
  } combiner {
  ^bb0(%arg0: !llvm.ptr, %arg1: !llvm.ptr):
    %0 = llvm.mlir.constant(1 : i64) : i64
    gw.reduction_merge %arg1 : (!llvm.ptr) -> ()
    acc.yield %arg0 : !llvm.ptr
  }
  llvm.func @main() -> i32 attributes {dso_local, no_unwind, passthrough = [["min-legal-vector-width", "0"], ["no-trapping-math", "true"], ["stack-protector-buffer-size", "8"], ["target-cpu", "x86-64"]], target_cpu = "x86-64", target_features = #llvm.target_features<["+cmov", "+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"]>, tune_cpu = "generic", uwtable_kind = #llvm.uwtableKind<async>} {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.mlir.constant(0 : i32) : i32
    %2 = llvm.mlir.constant(0.000000e+00 : f64) : f64
    %3 = llvm.mlir.constant(1.225000e+03 : f64) : f64
    %4 = llvm.mlir.constant(true) : i1
    %5 = llvm.mlir.constant(49 : i32) : i32
    %6 = llvm.alloca %0 x !llvm.array<50 x f64> {alignment = 16 : i64, gw.name = "a"} : (i32) -> !llvm.ptr
    %7 = llvm.alloca %0 x f64 {alignment = 8 : i64, gw.name = "sum"} : (i32) -> !llvm.ptr
    %8 = llvm.alloca %0 x i32 {alignment = 4 : i64, gw.name = "largest"} : (i32) -> !llvm.ptr
    llvm.intr.lifetime.start %6 : !llvm.ptr
    llvm.intr.lifetime.start %7 : !llvm.ptr
    llvm.store %2, %7 {alignment = 8 : i64, tbaa = [#tbaa_tag]} : f64, !llvm.ptr
    llvm.intr.lifetime.start %8 : !llvm.ptr
    llvm.store %1, %8 {alignment = 4 : i64, tbaa = [#tbaa_tag1]} : i32, !llvm.ptr
    %9 = acc.create varPtr(%6 : !llvm.ptr) varType(!llvm.array<50 x f64>) -> !llvm.ptr {name = "a"}
    acc.data dataOperands(%9 : !llvm.ptr) {
      acc.kernels {
        %16 = llvm.mlir.constant(0 : i32) : i32
        %17 = llvm.mlir.constant(50 : i32) : i32
        %18 = llvm.mlir.constant(0 : i64) : i64
        %19 = llvm.mlir.constant(1 : i32) : i32
        llvm.br ^bb1(%16 : i32)
      ^bb1(%20: i32):  // 2 preds: ^bb0, ^bb3
        %21 = llvm.icmp "slt" %20, %17 : i32
        llvm.cond_br %21, ^bb3, ^bb2
      ^bb2:  // pred: ^bb1
        acc.terminator
      ^bb3:  // pred: ^bb1
        %22 = llvm.sitofp %20 : i32 to f64
        %23 = llvm.sext %20 : i32 to i64
        %24 = llvm.getelementptr inbounds %6[%18, %23] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<50 x f64>
        llvm.store %22, %24 {alignment = 8 : i64, tbaa = [#tbaa_tag]} : f64, !llvm.ptr
        %25 = llvm.add %20, %19 overflow<nsw> : i32
        llvm.br ^bb1(%25 : i32) {loop_annotation = #loop_annotation}
      }
      acc.parallel combined(loop) {
        %16 = llvm.mlir.constant(0 : i64) : i64
        %17 = llvm.mlir.constant(1 : i64) : i64
        %18 = llvm.mlir.constant(50 : i64) : i64
        %19 = acc.reduction varPtr(%7 : !llvm.ptr) varType(f64) recipe(@gw.reduction_add.whole.8.0) -> !llvm.ptr {name = "sum"}
        %20 = acc.reduction varPtr(%8 : !llvm.ptr) varType(i32) recipe(@gw.reduction_max.whole.4.0) -> !llvm.ptr {name = "largest"}
        acc.loop combined(parallel) reduction(%19, %20 : !llvm.ptr, !llvm.ptr) control(%arg0 : i64) = (%16 : i64) to (%18 : i64) step (%17 : i64) {
          %21 = llvm.mlir.constant(0 : i64) : i64
          %22 = llvm.trunc %arg0 overflow<nsw> : i64 to i32
          %23 = llvm.sext %22 : i32 to i64
          %24 = llvm.getelementptr inbounds %6[%21, %23] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<50 x f64>
          %25 = llvm.load %24 {alignment = 8 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> f64
          %26 = llvm.load %19 {alignment = 8 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> f64
          %27 = llvm.fadd %26, %25 : f64
          llvm.store %27, %19 {alignment = 8 : i64, tbaa = [#tbaa_tag]} : f64, !llvm.ptr
          %28 = llvm.load %20 {alignment = 4 : i64, tbaa = [#tbaa_tag1]} : !llvm.ptr -> i32
          %29 = llvm.icmp "sgt" %22, %28 : i32
          %30 = llvm.select %29, %22, %28 : i1, i32
          llvm.store %30, %20 {alignment = 4 : i64, tbaa = [#tbaa_tag1]} : i32, !llvm.ptr
          acc.yield
        } attributes {gw.lines = array<i32: 10>, inclusiveUpperbound = array<i1: false>, independent = [#acc.device_type<none>]}
        acc.yield
      }
      llvm.br ^bb1
    ^bb1:  // pred: ^bb0
      acc.terminator
    }
    acc.delete accPtr(%9 : !llvm.ptr) {dataClause = #acc<data_clause acc_create>, name = "a"}
    llvm.br ^bb1
  ^bb1:  // pred: ^bb0
    %10 = llvm.load %7 {alignment = 8 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> f64
    %11 = llvm.fcmp "une" %10, %3 : f64
    llvm.cond_br %11, ^bb3(%4 : i1), ^bb2
  ^bb2:  // pred: ^bb1
    %12 = llvm.load %8 {alignment = 4 : i64, tbaa = [#tbaa_tag1]} : !llvm.ptr -> i32
    %13 = llvm.icmp "ne" %12, %5 : i32
    llvm.br ^bb3(%13 : i1)
  ^bb3(%14: i1):  // 2 preds: ^bb1, ^bb2
    %15 = llvm.zext %14 : i1 to i32
    llvm.intr.lifetime.end %8 : !llvm.ptr
    llvm.intr.lifetime.end %7 : !llvm.ptr
    llvm.intr.lifetime.end %6 : !llvm.ptr
    llvm.return %15 : i32
  }
}
