#tbaa_root = #llvm.tbaa_root<id = "Simple C/C++ TBAA">
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "omnipotent char", members = {<#tbaa_root, 0>}>
#tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_type_desc, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc1, offset = 0>
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, i128 = dense<128> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, !llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 16, 32, 64>, "dlti.stack_alignment" = 128 : i64>, llvm.ident = "Debian clang version 22.1.8 (1~deb12u1)", llvm.module_asm = [], llvm.target_triple = "x86_64-pc-linux-gnu"} {
  omp.declare_reduction @"add i32" : i32 attributes {gw.kind = "add"} init {
  ^bb0(%arg0: i32):
    %0 = llvm.mlir.constant(0 : i32) : i32
    omp.yield(%0 : i32)
  } combiner {
  ^bb0(%arg0: i32, %arg1: i32):
    %0 = llvm.add %arg0, %arg1 : i32
    omp.yield(%0 : i32)
  }
  llvm.func @main() -> i32 attributes {dso_local, no_unwind, passthrough = [["min-legal-vector-width", "0"], ["no-trapping-math", "true"], ["stack-protector-buffer-size", "8"], ["target-cpu", "x86-64"]], target_cpu = "x86-64", target_features = #llvm.target_features<["+cmov", "+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"]>, tune_cpu = "generic", uwtable_kind = #llvm.uwtableKind<async>} {
    %0 = llvm.mlir.constant(1 : i32) : i32
    %1 = llvm.mlir.constant(0 : i32) : i32
    %2 = llvm.mlir.constant(1225 : i32) : i32
    %3 = llvm.mlir.constant(true) : i1
    %4 = llvm.mlir.constant(0 : i64) : i64
    %5 = llvm.mlir.constant(49 : i64) : i64
    %6 = llvm.mlir.constant(98 : i32) : i32
    %7 = llvm.alloca %0 x !llvm.array<50 x i32> {alignment = 16 : i64, gw.name = "a"} : (i32) -> !llvm.ptr
    %8 = llvm.alloca %0 x i32 {alignment = 4 : i64, gw.name = "sum"} : (i32) -> !llvm.ptr
    llvm.intr.lifetime.start %7 : !llvm.ptr
    llvm.intr.lifetime.start %8 : !llvm.ptr
    llvm.store %1, %8 {alignment = 4 : i64, tbaa = [#tbaa_tag]} : i32, !llvm.ptr
    %9 = omp.map.info var_ptr(%7 : !llvm.ptr, !llvm.array<50 x i32>) map_clauses(from) capture(ByRef) -> !llvm.ptr {name = "a"}
    %10 = omp.map.info var_ptr(%8 : !llvm.ptr, i32) map_clauses(implicit, tofrom) capture(ByRef) -> !llvm.ptr {name = "sum"}
    %11 = llvm.mlir.constant(0 : i64) : i64
    %12 = llvm.mlir.constant(50 : i64) : i64
    %13 = llvm.mlir.constant(1 : i64) : i64
    omp.target kernel_type(spmd) host_eval(%11 -> %arg0, %12 -> %arg1, %13 -> %arg2 : i64, i64, i64) map_entries(%9 -> %arg3, %10 -> %arg4 : !llvm.ptr, !llvm.ptr) {
      omp.teams reduction(@"add i32" %arg4 -> %arg5 : !llvm.ptr) {
        omp.parallel {
          omp.distribute {
            omp.wsloop reduction(@"add i32" %arg5 -> %arg6 : !llvm.ptr) {
              omp.loop_nest (%arg7) : i64 = (%arg0) to (%arg1) step (%arg2) {
                %21 = llvm.mlir.constant(2 : i32) : i32
                %22 = llvm.mlir.constant(0 : i64) : i64
                %23 = llvm.trunc %arg7 overflow<nsw> : i64 to i32
                %24 = llvm.mul %21, %23 overflow<nsw> : i32
                %25 = llvm.sext %23 : i32 to i64
                %26 = llvm.getelementptr inbounds %arg3[%22, %25] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<50 x i32>
                llvm.store %24, %26 {alignment = 4 : i64, tbaa = [#tbaa_tag]} : i32, !llvm.ptr
                %27 = llvm.load %arg6 {alignment = 4 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
                %28 = llvm.add %27, %23 overflow<nsw> : i32
                llvm.store %28, %arg6 {alignment = 4 : i64, tbaa = [#tbaa_tag]} : i32, !llvm.ptr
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
    %14 = llvm.load %8 {alignment = 4 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
    %15 = llvm.icmp "ne" %14, %2 : i32
    llvm.cond_br %15, ^bb2(%3 : i1), ^bb1
  ^bb1:  // pred: ^bb0
    %16 = llvm.getelementptr inbounds %7[%4, %5] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<50 x i32>
    %17 = llvm.load %16 {alignment = 4 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
    %18 = llvm.icmp "ne" %17, %6 : i32
    llvm.br ^bb2(%18 : i1)
  ^bb2(%19: i1):  // 2 preds: ^bb0, ^bb1
    %20 = llvm.zext %19 : i1 to i32
    llvm.intr.lifetime.end %8 : !llvm.ptr
    llvm.intr.lifetime.end %7 : !llvm.ptr
    llvm.return %20 : i32
  }
}
