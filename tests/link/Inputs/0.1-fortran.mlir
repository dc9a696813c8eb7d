#tbaa_root = #llvm.tbaa_root<id = "Flang function root _QQmain">
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "any access", members = {<#tbaa_root, 0>}>
#tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "any data access", members = {<#tbaa_type_desc, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc1, offset = 0>
#tbaa_type_desc2 = #llvm.tbaa_type_desc<id = "allocated data", members = {<#tbaa_type_desc1, 0>}>
#tbaa_type_desc3 = #llvm.tbaa_type_desc<id = "allocated data/_QFEcounts", members = {<#tbaa_type_desc2, 0>}>
#tbaa_tag1 = #llvm.tbaa_tag<base_type = #tbaa_type_desc3, access_type = #tbaa_type_desc3, offset = 0>
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, !llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 16, 32, 64>, "dlti.stack_alignment" = 128 : i64>, fir.defaultkind = "a1c4d8i4l4r4", fir.kindmap = "", fir.target_cpu = "x86-64", llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128", llvm.ident = "Debian flang version 22.1.8", llvm.target_triple = "x86_64-pc-linux-gnu"} {
  acc.reduction.recipe @gw.reduction_add.whole.16.0 : !llvm.ptr attributes {gw.element = !llvm.array<4 x i32>} reduction_operator <add> init {
  ^bb0(%arg0: !llvm.ptr):
    %0 = llvm.mlir.constant(1 : i64) : i64
    %1 = llvm.mlir.constant(4 : i64) : i64
    %2 = llvm.mlir.constant(4 : i64) : i64
    %3 = gw.reduction_copy %arg0, %2 {elem_type = i32, kind = "add"} : (!llvm.ptr, i64) -> !llvm.ptr
    acc.yield %3 : !llvm.ptr
  } combiner {
  ^bb0(%arg0: !llvm.ptr, %arg1: !llvm.ptr):
    %0 = llvm.mlir.constant(1 : i64) : i64
    gw.reduction_merge %arg1 : (!llvm.ptr) -> ()
    acc.yield %arg0 : !llvm.ptr
  }
  llvm.func @_QQmain() attributes {fir.bindc_name = "SUMS", target_cpu = "x86-64"} {
    %0 = llvm.mlir.constant(1 : i64) : i64
    %1 = llvm.alloca %0 x i32 {bindc_name = "i", gw.name = "i"} : (i64) -> !llvm.ptr
    %2 = llvm.mlir.constant(1 : i64) : i64
    %3 = llvm.alloca %2 x !llvm.array<4 x i32> {bindc_name = "counts", gw.name = "counts"} : (i64) -> !llvm.ptr
    %4 = llvm.mlir.constant(0 : index) : i64
    %5 = llvm.mlir.constant(3 : i64) : i64
    %6 = llvm.mlir.constant(0 : i64) : i64
    %7 = llvm.mlir.constant(1 : i64) : i64
    %8 = llvm.mlir.constant(false) : i1
    %9 = llvm.mlir.constant(220 : i32) : i32
    %10 = llvm.mlir.constant(4 : i32) : i32
    %11 = llvm.mlir.constant(40 : i32) : i32
    %12 = llvm.mlir.constant(1 : i32) : i32
    %13 = llvm.mlir.constant(1 : index) : i64
    %14 = llvm.mlir.constant(0 : i32) : i32
    %15 = llvm.mlir.constant(4 : index) : i64
    %16 = llvm.mlir.constant(1 : i64) : i64
    %17 = llvm.mlir.constant(1 : i64) : i64
    llvm.br ^bb1(%13, %15 : i64, i64)
  ^bb1(%18: i64, %19: i64):  // 2 preds: ^bb0, ^bb2
    %20 = llvm.icmp "sgt" %19, %4 : i64
    llvm.cond_br %20, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %21 = llvm.mlir.constant(1 : i64) : i64
    %22 = llvm.mlir.constant(0 : i64) : i64
    %23 = llvm.sub %18, %21 overflow<nsw> : i64
    %24 = llvm.mul %23, %21 overflow<nsw> : i64
    %25 = llvm.mul %24, %21 overflow<nsw> : i64
    %26 = llvm.add %25, %22 overflow<nsw> : i64
    %27 = llvm.mul %21, %15 overflow<nsw> : i64
    %28 = llvm.getelementptr %3[%26] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    llvm.store %14, %28 {tbaa = [#tbaa_tag1]} : i32, !llvm.ptr
    %29 = llvm.add %18, %13 overflow<nsw> : i64
    %30 = llvm.sub %19, %13 : i64
    llvm.br ^bb1(%29, %30 : i64, i64)
  ^bb3:  // pred: ^bb1
    %31 = acc.bounds lowerbound(%6 : i64) upperbound(%5 : i64) stride(%7 : i64)
    %32 = acc.copyin varPtr(%3 : !llvm.ptr) varType(i32) bounds(%31) -> !llvm.ptr {dataClause = #acc<data_clause acc_reduction>, gw.not_null, gw.restrict, implicit = true, name = "counts(1:4)"}
    acc.parallel combined(loop) dataOperands(%32 : !llvm.ptr) {
      %43 = llvm.mlir.constant(1 : i64) : i64
      %44 = llvm.mlir.constant(0 : i64) : i64
      %45 = llvm.mlir.constant(0 : i64) : i64
      %46 = llvm.mlir.constant(3 : i64) : i64
      %47 = llvm.mlir.constant(3 : i64) : i64
      %48 = llvm.mlir.constant(4 : i64) : i64
      %49 = llvm.mlir.constant(1 : i64) : i64
      %50 = llvm.mlir.constant(0 : i64) : i64
      %51 = llvm.mlir.constant(0 : i64) : i64
      %52 = llvm.mlir.constant(4 : i64) : i64
      %53 = acc.reduction varPtr(%32 : !llvm.ptr) varType(!llvm.array<4 x i32>) recipe(@gw.reduction_add.whole.16.0) -> !llvm.ptr {name = "counts(1:4)"}
      acc.loop combined(parallel) reduction(%53 : !llvm.ptr) control(%arg0 : i32) = (%12 : i32) to (%11 : i32) step (%12 : i32) {
        %54 = llvm.alloca %7 x i32 {gw.name = "i"} : (i64) -> !llvm.ptr
        llvm.store %arg0, %54 {tbaa = [#tbaa_tag]} : i32, !llvm.ptr
        %55 = llvm.load %54 {tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
        %56 = llvm.srem %55, %10 : i32
        %57 = llvm.add %56, %12 overflow<nsw> : i32
        %58 = llvm.sext %57 : i32 to i64
        %59 = llvm.sub %58, %7 overflow<nsw> : i64
        %60 = llvm.getelementptr %53[%59] {gw.dimension = 0 : i32} : (!llvm.ptr, i64) -> !llvm.ptr, i32
        %61 = llvm.load %60 {tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
        %62 = llvm.add %61, %55 overflow<nsw> : i32
        llvm.store %62, %60 {tbaa = [#tbaa_tag]} : i32, !llvm.ptr
        acc.yield
      } attributes {inclusiveUpperbound = array<i1: true>, independent = [#acc.device_type<none>]}
      acc.yield
    }
    acc.copyout accPtr(%32 : !llvm.ptr) bounds(%31) to varPtr(%3 : !llvm.ptr) varType(i32) {dataClause = #acc<data_clause acc_reduction>, implicit = true, name = "counts(1:4)"}
    %33 = llvm.mlir.constant(1 : i64) : i64
    %34 = llvm.mlir.constant(0 : i64) : i64
    %35 = llvm.sub %13, %33 overflow<nsw> : i64
    %36 = llvm.mul %35, %33 overflow<nsw> : i64
    %37 = llvm.mul %36, %33 overflow<nsw> : i64
    %38 = llvm.add %37, %34 overflow<nsw> : i64
    %39 = llvm.mul %33, %15 overflow<nsw> : i64
    %40 = llvm.getelementptr %3[%38] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    %41 = llvm.load %40 {tbaa = [#tbaa_tag1]} : !llvm.ptr -> i32
    %42 = llvm.icmp "ne" %41, %9 : i32
    llvm.cond_br %42, ^bb4, ^bb5
  ^bb4:  // pred: ^bb3
    llvm.call @_FortranAStopStatement(%12, %8, %8) {fastmathFlags = #llvm.fastmath<contract>} : (i32, i1, i1) -> ()
    llvm.unreachable
  ^bb5:  // pred: ^bb3
    llvm.return
  }
  llvm.func @_FortranAStopStatement(i32, i1 {llvm.zeroext}, i1 {llvm.zeroext}) attributes {fir.runtime, sym_visibility = "private", target_cpu = "x86-64"}
  llvm.func @_FortranAProgramStart(i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) attributes {sym_visibility = "private", target_cpu = "x86-64"}
  llvm.func @_FortranAProgramEndStatement() attributes {sym_visibility = "private", target_cpu = "x86-64"}
  llvm.func @main(%arg0: i32, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> i32 attributes {target_cpu = "x86-64"} {
    %0 = llvm.mlir.constant(0 : i32) : i32
    %1 = llvm.mlir.zero : !llvm.ptr
    llvm.call @_FortranAProgramStart(%arg0, %arg1, %arg2, %1) {fastmathFlags = #llvm.fastmath<contract>} : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
    llvm.call @_QQmain() {fastmathFlags = #llvm.fastmath<contract>} : () -> ()
    llvm.call @_FortranAProgramEndStatement() {fastmathFlags = #llvm.fastmath<contract>} : () -> ()
    llvm.return %0 : i32
  }
}
