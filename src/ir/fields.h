// The names of ops' operand groups and attributes. The build takes most from the dialects' tables.
#ifndef GANGWAY_IR_FIELDS_H
#define GANGWAY_IR_FIELDS_H

#include "field_names.h"

// Those that no row lists: of LLVM's intrinsics, of Flang's ops, and of other generations' ops.
#define FIELD_component "component"
#define FIELD_dim "dim"
#define FIELD_falseDestOperands "falseDestOperands"
#define FIELD_field_indices "field_indices"
#define FIELD_fortran_attrs "fortran_attrs"
#define FIELD_innermost "innermost"
#define FIELD_isVolatile "isVolatile"
#define FIELD_is_triplet "is_triplet"
#define FIELD_is_zero_poison "is_zero_poison"
#define FIELD_keep_lhs_length_if_realloc "keep_lhs_length_if_realloc"
#define FIELD_linkName "linkName"
#define FIELD_local_syms "local_syms"
#define FIELD_locality_specifier_type "locality_specifier_type"
#define FIELD_locationExpr "locationExpr"
#define FIELD_operandSegmentSizes "operandSegmentSizes"
#define FIELD_procedure_attrs "procedure_attrs"
#define FIELD_realloc "realloc"
#define FIELD_reduce_attrs "reduce_attrs"
#define FIELD_symbol "symbol"
#define FIELD_trueDestOperands "trueDestOperands"
#define FIELD_unordered "unordered"
#define FIELD_varInfo "varInfo"
#define FIELD_var_ptr_type "var_ptr_type"
#define FIELD_workgroup_attributions "workgroup_attributions"

// What upstream's dialects put on one another's ops.
#define FIELD_acc_chunk_size "acc.chunk_size"
#define FIELD_acc_declare_action "acc.declare_action"
#define FIELD_acc_from_default "acc.from_default"
#define FIELD_acc_unstructured_independent_loop "acc.unstructured_independent_loop"
#define FIELD_acc_var_name "acc.var_name"
#define FIELD_fir_host_symbol "fir.host_symbol"
#define FIELD_fir_must_be_heap "fir.must_be_heap"
#define FIELD_fir_proc_attrs "fir.proc_attrs"
#define FIELD_fir_runtime "fir.runtime"
#define FIELD_gpu_container_module "gpu.container_module"
#define FIELD_llvm_linkage "llvm.linkage"
#define FIELD_loopAnnotation "loopAnnotation"
#define FIELD_gpu_kernel "gpu.kernel"
#define FIELD_llvm_loop_annotation "llvm.loop_annotation"
#define FIELD_omp_is_target_device "omp.is_target_device"

#endif
